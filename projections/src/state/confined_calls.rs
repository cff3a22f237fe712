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
        Event::ToolRan(run) => {
            for call in calls.iter_mut().filter(|call| Some(call.receipt) == run.receipt) {
                call.run.network &= call.stage != CallStage::Asked;
                call.stage = CallStage::Done;
            }
            drop_oldest_done(calls);
        }
        // What was granted under the old permissions does not hold under the new.
        Event::ModeChanged(_) => {
            for call in calls.iter_mut().filter(|call| call.root == caller.id()) {
                call.run.network = false;
            }
        }
        Event::TurnBegan(_) | Event::TurnEnded(_) | Event::SessionEnded(_) => {
            calls.retain(|call| call.session != caller.id())
        }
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

fn drop_oldest_done(calls: &mut Vec<ConfinedCall>) {
    let is_done = |call: &ConfinedCall| call.stage == CallStage::Done;
    if calls.iter().filter(|call| is_done(call)).count() > MOST_DONE
        && let Some(oldest) = calls.iter().position(is_done)
    {
        calls.remove(oldest);
    }
}
