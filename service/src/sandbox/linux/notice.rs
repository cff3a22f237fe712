//! The one line that tells a model what confinement did, so that it neither trusts a lost edit nor retries blindly.

use std::path::PathBuf;

use assent_core::policy::WriteArea;
use itertools::Itertools;

use super::sweep::Swept;
use crate::sandbox::{NetworkAdvice, Task};

const MOST_NAMED: usize = 3;

#[derive(Default)]
pub(super) struct Notice {
    pub(super) swept: Swept,
    /// The project was read-only, and the command may have failed of that.
    pub(super) may_have_missed_writes: bool,
    /// Changes of a file's mode and times were ignored.
    pub(super) ignored_metadata: bool,
    /// Hidden files in the project, if the command may have failed of those.
    pub(super) hidden: Vec<PathBuf>,
    pub(super) missed_network: Option<MissedNetwork>,
}

pub(super) enum MissedNetwork {
    /// It tried to reach something beyond its own loopback.
    Seen,
    /// It had no network at all, so nothing shows whether it tried.
    Possible,
}

impl Notice {
    pub(super) fn line(&self, task: &Task) -> Option<String> {
        let Swept { discarded, kept } = &self.swept;
        let mut clauses = Vec::new();
        if !discarded.is_empty() {
            let (names, session) = (names(discarded, task), task.session.short());
            clauses.push(format!(
                "writes to {names} were discarded, as the commands of session {session} cannot write there"
            ));
        }
        if !kept.is_empty() {
            let names = names(kept, task);
            clauses.push(format!("writes to {names} were kept aside for later commands, and the real files are unchanged"));
        }
        if self.may_have_missed_writes {
            let also = if self.ignored_metadata { ", and chmod did nothing" } else { "" };
            let except = match task.confinement.area {
                WriteArea::Nowhere => "",
                WriteArea::PlanFolders => " outside the plan folders",
                _ => " outside the scope",
            };
            clauses.push(format!("the workspace was read-only{except}{also}"));
        }
        if !self.hidden.is_empty() {
            let names = names(&self.hidden, task);
            clauses.push(format!("{names} cannot be read here; if git stopped at that, give it the other paths by name"));
        }
        clauses.extend(self.missed_network.as_ref().map(|missed| about_network(missed, task)));
        if clauses.is_empty() { None } else { Some(clauses.join("; ")) }
    }
}

fn about_network(missed: &MissedNetwork, task: &Task) -> String {
    let closed = match missed {
        MissedNetwork::Seen => {
            "the network was closed, so it reached only servers that it started itself"
        }
        MissedNetwork::Possible => "the network was closed, loopback too",
    };
    match task.network_advice {
        NetworkAdvice::None => closed.to_owned(),
        NetworkAdvice::Offer => {
            format!("{closed} (an agent can ask for it with `assent exec --network -- COMMAND`)")
        }
        NetworkAdvice::WasNotApproved => {
            format!("{closed} (--network opens it only for an agent's call that has been approved)")
        }
    }
}

/// A name is the command's text, so it is quoted and escaped.
fn names(paths: &[PathBuf], task: &Task) -> String {
    let workspace = &task.confinement.workspace.path;
    let name = |path: &PathBuf| {
        let within = path.strip_prefix(workspace).ok().filter(|it| !it.as_os_str().is_empty());
        format!("{:?}", within.unwrap_or(path))
    };
    let named = paths.iter().take(MOST_NAMED).map(name).join(", ");
    match paths.len().saturating_sub(MOST_NAMED) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}
