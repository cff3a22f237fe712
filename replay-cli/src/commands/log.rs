use assent_core::event::Event;
use assent_service::{Door, Query, Seq, Verdict, Who};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tokio_stream::StreamExt;

use crate::context::Context;
use crate::failure::Outcome;
use crate::point::Time;
use crate::show;
use crate::stream::Stream;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Only the events of this kind; may be repeated
    #[arg(long, value_delimiter = ',', ignore_case = true, hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(Event::KINDS).map(|kind| kind.to_lowercase()))]
    kind: Vec<String>,
    /// Only those by person, model, host, script or outside, or through a door, as in person:cli
    #[arg(long, value_parser = actor)]
    actor: Option<String>,
    /// Only those about this setting, or any beneath this table
    #[arg(long)]
    key: Option<String>,
    /// Only receipts with this verdict: allow, ask or deny
    #[arg(long)]
    verdict: Option<Verdict>,
    /// Only those from this time on: a span such as 2h, a date, or RFC 3339
    #[arg(long, value_name = "TIME")]
    since: Option<Time>,
    /// Only those up to this time
    #[arg(long, value_name = "TIME")]
    until: Option<Time>,
    /// Only those after this position
    #[arg(long, value_name = "SEQ")]
    after: Option<Seq>,
    /// Go on to print each new event
    #[arg(long, short)]
    follow: bool,
}

fn actor(typed: &str) -> Result<String, String> {
    let known =
        typed.split(':').all(|part| part.parse::<Who>().is_ok() || part.parse::<Door>().is_ok());
    known.then(|| typed.into()).ok_or_else(|| "use person, model, host, script or outside".into())
}

pub(crate) async fn run(context: &Context, args: Args) -> Outcome {
    let audit = context.audit(true)?;
    let mut query =
        args.kind.into_iter().fold(Query::new().after(args.after.unwrap_or_default()), Query::kind);
    query = context.named_in(&audit)?.into_iter().fold(query, Query::session_and_children);
    query = args.actor.into_iter().fold(query, Query::actor);
    query = args.key.into_iter().fold(query, Query::key);
    query = args.verdict.into_iter().fold(query, Query::verdict);
    query = args.since.iter().map(|time| time.first).fold(query, Query::since);
    query = args.until.iter().map(|time| time.last).fold(query, Query::until);

    let mut output = Stream::new(context);
    if args.follow {
        audit.verify().err().iter().for_each(crate::screen::warn);
        let mut events = audit.subscribe(&query)?;
        while let Some(event) = tokio::select! { event = events.next() => event, () = crate::interrupt::raised() => None }
        {
            let printed = event.map(|event| output.print(&event, show::event));
            _ = output.finish(printed)?;
        }
        return Ok(());
    }
    let read = audit.events(&query, |event| output.print(&event, show::event));
    output.finish(read)?;
    // Everything that can be read has been printed, but nobody should take a damaged log for a whole one.
    Ok(audit.verify().map(drop)?)
}
