//! For a command that is about to run confined: what it may reach. Nothing is recorded.

use super::Facts;
use super::actions::{HostCall, check_action};
use crate::base::{Code, Error};
use crate::gate::{Bounds, Confinement, ExecContext, judge};
use crate::model::{
    Action, CommandDigests, ConfinedCall, Lineage, Network, Receipt, Requirement, Shell, State,
    Verdict,
};
use crate::policy::{OwnSettings, effective};
use crate::shell::{beginnings_of, command_text};

/// A command as it starts.
pub struct StartingCommand {
    /// As the gate saw it: a host's whole line, or the words after `assent exec`.
    text: String,
    /// What the gate may have seen of it instead, before a glob or a variable.
    beginnings: Vec<String>,
    /// As a shell would read it.
    line: String,
    pub folder: String,
}

impl StartingCommand {
    /// The words after `assent exec`.
    pub fn of_words(words: &[String], folder: String) -> Self {
        // An argument cannot hold the NUL that would make quoting fail.
        let line = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
        Self { text: command_text(words), beginnings: beginnings_of(words), line, folder }
    }

    /// A line that a host confines as a whole.
    pub fn of_line(line: String, folder: String) -> Self {
        Self { text: line.clone(), beginnings: Vec::new(), line, folder }
    }

    pub(super) fn digests(&self, facts: &Facts<'_>) -> CommandDigests {
        let digest = |text: &String| facts.digester.digest(text);
        CommandDigests {
            whole: digest(&self.text),
            beginnings: self.beginnings.iter().map(digest).collect(),
        }
    }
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

/// By the latest call with its text, and any later one whose glob may have come to that: both must have it.
/// A command that has neither is judged now, with nobody to ask.
fn is_given_network(
    state: &State,
    facts: &Facts<'_>,
    lineage: Lineage<'_>,
    command: &StartingCommand,
) -> Result<bool, Error> {
    let digests = command.digests(facts);
    let own_calls = || state.confined_calls.iter().filter(|call| call.session == lineage.id());
    let exact = own_calls().rfind(|call| call.runs(&digests));
    let is_later = |call: &ConfinedCall| exact.is_none_or(|exact| call.receipt > exact.receipt);
    let expanded = own_calls().rfind(|call| call.may_be_starting(&digests) && is_later(call));
    if exact.is_some() || expanded.is_some() {
        return Ok(exact.into_iter().chain(expanded).all(ConfinedCall::has_network));
    }
    let action = Action::shell(&command.line).cwd(&command.folder);
    let Receipt { verdict, confined, .. } = check_action(
        state,
        facts,
        lineage,
        &action,
        HostCall { is_confined: true, ..HostCall::default() },
    )?;
    Ok(verdict == Verdict::Allow && confined.is_some_and(|run| run.network))
}
