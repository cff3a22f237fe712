//! From wanted leaves to a row: its values, its class, and what it would really change.

use serde_json::Value;

use super::WritePlanner;
use super::record::Learnt;
use super::resolve::{WantedLeaf, WantedRow, refuse_secret};
use crate::base::{ActorKind, Class, Code, Error, Key, Row, all_or_problems, limits};
use crate::catalog::{ChangeContext, KeyMatch, assent_command};
use crate::formats::Leaf;
use crate::model::{Change, LeafChange, RecordedValue, Values, WriteCause};

/// A checked row, and the leaves that it would really change.
#[derive(Clone, Debug)]
pub(crate) struct PlannedRow {
    pub(crate) wanted: WantedRow,
    pub(crate) row: Row,
    pub(crate) changes: Vec<LeafChange>,
}

impl WritePlanner<'_> {
    /// Checks each change, down to a dry run of the writer. The error lists every bad one.
    pub(crate) fn plan_changes(&self, changes: &[Change]) -> Result<Vec<PlannedRow>, Error> {
        limits::within("the list of changes", changes.len(), limits::ROWS, "rows")?;
        if changes.is_empty() {
            return Err(Error::new(Code::InvalidValue, "there are no changes")
                .with_hint("give at least one"));
        }
        let resolved: Vec<_> = changes.iter().map(|change| self.resolve(change)).collect();
        let batch: Vec<_> = resolved.iter().flatten().cloned().collect();
        let mut claimed = Vec::new();
        all_or_problems(resolved.into_iter().zip(changes).map(|(wanted, change)| {
            let planned = wanted.and_then(|wanted| {
                claim(&mut claimed, &wanted.key)?;
                self.plan_and_try(&wanted, &batch)
            });
            planned.map_err(|error| error.with_problem(&change.key, None))
        }))
    }

    fn plan_and_try(&self, wanted: &WantedRow, batch: &[WantedRow]) -> Result<PlannedRow, Error> {
        self.check_default_profile(wanted, batch)?;
        self.check_related_keys(wanted, batch)?;
        let planned = self.plan(wanted, batch)?;
        if self.files.contents.contains_key(&planned.row.file) {
            self.intent(WriteCause::Set, std::slice::from_ref(&planned), None)?;
        }
        Ok(planned)
    }

    /// The values in force once a batch of changes is made.
    pub(super) fn values_after(&self, batch: &[WantedRow]) -> Values {
        let mut values = self.config.in_force(&self.files.target);
        for leaf in batch.iter().flat_map(|wanted| &wanted.leaves) {
            match &leaf.value {
                Some(value) => values.insert(leaf.key.clone(), value.clone()),
                None => values.remove(&leaf.key),
            };
        }
        values
    }

    /// The row for one change of `batch`. Its class is the strictest of its leaves'.
    pub(crate) fn plan(
        &self,
        wanted: &WantedRow,
        batch: &[WantedRow],
    ) -> Result<PlannedRow, Error> {
        let before = self.config.in_force(&self.files.target);
        let after = self.values_after(batch);
        let context =
            ChangeContext { catalog: &self.files.catalog, before: &before, after: &after };
        let mut row = self.blank_row(&wanted.key)?;
        let mut changes = Vec::new();
        for leaf in &wanted.leaves {
            let found = self.entry_to_write(leaf)?;
            let old = self.leaf(&leaf.file, &leaf.key)?;
            let old_value = old.map(|old| &old.value);
            self.check_no_credential(&leaf.key, "old", old_value)?;
            self.check_no_credential(&leaf.key, "new", leaf.value.as_ref())?;
            // The two differ while an edit is held.
            for from in [old_value, before.get(&leaf.key)] {
                row.class = row.class.max(found.class_of(from, leaf.value.as_ref(), context));
            }
            row.effect = row.effect.max(found.entry.effect);
            put_beneath(&mut row.current, &wanted.key, &leaf.key, self.shown_as_current(leaf, old));
            put_beneath(
                &mut row.new,
                &wanted.key,
                &leaf.key,
                leaf.value.clone().unwrap_or_default(),
            );
            changes.extend(self.leaf_change(leaf, old));
        }
        if row.class == Class::Handoff {
            row.command = Some(self.handoff_command(&wanted.key, &row.new));
        }
        Ok(PlannedRow { wanted: wanted.clone(), row, changes })
    }

    /// What the catalog alone says of a key's or a table's row.
    fn blank_row(&self, key: &Key) -> Result<Row, Error> {
        let catalog = &self.files.catalog;
        let (entry, description) = if let Some(found) = catalog.find(key) {
            (found.entry, found.entry.about.clone())
        } else if let Some((_, entry)) = catalog.table(key) {
            (entry, describe_table(key))
        } else {
            return Err(self.files.unknown_key(&key.to_string()));
        };
        Ok(Row {
            key: key.to_string(),
            current: Value::Null,
            new: Value::Null,
            class: if entry.class >= Class::Handoff { entry.class } else { Class::Ordinary },
            file: entry.file.clone(),
            scope: if self.files.target.project_root().is_some() { "project" } else { "user" }
                .into(),
            effect: entry.effect,
            description,
            command: None,
            outcome: None,
        })
    }

    fn entry_to_write(&self, leaf: &WantedLeaf) -> Result<KeyMatch<'_>, Error> {
        let WantedLeaf { file, key, .. } = leaf;
        if self.files.catalog.is_secret(key) {
            return Err(refuse_secret(format_args!("`{key}` is a secret")));
        }
        self.files.entry(file, key).ok_or_else(|| {
            Error::new(
                Code::UnknownKey,
                format!("`{key}` is not in the catalog, so it could not be brought back"),
            )
            .with_hint("change the known keys one by one, or use an editor")
        })
    }

    fn check_no_credential(
        &self,
        key: &Key,
        which: &str,
        value: Option<&Value>,
    ) -> Result<(), Error> {
        if value.is_some_and(|value| self.masker.mask_value(value).is_some()) {
            return Err(refuse_secret(format_args!(
                "the {which} value of `{key}` looks like a credential"
            )));
        }
        Ok(())
    }

    /// While an edit is held, a row starts from the value in force: applying it releases the rest.
    fn shown_as_current(&self, leaf: &WantedLeaf, old: Option<&Leaf>) -> Value {
        let known = self.config.key(&self.files.target, &leaf.file, &leaf.key);
        let in_force = known.and_then(|known| known.in_force());
        let is_withheld = in_force.is_some_and(|recorded| recorded.value.is_none());
        match old {
            // A person's own change records the value that it replaces, so it shows a hand-edited one too.
            Some(old) if is_withheld && self.actor != ActorKind::Model => old.value.clone(),
            _ => RecordedValue::shown(in_force),
        }
    }

    /// `None` if the file has that value already, and no edit of it is held.
    fn leaf_change(&self, leaf: &WantedLeaf, old: Option<&Leaf>) -> Option<LeafChange> {
        let WantedLeaf { file, key, value, raw } = leaf;
        let is_held = self
            .config
            .key(&self.files.target, file, key)
            .is_some_and(|known| known.held.is_some());
        if old.map(|old| &old.value) == value.as_ref() && !is_held {
            return None;
        }
        let record = |leaf: &Leaf| self.record(file, key, leaf, Learnt::FromPerson);
        let new = value.clone().map(|value| record(&Leaf { value, raw: raw.clone() }));
        Some(LeafChange { file: file.clone(), key: key.clone(), old: old.map(record), new })
    }

    /// The program's own command if the catalog has one, else Assent's.
    fn handoff_command(&self, key: &Key, new: &Value) -> String {
        let new = if new.is_null() { None } else { Some(new) };
        let own = self.files.catalog.find(key).and_then(|found| found.own_command(new));
        own.unwrap_or_else(|| {
            assent_command(&self.files.target, self.home_flag, &key.to_string(), new)
        })
    }
}

/// Notes a row's key, unless an earlier row is about the same one or about a table that holds it.
fn claim(claimed: &mut Vec<Key>, key: &Key) -> Result<(), Error> {
    if claimed.iter().any(|other| other.is_within(key) || key.is_within(other)) {
        return Err(Error::new(Code::InvalidValue, format!("`{key}` is changed twice"))
            .with_hint("give each key one row"));
    }
    claimed.push(key.clone());
    Ok(())
}

pub(crate) fn describe_table(table: &Key) -> String {
    format!("Everything in the table {table}.")
}

/// Puts a leaf's value in its place within `whole`, the value of `table`. A null is left out.
pub(crate) fn put_beneath(whole: &mut Value, table: &Key, leaf: &Key, value: Value) {
    if value.is_null() {
        return;
    }
    let mut place = whole;
    for segment in &leaf.segments()[table.segments().len()..] {
        if !place.is_object() {
            *place = Value::Object(Default::default());
        }
        place = &mut place[segment];
    }
    *place = value;
}
