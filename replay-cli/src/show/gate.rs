//! Verdicts, asks, plans and remembered answers.

use anstyle::Style;
use assent_core::model::DecidingRule;
use assent_service::{Ask, CheckResult, Plan, Remembered, Verdict};

use super::label;
use crate::terminal::screen::{BAD, BOLD, DIM, GOOD, WARN, paint, wrap};

pub(crate) fn verdict(verdict: Verdict) -> String {
    let style = match verdict {
        Verdict::Allow => GOOD.bold(),
        Verdict::Ask => WARN,
        Verdict::Deny => BAD,
    };
    paint(style, verdict)
}

/// What decided a verdict, from the name that the log and the API have for it.
pub(crate) fn rule(stored: &str) -> String {
    let Ok(rule) = stored.parse::<DecidingRule>();
    rule.explanation()
}

pub(crate) fn checked(checked: &CheckResult) -> String {
    let about = format!("· {} · event {}", rule(&checked.rule), checked.seq);
    format!(
        "{} {}\n{}",
        verdict(checked.verdict),
        paint(DIM, about),
        wrap("  ", Style::new(), &checked.reason)
    )
}

pub(crate) fn ask(ask: &Ask) -> String {
    let about = format!("· session {} · event {}", ask.session.short(), ask.seq);
    let lead = match ask.role {
        Some(role) => format!("A sub-agent ({role}) asks"),
        None => "The agent asks".into(),
    };
    let mut lines = vec![
        format!("{} {}", paint(WARN, lead), paint(DIM, about)),
        wrap("  │ ", BOLD, &ask.action),
    ];
    lines.extend(ask.cwd.as_ref().map(|cwd| wrap("  ", DIM, format_args!("in {cwd}"))));
    if ask.show_parts {
        lines.push(wrap("  ", WARN, "Some of this command is cut or masked. Its parts include:"));
        lines.extend(ask.parts.iter().map(|part| wrap("  │ ", Style::new(), part)));
    }
    lines.push(wrap("  ", DIM, &ask.reason));
    lines.join("\n")
}

pub(crate) fn plan(plan: &Plan) -> String {
    let about = format!("· session {} · the model's words (untrusted)", plan.session.short());
    let text = wrap("  │ ", Style::new(), plan.text.trim());
    format!(
        "{} {}\n{text}\nApproving it moves the session to {}.",
        paint(BOLD, format_args!("Plan {}", plan.plan.0)),
        paint(DIM, about),
        label(plan.label)
    )
}

pub(crate) fn remembered(answer: &Remembered) -> String {
    let lead = format!(
        "{:>5} {} ",
        answer.seq,
        if answer.approved { paint(GOOD, "yes") } else { paint(BAD, "no ") }
    );
    lead + wrap(&" ".repeat(10), Style::new(), &answer.action).trim_start()
}
