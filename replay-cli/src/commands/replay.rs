//! `replay`: deriving the past again, as it was or with suppositions.

use assent_service::{Mismatch, Replayed, Seq, VerdictChange};
use chrono::TimeDelta;

use crate::context::Context;
use crate::context::point::Time;
use crate::context::stream::Stream;
use crate::failure::{CliResult, Failure};
use crate::show;
use crate::terminal::screen::{self, BAD, DIM, GOOD, WARN, count, paint, plain};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// List the verdicts that would have differed with KEY=VALUE, KEY+=ITEM, mode=NAME or profile=NAME; may be repeated. Keys are Assent's own unless --target is given
    #[arg(long, value_name = "KEY=VALUE")]
    with: Vec<String>,
    /// With --with, only the verdicts from this time on
    #[arg(long, value_name = "TIME", requires = "with")]
    since: Option<Time>,
    /// Walk through a session, one event at a time
    #[arg(long, conflicts_with = "with")]
    step: bool,
}

pub(crate) fn run(context: &Context, args: Args) -> CliResult {
    if args.step {
        return super::step::run(context);
    }
    if !args.with.is_empty() {
        return what_if(context, &args);
    }
    let replayed = context.audit()?.replay()?;
    context.print(&replayed, describe)?;
    if replayed.difference.is_some() { Err(Failure::Told) } else { Ok(()) }
}

fn describe(replayed: &Replayed) -> String {
    let conclusion = match &replayed.difference {
        Some(first) => describe_failure(first),
        None => describe_success(replayed),
    };
    if replayed.outdated.is_empty() {
        return conclusion;
    }
    format!("{}\n\n{conclusion}", describe_outdated(replayed))
}

fn describe_failure(first: &Mismatch) -> String {
    let lead = paint(BAD, format_args!("Event {} is not what the rules give.", first.seq));
    let advice = if first.is_from_newer_rules() {
        format!(
            "It was decided under rules version {}, which this Assent does not have: upgrade.",
            first.rules_version
        )
    } else {
        format!("`assent why {}` shows what it rests on.", first.seq)
    };
    let recorded = plain(&first.recorded);
    let derived = plain(&first.derived);
    format!("{lead}\n  recorded: {recorded}\n  derived:  {derived}\n{advice}")
}

fn describe_success(replayed: &Replayed) -> String {
    let lead = if replayed.outdated.is_empty() { "No difference:" } else { "No other difference:" };
    let events = count(replayed.events as usize, "event", "events");
    let tags = count(replayed.tags as usize, "tag", "tags");
    let verdicts = count(replayed.verdicts as usize, "verdict", "verdicts");
    let mut text =
        format!("{} {events} folded; {tags} and {verdicts} derived again.", paint(GOOD, lead));
    if replayed.undecidable > 0 {
        text += &format!(" Masking or truncation leaves {} undecidable.", replayed.undecidable);
    }
    text
}

fn describe_outdated(replayed: &Replayed) -> String {
    let lead = "The rules have changed since. These would be decided differently today:";
    let mut lines = vec![paint(WARN, lead)];
    for Mismatch { seq, recorded, derived, rules_version, .. } in &replayed.outdated {
        lines.push(format!("Event {seq}, under rules version {rules_version}"));
        lines.push(format!("  then:  {}", plain(recorded)));
        lines.push(format!("  today: {}", plain(derived)));
    }
    let unlisted = replayed.outdated_count - replayed.outdated.len() as u64;
    if unlisted > 0 {
        lines.push(format!("…and {unlisted} more."));
    }
    lines.join("\n")
}

fn what_if(context: &Context, args: &Args) -> CliResult {
    let audit = context.audit_to_stream()?;
    let mut output = Stream::new(context);
    let mut undecidable = 0;
    let since = match args.since {
        Some(time) => audit.position_at(time.first - TimeDelta::nanoseconds(1))?,
        None => Seq(0),
    };
    let session = context.named_in(&audit)?;
    let target = context.target.clone().unwrap_or_default();
    let judged = audit.what_if(&args.with, &target, session, since, |change| {
        undecidable += u64::from(change.would.is_none());
        output.print(&change, line)
    });
    drop(audit);
    let judged = count(output.finish(judged)? as usize, "verdict", "verdicts");
    screen::note(format_args!(
        "Of {judged}, {} would have differed and {undecidable} cannot be decided.",
        output.count - undecidable
    ));
    Ok(())
}

fn line(change: &VerdictChange) -> String {
    let today = show::verdict(change.today.unwrap_or(change.was));
    let would = match change.would {
        Some(verdict) => show::verdict(verdict),
        None => paint(WARN, "undecidable"),
    };
    let mut notes =
        format!("({})", change.rule.as_deref().unwrap_or("the receipt is masked or cut"));
    if change.today.is_some() {
        notes += &format!(" (earlier rules gave {})", change.was);
    }
    format!(
        "{:>4} {} {today} → {would}: {} {}",
        change.seq,
        paint(DIM, change.session.short()),
        plain(&change.action),
        paint(DIM, notes)
    )
}
