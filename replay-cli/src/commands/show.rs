use assent_service::Seq;

use crate::context::Context;
use crate::failure::Outcome;
use crate::point::{Point, Time};

#[derive(Debug, clap::Args)]
#[group(multiple = false)]
pub(crate) struct Args {
    /// After this event [default: the last]
    #[arg(long, value_name = "SEQ")]
    at: Option<Seq>,
    /// When this turn began
    #[arg(long, value_name = "N")]
    turn: Option<u32>,
    /// At this time: a span such as 2h, the end of a date, or RFC 3339
    #[arg(long)]
    time: Option<Time>,
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    let point = args
        .at
        .map(Point::Position)
        .or(args.turn.map(Point::Turn))
        .or(args.time.map(Point::Time))
        .unwrap_or(Point::Now);
    let snapshot = {
        let audit = context.audit(false)?;
        let position = point.position(&audit)?;
        position
            .map_or(point, Point::Position)
            .snapshot(&audit, context.session_in(&audit, position)?)?
    };
    context.print(&snapshot, crate::show::snapshot)
}
