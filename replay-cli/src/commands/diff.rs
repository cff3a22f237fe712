//! `diff`: what differs between two points.

use assent_service::Snapshot;
use serde_json::json;

use crate::context::Context;
use crate::context::point::Point;
use crate::failure::CliResult;
use crate::show;
use crate::terminal::screen::{DIM, paint};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A position such as 42, a turn such as turn:3, or a time such as 2h or 2026-12-24
    from: Point,
    /// The same, or now
    #[arg(default_value = "now")]
    to: Point,
}

pub(crate) fn run(context: &Context, Args { from, to }: Args) -> CliResult {
    let (from, to) = snapshots(context, from, to)?;
    let changes = from.differences(&to);
    let session = to.session.as_ref().or(from.session.as_ref()).map(|state| state.session);
    let from = from.position;
    let to = to.position;

    let whose = session.map(|id| format!(", for session {}", id.short())).unwrap_or_default();
    let mut lines = vec![paint(DIM, format_args!("From event {from} to event {to}{whose}:"))];
    lines.extend(changes.iter().map(show::difference));
    if changes.is_empty() {
        lines.push("Nothing differs.".into());
    }
    let result = json!({ "from": from, "to": to, "session": session, "changes": changes });
    context.print(&result, |_| lines.join("\n"))
}

fn snapshots(context: &Context, from: Point, to: Point) -> CliResult<(Snapshot, Snapshot)> {
    let audit = context.audit()?;
    let first = from.position(&audit)?;
    let second = to.position(&audit)?;
    let later = first.zip(second).map(|(first, second)| first.max(second));
    let session = context.session_in(&audit, later)?;
    Ok((
        first.map_or(from, Point::Position).snapshot(&audit, session)?,
        second.map_or(to, Point::Position).snapshot(&audit, session)?,
    ))
}
