//! An event in one line.

use anstyle::Style;
use assent_core::model::{DecidingRule, Event as Decoded, LoggedEvent, Receipt};
use assent_service::{CallOutcome, Event, Verdict, how_confined};
use console::measure_text_width;

use super::time;
use crate::terminal::screen::{BAD, BOLD, DIM, GOOD, WARN, paint, plain, shortened};

/// However long a reason is, this much of its call is shown.
const NARROWEST_ACTION: usize = 30;

/// A call, and what became of it.
pub(crate) type Call = (LoggedEvent, CallOutcome);

/// Position, local time, session and what happened, cut to `width`.
pub(crate) fn event(event: &Event, call: Option<&Call>, width: usize) -> String {
    let session = event.session.as_deref().unwrap_or("-");
    let when = paint(DIM, format_args!("{} {session:<8.8}", time(&event.at)));
    let lead = format!("{:>4} {when} ", event.seq);
    let room = width.saturating_sub(measure_text_width(&lead));
    match call {
        Some(call) => lead + &call_line(call, room),
        None => lead + &shortened(&format!("{}: {}", who(event), plain(event.summary())), room),
    }
}

/// All of it, with the names that the filters and the JSON use.
pub(crate) fn event_in_full(event: &Event, call: Option<&Call>) -> String {
    let session = event.session.as_deref().unwrap_or("-");
    let when = paint(DIM, format_args!("{} {session:<8.8}", time(&event.at)));
    let (actor, kind) = (plain(&event.actor), paint(BOLD, &event.kind));
    let mut line = format!("{:>4} {when} {actor} {kind} {}", event.seq, event.summary());
    if let Some((logged, outcome)) = call {
        line += &format!(" → {}", outcome.explanation());
        if let Decoded::ActionChecked(receipt) = &logged.event {
            line += &format!(
                " {}",
                paint(DIM, format_args!("[{}: {}]", receipt.verdict, receipt.rule))
            );
        }
    }
    line
}

/// Who caused an event.
pub(crate) fn who(event: &Event) -> String {
    match event.actor.split(':').next().unwrap_or_default() {
        "outside" if event.kind == "baseline_seen" => "Assent".into(),
        "outside" => "outside Assent".into(),
        who => plain(who),
    }
}

pub(super) fn outcome(outcome: CallOutcome) -> String {
    let style = match outcome {
        CallOutcome::Ran | CallOutcome::Approved => GOOD,
        CallOutcome::Denied | CallOutcome::Refused | CallOutcome::Failed => BAD,
        CallOutcome::Waiting | CallOutcome::Unanswered | CallOutcome::NotRun => WARN,
        _ => Style::new(),
    };
    paint(style, outcome.explanation())
}

fn call_line((logged, ending): &Call, room: usize) -> String {
    let (action, mut remarks) = match &logged.event {
        Decoded::ActionChecked(receipt) => (receipt.action.to_string(), remarks_on(receipt)),
        Decoded::ToolSeen(call) => (format!("tool {}", call.tool), Vec::new()),
        _ => Default::default(),
    };
    if *ending == CallOutcome::NotRun {
        remarks.push("passed to the host".into());
    }
    let lead = format!("{}: ", outcome(*ending));
    let remarks =
        if remarks.is_empty() { String::new() } else { format!(" ({})", remarks.join("; ")) };
    let room = room.saturating_sub(measure_text_width(&lead));
    let for_action = room.saturating_sub(measure_text_width(&remarks)).max(NARROWEST_ACTION);
    let action = shortened(&plain(action), for_action);
    let remarks = shortened(&plain(remarks), room.saturating_sub(measure_text_width(&action)));
    format!("{lead}{action}{}", paint(DIM, remarks))
}

/// What is not usual about a verdict.
fn remarks_on(receipt: &Receipt) -> Vec<String> {
    let why = receipt.rule.explanation();
    let verdict = match receipt.rule {
        _ if receipt.verdict == Verdict::Deny => Some(format!("by Assent: {why}")),
        _ if receipt.asks_person() => Some(format!("Assent asked: {why}")),
        DecidingRule::Listed { .. } | DecidingRule::Remembered(_) => Some(format!("by {why}")),
        _ => None,
    };
    verdict.into_iter().chain(how_confined(receipt)).collect()
}
