//! Putting Assent's entries into a host's files, and taking them out.

use super::apply::apply;
use super::consent::Consent;
use super::{Decision, Facts};
use crate::base::{Error, Target};
use crate::model::{State, WriteCause, WriteIntent};
use crate::settings::{EntryKind, HostEntries, WritePlanner};

/// Installs, or with nothing of Assent's wanted uninstalls. `install` is the write that an uninstall takes back.
///
/// The caller has asked about the whole. Only a person can take the entries out, as that loosens.
pub fn change_host_entries(
    state: &State,
    facts: &Facts<'_>,
    target: &Target,
    wanted: &[HostEntries],
    install: Option<&WriteIntent>,
) -> Result<Decision, Error> {
    let planner = facts.planner(state, target)?;
    let mut entries = Vec::new();
    for one in wanted {
        if !planner.files.has_other_server(one)? {
            entries.push(one.clone());
        }
    }
    let tables: Vec<_> = entries.iter().map(|one| one.table.to_string()).collect();
    // An uninstall moves the trust records of the hooks that follow Assent's.
    let adds =
        |one: &HostEntries| !one.own.is_null() && EntryKind::of(&one.table) != EntryKind::Trust;
    let (cause, consent) = if !entries.iter().any(adds) {
        (WriteCause::Uninstall, Consent::given_by(facts.actor, Some(&tables), None))
    } else {
        (WriteCause::Install, Consent::given_by_anyone(&tables))
    };
    let intent = intent_for_entries(&planner, &entries, cause, install)?;
    if intent.rows.is_empty() {
        return Ok(Decision::default());
    }
    apply(&planner, None, intent, &consent)
}

/// It has a row only for the entries that are not as wanted yet.
pub(super) fn intent_for_entries(
    planner: &WritePlanner<'_>,
    entries: &[HostEntries],
    cause: WriteCause,
    reversing: Option<&WriteIntent>,
) -> Result<WriteIntent, Error> {
    let mut rows = Vec::new();
    for one in entries {
        rows.push(planner.plan_host_entries(one, reversing)?);
    }
    rows.retain(|row| !row.changes.is_empty());
    Ok(WriteIntent { only_host_entries: true, ..planner.intent(cause, &rows, reversing)? })
}
