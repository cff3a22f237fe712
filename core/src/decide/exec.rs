//! For a command that is about to run confined: what it may reach. Nothing is recorded.

use super::Facts;
use super::actions::{HostConfines, check_action};
use crate::base::{Code, Error};
use crate::gate::{Bounds, Confinement, ExecContext, judge};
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

/// Refuses where this machine could not hold a command to the session's permissions.
pub fn check_can_confine(
    state: &State,
    facts: &Facts<'_>,
    lineage: Lineage<'_>,
) -> Result<(), Error> {
    let permissions = &effective(&state.config, lineage);
    ExecContext {
        machine: facts.machine,
        session: lineage.id(),
        permissions,
        confines_whole_command: true,
    }
    .require_enforceable()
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

/// By the receipt of the latest call that it may be. A command that has none is judged now, with nobody to ask.
fn is_given_network(
    state: &State,
    facts: &Facts<'_>,
    lineage: Lineage<'_>,
    command: &StartingCommand,
) -> Result<bool, Error> {
    let digest = facts.digester.digest(&command.text);
    let is_its_call = |call: &&ConfinedCall| {
        call.session == lineage.id() && (call.runs(&digest) || call.may_be_starting(&digest))
    };
    if let Some(call) = state.confined_calls.iter().rfind(is_its_call) {
        return Ok(call.run.network && call.stage != CallStage::Asked);
    }
    let action = Action::shell(&command.line).cwd(&command.folder);
    let Receipt { verdict, confined, .. } =
        check_action(state, facts, lineage, &action, HostConfines::Yes, None)?;
    Ok(verdict == Verdict::Allow && confined.is_some_and(|run| run.network))
}
