//! `stats`: how much friction there is.

use crate::context::Context;
use crate::context::time::Time;
use crate::failure::CliResult;
use crate::show;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Only from this time on: today, yesterday, monday, 2h, or a date
    #[arg(long, value_name = "TIME")]
    since: Option<Time>,
}

pub(crate) fn run(context: &Context, args: &Args) -> CliResult {
    let stats = context.audit()?.stats(args.since.map(|time| time.first))?;
    context.print(&stats, show::stats)
}
