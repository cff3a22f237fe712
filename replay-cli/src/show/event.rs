//! An event in one line.

use anstyle::Style;
use assent_core::model::{DecidingRule, Event as Decoded, Receipt};
use assent_service::{ActorKind, CallOutcome, Door, Event, TracedCall, Verdict, how_confined};
use console::measure_text_width;

use super::summary::within_project;
use super::time::{short_time, time};
use crate::terminal::screen::{BAD, BOLD, DIM, GOOD, WARN, paint, plain, shortened};

/// However long a reason is, this much of its call is shown.
const NARROWEST_ACTION: usize = 30;
/// In a narrower line, the time is short.
const WIDTH_FOR_FULL_TIME: usize = 120;

/// Position, local time, session and what happened, cut to `width`.
pub(crate) fn event(event: &Event, call: Option<&TracedCall>, width: usize) -> String {
    let session = event.session.as_deref().unwrap_or("-");
    let at = if width < WIDTH_FOR_FULL_TIME { short_time(&event.at) } else { time(&event.at) };
    let when = paint(DIM, format_args!("{at} {session:<8.8}"));
    let lead = format!("{:>4} {when} ", event.seq);
    let room = width.saturating_sub(measure_text_width(&lead));
    match call {
        Some(call) => lead + &call_line(call, room),
        None => lead + &shortened(&format!("{}: {}", who(event), plain(event.summary())), room),
    }
}

/// All of it, with the names that the filters and the JSON use.
pub(crate) fn event_in_full(event: &Event, call: Option<&TracedCall>) -> String {
    let session = event.session.as_deref().unwrap_or("-");
    let when = paint(DIM, format_args!("{} {session:<8.8}", time(&event.at)));
    let (actor, kind) = (plain(&event.actor), paint(BOLD, &event.kind));
    let mut line = format!("{:>4} {when} {actor} {kind} {}", event.seq, event.summary());
    if let Some(TracedCall { logged, outcome, .. }) = call {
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
    let Ok(logged) = event.decoded() else { return plain(&event.actor) };
    match (logged.actor.who, &logged.event) {
        (_, Decoded::BaselineSeen(_)) => "Assent".into(),
        (_, Decoded::ActionChecked(_)) if logged.actor.door == Door::Cli => "assent check".into(),
        (ActorKind::Outside, _) => "outside Assent".into(),
        (who, _) => who.to_string(),
    }
}

pub(super) fn outcome(outcome: CallOutcome) -> String {
    let style = match outcome {
        CallOutcome::Ran | CallOutcome::Approved => GOOD,
        CallOutcome::Denied | CallOutcome::Refused | CallOutcome::Failed => BAD,
        CallOutcome::Waiting | CallOutcome::Unanswered => WARN,
        CallOutcome::NotRun | CallOutcome::MayHaveRun => WARN,
        _ => Style::new(),
    };
    paint(style, outcome.explanation())
}

/// For a call whose run the host never reported.
pub(super) fn remark_on_outcome(outcome: CallOutcome) -> Option<&'static str> {
    match outcome {
        CallOutcome::NotRun => Some("passed to the host, and refused or interrupted there"),
        CallOutcome::MayHaveRun => Some("files changed, but the host never reported its end"),
        _ => None,
    }
}

fn call_line(call: &TracedCall, room: usize) -> String {
    let (action, mut remarks) = match &call.logged.event {
        Decoded::ActionChecked(receipt) if receipt.action.command().is_some() => {
            (receipt.action.to_string(), remarks_on(receipt))
        }
        Decoded::ActionChecked(receipt) => {
            (within_project(&receipt.action.to_string(), &call.project), remarks_on(receipt))
        }
        Decoded::ToolSeen(seen) => (format!("tool {}", seen.tool), Vec::new()),
        _ => Default::default(),
    };
    remarks.extend(remark_on_outcome(call.outcome).map(str::to_owned));
    let lead = format!("{}: ", outcome(call.outcome));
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
