//! `replay`: deriving the past again, as it was or with suppositions.

use std::path::{Path, PathBuf};

use assent_service::{Audit, Mismatch, ProjectFile, Replayed, Seq, VerdictChange};
use chrono::TimeDelta;

use crate::context::Context;
use crate::context::stream::Stream;
use crate::context::time::Time;
use crate::failure::{CliResult, Failure};
use crate::show;
use crate::terminal::screen::{self, BAD, DIM, GOOD, WARN, count, paint, plain};

#[derive(Debug, clap::Args)]
#[command(group(clap::ArgGroup::new("what_if").multiple(true)))]
pub(crate) struct Args {
    /// List the verdicts that would have differed with KEY=VALUE, KEY+=ITEM, mode=NAME or profile=NAME; may be repeated. Keys are Assent's own unless --target is given
    #[arg(long, value_name = "KEY=VALUE", group = "what_if")]
    with: Vec<String>,
    /// The same, had this been the project's .assent/config.toml
    #[arg(long, value_name = "FILE", group = "what_if")]
    with_file: Option<PathBuf>,
    /// With either of those, only the verdicts from this time on
    #[arg(long, value_name = "TIME", requires = "what_if")]
    since: Option<Time>,
    /// Walk through a session, one event at a time
    #[arg(long, conflicts_with = "what_if")]
    step: bool,
}

pub(crate) fn run(context: &Context, args: Args) -> CliResult {
    if args.step {
        return super::step::run(context);
    }
    if !args.with.is_empty() || args.with_file.is_some() {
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
    let tags = count(replayed.tags as usize, "capability tag", "capability tags");
    let verdicts = count(replayed.verdicts as usize, "verdict", "verdicts");
    let mut text = format!(
        "{} {events} replayed; {tags} and {verdicts} came out the same.",
        paint(GOOD, lead)
    );
    if replayed.undecidable > 0 {
        text += &format!(
            " {} could not be judged again, as their text was masked or cut.",
            replayed.undecidable
        );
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
    let visit = |change: VerdictChange| {
        undecidable += u64::from(change.would.is_none());
        output.print(&change, line)
    };
    let judged = match &args.with_file {
        Some(path) => {
            let file = project_file(&audit, path)?;
            audit.what_if_with_file(&file, &args.with, &target, session, since, visit)
        }
        None => audit.what_if(&args.with, &target, session, since, visit),
    };
    drop(audit);
    let judged = count(output.finish(judged)? as usize, "verdict", "verdicts");
    screen::note(format_args!(
        "Of {judged}, {} would have differed and {undecidable} cannot be decided.",
        output.count - undecidable
    ));
    Ok(())
}

/// A draft that lies elsewhere is meant for the project that the person is in, if a session has worked there.
fn project_file(audit: &Audit, path: &Path) -> CliResult<ProjectFile> {
    let file = ProjectFile::new(path);
    let here = std::env::current_dir()?;
    let has_sessions_here = audit.latest_root_near(&here, Seq(u64::MAX))?.is_some();
    Ok(if has_sessions_here && !file.names_a_project() { file.project(here) } else { file })
}

fn line(change: &VerdictChange) -> String {
    let today = show::verdict(change.today.unwrap_or(change.was));
    let would = match change.would {
        Some(verdict) => show::verdict(verdict),
        None => paint(WARN, "undecidable"),
    };
    let why = change.rule.as_deref().map_or("its text was masked or cut".into(), show::rule);
    let mut notes = format!("({why})");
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
