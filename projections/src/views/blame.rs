//! The values that keys have had, and the events that gave them.

use assent_core::model::{
    Event, LeafChange, LoggedEvent, ObservedChanges, RecordedValue, WriteOutcome,
};
use assent_core::{Seq, Target};
use serde::Serialize;
use serde_json::Value;

use super::KeyFilter;
use super::describe::write_cause;

/// A value that a key was given.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Blame {
    /// The event that gave it.
    pub seq: Seq,
    /// When, in RFC 3339.
    pub at: String,
    /// Who, and through which door.
    pub actor: String,
    /// The event's kind.
    pub kind: String,
    /// Whose key it is.
    pub target: Target,
    /// The key.
    pub key: String,
    /// The value. Null is unset, and one that the log withholds is `(set, not recorded)`.
    pub value: Value,
    /// Whether it was an outside edit that was held.
    pub held: bool,
    /// How it came about, in words.
    pub how: String,
}

/// Follows the values of the keys that fit a filter. It needs no state but the write in progress.
pub struct BlameFold {
    filter: KeyFilter,
    writing: Vec<LeafChange>,
}

impl BlameFold {
    /// The kinds of event that change the config. No other bears on it.
    pub const KINDS: [&str; 6] = [
        "baseline_seen",
        "outside_edit_seen",
        "write_began",
        "settings_applied",
        "settings_undone",
        "settings_redone",
    ];

    pub fn new(filter: KeyFilter) -> Self {
        Self { filter, writing: Vec::new() }
    }

    pub fn fold(&mut self, logged: &LoggedEvent) -> Vec<Blame> {
        if let Some(outcome) = logged.event.write_outcome() {
            return self.written(logged, outcome);
        }
        match &logged.event {
            Event::BaselineSeen(observed) => self.observed(logged, observed, "first seen"),
            Event::OutsideEditSeen(observed) => {
                self.observed(logged, observed, "edited outside Assent")
            }
            Event::WriteBegan(intent) => {
                self.writing.clone_from(&intent.leaves);
                Vec::new()
            }
            _ => Vec::new(),
        }
    }

    fn observed(&self, logged: &LoggedEvent, observed: &ObservedChanges, how: &str) -> Vec<Blame> {
        let target = &observed.target;
        let changes = observed
            .changes
            .iter()
            .filter(|change| self.filter.fits(Some(target), &change.leaf.key));
        changes
            .map(|change| Blame {
                held: change.held.is_some(),
                ..blame(logged, target, &change.leaf, how)
            })
            .collect()
    }

    fn written(&self, logged: &LoggedEvent, outcome: &WriteOutcome) -> Vec<Blame> {
        let target = &outcome.target;
        let how = write_cause(&outcome.cause);
        self.writing
            .iter()
            .filter(|leaf| !outcome.missed(&leaf.file) && self.filter.fits(Some(target), &leaf.key))
            .map(|leaf| blame(logged, target, leaf, &how))
            .collect()
    }
}

fn blame(logged: &LoggedEvent, target: &Target, leaf: &LeafChange, how: &str) -> Blame {
    Blame {
        seq: logged.seq,
        at: logged.time(),
        actor: logged.actor.to_string(),
        kind: logged.event.kind().into(),
        target: target.clone(),
        key: leaf.key.to_string(),
        value: RecordedValue::shown(leaf.new.as_ref()),
        held: false,
        how: how.into(),
    }
}
