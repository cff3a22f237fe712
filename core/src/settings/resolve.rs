//! From a change as it was asked for to the leaves that it would write.

use std::fmt::Display;

use serde_json::Value;

use super::WritePlanner;
use crate::base::{Class, Code, Error, Key, limits};
use crate::catalog::{Entry, KeyMatch, ValueType, structured};
use crate::formats::{Leaf, nesting_of, toml};
use crate::model::{Change, RecordedValue, RuleList};

const MOST_RULES_ON_A_LINE: usize = 8;

/// One row's worth of change: a leaf, or a table with everything beneath it.
#[derive(Clone, Debug)]
pub(crate) struct WantedRow {
    pub(crate) key: Key,
    pub(crate) leaves: Vec<WantedLeaf>,
    /// For a table, the file that it is in.
    pub(crate) table_in: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct WantedLeaf {
    pub(crate) file: String,
    pub(crate) key: Key,
    /// `None` removes it.
    pub(crate) value: Option<Value>,
    /// How to spell the value, if not in the usual way.
    pub(crate) raw: Option<String>,
}

impl WantedLeaf {
    pub(super) fn new(file: &str, key: &Key, value: Option<Value>) -> Self {
        Self { file: file.to_owned(), key: key.clone(), value, raw: None }
    }
}

impl WantedRow {
    fn of_leaf(leaf: WantedLeaf) -> Self {
        Self { key: leaf.key.clone(), leaves: vec![leaf], table_in: None }
    }

    /// Gives a leaf a recorded value again, in its own spelling.
    pub(crate) fn restoring(
        file: &str,
        key: &Key,
        recorded: Option<&RecordedValue>,
    ) -> Result<Self, Error> {
        let mut leaf = WantedLeaf::new(file, key, None);
        if let Some(recorded) = recorded {
            let value = recorded.to_write_again(key)?;
            leaf.raw = recorded.raw.clone();
            // A list is changed item by item instead, which keeps its layout.
            if leaf.raw.is_none() && !value.is_array() {
                leaf.raw = Some(toml::render(value));
            }
            leaf.value = Some(value.clone());
        }
        Ok(Self::of_leaf(leaf))
    }
}

impl RecordedValue {
    pub(crate) fn to_write_again(&self, key: &Key) -> Result<&Value, Error> {
        self.true_value().ok_or_else(|| {
            Error::new(
                Code::NotReversible,
                format!("the log holds only a digest of `{key}`, so it cannot be written again"),
            )
            .with_hint("change it in an editor")
        })
    }
}

fn invalid(key: &Key, why: impl Display) -> Error {
    Error::new(Code::InvalidValue, format!("the value of `{key}` {why}")).with_hint(
        match RuleList::of_key(&key.to_string()) {
            Some(_) => "a rule is a kind and a pattern, as in `shell:git push *` or `read:.env`",
            None => "search or read the key to see what it takes",
        },
    )
}

pub(super) fn refuse_secret(what: impl Display) -> Error {
    Error::new(Code::Secret, format!("{what}, and Assent never handles secrets"))
        .with_hint("the person sets it in an editor, or with the program's own command")
}

impl WritePlanner<'_> {
    pub(crate) fn resolve(&self, change: &Change) -> Result<WantedRow, Error> {
        let key = self.files.typed_key(&change.key)?;
        let found = self.files.catalog.resolve(&key);
        self.check_key_is_no_secret(&key, found.as_ref())?;
        self.check_values(&key, change)?;
        match found {
            Some(found) if self.is_open_table(&found, change) => {
                self.resolve_table(found.key, found.entry, change)
            }
            Some(found) => self.resolve_leaf(&found, change),
            None => match self.files.catalog.table(&key) {
                Some((table, entry)) => self.resolve_table(table, entry, change),
                None => Err(self.files.unknown_key(&change.key)),
            },
        }
    }

    /// What a file holds for a key. Of a file that only the program itself writes, nothing is known.
    pub(crate) fn leaf(&self, file: &str, key: &Key) -> Result<Option<&Leaf>, Error> {
        if !self.files.contents.contains_key(file) {
            return Ok(None);
        }
        Ok(self.files.parsed(file)?.leaves.get(key))
    }

    fn check_key_is_no_secret(&self, key: &Key, found: Option<&KeyMatch<'_>>) -> Result<(), Error> {
        if self.masker.finds(&key.to_string()) {
            return Err(refuse_secret("the key's name looks like a credential"));
        }
        if !self.files.catalog.is_secret(found.map_or(key, |found| &found.key)) {
            return Ok(());
        }
        let refusal = refuse_secret(format_args!("`{key}` is a secret"));
        match found.and_then(|found| found.own_command(Some(&Value::Null))) {
            Some(command) => Err(refusal.with_hint(format!("the person sets it with: {command}"))),
            None => Err(refusal),
        }
    }

    fn check_values(&self, key: &Key, change: &Change) -> Result<(), Error> {
        let edits_list = !change.add.is_empty() || !change.remove.is_empty();
        let forms = [change.value.is_some(), change.unset, edits_list];
        if forms.into_iter().filter(|&given| given).count() != 1 {
            return Err(invalid(
                key,
                "needs exactly one of `value`, `unset`, or `add` and `remove`",
            ));
        }
        for value in change.value.iter().chain(&change.add).chain(&change.remove) {
            let nesting = key.segments().len() + nesting_of(&structured(value));
            limits::within("the value's nesting", nesting, limits::NESTING, "levels")?;
            if self.masker.mask_value(value).is_some() {
                return Err(refuse_secret(format_args!(
                    "the new value of `{key}` looks like a credential"
                )));
            }
        }
        Ok(())
    }

    /// Whether a key is a table here, with keys of its own beneath it.
    fn is_open_table(&self, found: &KeyMatch<'_>, change: &Change) -> bool {
        let file = &found.entry.file;
        match found.entry.kind {
            // A file holds a table as its leaves, unless only the program itself writes that file.
            ValueType::Table => self.files.contents.contains_key(file),
            ValueType::Any => {
                let is_beneath = |leaf: &Key| leaf.is_within(&found.key) && *leaf != found.key;
                change.value.as_ref().is_some_and(|value| structured(value).is_object())
                    || self
                        .files
                        .parsed(file)
                        .is_ok_and(|parsed| parsed.leaves.keys().any(is_beneath))
            }
            _ => false,
        }
    }

    /// The table gets exactly the given fields: its other leaves are removed first.
    fn resolve_table(
        &self,
        table: Key,
        entry: &Entry,
        change: &Change,
    ) -> Result<WantedRow, Error> {
        if entry.class == Class::Secret {
            return Err(refuse_secret(format_args!("`{table}` holds secrets")));
        }
        if entry.kind == ValueType::Table
            && let Some(given) = &change.value
        {
            entry.accept(given, None).map_err(|why| invalid(&table, why))?;
        }
        let mut leaves = Vec::new();
        if !change.unset {
            leaves = self.resolve_fields(
                &table,
                &change.value.as_ref().map(structured).unwrap_or_default(),
            )?;
        }
        for key in self.files.parsed(&entry.file)?.leaves.keys() {
            if key.is_within(&table) && leaves.iter().all(|leaf| leaf.key != *key) {
                leaves.insert(0, WantedLeaf::new(&entry.file, key, None));
            }
        }
        Ok(WantedRow { key: table, leaves, table_in: Some(entry.file.clone()) })
    }

    fn resolve_fields(&self, table: &Key, value: &Value) -> Result<Vec<WantedLeaf>, Error> {
        let Value::Object(fields) = value else {
            return Err(invalid(table, "must be a table; or name a key beneath it"));
        };
        let mut leaves = Vec::<WantedLeaf>::new();
        for (name, value) in fields {
            let mut wanted =
                self.resolve(&Change::set(table.child(name).to_string(), value.clone()))?;
            // Within a table a value has its type already, so the text `"true"` stays text.
            let found = self.files.catalog.find(&wanted.key);
            if value.is_string()
                && wanted.table_in.is_none()
                && found.is_some_and(|found| found.entry.kind == ValueType::Any)
                && let [leaf] = &mut wanted.leaves[..]
            {
                leaf.value = Some(value.clone());
            }
            if !wanted.key.is_within(table)
                || leaves.iter().any(|leaf| leaf.key.is_within(&wanted.key))
            {
                return Err(invalid(
                    table,
                    format_args!("names `{}` twice or by an alias", wanted.key),
                ));
            }
            leaves.extend(wanted.leaves);
        }
        Ok(leaves)
    }

    fn resolve_leaf(&self, found: &KeyMatch<'_>, change: &Change) -> Result<WantedRow, Error> {
        let KeyMatch { key, entry, .. } = found;
        let current = self.leaf(&entry.file, key)?.map(|leaf| &leaf.value);
        let value = if change.unset {
            None
        } else if let Some(given) = &change.value {
            Some(entry.accept(given, current).map_err(|why| invalid(key, why))?)
        } else {
            Some(edited_list(found, current, change)?)
        };
        let raw = self.layout_of_rules(found, value.as_ref());
        Ok(WantedRow::of_leaf(WantedLeaf { raw, ..WantedLeaf::new(&entry.file, key, value) }))
    }

    /// A list of rules that has grown long gets a line for each, unless it has several lines already.
    fn layout_of_rules(&self, found: &KeyMatch<'_>, value: Option<&Value>) -> Option<String> {
        let rules = value?.as_array()?;
        let parsed = self.files.parsed(&found.entry.file).ok()?;
        let old = parsed.leaves.get(&found.key).and_then(|leaf| leaf.raw.as_deref());
        if found.entry.list.is_none()
            || rules.len() <= MOST_RULES_ON_A_LINE
            || old.is_some_and(|raw| raw.contains('\n'))
        {
            return None;
        }
        Some(toml::render_by_line(rules, parsed.text.as_deref().unwrap_or_default()))
    }
}

/// A list after a change's `remove` and `add`. One that is unset starts from its default.
fn edited_list(
    found: &KeyMatch<'_>,
    current: Option<&Value>,
    change: &Change,
) -> Result<Value, Error> {
    let KeyMatch { key, entry, .. } = found;
    if !entry.is_list() {
        return Err(invalid(key, "is not a list, so it takes no `add` or `remove`"));
    }
    let mut items = Vec::new();
    if let Some(start) = current.or(entry.default.as_ref()) {
        let start = entry
            .accept(start, current)
            .map_err(|why| invalid(key, format_args!("in the file {why}")))?;
        items = start.as_array().cloned().unwrap_or_default();
    }
    for given in &change.remove {
        let item = if items.contains(given) {
            given.clone()
        } else {
            entry.item(given).unwrap_or_default()
        };
        if !items.contains(&item) {
            return Err(invalid(key, "does not hold an item that is to be removed"));
        }
        items.retain(|kept| *kept != item);
    }
    limits::within("the list", items.len() + change.add.len(), limits::LIST_ITEMS, "items")?;
    for given in &change.add {
        let item = entry.item(given).map_err(|why| invalid(key, why))?;
        if !items.contains(&item) {
            items.push(item);
        }
    }
    Ok(items.into())
}
