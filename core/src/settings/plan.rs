//! From wanted values to rows, and from rows to edits of files. Every write goes through here.

use std::collections::BTreeMap;

use serde_json::Value;

use super::format::Format;
use super::resolve::secret;
use super::{Change, FileEdit, Governed, Part, Recorded, Row, Splice, Text, replay};
use crate::catalog::{Context, Match};
use crate::config::{Values, find_profile, profile_names};
use crate::decide::Facts;
use crate::event::{Cause, Intent};
use crate::key::Key;
use crate::state::State;
use crate::toml::Leaf;
use crate::{Class, Code, Error, Who, limits};

/// One row's worth of change: a leaf, or a table with everything beneath it.
#[derive(Clone, Debug)]
pub struct Wanted {
    pub key: Key,
    pub leaves: Vec<WantedLeaf>,
    /// For a table, the file that it is in.
    pub table: Option<String>,
}

#[derive(Clone, Debug)]
pub struct WantedLeaf {
    pub file: String,
    pub key: Key,
    pub value: Option<Value>,
    pub raw: Option<String>,
}

/// A checked row, and the leaves that it would really change.
#[derive(Clone, Debug)]
pub struct Plan {
    pub wanted: Wanted,
    pub row: Row,
    pub parts: Vec<Part>,
}

pub struct Planner<'a> {
    pub state: &'a State,
    pub facts: &'a Facts<'a>,
    pub governed: &'a Governed,
}

/// Every value, or one error that lists each bad row.
pub(crate) fn all_or_problems<T>(
    results: impl IntoIterator<Item = Result<T, Error>>,
) -> Result<Vec<T>, Error> {
    let (mut values, mut errors) = (Vec::new(), Vec::new());
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(error) => errors.push(error),
        }
    }
    errors.into_iter().reduce(Error::and).map_or(Ok(values), Err)
}

impl Planner<'_> {
    /// Checks each change, down to a dry run of the writer.
    pub fn plan_changes(&self, changes: &[Change]) -> Result<Vec<Plan>, Error> {
        limits::within("the list of changes", changes.len(), limits::ROWS, "rows")?;
        if changes.is_empty() {
            return Err(Error::new(Code::InvalidValue, "there are no changes")
                .with_hint("give at least one"));
        }
        let resolved: Vec<_> = changes.iter().map(|change| self.resolve(change)).collect();
        let good: Vec<_> = resolved.iter().flatten().cloned().collect();
        let mut seen: Vec<Key> = Vec::new();
        let check = |(wanted, change): (Result<Wanted, Error>, &Change)| {
            let checked = wanted.and_then(|wanted| {
                if seen.iter().any(|key| key.is_within(&wanted.key) || wanted.key.is_within(key)) {
                    return Err(Error::new(
                        Code::InvalidValue,
                        format!("`{}` is changed twice", wanted.key),
                    )
                    .with_hint("give each key one row"));
                }
                seen.push(wanted.key.clone());
                self.check_profile(&wanted, &good)?;
                self.check_company(&wanted, &good)?;
                let plan = self.plan(&wanted, &good)?;
                if self.governed.files.contains_key(&plan.row.file) {
                    self.write(Cause::Set, std::slice::from_ref(&plan), None)?;
                }
                Ok(plan)
            });
            checked.map_err(|error| error.with_problem(&change.key, None))
        };
        all_or_problems(resolved.into_iter().zip(changes).map(check))
    }

    /// What a file holds for a key. Of a file that only the program itself writes, nothing is known.
    pub(crate) fn leaf(&self, file: &str, key: &Key) -> Result<Option<&Leaf>, Error> {
        if self.governed.files.contains_key(file) {
            Ok(self.governed.text(file)?.leaves.get(key))
        } else {
            Ok(None)
        }
    }

    /// The values in force before and after a batch of changes.
    fn values(&self, batch: &[Wanted]) -> (Values, Values) {
        let before = self.governed.in_force(self.state);
        let mut after = before.clone();
        for WantedLeaf { key, value, .. } in batch.iter().flat_map(|wanted| &wanted.leaves) {
            after.remove(key);
            after.extend(value.clone().map(|value| (key.clone(), value)));
        }
        (before, after)
    }

    /// New sessions need the default profile to exist, whether a change names another or removes it.
    fn check_profile(&self, wanted: &Wanted, batch: &[Wanted]) -> Result<(), Error> {
        let default = Key::new(["permissions", "profile"]);
        if !self.governed.target.is_own() {
            return Ok(());
        }
        let (_, after) = self.values(batch);
        let Some(name) = after.get(&default).and_then(Value::as_str) else { return Ok(()) };
        let matters = |leaf: &WantedLeaf| {
            leaf.key == default || leaf.key.is_within(&Key::new(["profiles", name]))
        };
        if wanted.leaves.iter().any(matters) && find_profile(&after, name).is_none() {
            let message = format!(
                "after this change `{default}` would not be one of {}",
                profile_names(&after).join(", ")
            );
            return Err(Error::new(Code::InvalidValue, message).with_hint("define a profile under `profiles.<name>` before it is the default, and keep it while it is"));
        }
        Ok(())
    }

    fn known(&self, leaf: &WantedLeaf) -> Result<Match<'_>, Error> {
        let WantedLeaf { file, key, .. } = leaf;
        if self.governed.catalog.is_secret(key) {
            return Err(secret(format_args!("`{key}` is a secret")));
        }
        self.governed.entry(file, key).ok_or_else(|| {
            Error::new(
                Code::UnknownKey,
                format!("`{key}` is not in the catalog, so it could not be brought back"),
            )
            .with_hint("change the known keys one by one, or use an editor")
        })
    }

    /// The row for one change of `batch`.
    pub fn plan(&self, wanted: &Wanted, batch: &[Wanted]) -> Result<Plan, Error> {
        let (Self { facts, governed, .. }, (before, after)) = (self, self.values(batch));
        let context = Context { catalog: &governed.catalog, before: &before, after: &after };
        let found = governed.catalog.find(&wanted.key);
        let entry = found
            .as_ref()
            .map(|found| found.entry)
            .or_else(|| Some(governed.catalog.table(&wanted.key)?.1));
        let entry = entry.ok_or_else(|| governed.unknown_key(&wanted.key.to_string()))?;
        let mut class = if entry.class >= Class::Handoff { entry.class } else { Class::Ordinary };
        let (mut current, mut new, mut parts, mut effect) =
            (Value::Null, Value::Null, Vec::new(), entry.effect);

        for leaf @ WantedLeaf { file, key, value, raw } in &wanted.leaves {
            let found = self.known(leaf)?;
            let old = self.leaf(file, key)?;
            for (which, value) in [("old", old.map(|old| &old.value)), ("new", value.as_ref())] {
                if value.is_some_and(|value| facts.masker.mask_value(value).is_some()) {
                    return Err(secret(format_args!(
                        "the {which} value of `{key}` looks like a credential"
                    )));
                }
            }
            let slot = self.state.config.slot(&governed.target, file, key);
            for from in [old.map(|old| &old.value), before.get(key)] {
                class = class.max(found.class_of(from, value.as_ref(), context));
            }
            effect = effect.max(found.entry.effect);
            let beneath = &key.segments()[wanted.key.segments().len()..];
            // While an edit is held, the row starts from the value in force: applying it releases the rest.
            let in_force = slot.and_then(|slot| slot.in_force());
            // A person's own change records the value that it replaces, so it shows a hand-edited one too.
            let withheld = old.filter(|_| {
                facts.who != Who::Model && in_force.is_some_and(|recorded| recorded.value.is_none())
            });
            place(
                &mut current,
                beneath,
                withheld.map_or_else(|| Recorded::shown(in_force), |old| old.value.clone()),
            );
            place(&mut new, beneath, value.clone().unwrap_or_default());
            if old.map(|old| &old.value) != value.as_ref()
                || slot.is_some_and(|slot| slot.held.is_some())
            {
                let record = |leaf: &Leaf| governed.record(facts, file, key, leaf, false);
                let new = value.clone().map(|value| record(&Leaf { value, raw: raw.clone() }));
                parts.push(Part {
                    file: file.clone(),
                    key: key.clone(),
                    old: old.map(record),
                    new,
                });
            }
        }

        let (key, given) = (wanted.key.to_string(), Some(&new).filter(|new| !new.is_null()));
        let command = (class == Class::Handoff).then(|| {
            let own = found.as_ref().and_then(|found| found.own_command(given));
            own.unwrap_or_else(|| {
                crate::catalog::assent_command(&governed.target, facts.home_flag, &key, given)
            })
        });
        let description = if found.is_some() {
            entry.about.clone()
        } else {
            format!("Everything in the table {key}.")
        };
        let (file, scope) = (entry.file.clone(), "user".into());
        let row = Row {
            key,
            current,
            new,
            class,
            file,
            scope,
            effect,
            description,
            command,
            outcome: None,
        };
        Ok(Plan { wanted: wanted.clone(), row, parts })
    }

    /// The intent for some rows. When they reverse an earlier write,
    /// each file that is still as that write left it gets its exact bytes back.
    pub fn write(
        &self,
        cause: Cause,
        plans: &[Plan],
        reversing: Option<&Intent>,
    ) -> Result<Intent, Error> {
        let Self { facts, governed, .. } = self;
        let mut by_file = BTreeMap::<&str, Vec<&WantedLeaf>>::new();
        for (plan, leaf) in
            plans.iter().flat_map(|plan| plan.wanted.leaves.iter().map(move |leaf| (plan, leaf)))
        {
            if let (Err(error), Some(command)) = (governed.text(&leaf.file), &plan.row.command) {
                return Err(if error.code() == Code::Denied {
                    error.with_hint(format!("run: {command}"))
                } else {
                    error
                });
            }
            by_file.entry(&leaf.file).or_default().push(leaf);
        }
        let (mut edits, mut new_tables) = (Vec::new(), Vec::new());
        for (file, leaves) in by_file {
            let (path, old) = (governed.path(file), governed.text(file)?.text.as_deref());
            let before = old.map(|text| facts.digester.digest(text));
            let earlier =
                reversing.and_then(|intent| intent.files.iter().find(|edit| edit.file == file));
            let exact = earlier.filter(|edit| edit.after == before).map(FileEdit::reversed);
            let exact = exact.and_then(|edit| {
                let text = replay(old.unwrap_or_default(), &edit.splices)?;
                Some((edit.after.map(|_| text), edit.splices))
            });
            let (text, splices) = match exact {
                Some(exact) => exact,
                None => {
                    let emptied = plans.iter().filter(|plan| {
                        plan.row.new.is_null() && plan.wanted.table.as_deref() == Some(file)
                    });
                    let added = reversing
                        .into_iter()
                        .flat_map(|intent| &intent.new_tables)
                        .filter(|(name, _)| name == file);
                    let tables =
                        emptied.map(|plan| &plan.wanted.key).chain(added.map(|(_, table)| table));
                    let drafted = draft(Format::of(file), governed.text(file)?, &leaves, tables);
                    let (text, splices) = drafted.map_err(|why| {
                        Error::new(
                            Code::BadFile,
                            format!("{} cannot take this change: {why}", path.display()),
                        )
                        .with_hint("make the change in an editor")
                    })?;
                    (if splices.is_empty() { old.map(str::to_owned) } else { Some(text) }, splices)
                }
            };
            if text.as_deref() == old {
                continue;
            }
            if splices.iter().any(|splice| facts.masker.finds(&splice.old)) {
                return Err(secret(format_args!(
                    "the text to be replaced in {file} looks like it holds a credential"
                )));
            }
            let name = format!("{file} with this change");
            limits::within(
                &name,
                text.as_ref().map_or(0, String::len),
                limits::FILE_BYTES,
                "bytes",
            )?;
            let original = Format::of(file).editor(old.unwrap_or_default());
            let set = leaves.iter().filter(|leaf| leaf.value.is_some());
            let tables = set.flat_map(|leaf| original.tables_to_add(&leaf.key));
            new_tables.extend(tables.map(|table| (file.to_owned(), table)));
            let (after, path) = (
                text.as_ref().map(|text| facts.digester.digest(text)),
                (!governed.target.is_own()).then_some(path),
            );
            edits.push(FileEdit { file: file.into(), path, before, after, splices });
        }
        new_tables.dedup();
        let rows = plans.iter().map(|plan| Row { command: None, ..plan.row.clone() }).collect();
        let parts = plans.iter().flat_map(|plan| plan.parts.clone()).collect();
        Ok(Intent {
            target: governed.target.clone(),
            cause,
            rows,
            parts,
            files: edits,
            new_tables,
            wiring: false,
        })
    }
}

fn draft<'a>(
    format: Format,
    file: &Text,
    leaves: &[&WantedLeaf],
    emptied: impl Iterator<Item = &'a Key>,
) -> Result<(String, Vec<Splice>), String> {
    let mut draft = format.editor(file.text.as_deref().unwrap_or_default());
    for leaf in leaves {
        draft.put(
            file.spellings.get(&leaf.key).unwrap_or(&leaf.key),
            leaf.value.as_ref(),
            leaf.raw.as_deref(),
        )?;
    }
    for table in emptied {
        draft.drop_empty(table)?;
    }
    Ok(draft.finish())
}

/// Puts `value` at `path` beneath `root`, unless it is null.
pub(super) fn place(root: &mut Value, path: &[String], value: Value) {
    if !value.is_null() {
        *path.iter().fold(root, |table, segment| {
            if !table.is_object() {
                *table = Value::Object(Default::default());
            }
            &mut table[segment]
        }) = value;
    }
}
