//! `show`: a session and the config at one point.

use assent_service::Seq;

use crate::context::Context;
use crate::context::point::Point;
use crate::context::time::Time;
use crate::failure::CliResult;

#[derive(Debug, clap::Args)]
#[group(multiple = false)]
pub(crate) struct Args {
    /// After this event [default: the last]
    #[arg(long, value_name = "SEQ")]
    at: Option<Seq>,
    /// When this turn began
    #[arg(long, value_name = "N")]
    turn: Option<u32>,
    /// At this time: 2h (ago), 14:30, or the end of a day such as yesterday or 2026-12-24
    #[arg(long)]
    time: Option<Time>,
}

pub(crate) fn run(context: &Context, args: Args) -> CliResult {
    let point = match args {
        Args { at: Some(seq), .. } => Point::Position(seq),
        Args { turn: Some(turn), .. } => Point::Turn(turn),
        Args { time: Some(time), .. } => Point::Time(time),
        _ => Point::Now,
    };
    let snapshot = {
        let audit = context.audit()?;
        let position = point.position(&audit)?;
        position
            .map_or(point, Point::Position)
            .snapshot(&audit, context.session_in(&audit, position)?)?
    };
    context.print(&snapshot, crate::show::snapshot)
}
