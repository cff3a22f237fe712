//! `log`: listing and following events.

use std::io::IsTerminal;
use std::ops::ControlFlow;

use assent_core::model::Event as Decoded;
use assent_service::{
    ActorKind, Audit, Door, Error, Event, Outcomes, Query, Seq, SessionId, TracedCall, Verdict,
};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use tokio_stream::StreamExt;

use crate::context::Context;
use crate::context::stream::Stream;
use crate::context::time::Time;
use crate::failure::CliResult;
use crate::show;
use crate::terminal::interrupt;
use crate::terminal::screen::{self, DIM, paint};

const LATEST_AT_TERMINAL: usize = 40;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Only the events of this kind; may be repeated
    #[arg(long, value_delimiter = ',', ignore_case = true, hide_possible_values = true)]
    #[arg(value_parser = PossibleValuesParser::new(Decoded::KINDS).map(|kind| kind.to_lowercase()))]
    kind: Vec<String>,
    /// Only those by person, model, host, script (no terminal) or outside (an editor)
    #[arg(long, value_parser = actor)]
    actor: Option<String>,
    /// Only those about this setting, or any beneath this table
    #[arg(long)]
    key: Option<String>,
    /// Only the calls that Assent gave this verdict: allow, ask or deny
    #[arg(long)]
    verdict: Option<Verdict>,
    /// Only those from this time on: today, yesterday, monday, 2h, or a date
    #[arg(long, value_name = "TIME")]
    since: Option<Time>,
    /// Only those up to this time
    #[arg(long, value_name = "TIME")]
    until: Option<Time>,
    /// Only those after the event with this number
    #[arg(long, value_name = "SEQ")]
    after: Option<Seq>,
    /// Go on to print each new event
    #[arg(long, short)]
    follow: bool,
    /// Only the latest N [default at a terminal: 40, unless --since or --after says where to start]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<usize>,
    /// Every event, at a terminal too
    #[arg(long, conflicts_with = "limit")]
    all: bool,
    /// Each line whole, with the event's kind, its actor and the rule that decided
    #[arg(long, short)]
    verbose: bool,
}

fn actor(typed: &str) -> Result<String, String> {
    let known = typed
        .split(':')
        .all(|part| part.parse::<ActorKind>().is_ok() || part.parse::<Door>().is_ok());
    if known { Ok(typed.into()) } else { Err("use person, model, host, script or outside".into()) }
}

impl Args {
    fn limit(&self, context: &Context) -> Option<usize> {
        let has_start = self.all || self.since.is_some() || self.after.is_some();
        let is_for_person = std::io::stdout().is_terminal() && !context.json;
        self.limit.or(if is_for_person && !has_start { Some(LATEST_AT_TERMINAL) } else { None })
    }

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
    let damage = context.audit()?.update_index().err();
    let audit = context.audit_to_stream()?;
    let mut query = args.query(context.named_in(&audit)?);
    if let Some(limit) = args.limit(context)
        && let Some(start) = audit.before_last(&query, limit)?
    {
        query = query.after(start);
        if args.limit.is_none() {
            screen::note(paint(
                DIM,
                format_args!(
                    "The latest {limit} events. For more: --all, --limit N or --since TIME."
                ),
            ));
        }
    }
    let mut printer = Printer {
        audit: &audit,
        outcomes: audit.outcomes()?,
        output: Stream::new(context),
        verbose: args.verbose,
        width: screen::list_width(),
        damage,
    };
    if args.follow {
        return follow(&query, printer).await;
    }
    let read = audit.events(&query, |event| printer.print(&event));
    printer.output.finish(read)?;
    // Everything that can be read has been printed, but nobody should take a damaged log for a whole one.
    printer.damage.map_or(Ok(()), |damage| Err(damage.into()))
}

async fn follow(query: &Query, mut printer: Printer<'_>) -> CliResult {
    let mut events = printer.audit.subscribe(query)?;
    let mut has_warned = false;
    loop {
        if !has_warned && let Some(damage) = &printer.damage {
            screen::warn(damage);
            has_warned = true;
        }
        let next = tokio::select! {
            event = events.next() => event,
            () = interrupt::raised() => None,
        };
        let Some(event) = next else { return Ok(()) };
        let printed = event.map(|event| printer.print(&event));
        _ = printer.output.finish(printed)?;
    }
}

struct Printer<'a> {
    audit: &'a Audit,
    outcomes: Outcomes<'a>,
    output: Stream,
    verbose: bool,
    width: usize,
    /// The first that is known of. Each event is checked as it is printed.
    damage: Option<Error>,
}

impl Printer<'_> {
    fn print(&mut self, event: &Event) -> ControlFlow<()> {
        if self.damage.is_none() {
            self.damage = self.audit.check_link(event.seq).err();
        }
        let Self { outcomes, output, verbose, width, .. } = self;
        output.print(event, |event| {
            let call = call_in(event, outcomes);
            if *verbose {
                show::event_in_full(event, call.as_ref())
            } else {
                show::event(event, call.as_ref(), *width)
            }
        })
    }
}

/// A call whose outcome cannot be told is shown by its verdict, as any other event is by its summary.
fn call_in(event: &Event, outcomes: &mut Outcomes<'_>) -> Option<TracedCall> {
    outcomes.trace(event.decoded().ok()?).ok()?
}
