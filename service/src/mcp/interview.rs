//! A card as a series of forms: the card, its rows if the person wants, then each elevating row by itself.
//!
//! Hosts accept a form on their own at times, so only a field that was filled in counts as an answer.

use assent_core::secrets::harmless;
use assent_core::toml::show;
use assent_core::{Card, Class, Decide, Row};
use serde_json::{Map, Value, json};

const CHOICES: [&str; 3] = ["Apply all", "Row by row", "Reject all"];
const CONSENT: &str = "yes";

pub(super) struct Interview {
    pub(super) card: Card,
    step: Step,
    accept: Vec<String>,
    confirm: Vec<String>,
}

#[derive(Clone, Copy)]
enum Step {
    Card,
    Rows,
    Confirm(usize),
}

pub(super) enum Next {
    Ask,
    Decide(Decide),
    /// The form was closed with no answer.
    Cancel,
}

/// One line, so that no text can pass for another row.
fn line(text: &str) -> String {
    harmless(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn change(row: &Row) -> String {
    let none = Vec::new();
    let lists =
        row.current.as_array().or(row.current.is_null().then_some(&none)).zip(row.new.as_array());
    let only = |sign, these: &[Value], those: &[Value]| {
        let items = these.iter().filter(|item| !those.contains(item));
        items.map(|item| format!("{sign} {}", show(item))).collect::<Vec<_>>()
    };
    let items = lists.map(|(old, new)| [only("remove", old, new), only("add", new, old)].concat());
    let what = match items.filter(|items| !items.is_empty()) {
        Some(items) => items.join(", "),
        None => format!("{} → {}", show(&row.current), show(&row.new)),
    };
    harmless(&format!("{}: {what}", row.key))
}

fn describe(row: &Row) -> String {
    let effect = row.effect.as_str().replace('_', " ");
    let command =
        row.command.as_ref().map(|command| format!("\n   Not written by a card. Run: {command}"));
    format!(
        "[{}] {}\n   {} ({}, {}; takes effect: {effect}){}",
        row.class,
        change(row),
        line(&row.description),
        row.file,
        row.scope,
        command.unwrap_or_default()
    )
}

impl Interview {
    pub(super) fn new(card: Card) -> Self {
        Self { card, step: Step::Card, accept: vec![], confirm: vec![] }
    }

    fn plain_rows(&self) -> impl Iterator<Item = (String, &Row)> {
        let rows =
            self.card.rows.iter().enumerate().filter(|(_, row)| row.class != Class::Elevating);
        rows.map(|(index, row)| (format!("row_{}", index + 1), row))
    }

    /// The parameters of the next `elicitation/create`.
    pub(super) fn form(&self) -> Value {
        let Card { proposal, target, rows, reason, .. } = &self.card;
        let (message, fields): (_, Map<_, _>) = match self.step {
            Step::Card => {
                let rows = rows
                    .iter()
                    .enumerate()
                    .map(|(at, row)| format!("{}. {}", at + 1, describe(row)));
                let message = format!(
                    "Assent card {proposal}: change {target}'s settings?\n{}\nThe model's reason (untrusted): {}",
                    rows.collect::<Vec<_>>().join("\n"),
                    show(&line(reason).into())
                );
                let about = "Each elevating row is confirmed by itself afterwards.";
                let field = json!({ "type": "string", "title": "Decision", "description": about, "enum": CHOICES });
                (message, Map::from_iter([("decision".into(), field)]))
            }
            Step::Rows => {
                let field = |(name, row)| {
                    (name, json!({ "type": "boolean", "title": change(row), "default": false }))
                };
                (
                    format!("Assent card {proposal}: accept which rows?"),
                    self.plain_rows().map(field).collect(),
                )
            }
            Step::Confirm(index) => {
                let message = format!(
                    "Assent card {proposal}: this loosens what the agent may do.\n{}",
                    describe(&rows[index])
                );
                let title = format!("Type {CONSENT} to confirm it, or no");
                (
                    message,
                    Map::from_iter([(
                        "confirm".into(),
                        json!({ "type": "string", "title": title }),
                    )]),
                )
            }
        };
        let required: Vec<_> = fields.keys().filter(|_| !matches!(self.step, Step::Rows)).collect();
        let schema = json!({ "type": "object", "properties": fields, "required": required });
        json!({ "mode": "form", "message": message, "requestedSchema": schema })
    }

    /// Takes the host's reply to the last form.
    pub(super) fn hear(&mut self, reply: &Value) -> Next {
        let [all, by_row, none] = CHOICES;
        let content = match reply["action"].as_str() {
            Some("accept") => &reply["content"],
            Some("decline") => &json!({ "decision": none }),
            _ => return Next::Cancel,
        };
        let taken = |wanted: &dyn Fn(&str) -> bool| {
            self.plain_rows()
                .filter(|(name, _)| wanted(name))
                .map(|(_, row)| row.key.clone())
                .collect()
        };
        let from = match (self.step, content["decision"].as_str()) {
            (Step::Card, Some(choice)) if choice == none => self.card.rows.len(),
            (Step::Card, Some(choice))
                if choice == by_row && self.plain_rows().next().is_some() =>
            {
                self.step = Step::Rows;
                return Next::Ask;
            }
            (Step::Card, Some(choice)) if choice == all || choice == by_row => {
                self.accept = taken(&|_| true);
                0
            }
            (Step::Card, _) => return Next::Cancel,
            (Step::Rows, _) => {
                self.accept = taken(&|name| content[name] == true);
                0
            }
            (Step::Confirm(index), _) => {
                let typed = content["confirm"].as_str().unwrap_or_default().trim();
                self.confirm.extend(
                    typed.eq_ignore_ascii_case(CONSENT).then(|| self.card.rows[index].key.clone()),
                );
                index + 1
            }
        };
        match (from..self.card.rows.len()).find(|&at| self.card.rows[at].class == Class::Elevating)
        {
            Some(index) => {
                self.step = Step::Confirm(index);
                Next::Ask
            }
            None => Next::Decide(
                Decide::new(self.card.proposal)
                    .accept(self.accept.clone())
                    .confirm(self.confirm.clone()),
            ),
        }
    }
}
