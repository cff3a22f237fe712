//! `stats`: how much friction there is.

use assent_service::CountCalls;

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
    let audit = context.audit()?;
    let mut command = CountCalls::new();
    command.since = args.since.map(|time| time.first);
    command.session = context.named_in(&audit)?;
    context.print(&audit.stats(command)?, show::stats)
}
