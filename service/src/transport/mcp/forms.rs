//! A card's text and fields, as much as each host can show.

use assent_core::base::harmless;
use assent_core::formats::toml::show;
use assent_core::{Card, Class, Row};
use itertools::Itertools;
use serde_json::{Map, Value, json};

pub(super) const APPLY_ALL: &str = "Apply all";
pub(super) const ROW_BY_ROW: &str = "Row by row";
pub(super) const REJECT_ALL: &str = "Reject all";
const CHOICES: [&str; 3] = [APPLY_ALL, ROW_BY_ROW, REJECT_ALL];
pub(super) const CONSENT: &str = "yes";

/// What a small form shows in a terminal of 80 columns, as measured in Claude Code.
const LINES: usize = 4;
const COLUMNS: usize = 72;
const TITLE_COLUMNS: usize = 46;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FormSize {
    /// The message is shown whole, so it holds the card.
    Large,
    /// Each row is a field, and one that is too long for that gets a form of its own.
    Small,
}

/// One line, so that no text can pass for another row.
fn line(text: &str) -> String {
    harmless(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The key and its change. Of a list, the items that come and go.
fn change(row: &Row) -> String {
    let whole = || format!("{} → {}", show(&row.current), show(&row.new));
    harmless(&format!("{}: {}", row.key, list_change(row).unwrap_or_else(whole)))
}

fn list_change(row: &Row) -> Option<String> {
    let new = row.new.as_array()?;
    let old = if row.current.is_null() { &Vec::new() } else { row.current.as_array()? };
    let mut parts = Vec::new();
    for (verb, these, those) in [("remove", old, new), ("add", new, old)] {
        let items = these.iter().filter(|item| !those.contains(item)).map(show).join(", ");
        if !items.is_empty() {
            parts.push(format!("{verb} {items}"));
        }
    }
    if parts.is_empty() { None } else { Some(parts.join("; ")) }
}

fn place(row: &Row) -> String {
    format!("{} ({}), takes effect: {}", row.file, row.scope, row.effect.as_str().replace('_', " "))
}

fn describe(row: &Row) -> String {
    let command =
        row.command.as_ref().map(|command| format!("\n   Not written by a card. Run: {command}"));
    let about = line(&row.description);
    format!(
        "[{}] {}\n   {about}\n   {}{}",
        row.class,
        change(row),
        place(row),
        command.unwrap_or_default()
    )
}

fn wrapped(text: &str) -> Vec<String> {
    textwrap::wrap(text, COLUMNS).into_iter().map(Into::into).collect()
}

fn form(message: String, fields: Map<String, Value>, required: &[&str]) -> Value {
    let schema = json!({ "type": "object", "properties": fields, "required": required });
    json!({ "mode": "form", "message": message, "requestedSchema": schema })
}

pub(super) fn field_name(index: usize) -> String {
    format!("row_{}", index + 1)
}

impl FormSize {
    /// Whether a row is asked about by itself.
    pub(super) fn is_alone(self, row: &Row) -> bool {
        row.class.is_confirmed_alone_on_card()
            || self == Self::Small && textwrap::core::display_width(&change(row)) > TITLE_COLUMNS
    }

    /// Nobody may approve a value that they could not read to its end.
    pub(super) fn holds(self, card: &Card) -> bool {
        self == Self::Large || card.rows.iter().all(|row| wrapped(&change(row)).len() <= LINES)
    }

    fn fields(self, card: &Card) -> Map<String, Value> {
        let field = |(index, row): (usize, &Row)| {
            let about = if row.class == Class::Handoff {
                "Not written: you get a command to run."
            } else {
                &row.description
            };
            // Claude Code would show each double quote with a backslash.
            let title = change(row).replace('"', "'");
            let field = json!({ "type": "boolean", "title": title, "description": line(about) });
            (field_name(index), field)
        };
        card.rows.iter().enumerate().filter(|(_, row)| !self.is_alone(row)).map(field).collect()
    }

    pub(super) fn card(self, card: &Card) -> Value {
        let lead = format!("Assent card {}: change {}'s settings?", card.proposal, card.target);
        let reason =
            format!("The model's reason (untrusted): {}", show(&line(&card.reason).into()));
        let alone = card.rows.iter().filter(|row| self.is_alone(row)).count();
        let (message, about, rows) = match self {
            Self::Large => {
                let rows = card
                    .rows
                    .iter()
                    .enumerate()
                    .map(|(at, row)| format!("{}. {}\n", at + 1, describe(row)));
                (
                    format!("{lead}\n{}{reason}", rows.collect::<String>()),
                    "Each elevating row is confirmed by itself afterwards.",
                    Map::new(),
                )
            }
            Self::Small => {
                let more = format!("Rows that come afterwards, each by itself: {alone}.");
                (
                    format!("{lead}\n{more}\n{reason}"),
                    "Row by row takes the rows that you tick.",
                    self.fields(card),
                )
            }
        };
        let decision =
            json!({ "type": "string", "title": "Decision", "description": about, "enum": CHOICES });
        form(
            message,
            [("decision".into(), decision)].into_iter().chain(rows).collect(),
            &["decision"],
        )
    }

    pub(super) fn rows(self, card: &Card) -> Value {
        form(format!("Assent card {}: accept which rows?", card.proposal), self.fields(card), &[])
    }

    pub(super) fn alone(self, card: &Card, row: &Row) -> Value {
        let what = match row.class {
            Class::Elevating => "This loosens what the agent may do.",
            Class::Handoff => "Not written: you get a command to run.",
            _ => "This row is too long for the list.",
        };
        let message = match self {
            Self::Large => format!("Assent card {}\n{}", card.proposal, describe(row)),
            Self::Small => {
                let lines = [change(row), line(&row.description), place(row)]
                    .into_iter()
                    .flat_map(|text| wrapped(&text));
                lines.take(LINES).collect::<Vec<_>>().join("\n")
            }
        };
        let field = json!({ "type": "string", "title": format!("Type {CONSENT} or no"), "description": what });
        form(message, Map::from_iter([("confirm".into(), field)]), &["confirm"])
    }
}

pub(super) fn elsewhere(card: &Card) -> Value {
    let message = format!(
        "Assent card {} is too long for this form.\nAnswer it with `assent review` in another terminal.",
        card.proposal
    );
    form(message, Map::new(), &[])
}
