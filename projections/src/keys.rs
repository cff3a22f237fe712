//! The events that are about a key, and the values that they gave it.

use assent_core::catalog::Catalog;
use assent_core::event::{Event, Logged};
use assent_core::key::Key;
use assent_core::settings::{FileOutcome, Part, Recorded};
use assent_core::{Error, Row, Seq, Target};
use serde::Serialize;
use serde_json::Value;

/// A key or a table as a person typed it: in any letter case, or by an alias of a built-in catalog.
#[derive(Clone, Debug)]
pub struct KeyFilter(Vec<(Option<Target>, Key)>);

impl KeyFilter {
    pub fn new(typed: &str) -> Result<Self, Error> {
        let key: Key = typed.parse()?;
        let meant = |name: &str| {
            let target: Target = name.parse().ok()?;
            let found = Catalog::built_in(&target)?.ok()?.resolve(&key)?.key;
            Some((Some(target), found))
        };
        Ok(Self(Catalog::built_in_names().filter_map(meant).chain([(None, key.clone())]).collect()))
    }

    pub fn any() -> Self {
        Self(vec![(None, Key::default())])
    }

    /// Whether a key is the one meant, lies beneath it, or is a table above it.
    fn fits(&self, target: Option<&Target>, key: &Key) -> bool {
        self.0.iter().any(|(only, meant)| {
            let same =
                key.segments().iter().zip(meant.segments()).all(|(a, b)| a.eq_ignore_ascii_case(b));
            same && only.as_ref().zip(target).is_none_or(|(only, target)| only == target)
        })
    }

    pub fn is_about(&self, event: &Event) -> bool {
        let of_rows = |rows: &[Row]| rows.iter().map(|row| row.key.clone()).collect();
        let (target, keys): (_, Vec<String>) = match event {
            Event::BaselineSeen(seen) | Event::OutsideEditSeen(seen) => (
                Some(&seen.target),
                seen.changes.iter().map(|change| change.part.key.to_string()).collect(),
            ),
            Event::ProposalMade(made) => (Some(&made.target), of_rows(&made.rows)),
            Event::ProposalRefused(refused) => (
                Some(&refused.target),
                refused.problems.iter().map(|problem| problem.key.clone()).collect(),
            ),
            Event::ProposalDecided(closing) => {
                (None, closing.rows.iter().map(|row| row.key.clone()).collect())
            }
            Event::RowConfirmed(row) => (Some(&row.target), vec![row.key.clone()]),
            Event::WriteBegan(intent) => (Some(&intent.target), of_rows(&intent.rows)),
            Event::SettingsApplied(done)
            | Event::SettingsUndone(done)
            | Event::SettingsRedone(done) => (Some(&done.target), of_rows(&done.rows)),
            Event::SettingsUnchanged(same) => (Some(&same.target), of_rows(&same.rows)),
            _ => return false,
        };
        keys.iter().filter_map(|key| key.parse().ok()).any(|key| self.fits(target, &key))
    }
}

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
    writing: Vec<Part>,
}

impl BlameFold {
    pub fn new(filter: KeyFilter) -> Self {
        Self { filter, writing: Vec::new() }
    }

    pub fn fold(&mut self, logged: &Logged) -> Vec<Blame> {
        let (target, how, parts): (_, String, Vec<(&Part, bool)>) = match &logged.event {
            Event::WriteBegan(intent) => {
                self.writing.clone_from(&intent.parts);
                return vec![];
            }
            Event::BaselineSeen(seen) | Event::OutsideEditSeen(seen) => {
                let how = if matches!(logged.event, Event::BaselineSeen(_)) {
                    "first seen"
                } else {
                    "edited outside Assent"
                };
                (
                    &seen.target,
                    how.into(),
                    seen.changes
                        .iter()
                        .map(|change| (&change.part, change.held.is_some()))
                        .collect(),
                )
            }
            Event::SettingsApplied(done)
            | Event::SettingsUndone(done)
            | Event::SettingsRedone(done) => {
                let written = |part: &&Part| {
                    done.files
                        .iter()
                        .all(|file| file.file != part.file || file.outcome == FileOutcome::Written)
                };
                (
                    &done.target,
                    crate::summary::cause(&done.cause),
                    self.writing.iter().filter(written).map(|part| (part, false)).collect(),
                )
            }
            _ => return vec![],
        };
        let blame = |(part, held): (&Part, bool)| Blame {
            seq: logged.seq,
            at: logged.time(),
            actor: logged.actor.to_string(),
            kind: logged.event.kind().into(),
            target: target.clone(),
            key: part.key.to_string(),
            value: Recorded::shown(part.new.as_ref()),
            held,
            how: how.clone(),
        };
        parts
            .into_iter()
            .filter(|(part, _)| self.filter.fits(Some(target), &part.key))
            .map(blame)
            .collect()
    }
}
