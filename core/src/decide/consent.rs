//! What each class of change needs of a person, and whether it was given.

use crate::base::{ActorKind, Class, Code, Error, Row};

impl Class {
    /// The rule for a card, which every door follows: such a row is put to the person by itself,
    /// and neither "Apply all" nor a tick takes it.
    #[doc(hidden)]
    pub fn is_confirmed_alone_on_card(self) -> bool {
        self == Self::Elevating
    }

    /// The rule for a change that is written. It takes in handoff rows, which a card never writes.
    #[doc(hidden)]
    pub fn is_confirmed_before_write(self) -> bool {
        self != Self::Ordinary
    }

    /// Whether a team's server lists a change of this class among the loosenings.
    #[doc(hidden)]
    pub fn is_loosening(self) -> bool {
        matches!(self, Self::Elevating | Self::Handoff)
    }
}

/// What was agreed to, and what the person was looking at.
pub(super) struct Consent<'a> {
    confirmed: &'a [String],
    shown: Option<&'a [Row]>,
}

impl<'a> Consent<'a> {
    /// Only a person's confirmations count.
    pub(super) fn given_by(
        actor: ActorKind,
        confirm: Option<&'a [String]>,
        shown: Option<&'a [Row]>,
    ) -> Self {
        match confirm {
            Some(confirmed) if actor == ActorKind::Person => Self { confirmed, shown },
            _ => Self { confirmed: &[], shown },
        }
    }

    /// For the one change that a script may confirm too: adding Assent's own hooks.
    pub(super) fn given_by_anyone(confirmed: &'a [String]) -> Self {
        Self { confirmed, shown: None }
    }

    /// Refuses unless the rows are those that were shown, and each that needs it was confirmed by its key.
    /// `spell` gives a typed key as a row would have it.
    pub(super) fn check(
        &self,
        rows: &[Row],
        spell: impl Fn(&str) -> Option<String>,
    ) -> Result<(), Error> {
        if self.shown.is_some_and(|shown| !are_the_same(shown, rows)) {
            return Err(Error::new(
                Code::Conflict,
                "something changed while you were deciding, so nothing was written",
            )
            .with_hint("run it again to see how things stand"));
        }
        let confirmed: Vec<_> = self.confirmed.iter().filter_map(|key| spell(key)).collect();
        let unconfirmed = rows
            .iter()
            .filter(|row| row.class.is_confirmed_before_write() && !confirmed.contains(&row.key));
        match unconfirmed.map(needs_confirmation).reduce(Error::and) {
            Some(refusal) => Err(refusal.with_rows(rows.to_vec())),
            None => Ok(()),
        }
    }
}

fn are_the_same(shown: &[Row], rows: &[Row]) -> bool {
    let same = |(a, b): (&Row, &Row)| {
        a.key == b.key && a.current == b.current && a.new == b.new && a.class == b.class
    };
    shown.len() == rows.len() && shown.iter().zip(rows).all(same)
}

pub(super) fn needs_confirmation(row: &Row) -> Error {
    let why =
        if row.class == Class::Handoff { "is a handoff key" } else { "loosens what is allowed" };
    Error::new(
        Code::NeedsConfirmation,
        format!("this change to `{}` {why}, and needs its own confirmation", row.key),
    )
    .with_hint("ask the person about that row by itself, then name its key in `confirm`")
    .with_problem(&row.key, None)
}

/// `what` completes "only a person can …".
pub fn require_person(actor: ActorKind, what: &str) -> Result<(), Error> {
    if actor == ActorKind::Person {
        return Ok(());
    }
    Err(Error::new(Code::NeedsConfirmation, format!("only a person can {what}"))
        .with_hint("do it at a terminal"))
}
