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

/// How far a session has gone on since its calls.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    calls_over_at: Seq,
    asks_over_at: Seq,
}

impl Progress {
    pub fn of(caller: &Activity, root: &Activity) -> Self {
        let root_ended_at = root.asks_over_at.min(root.stopped_at);
        Self {
            calls_over_at: caller.calls_over_at.max(caller.stopped_at).max(root.stopped_at),
            asks_over_at: caller.asks_over_at.max(root_ended_at),
        }
    }
}

/// `None` unless the event is a call. `ending` is the last that any event gave it.
pub fn outcome_of(
    call: &LoggedEvent,
    ending: Option<CallOutcome>,
    progress: Progress,
) -> Option<CallOutcome> {
    let (verdict, host_decides) = match &call.event {
        Event::ActionChecked(receipt) => (receipt.verdict, receipt.host_decides),
        Event::ToolSeen(_) => (Verdict::Allow, true),
        _ => return None,
    };
    // Only a hook is sure to hear of a call's end.
    let by_hook = call.actor.door == Door::Hook;
    Some(ending.unwrap_or(match verdict {
        Verdict::Deny => CallOutcome::Denied,
        Verdict::Ask if !host_decides && progress.asks_over_at > call.seq => {
            CallOutcome::Unanswered
        }
        Verdict::Ask if !host_decides => CallOutcome::Waiting,
        _ if by_hook && progress.calls_over_at > call.seq => CallOutcome::NotRun,
        Verdict::Allow if !by_hook => CallOutcome::Allowed,
        _ => CallOutcome::Passed,
    }))
}
