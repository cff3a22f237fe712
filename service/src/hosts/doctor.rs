//! Checking the log, the machine's means of confinement, and that each host really reaches Assent. Nothing is recorded.

use std::path::Path;

use assent_core::base::Masker;
use assent_core::gate::Enforcement;
use assent_core::model::Workspace;
use assent_core::settings::{HostEntries, TargetFiles};
use assent_core::view::warnings;
use assent_core::{Error, Seq, Target};
use assent_projections::views::Replayed;
use chrono::{DateTime, Utc};

use super::adapter::{
    Checkup, Finding, Findings, Health, RegisteredServer, ServerSetup, is_executable,
};
use super::install::last_install;
use super::{Host, Setup};
use crate::log::Audit;
use crate::platform::home;
use crate::platform::options::{Options, find_on_path};
use crate::platform::targets::{may_have_file, read_target};
use crate::platform::workspace::resolve_workspace;
use crate::sandbox;

const NOT_INSTALLED: &str = "Assent's hooks are not installed";

/// With `only`, that host must be installed. Each host is checked as if it were started in the current folder.
pub fn doctor(options: &Options, only: Option<Host>, binary: &Path) -> Result<Vec<Finding>, Error> {
    let home = options.home_path()?;
    let here = resolve_workspace(&std::env::current_dir().unwrap_or_else(|_| "/".into()))?;
    let mut all = check_log(&home).all;
    all.extend(check_config(&home, &here).all);
    let (enforcement, means) = sandbox::probe(&home);
    all.extend(describe_confinement(&enforcement, &means).all);
    let audit = Audit::open(options).ok();
    for &host in if only.is_some() { only.as_slice() } else { Host::ALL } {
        let install = audit.as_ref().and_then(|audit| last_install(audit, host));
        let check = HostCheck {
            setup: Setup::new(options, host, binary)?,
            here: &here,
            is_expected: only.is_some() || install.is_some_and(|install| install.stands),
            can_confine: enforcement == Enforcement::Everything,
            may_run_host: true,
        };
        let mut findings = Findings::about(host.name());
        if let Some(files) = check.hooks(&mut findings) {
            check.server(&mut findings, &files);
            match audit.as_ref().and_then(|audit| last_heard(audit, host)) {
                Some(at) => findings.add_time("its hook was last heard from", at),
                None => findings.add(Health::Note, "its hook has not been heard from yet", None),
            }
        }
        all.extend(findings.all);
    }
    Ok(all)
}

/// Why a host's hooks would not reach this home from a workspace, if its settings show a reason.
pub fn why_hooks_are_off(
    options: &Options,
    host: Host,
    binary: &Path,
    workspace: &Path,
) -> Option<String> {
    match Setup::new(options, host, binary) {
        Ok(setup) => first_problem(setup, workspace),
        Err(error) => Some(error.masked(&Masker::default()).to_string()),
    }
}

/// The hosts that have Assent's hooks and would not run them in a workspace, each with the reason.
pub fn hosts_that_are_off(
    options: &Options,
    binary: &Path,
    workspace: &Path,
) -> Vec<(Host, String)> {
    let setups = Host::ALL.iter().filter_map(|&host| Setup::new(options, host, binary).ok());
    let with_reason = |setup: Setup| Some((setup.host, first_problem(setup, workspace)?));
    setups.filter(Setup::has_hooks).filter_map(with_reason).collect()
}

fn first_problem(setup: Setup, workspace: &Path) -> Option<String> {
    let mut findings = Findings::about(setup.host.name());
    match resolve_workspace(workspace) {
        Ok(here) => {
            let check = HostCheck {
                setup,
                here: &here,
                is_expected: true,
                can_confine: true,
                may_run_host: false,
            };
            check.hooks(&mut findings);
        }
        Err(error) => findings.add_error(error),
    }
    let problem = findings.all.into_iter().find(|finding| finding.health == Health::Problem)?;
    Some(problem.message)
}

fn check_log(home: &Path) -> Findings {
    let mut findings = Findings::about("log");
    if !home.join(home::LOG).exists() {
        findings.add(Health::Note, format!("there is none in {} yet", home.display()), None);
        return findings;
    }
    match Audit::open_at(home).and_then(|audit| audit.replay()) {
        Err(error) => findings.add_error(error),
        Ok(Replayed { difference: Some(first), .. }) => {
            let message = format!("event {} does not replay", first.seq);
            let advice = if first.is_from_newer_rules() {
                "a later version of Assent decided it: upgrade"
            } else {
                "`assent replay` shows how it differs"
            };
            findings.add(Health::Problem, message, Some(advice));
        }
        Ok(Replayed { events, outdated_count: 0, .. }) => {
            findings.add(Health::Good, format!("{events} events verify and replay"), None)
        }
        Ok(Replayed { events, outdated_count, .. }) => {
            let outdated = format!("{outdated_count} would be decided differently today");
            let message = format!("{events} events verify and replay; {outdated}");
            findings.add(Health::Good, message, Some("`assent replay` lists them"));
        }
    }
    findings
}

fn check_config(home: &Path, here: &Workspace) -> Findings {
    let mut findings = Findings::about("config");
    for layer in layers_here(home, here) {
        match read_target(home, &layer) {
            Ok(files) => add_mistakes(&mut findings, &files),
            Err(error) => findings.add_error(error),
        }
    }
    if std::fs::metadata(home.join(home::KEY)).is_ok_and(|key| key.len() != home::KEY_BYTES as u64)
    {
        findings.add(
            Health::Problem,
            "digest.key is damaged",
            Some("delete it; Assent makes a new one"),
        );
    }
    findings
}

/// Assent works without confinement, so what the machine lacks is no problem in itself.
fn describe_confinement(enforcement: &Enforcement, means: &str) -> Findings {
    let hint = Some("it needs Linux with bubblewrap, and user namespaces switched on for that");
    let mut findings = Findings::about("exec");
    match enforcement {
        Enforcement::Everything => findings.add(
            Health::Good,
            format!("`assent exec` confines commands with {means}"),
            None,
        ),
        Enforcement::OnlyPlanning(why) => {
            let message = format!(
                "`assent exec` confines only a planner's commands, with {means}, as {why}. Their writes fail instead of being discarded, and a test's own server does not work"
            );
            findings.add(Health::Note, message, hint);
        }
        Enforcement::Nothing(why) => {
            findings.add(Health::Note, format!("`assent exec` refuses to run: {why}"), hint)
        }
    }
    findings
}

/// The person's, and the company's and this folder's project's if they have files.
fn layers_here(home: &Path, here: &Workspace) -> Vec<Target> {
    let shared = [Target::company()].into_iter().chain(here.projects());
    shared.filter(|layer| may_have_file(home, layer)).chain([Target::own()]).collect()
}

fn add_mistakes(findings: &mut Findings, files: &TargetFiles) {
    for warning in warnings(files, &Masker::new(files.secrets())) {
        findings.add(Health::Problem, warning, None);
    }
}

struct HostCheck<'a> {
    setup: Setup,
    here: &'a Workspace,
    /// Whether the person asked about this host, or the log has an install that stands.
    is_expected: bool,
    can_confine: bool,
    may_run_host: bool,
}

impl HostCheck<'_> {
    /// Gives the host's files, if Assent is installed in it.
    fn hooks(&self, findings: &mut Findings) -> Option<TargetFiles> {
        self.try_hooks(findings).unwrap_or_else(|error| {
            findings.add_error(error);
            None
        })
    }

    fn try_hooks(&self, findings: &mut Findings) -> Result<Option<TargetFiles>, Error> {
        let Self { ref setup, here, can_confine, may_run_host, .. } = *self;
        let Setup { host, assent, .. } = setup;
        let files = read_target(Path::new(&assent.home), &host.target())?;
        let HostEntries { file, table, .. } = setup.installation().hooks;
        let managed = host.managed_hooks();
        if managed.is_none() && files.own_entries(&file, &table)?.is_null() {
            let health = if self.is_expected { Health::Problem } else { Health::Note };
            let hint = format!("run `assent install {}`", host.name());
            findings.add(health, NOT_INSTALLED, Some(&hint));
            return Ok(None);
        }
        for file in files.contents.keys() {
            files.parsed(file)?;
        }
        let (adapter, managed) = (host.0, managed.as_ref());
        adapter.check(&mut Checkup {
            findings,
            adapter,
            files: &files,
            assent,
            here,
            can_confine,
            may_run_host,
            managed,
        })?;
        Ok(Some(files))
    }

    fn server(&self, findings: &mut Findings, files: &TargetFiles) {
        let server = self.setup.installation().server;
        if matches!(server, ServerSetup::Unsupported | ServerSetup::ByPlugin) {
            return;
        }
        let can_run =
            |binary: &str| is_executable(Path::new(binary)) || find_on_path(binary).is_some();
        let mut install = format!("run `assent install {}`", self.setup.host.name());
        if matches!(server, ServerSetup::ByCommand { .. }) {
            install += " at a terminal";
        }
        let (health, message, hint) = match server.registered(files) {
            RegisteredServer::None => {
                let hint = self.setup.server_command().map(|command| format!("run: {command}"));
                (Health::Note, "the MCP server is not registered".into(), hint)
            }
            RegisteredServer::Other => {
                let hint = format!("rename that one, then {install}");
                (Health::Note, "another MCP server has the name `assent`".into(), Some(hint))
            }
            RegisteredServer::Assents { binary, .. } if !can_run(&binary) => (
                Health::Problem,
                format!("its MCP server runs {binary}, which is not there"),
                Some(install),
            ),
            RegisteredServer::Assents { home: Some(home), .. }
                if home != self.setup.assent.home =>
            {
                (Health::Problem, format!("its MCP server uses the home {home}"), Some(install))
            }
            RegisteredServer::Assents { .. } => {
                (Health::Good, "the MCP server is registered".into(), None)
            }
        };
        findings.add(health, message, hint.as_deref());
    }
}

fn last_heard(audit: &Audit, host: Host) -> Option<DateTime<Utc>> {
    let target = Some(host.target());
    let newest = Seq(i64::MAX as u64);
    let roots = audit.indexed().ok()?.roots(newest, usize::MAX, |root| root.host == target).ok()?;
    roots.iter().map(|root| root.last_active).max()
}
