//! Cards, rows, what became of them, and held edits.

use anstyle::Style;
use assent_core::formats::toml::{show, show_briefly, show_change};
use assent_service::{Card, Class, Effect, HeldEdit, Outcome, Row};
use itertools::Itertools;
use serde_json::Value;

use crate::terminal::screen::{BAD, BOLD, DIM, GOOD, INFO, WARN, paint, plain, wrap};

const INDENT: &str = "    ";

/// The reason comes first, so that however long it is, the rows are next to the question.
pub(crate) fn card(card: &Card) -> String {
    let minutes = ((card.deadline - chrono::Utc::now()).num_seconds().max(0) + 59) / 60;
    let about =
        format!("· {} · session {} · expires in {minutes} min", card.target, card.session.short());
    let mut parts = vec![format!(
        "{} {}",
        paint(BOLD, format_args!("Card {}", card.proposal)),
        paint(DIM, about)
    )];
    if let Some(folder) = &card.folder {
        parts[0] += &format!("\n{}", wrap("", DIM, format_args!("Files in {}", folder.display())));
    }
    if !card.reason.trim().is_empty() {
        let lead = paint(DIM, "The model's reason (untrusted):");
        parts.push(format!("{lead}\n{}", wrap("  │ ", Style::new().italic(), card.reason.trim())));
    }
    parts.extend(card.rows.iter().enumerate().map(|(index, one)| row(Some(index + 1), one)));
    parts.join("\n\n")
}

pub(super) fn class(class: Class) -> String {
    let style = match class {
        Class::Ordinary => GOOD,
        Class::Elevating => WARN,
        Class::Handoff => INFO,
        _ => BAD,
    };
    paint(style, format_args!("[{class}]"))
}

pub(super) fn effect(effect: Effect) -> &'static str {
    match effect {
        Effect::Now => "takes effect now",
        Effect::Restart => "takes effect after a restart",
        _ => "takes effect next session",
    }
}

pub(crate) fn row(number: Option<usize>, row: &Row) -> String {
    let number = number.map(|number| format!("{number}.")).unwrap_or_default();
    let key = wrap(INDENT, BOLD, &row.key);
    let gap = if row.key.len() > 60 { format!("\n{INDENT}") } else { "  ".into() };
    let mut lines = vec![format!("{number:>3} {}{gap}{}", &key[INDENT.len()..], class(row.class))];
    lines.push(difference(&row.current, &row.new));
    lines.push(wrap(INDENT, Style::new(), &row.description));
    let place = if row.file.is_empty() {
        row.scope.clone()
    } else {
        format!("{} ({})", row.file, row.scope)
    };
    lines.push(wrap(INDENT, DIM, format_args!("{place} · {}", effect(row.effect))));
    // A command stays on one line, so that it can be copied.
    if let Some(command) = &row.command {
        lines.push(format!("{INDENT}Not written by a card. To make this change, run:"));
        lines.push(format!("{INDENT}{}", paint(INFO, command)));
    }
    lines.join("\n")
}

/// Of a list, the items that come and go: one more among fifty is easily missed.
fn difference(current: &Value, new: &Value) -> String {
    let lines = match (current, new) {
        (Value::Array(old), Value::Array(new)) => list_difference(old, new),
        (Value::Array(old), Value::Null) if old.len() > 1 => list_difference(old, &[]),
        (Value::Null, Value::Array(new)) => list_difference(&[], new),
        _ => Vec::new(),
    };
    if lines.is_empty() {
        return wrap(INDENT, Style::new(), format_args!("{} → {}", show(current), show(new)));
    }
    lines.join("\n")
}

fn list_difference(old: &[Value], new: &[Value]) -> Vec<String> {
    let mut lines = Vec::new();
    for item in old.iter().filter(|item| !new.contains(item)) {
        lines.push(wrap(INDENT, BAD, format_args!("- {}", show(item))));
    }
    for item in new.iter().filter(|item| !old.contains(item)) {
        lines.push(wrap(INDENT, GOOD, format_args!("+ {}", show(item))));
    }
    let kept = old.iter().filter(|item| new.contains(item)).count();
    if kept > 0 && !lines.is_empty() {
        lines.push(wrap(INDENT, DIM, format_args!("and {kept} unchanged")));
    }
    lines
}

/// What became of each row.
pub(crate) fn outcomes(rows: &[Row]) -> String {
    rows.iter().map(outcome).join("\n")
}

fn outcome(row: &Row) -> String {
    let key = &row.key;
    let change = format!("{key}: {}", show_change(&row.current, &row.new));
    let (word, style, detail) = match row.outcome {
        Some(Outcome::Applied) if row.current == row.new => {
            ("unchanged", DIM, format!("{key}: {}", show_briefly(&row.new)))
        }
        Some(Outcome::Applied) if row.effect == Effect::Now => ("applied", GOOD, change),
        Some(Outcome::Applied) => ("applied", GOOD, format!("{change} ({})", effect(row.effect))),
        Some(Outcome::HandedOff) => {
            let command = plain(row.command.as_deref().unwrap_or_default());
            return format!("{} {command}", paint(INFO, "yours to run:"));
        }
        Some(Outcome::Stale) => {
            ("stale", WARN, format!("{key} changed since it was shown, and was not written"))
        }
        Some(Outcome::Rejected) => ("rejected", DIM, key.clone()),
        _ => ("failed", BAD, key.clone()),
    };
    let detail = wrap(&" ".repeat(10), Style::new(), detail);
    format!("{} {}", paint(style, format_args!("{word:<9}")), detail.trim_start())
}

pub(crate) fn held(held: &HeldEdit) -> String {
    let mut title = "Edited outside Assent";
    let mut about = format!("· {} · {} · event {}", held.target, held.file, held.event);
    let mut explanation = "This was changed outside Assent, and loosens what the agent may do. Sessions \
        keep the old value until you confirm it.";
    if let Some(root) = held.target.project_root() {
        title = "Not trusted yet";
        about = format!("· {}/.assent/{} · event {}", root.display(), held.file, held.event);
        explanation = "The project's file asks for this change, which loosens what the agent may do \
            there. Until you trust it, what it adds does not count, and what it drops still binds.";
    }
    [
        format!("{} {}", paint(WARN, title), paint(DIM, about)),
        wrap(INDENT, BOLD, &held.key),
        difference(&held.in_force, &held.in_file),
        wrap(INDENT, Style::new(), explanation),
    ]
    .join("\n")
}
