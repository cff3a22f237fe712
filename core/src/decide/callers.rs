//! Which session a starting command is of. Only the log's confined calls join it to the gate's verdict.
//!
//! Where it could be any of several sessions', it is taken for the one that may write least.

use std::path::Path;

use super::{Facts, StartingCommand};
use crate::base::{Code, Error, SessionId};
use crate::model::{CallStage, ConfinedCall, Lineage, Session, Sessions, State};
use crate::policy::effective;

/// A session that a host's variables name.
pub struct HostSession {
    pub id: SessionId,
    /// The host gives its sub-agents their root's variables.
    pub may_be_sub_agent: bool,
}

/// The sessions to choose the [`strictest`] of, for a command that has the variables of `named`.
pub fn callers_in_hosts(
    state: &State,
    facts: &Facts<'_>,
    named: &[HostSession],
    command: &StartingCommand,
) -> Vec<SessionId> {
    let is_theirs = |call: &&ConfinedCall| {
        named.iter().any(|it| call.session == it.id || it.may_be_sub_agent && call.root == it.id)
    };
    let calls: Vec<_> = state.confined_calls.iter().filter(is_theirs).collect();
    let digests = command.digests(facts);
    let sessions_of = |is_wanted: &dyn Fn(&ConfinedCall) -> bool| -> Vec<_> {
        calls.iter().filter(|call| is_wanted(call)).map(|call| call.session).collect()
    };

    let starting = sessions_of(&|call| call.may_be_starting(&digests));
    if !starting.is_empty() {
        return starting;
    }
    // A command in the background may start after its call is reported done.
    let mut late = sessions_of(&|call| call.may_expand_to(&digests));
    late.extend(calls.iter().rfind(|call| call.runs(&digests)).map(|call| call.session));
    if !late.is_empty() {
        return late;
    }
    // The gate has not seen this text. The host may have changed it, or a person has typed it.
    let mut any = sessions_of(&|call| call.stage != CallStage::Done);
    any.extend(named.iter().map(|session| session.id));
    any
}

/// For a command that has only its folder to go by: a session whose open call it may be, else the
/// folder's latest. One that has started since that call is in question too, as a person may be typing.
///
/// `sessions` has at least those of the confined calls, and the latest running root in the nearest workspace that has one.
pub fn caller_in_folder(
    state: &State,
    facts: &Facts<'_>,
    sessions: &Sessions,
    command: &StartingCommand,
) -> Result<SessionId, Error> {
    let folder = Path::new(&command.folder);
    let digests = command.digests(facts);
    let latest = latest_in(sessions, folder);
    let mut callers = Vec::new();
    for call in state.confined_calls.iter().filter(|call| call.may_be_starting(&digests)) {
        if let Some(caller) = sessions.find(call.session)
            && caller.is_running()
            && folder.starts_with(caller.session().workspace.covered_root())
        {
            callers.push(caller);
            if let Some(latest) = latest
                && latest.kind_since > call.receipt
            {
                callers.extend(sessions.find(latest.id));
            }
        }
    }
    strictest(state, &callers).or(latest.map(|session| session.id)).ok_or_else(|| {
        Error::new(Code::UnknownSession, "no session is running in this folder").with_hint(
            "start one with `assent session start --mode plan`, or name one with --session",
        )
    })
}

/// Of the running roots whose workspace is the folder, or else the nearest above it.
fn latest_in<'s>(sessions: &'s Sessions, folder: &Path) -> Option<&'s Session> {
    let roots = sessions.iter().filter(|session| session.parent.is_none() && !session.has_ended());
    roots
        .filter(|root| folder.starts_with(&root.workspace.path))
        .max_by_key(|root| (root.workspace.path.components().count(), root.kind_since))
}

pub fn strictest(state: &State, callers: &[Lineage<'_>]) -> Option<SessionId> {
    let strictest = callers.iter().min_by_key(|caller| {
        let permissions = effective(&state.config, **caller);
        (permissions.write_area(), permissions.capabilities.network)
    });
    strictest.map(|caller| caller.id())
}
