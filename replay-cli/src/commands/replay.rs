use assent_service::{Altered, Replayed};
use chrono::TimeDelta;

use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::point::Time;
use crate::screen::{self, BAD, DIM, GOOD, WARN, count, paint, plain};
use crate::show;
use crate::stream::Stream;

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

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    if args.step {
        return super::step::run(context);
    }
    if !args.with.is_empty() {
        return what_if(context, &args);
    }
    let replayed = context.audit(false)?.replay()?;
    context.print(&replayed, describe)?;
    if replayed.difference.is_some() { Err(Failure::Told) } else { Ok(()) }
}

fn describe(replayed: &Replayed) -> String {
    if let Some(first) = &replayed.difference {
        let lead = paint(BAD, format_args!("Event {} is not what the rules give.", first.seq));
        return format!(
            "{lead}\n  recorded: {}\n  derived:  {}\n`assent why {}` shows what it rests on.",
            plain(&first.recorded),
            plain(&first.derived),
            first.seq
        );
    }
    let counts = [
        (replayed.events, "event", "events"),
        (replayed.tags, "tag", "tags"),
        (replayed.verdicts, "verdict", "verdicts"),
    ];
    let [events, tags, verdicts] =
        counts.map(|(number, one, many)| count(number as usize, one, many));
    let rest = (replayed.undecidable > 0)
        .then(|| format!(" Masking or truncation leaves {} undecidable.", replayed.undecidable));
    format!(
        "{} {events} folded; {tags} and {verdicts} derived again.{}",
        paint(GOOD, "No difference:"),
        rest.unwrap_or_default()
    )
}

fn what_if(context: &Context, args: &Args) -> Outcome {
    let (audit, mut output, mut undecidable) = (context.audit(true)?, Stream::new(context), 0);
    let since = args
        .since
        .map(|time| audit.position_at(time.first - TimeDelta::nanoseconds(1)))
        .transpose()?
        .unwrap_or_default();
    let session = context.named_in(&audit)?;
    let target = context.target.clone().unwrap_or_default();
    let judged = audit.what_if(&args.with, &target, session, since, |altered| {
        undecidable += u64::from(altered.would.is_none());
        output.print(&altered, line)
    });
    drop(audit);
    let judged = count(output.finish(judged)? as usize, "verdict", "verdicts");
    screen::note(format_args!(
        "Of {judged}, {} would have differed and {undecidable} cannot be decided.",
        output.count - undecidable
    ));
    Ok(())
}

fn line(altered: &Altered) -> String {
    let would = altered.would.map_or_else(|| paint(WARN, "undecidable"), show::verdict);
    let rule = format!("({})", altered.rule.as_deref().unwrap_or("the receipt is masked or cut"));
    format!(
        "{:>4} {} {} → {would}: {} {}",
        altered.seq,
        paint(DIM, altered.session.short()),
        show::verdict(altered.was),
        plain(&altered.action),
        paint(DIM, rule)
    )
}
