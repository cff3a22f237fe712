//! `log`: listing and following events.

use assent_core::model::Event;
use assent_service::{ActorKind, Audit, Door, Query, Seq, SessionId, Verdict};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tokio_stream::StreamExt;

use crate::context::Context;
use crate::context::point::Time;
use crate::context::stream::Stream;
use crate::failure::CliResult;
use crate::show;
use crate::terminal::{interrupt, screen};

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
    let known = typed
        .split(':')
        .all(|part| part.parse::<ActorKind>().is_ok() || part.parse::<Door>().is_ok());
    if known { Ok(typed.into()) } else { Err("use person, model, host, script or outside".into()) }
}

impl Args {
    fn query(&self, session: Option<SessionId>) -> Query {
        let mut query = Query::new().after(self.after.unwrap_or_default());
        for kind in &self.kind {
            query = query.kind(kind);
        }
        if let Some(session) = session {
            query = query.session_and_children(session);
        }
        if let Some(actor) = &self.actor {
            query = query.actor(actor);
        }
        if let Some(key) = &self.key {
            query = query.key(key);
        }
        if let Some(verdict) = self.verdict {
            query = query.verdict(verdict);
        }
        if let Some(since) = self.since {
            query = query.since(since.first);
        }
        if let Some(until) = self.until {
            query = query.until(until.last);
        }
        query
    }
}

pub(crate) async fn run(context: &Context, args: Args) -> CliResult {
    let audit = context.audit_to_stream()?;
    let query = args.query(context.named_in(&audit)?);
    let mut output = Stream::new(context);
    if args.follow {
        return follow(&audit, &query, &mut output).await;
    }
    let read = audit.events(&query, |event| output.print(&event, show::event));
    output.finish(read)?;
    // Everything that can be read has been printed, but nobody should take a damaged log for a whole one.
    audit.verify()?;
    Ok(())
}

async fn follow(audit: &Audit, query: &Query, output: &mut Stream) -> CliResult {
    if let Err(damage) = audit.verify() {
        screen::warn(damage);
    }
    let mut events = audit.subscribe(query)?;
    loop {
        let next = tokio::select! {
            event = events.next() => event,
            () = interrupt::raised() => None,
        };
        let Some(event) = next else { return Ok(()) };
        let printed = event.map(|event| output.print(&event, show::event));
        _ = output.finish(printed)?;
    }
}
