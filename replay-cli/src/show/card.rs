use anstyle::Style;
use assent_core::toml::show;
use assent_service::{Card, Class, Effect, Held, Outcome, Row};
use serde_json::Value;

use crate::screen::{BAD, BOLD, DIM, GOOD, INFO, WARN, paint, plain, wrap};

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
    lines.extend(row.command.as_ref().map(|command| {
        format!(
            "{INDENT}Not written by a card. To make this change, run:\n{INDENT}{}",
            paint(INFO, command)
        )
    }));
    lines.join("\n")
}

/// Of a list, the items that come and go: one more among fifty is easily missed.
fn difference(current: &Value, new: &Value) -> String {
    if let (Some(old), Value::Array(new)) =
        (current.as_array().or(current.is_null().then_some(&vec![])), new)
    {
        let gone = old
            .iter()
            .filter(|item| !new.contains(item))
            .map(|item| wrap(INDENT, BAD, format_args!("- {}", show(item))));
        let added = new
            .iter()
            .filter(|item| !old.contains(item))
            .map(|item| wrap(INDENT, GOOD, format_args!("+ {}", show(item))));
        let mut lines: Vec<_> = gone.chain(added).collect();
        let kept = old.iter().filter(|item| new.contains(item)).count();
        if !lines.is_empty() {
            lines.extend(
                (kept > 0).then(|| wrap(INDENT, DIM, format_args!("and {kept} unchanged"))),
            );
            return lines.join("\n");
        }
    }
    wrap(INDENT, Style::new(), format_args!("{} → {}", show(current), show(new)))
}

/// What became of each row.
pub(crate) fn outcomes(rows: &[Row]) -> String {
    let one = |row: &Row| {
        let change = format!("{}: {} → {}", row.key, show(&row.current), show(&row.new));
        let (word, style, detail) = match row.outcome {
            Some(Outcome::Applied) if row.current == row.new => {
                ("unchanged", DIM, format!("{}: {}", row.key, show(&row.new)))
            }
            Some(Outcome::Applied) if row.effect == Effect::Now => ("applied", GOOD, change),
            Some(Outcome::Applied) => {
                ("applied", GOOD, format!("{change} ({})", effect(row.effect)))
            }
            Some(Outcome::HandedOff) => {
                return format!(
                    "{} {}",
                    paint(INFO, "yours to run:"),
                    plain(row.command.as_deref().unwrap_or_default())
                );
            }
            Some(Outcome::Stale) => (
                "stale",
                WARN,
                format!("{} changed since it was shown, and was not written", row.key),
            ),
            Some(Outcome::Rejected) => ("rejected", DIM, row.key.clone()),
            _ => ("failed", BAD, row.key.clone()),
        };
        format!(
            "{} {}",
            paint(style, format_args!("{word:<9}")),
            wrap(&" ".repeat(10), Style::new(), detail).trim_start()
        )
    };
    rows.iter().map(one).collect::<Vec<_>>().join("\n")
}

pub(crate) fn held(held: &Held) -> String {
    let about = format!("· {} · {} · event {}", held.target, held.file, held.event);
    [
        format!("{} {}", paint(WARN, "Held edit"), paint(DIM, about)),
        wrap(INDENT, BOLD, &held.key),
        difference(&held.in_force, &held.in_file),
        wrap(INDENT, Style::new(), "This was changed outside Assent, and loosens what the agent may do. Sessions keep the old value until you confirm it."),
    ]
    .join("\n")
}
