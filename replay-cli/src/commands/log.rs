use std::ops::ControlFlow;

use assent_service::{Query, Seq};

use crate::context::Context;
use crate::failure::Outcome;
use crate::show;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Only the events after this position
    #[arg(long, value_name = "SEQ")]
    after: Option<Seq>,
    /// Only the events of this kind
    #[arg(long)]
    kind: Option<String>,
}

pub(crate) async fn run(context: &Context, args: Args) -> Outcome {
    let audit = context.audit()?;
    let mut query =
        args.kind.into_iter().fold(Query::new().after(args.after.unwrap_or_default()), Query::kind);
    if let Some(typed) = &context.session {
        query = query.session(crate::context::by_prefix(typed, audit.session_ids()?, |&id| id)?);
    }
    let mut printed = Ok(());
    audit.events(&query, |event| {
        printed = context.print(&event, show::event);
        if printed.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    printed
}
