//! What became of a call: its verdict, then what the person and the host said of it, then whether they still might.

use assent_core::model::{Event, LoggedEvent};
use assent_core::{CallOutcome, Door, Seq, Verdict};

use super::Activity;

/// The call that an event reports on, and what it says.
pub fn ending_in(logged: &LoggedEvent) -> Option<(Seq, CallOutcome)> {
    match &logged.event {
        Event::ToolRan(run) if run.failed => Some((run.receipt?, CallOutcome::Failed)),
        Event::ToolRan(run) => Some((run.receipt?, CallOutcome::Ran)),
        Event::ActionAnswered(answer) if answer.approve => {
            Some((answer.ask, CallOutcome::Approved))
        }
        Event::ActionAnswered(answer) => Some((answer.ask, CallOutcome::Refused)),
        _ => None,
    }
}

/// Whether a call is a person's `assent check` in a session whose own calls come through hooks.
/// It shows what the gate would say, and is none of the agent's work.
pub fn is_tried_by_hand(call: &LoggedEvent, has_host: bool) -> bool {
    has_host && call.actor.door == Door::Cli && matches!(call.event, Event::ActionChecked(_))
}

/// The call that most likely made the changes which an event records.
pub fn changing_call_in(logged: &LoggedEvent) -> Option<Seq> {
    match &logged.event {
        Event::FilesChanged(look) => look.authors.first()?.call,
        _ => None,
    }
}

/// `None` unless the event is one of the agent's calls. `ending` is the last that any event gave it,
/// or [`CallOutcome::MayHaveRun`] if it has none and is a [changing call](changing_call_in).
pub fn outcome_of(
    call: &LoggedEvent,
    ending: Option<CallOutcome>,
    caller: &Activity,
    root: &Activity,
) -> Option<CallOutcome> {
    let (verdict, host_decides) = match &call.event {
        _ if is_tried_by_hand(call, root.host.is_some()) => return None,
        Event::ActionChecked(receipt) => (receipt.verdict, receipt.host_decides),
        Event::ToolSeen(_) => (Verdict::Allow, true),
        _ => return None,
    };
    if ending.is_some_and(|ending| ending != CallOutcome::MayHaveRun) {
        return ending;
    }
    // A child may work on after its root's turn, but not once the root has ended or its host has started again.
    let ended_at = caller.ended_at.max(root.ended_at);
    let restored_at = caller.restored_at.max(root.restored_at);
    let ask_has_lapsed = call.seq < caller.turn_began_at.max(ended_at);
    let is_over = ask_has_lapsed || call.seq < caller.turn_ended_at.max(restored_at);
    // Only a hook is sure to hear of a call's end.
    let by_hook = call.actor.door == Door::Hook;
    Some(match verdict {
        Verdict::Deny => CallOutcome::Denied,
        Verdict::Ask if !host_decides && ask_has_lapsed => CallOutcome::Unanswered,
        Verdict::Ask if !host_decides => CallOutcome::Waiting,
        _ if by_hook && is_over => ending.unwrap_or(CallOutcome::NotRun),
        Verdict::Allow if !by_hook => CallOutcome::Allowed,
        _ => CallOutcome::Passed,
    })
}
