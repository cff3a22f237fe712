//! Checking the log, and that each host really reaches Assent. Nothing is written.

use std::path::Path;

use assent_core::base::Masker;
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

/// With `only`, that host must be installed.
pub fn doctor(options: &Options, only: Option<Host>, binary: &Path) -> Result<Vec<Finding>, Error> {
    let home = options.home_path()?;
    let mut all = check_log(&home).all;
    all.extend(check_config(&home).all);
    let audit = Audit::open(options).ok();
    for &host in if only.is_some() { only.as_slice() } else { Host::ALL } {
        let install = audit.as_ref().and_then(|audit| last_install(audit, host));
        let is_expected = only.is_some() || install.is_some_and(|install| install.stands);
        let mut findings = Findings::about(host.name());
        if let Err(error) =
            check_host(&mut findings, &Setup::new(options, host, binary)?, is_expected)
        {
            findings.add_error(error);
        }
        all.extend(findings.all);
    }
    Ok(all)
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

fn check_host(findings: &mut Findings, setup: &Setup, is_expected: bool) -> Result<(), Error> {
    let Setup { host, assent } = setup;
    let files = &parsed_files(Path::new(&assent.home), &host.target())?;
    let server_command = setup.server_command();
    host.0.check(&mut Checkup { findings, files, assent, server_command, is_expected })
}

fn parsed_files(home: &Path, target: &Target) -> Result<TargetFiles, Error> {
    let files = read_target(home, target)?;
    for file in files.contents.keys() {
        files.parsed(file)?;
    }
    Ok(files)
}
