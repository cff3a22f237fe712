//! An event in one line.

use assent_service::Event;
use chrono::{DateTime, Local};

use crate::terminal::screen::{BOLD, DIM, paint, plain};

/// Position, local time, session, actor, kind and what happened.
pub(crate) fn event(event: &Event) -> String {
    let time = time(&event.at);
    let session = event.session.as_deref().unwrap_or("-");
    let who = event.actor.split(':').next().unwrap_or_default();
    let lead = paint(DIM, format_args!("{time} {session:<8.8}"));
    let line = format!(
        "{:>4} {lead} {:<7} {} {}",
        event.seq,
        plain(who),
        paint(BOLD, &event.kind),
        event.summary()
    );
    line.trim_end().to_owned()
}

pub(crate) fn time(at: &str) -> String {
    at.parse::<DateTime<Local>>().map_or_else(|_| plain(at), |at| at.format("%F %T").to_string())
}
