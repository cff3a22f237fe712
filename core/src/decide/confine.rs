//! For a command that is about to run confined: whose it is, and what it may reach. Nothing is recorded.

use super::Facts;
use super::actions::{Wrapping, check_action};
use crate::base::{Code, Error, SessionId};
use crate::gate::{Bounds, Confinement, Confiner, judge};
use crate::model::{
    Action, CallStage, ConfinedCall, Lineage, Network, Receipt, Requirement, Shell, State, Verdict,
};
use crate::policy::{OwnSettings, effective};

/// A command as it starts.
pub struct StartingCommand {
    /// As the gate saw it: a host's whole line, or the words after `assent exec`.
    pub text: String,
    /// The same, quoted so that a shell would read it back.
    pub line: String,
    pub folder: String,
}

/// The sessions that a command may be of, where all that is known is that it is one of `calls`.
/// The text of a command may not be known to the gate, as when it has a glob.
pub fn possible_callers(
    facts: &Facts<'_>,
    calls: &[&ConfinedCall],
    command: &StartingCommand,
) -> Vec<SessionId> {
    let digest = facts.digester.digest(&command.text);
    let open = || calls.iter().filter(|call| call.stage != CallStage::Done);
    let mut likeliest: Vec<_> = open().filter(|call| call.runs(&digest)).collect();
    if likeliest.is_empty() {
        likeliest.extend(calls.iter().rfind(|call| call.runs(&digest)));
    }
    if likeliest.is_empty() {
        likeliest.extend(open());
    }
    likeliest.iter().map(|call| call.session).collect()
}

/// Where a command may be any of several sessions', it is taken for the one that may write least.
pub fn strictest(state: &State, callers: &[Lineage<'_>]) -> Option<SessionId> {
    let strictest = callers.iter().min_by_key(|caller| {
        let permissions = effective(&state.config, **caller);
        (permissions.write_area(), permissions.capabilities.network)
    });
    strictest.map(|caller| caller.id())
}

/// Refuses where this machine could not hold a command to the session's permissions.
pub fn check_can_confine(
    state: &State,
    facts: &Facts<'_>,
    lineage: Lineage<'_>,
) -> Result<(), Error> {
    let permissions = &effective(&state.config, lineage);
    Confiner { machine: facts.machine, session: lineage.id(), permissions, wraps_command: true }
        .check()
}

pub fn confinement(
    state: &State,
    facts: &Facts<'_>,
    lineage: Lineage<'_>,
    command: &StartingCommand,
) -> Result<Confinement, Error> {
    let session = lineage.running()?;
    let permissions = &effective(&state.config, lineage);
    let nothing: [Requirement<String>; 0] = [];
    let ruling = judge(&state.config, lineage, permissions, &nothing, None);
    if ruling.verdict == Verdict::Deny {
        return Err(refusal(ruling.reason));
    }
    if permissions.capabilities.shell == Shell::None {
        return Err(refusal("this session may run no commands"));
    }
    check_can_confine(state, facts, lineage)?;
    let has_network = match permissions.capabilities.network {
        Network::None => false,
        Network::Ask => is_given_network(state, facts, lineage, command)?,
        Network::Allowed => true,
    };
    let settings = OwnSettings::of_session(&state.config, session);
    Bounds { settings, workspace: &session.workspace, permissions, disk: facts.disk }
        .confinement(has_network)
}

fn refusal(why: impl Into<String>) -> Error {
    Error::new(Code::Denied, why).with_hint("`assent status` shows what the session may do")
}

/// By the call's receipt. A command that has none is judged now, with nobody to ask.
fn is_given_network(
    state: &State,
    facts: &Facts<'_>,
    lineage: Lineage<'_>,
    command: &StartingCommand,
) -> Result<bool, Error> {
    let digest = facts.digester.digest(&command.text);
    let is_its_call = |call: &&ConfinedCall| call.session == lineage.id() && call.runs(&digest);
    if let Some(call) = state.confined_calls.iter().rfind(is_its_call) {
        return Ok(call.run.network && call.stage != CallStage::Asked);
    }
    let action = Action::shell(&command.line).cwd(&command.folder);
    let Receipt { verdict, confined, .. } =
        check_action(state, facts, lineage, &action, Wrapping::Confined, None)?;
    Ok(verdict == Verdict::Allow && confined.is_some_and(|run| run.network))
}
