//! `why`: the causes of an event.

use anstyle::Style;
use assent_service::{CauseTree, Event, Note, Seq, describe};

use crate::context::Context;
use crate::failure::CliResult;
use crate::show;
use crate::terminal::screen::{BOLD, DIM, INFO, paint, wrap};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// An event from `assent log`
    seq: Seq,
}

pub(crate) fn run(context: &Context, args: Args) -> CliResult {
    let why = context.audit()?.why(args.seq)?;
    context.print(&why, |why| {
        let mut lines = Vec::new();
        add_tree(why, "", &mut lines);
        if why.causes.is_empty() {
            lines.push(paint(DIM, "It rests on no earlier event."));
        }
        lines.join("\n")
    })
}

fn add_tree(tree: &CauseTree, indent: &str, lines: &mut Vec<String>) {
    let event = &tree.event;
    let inner = format!("{indent}  ");
    if !tree.relation.is_empty() {
        lines.push(wrap(indent, INFO, &tree.relation));
    }
    let title = paint(BOLD, format_args!("Event {}", event.seq));
    let about = format!("· {} · {}", show::who(event), show::time(&event.at));
    lines.push(format!("{indent}{title} {}", paint(DIM, about)));
    lines.push(wrap(&inner, Style::new(), event.summary()));
    add_reason(event, &inner, lines);
    for cause in &tree.causes {
        if indent.is_empty() {
            lines.push(String::new());
        }
        add_tree(cause, &inner, lines);
    }
}

fn add_reason(event: &Event, indent: &str, lines: &mut Vec<String>) {
    let Ok(logged) = event.decoded() else { return };
    match describe(&logged).note.filter(|note| !note.text().is_empty()) {
        Some(Note::Reason(reason)) => lines.push(wrap(indent, DIM, reason)),
        Some(Note::CardReason(reason)) => {
            let lead = format!("The model's reason on card p{} (untrusted):", event.seq);
            lines.push(wrap(indent, DIM, lead));
            lines.push(wrap(&format!("{indent}│ "), Style::new().italic(), reason));
        }
        // A plan is too long for this, and the summary has its first line.
        Some(Note::Plan(_)) | None => {}
    }
}
