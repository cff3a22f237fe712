//! Checking the log, the machine's means of confinement, and that each host really reaches Assent. Nothing is recorded.

use std::path::Path;

use assent_core::base::Masker;
use assent_core::gate::Enforcement;
use assent_core::model::Workspace;
use assent_core::settings::TargetFiles;
use assent_core::view::warnings;
use assent_core::{Error, Target};
use assent_projections::views::Replayed;

use super::adapter::{Checkup, Finding, Findings, Health};
use super::install::last_install;
use super::{Host, Setup};
use crate::log::Audit;
use crate::platform::home;
use crate::platform::options::Options;
use crate::platform::targets::{may_have_file, read_target};
use crate::platform::workspace::resolve_workspace;
use crate::sandbox;

/// With `only`, that host must be installed.
pub fn doctor(options: &Options, only: Option<Host>, binary: &Path) -> Result<Vec<Finding>, Error> {
    let home = options.home_path()?;
    let mut all = check_log(&home).all;
    all.extend(check_config(&home).all);
    let (enforcement, means) = sandbox::probe(&home);
    all.extend(describe_confinement(&enforcement, &means).all);
    let can_confine = enforcement == Enforcement::Everything;
    let audit = Audit::open(options).ok();
    for &host in if only.is_some() { only.as_slice() } else { Host::ALL } {
        let install = audit.as_ref().and_then(|audit| last_install(audit, host));
        let is_expected = only.is_some() || install.is_some_and(|install| install.stands);
        let mut findings = Findings::about(host.name());
        if let Err(error) =
            check_host(&mut findings, &Setup::new(options, host, binary)?, is_expected, can_confine)
        {
            findings.add_error(error);
        }
        all.extend(findings.all);
    }
    Ok(all)
}

/// Why a host's hooks do not reach this home, if its settings show a reason.
pub fn why_hooks_are_off(options: &Options, host: Host, binary: &Path) -> Option<String> {
    let mut findings = Findings::about(host.name());
    let checked = Setup::new(options, host, binary)
        .and_then(|setup| check_host(&mut findings, &setup, true, true));
    if let Err(error) = checked {
        findings.add_error(error);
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

fn check_config(home: &Path) -> Findings {
    let mut findings = Findings::about("config");
    for layer in layers_here(home) {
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
fn layers_here(home: &Path) -> Vec<Target> {
    let workspace = std::env::current_dir().ok().and_then(|here| resolve_workspace(&here).ok());
    let shared =
        [Target::company()].into_iter().chain(workspace.iter().flat_map(Workspace::projects));
    shared.filter(|layer| may_have_file(home, layer)).chain([Target::own()]).collect()
}

fn add_mistakes(findings: &mut Findings, files: &TargetFiles) {
    for warning in warnings(files, &Masker::new(files.secrets())) {
        findings.add(Health::Problem, warning, None);
    }
}

fn check_host(
    findings: &mut Findings,
    setup: &Setup,
    is_expected: bool,
    can_confine: bool,
) -> Result<(), Error> {
    let Setup { host, assent, .. } = setup;
    let files = &parsed_files(Path::new(&assent.home), &host.target())?;
    let server_command = setup.server_command();
    host.0.check(&mut Checkup { findings, files, assent, server_command, is_expected, can_confine })
}

fn parsed_files(home: &Path, target: &Target) -> Result<TargetFiles, Error> {
    let files = read_target(home, target)?;
    for file in files.contents.keys() {
        files.parsed(file)?;
    }
    Ok(files)
}
