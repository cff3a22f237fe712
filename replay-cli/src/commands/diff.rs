use serde_json::json;

use crate::context::Context;
use crate::failure::Outcome;
use crate::point::Point;
use crate::screen::{DIM, paint};
use crate::show;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A position such as 42, a turn such as turn:3, or a time such as 2h or 2026-12-24
    from: Point,
    /// The same, or now
    #[arg(default_value = "now")]
    to: Point,
}

pub(crate) fn run(context: &Context, Args { from, to }: Args) -> Outcome {
    let (from, to) = {
        let audit = context.audit(false)?;
        let (first, second) = (from.position(&audit)?, to.position(&audit)?);
        let session = context
            .session_in(&audit, first.zip(second).map(|(first, second)| first.max(second)))?;
        (
            first.map_or(from, Point::Position).snapshot(&audit, session)?,
            second.map_or(to, Point::Position).snapshot(&audit, session)?,
        )
    };
    let (changes, session) = (
        from.differences(&to),
        to.session.as_ref().or(from.session.as_ref()).map(|state| state.session),
    );
    context.print(&json!({ "from": from.position, "to": to.position, "session": session, "changes": changes }), |_| {
        let whose = session.map(|id| format!(", for session {}", id.short())).unwrap_or_default();
        let lines = changes.iter().map(show::difference).chain(changes.is_empty().then(|| "Nothing differs.".into()));
        [paint(DIM, format_args!("From event {} to event {}{whose}:", from.position, to.position))].into_iter().chain(lines).collect::<Vec<_>>().join("\n")
    })
}
