//! A card as a series of forms: the card, its rows if the person wants, then each elevating row by itself.
//!
//! Hosts accept a form on their own at times, so only a field that was filled in counts as an answer.

use assent_core::{Card, Decide};
use serde_json::{Value, json};

use super::forms::{self, CHOICES, CONSENT, Room, field_name};

pub(super) struct Interview {
    pub(super) card: Card,
    room: Room,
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
    pub(super) fn new(card: Card, room: Room) -> Self {
        let step = if room.holds(&card) { Step::Card } else { Step::Elsewhere };
        Self { card, room, step, accept: vec![], confirm: vec![] }
    }

    /// The parameters of the next `elicitation/create`.
    pub(super) fn form(&self) -> Value {
        match self.step {
            Step::Card => self.room.card(&self.card),
            Step::Rows => self.room.rows(&self.card),
            Step::Alone(index) => self.room.alone(&self.card, &self.card.rows[index]),
            Step::Elsewhere => forms::elsewhere(&self.card),
        }
    }

    /// Takes the host's reply to the last form.
    pub(super) fn hear(&mut self, reply: &Value) -> Next {
        let ([all, by_row, none], Card { proposal, rows, .. }, room) =
            (CHOICES, &self.card, self.room);
        let content = match reply["action"].as_str() {
            Some("accept") => &reply["content"],
            Some("decline") => &json!({ "decision": none }),
            _ => return Next::Cancel,
        };
        let listed = || rows.iter().enumerate().filter(|(_, row)| !room.is_alone(row));
        let choice = content["decision"].as_str().filter(|choice| CHOICES.contains(choice));
        let from = match (self.step, choice) {
            (Step::Card | Step::Elsewhere, Some(choice)) if choice == none => rows.len(),
            (Step::Elsewhere, _) => return Next::Wait,
            (Step::Card, None) => return Next::Cancel,
            (Step::Card, Some(choice))
                if choice == by_row && room == Room::Ample && listed().next().is_some() =>
            {
                self.step = Step::Rows;
                return Next::Ask;
            }
            (Step::Card | Step::Rows, _) => {
                let every = matches!(self.step, Step::Card) && choice == Some(all);
                let taken =
                    listed().filter(|(index, _)| every || content[field_name(*index)] == true);
                self.accept = taken.map(|(_, row)| row.key.clone()).collect();
                0
            }
            (Step::Alone(index), _) => {
                let typed = content["confirm"].as_str().unwrap_or_default().trim();
                self.confirm
                    .extend(typed.eq_ignore_ascii_case(CONSENT).then(|| rows[index].key.clone()));
                index + 1
            }
        };
        match (from..rows.len()).find(|&index| room.is_alone(&rows[index])) {
            Some(index) => {
                self.step = Step::Alone(index);
                Next::Ask
            }
            None => Next::Decide(
                Decide::new(*proposal).accept(self.accept.clone()).confirm(self.confirm.clone()),
            ),
        }
    }
}
