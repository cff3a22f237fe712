//! `blame`: every value that a key has had.

use std::ops::ControlFlow;

use assent_service::{Blame, Code};

use crate::context::Context;
use crate::context::stream::Stream;
use crate::failure::{CliResult, Failure};
use crate::show;
use crate::terminal::screen::{BOLD, DIM, paint, plain};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A key or a table, of any target unless --target names one
    key: String,
}

pub(crate) fn run(context: &Context, args: Args) -> CliResult {
    let mut output = Stream::new(context);
    let read = context.audit_to_stream()?.blame(&args.key, |blame| match &context.target {
        Some(target) if *target != blame.target => ControlFlow::Continue(()),
        _ => output.print(&blame, line),
    });
    output.finish(read)?;
    if output.count == 0 {
        return Err(Failure::refused(
            Code::UnknownKey,
            format!("the log has no value for `{}`", args.key),
            "`assent show` lists the keys that are set",
        ));
    }
    Ok(())
}

fn line(blame: &Blame) -> String {
    let value = format!("{}:{} = {}", blame.target, blame.key, show::setting_value(&blame.value));
    let how = format!(
        "({}{})",
        blame.how,
        if blame.held { ", and not in force until confirmed" } else { "" }
    );
    let who = plain(blame.actor.split(':').next().unwrap_or_default());
    format!(
        "{:>4} {} {who:<7} {} {}",
        blame.seq,
        paint(DIM, show::time(&blame.at)),
        paint(BOLD, value),
        paint(DIM, how)
    )
}
