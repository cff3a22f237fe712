//! The confined calls that a starting command may be one of.

use assent_core::Verdict;
use assent_core::model::{CallStage, ConfinedCall, Event, Lineage, LoggedEvent, Receipt};

/// Of the calls that are done, only the last few may still be starting.
const MOST_DONE: usize = 16;
/// A call that the host refuses is never heard of again, and its session may never end.
const MOST_CALLS: usize = 128;

pub(super) fn follow(calls: &mut Vec<ConfinedCall>, caller: Lineage<'_>, logged: &LoggedEvent) {
    match &logged.event {
        Event::ActionChecked(receipt) => begin(calls, caller, logged, receipt),
        Event::ActionAnswered(answer) if answer.approve => {
            for call in calls.iter_mut().filter(|call| call.receipt == answer.ask) {
                call.stage = CallStage::Open;
            }
        }
        Event::ActionAnswered(answer) => calls.retain(|call| call.receipt != answer.ask),
        Event::ToolRan(run) => finish(calls, |call| Some(call.receipt) == run.receipt),
        // What was granted under the old permissions does not hold under the new.
        Event::ModeChanged(_) => close_network(calls, |call| call.root == caller.id()),
        // What a child has left in the background must not be taken for its parent's.
        Event::SessionEnded(_) | Event::TurnEnded(_) => {
            finish(calls, |call| call.session == caller.id());
            close_network(calls, |call| call.session == caller.id());
        }
        Event::TurnBegan(_) => calls.retain(|call| {
            let is_over = call.root == caller.id() && call.stage == CallStage::Done;
            call.session != caller.id() && !is_over
        }),
        _ => {}
    }
}

fn begin(
    calls: &mut Vec<ConfinedCall>,
    caller: Lineage<'_>,
    logged: &LoggedEvent,
    receipt: &Receipt,
) {
    let Some(run) = receipt.confined.clone() else { return };
    let waits = receipt.verdict == Verdict::Ask && !receipt.host_decides;
    calls.push(ConfinedCall {
        receipt: logged.seq,
        session: caller.id(),
        root: caller.root().id,
        run,
        stage: if waits { CallStage::Asked } else { CallStage::Open },
    });
    if calls.len() > MOST_CALLS {
        calls.remove(0);
    }
}

fn close_network(calls: &mut [ConfinedCall], is_closed: impl Fn(&ConfinedCall) -> bool) {
    for call in calls.iter_mut().filter(|call| is_closed(call)) {
        call.run.network = false;
    }
}

fn finish(calls: &mut Vec<ConfinedCall>, is_finished: impl Fn(&ConfinedCall) -> bool) {
    for call in calls.iter_mut().filter(|call| is_finished(call)) {
        call.run.network = call.has_network();
        call.stage = CallStage::Done;
    }
    let is_done = |call: &ConfinedCall| call.stage == CallStage::Done;
    while calls.iter().filter(|call| is_done(call)).count() > MOST_DONE
        && let Some(oldest) = calls.iter().position(is_done)
    {
        calls.remove(oldest);
    }
}
