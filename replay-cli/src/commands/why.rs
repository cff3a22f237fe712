use anstyle::Style;
use assent_service::{Seq, Why};

use crate::context::Context;
use crate::failure::Outcome;
use crate::screen::{BOLD, DIM, INFO, paint, plain, wrap};
use crate::show;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// An event from `assent log`
    seq: Seq,
}

pub(crate) fn run(context: &Context, args: Args) -> Outcome {
    let why = context.audit(false)?.why(args.seq)?;
    context.print(&why, |why| {
        let mut lines = Vec::new();
        describe(why, "", &mut lines);
        lines.extend(why.causes.is_empty().then(|| paint(DIM, "It rests on no earlier event.")));
        lines.join("\n")
    })
}

fn describe(why: &Why, indent: &str, lines: &mut Vec<String>) {
    let (event, inner) = (&why.event, format!("{indent}  "));
    lines.extend((!why.relation.is_empty()).then(|| wrap(indent, INFO, &why.relation)));
    let about = format!("· {} · {}", plain(&event.actor), show::time(&event.at));
    lines.push(format!(
        "{indent}{} {}",
        paint(BOLD, format_args!("{} {}", event.seq, event.kind)),
        paint(DIM, about)
    ));
    lines.push(wrap(&inner, Style::new(), event.summary()));
    match (event.data["reason"].as_str().filter(|reason| !reason.is_empty()), &*event.kind) {
        (Some(reason), "proposal_made") => {
            lines.push(wrap(
                &inner,
                DIM,
                format_args!("The model's reason on card p{} (untrusted):", event.seq),
            ));
            lines.push(wrap(&format!("{inner}│ "), Style::new().italic(), reason));
        }
        (Some(reason), _) => lines.push(wrap(&inner, DIM, reason)),
        (None, _) => {}
    }
    for cause in &why.causes {
        lines.extend(indent.is_empty().then(String::new));
        describe(cause, &inner, lines);
    }
}
