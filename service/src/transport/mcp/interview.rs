//! A card as a series of forms: the card, its rows if the person wants, then each elevating row by itself.
//!
//! Hosts accept a form on their own at times, so only a field that was filled in counts as an answer.

use assent_core::{Card, Decide, Row};
use serde_json::{Value, json};

use super::forms::{self, APPLY_ALL, CONSENT, FormSize, REJECT_ALL, ROW_BY_ROW, field_name};

pub(super) struct Interview {
    pub(super) card: Card,
    size: FormSize,
    step: Step,
    accept: Vec<String>,
    confirm: Vec<String>,
}

#[derive(Clone, Copy)]
enum Step {
    Card,
    Rows,
    Alone(usize),
    Elsewhere,
}

pub(super) enum Next {
    Ask,
    Decide(Decide),
    /// The form was closed with no answer.
    Cancel,
    /// The answer is to come from `assent review`.
    Wait,
}

impl Interview {
    pub(super) fn new(card: Card, size: FormSize) -> Self {
        let step = if size.holds(&card) { Step::Card } else { Step::Elsewhere };
        Self { card, size, step, accept: vec![], confirm: vec![] }
    }

    /// The parameters of the next `elicitation/create`.
    pub(super) fn form(&self) -> Value {
        match self.step {
            Step::Card => self.size.card(&self.card),
            Step::Rows => self.size.rows(&self.card),
            Step::Alone(index) => self.size.alone(&self.card, &self.card.rows[index]),
            Step::Elsewhere => forms::elsewhere(&self.card),
        }
    }

    /// Takes the host's reply to the last form.
    pub(super) fn take_reply(&mut self, reply: &Value) -> Next {
        let content = match reply["action"].as_str() {
            Some("accept") => &reply["content"],
            Some("decline") => &json!({ "decision": REJECT_ALL }),
            _ => return Next::Cancel,
        };
        let is_ticked = |index| content[field_name(index)] == true;
        match (self.step, content["decision"].as_str()) {
            (Step::Card | Step::Elsewhere, Some(REJECT_ALL)) => self.decide(),
            (Step::Elsewhere, _) => Next::Wait,
            (Step::Card, Some(APPLY_ALL)) => self.accept_listed(|_| true),
            (Step::Card, Some(ROW_BY_ROW))
                if self.size == FormSize::Large && self.listed().next().is_some() =>
            {
                self.step = Step::Rows;
                Next::Ask
            }
            (Step::Card, Some(ROW_BY_ROW)) | (Step::Rows, _) => self.accept_listed(is_ticked),
            (Step::Card, _) => Next::Cancel,
            (Step::Alone(index), _) => {
                let typed = content["confirm"].as_str().unwrap_or_default().trim();
                if typed.eq_ignore_ascii_case(CONSENT) {
                    self.confirm.push(self.card.rows[index].key.clone());
                }
                self.ask_alone_from(index + 1)
            }
        }
    }

    /// The rows that are answered together, with their indexes.
    fn listed(&self) -> impl Iterator<Item = (usize, &Row)> {
        self.card.rows.iter().enumerate().filter(|(_, row)| !self.size.is_alone(row))
    }

    fn accept_listed(&mut self, is_taken: impl Fn(usize) -> bool) -> Next {
        let taken = self.listed().filter(|(index, _)| is_taken(*index));
        self.accept = taken.map(|(_, row)| row.key.clone()).collect();
        self.ask_alone_from(0)
    }

    fn ask_alone_from(&mut self, first: usize) -> Next {
        let rows = &self.card.rows;
        let Some(index) = (first..rows.len()).find(|&index| self.size.is_alone(&rows[index]))
        else {
            return self.decide();
        };
        self.step = Step::Alone(index);
        Next::Ask
    }

    fn decide(&self) -> Next {
        Next::Decide(
            Decide::new(self.card.proposal)
                .accept(self.accept.clone())
                .confirm(self.confirm.clone()),
        )
    }
}
