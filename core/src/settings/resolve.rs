//! From a change as it was asked for to the leaves that it would write.

use serde_json::Value;

use super::{Change, Planner, Wanted, WantedLeaf};
use crate::catalog::{Match, Type, structured};
use crate::key::Key;
use crate::secrets::is_unprintable;
use crate::settings::Governed;
use crate::{Class, Code, Error, limits, toml};

fn invalid(key: &Key, why: impl std::fmt::Display) -> Error {
    Error::new(Code::InvalidValue, format!("the value of `{key}` {why}"))
        .with_hint("search or read the key to see what it takes")
}

pub(super) fn secret(what: impl std::fmt::Display) -> Error {
    Error::new(Code::Secret, format!("{what}, and Assent never handles secrets"))
        .with_hint("the person sets it in an editor, or with the program's own command")
}

impl Governed {
    pub(crate) fn unknown_key(&self, typed: &str) -> Error {
        self.catalog.unknown_key(&self.target, typed)
    }

    pub(crate) fn typed_key(&self, typed: &str) -> Result<Key, Error> {
        limits::within("the key", typed.len(), limits::KEY_BYTES, "bytes")?;
        match typed.parse::<Key>() {
            Err(error) if error.code() == Code::TooLarge => Err(error),
            Ok(key) if !key.segments().iter().any(|segment| segment.contains(is_unprintable)) => {
                Ok(key)
            }
            _ => Err(self.unknown_key(typed)),
        }
    }

    /// A key or table in the catalog's spelling, if the catalog knows it.
    pub(crate) fn spelled(&self, typed: &str) -> Option<Key> {
        let key = self.typed_key(typed).ok()?;
        self.catalog
            .resolve(&key)
            .map(|found| found.key)
            .or_else(|| Some(self.catalog.table(&key)?.0))
    }
}

impl Planner<'_> {
    pub fn resolve(&self, change: &Change) -> Result<Wanted, Error> {
        let Governed { catalog, .. } = self.governed;
        let key = self.governed.typed_key(&change.key)?;
        if self.facts.masker.finds(&key.to_string()) {
            return Err(secret("the key's name looks like a credential"));
        }
        let found = catalog.resolve(&key);
        if catalog.is_secret(found.as_ref().map_or(&key, |found| &found.key)) {
            let refusal = secret(format_args!("`{key}` is a secret"));
            let how = found.and_then(|found| found.own_command(Some(&Value::Null)));
            return Err(how.into_iter().fold(refusal, |refusal, how| {
                refusal.with_hint(format!("the person sets it with: {how}"))
            }));
        }
        let edits_list = !change.add.is_empty() || !change.remove.is_empty();
        if [change.value.is_some(), change.unset, edits_list].iter().filter(|&&given| given).count()
            != 1
        {
            return Err(invalid(
                &key,
                "needs exactly one of `value`, `unset`, or `add` and `remove`",
            ));
        }
        for value in change.value.iter().chain(&change.add).chain(&change.remove) {
            let depth = key.segments().len() + toml::depth(&structured(value));
            limits::within("the value's nesting", depth, limits::NESTING, "levels")?;
            if self.facts.masker.mask_value(value).is_some() {
                return Err(secret(format_args!(
                    "the new value of `{key}` looks like a credential"
                )));
            }
        }
        let (key, entry) = match found {
            Some(found) if !self.is_open_table(&found, change) => {
                return self.resolve_leaf(&found, change);
            }
            Some(found) => (found.key, found.entry),
            None => catalog.table(&key).ok_or_else(|| self.governed.unknown_key(&change.key))?,
        };
        if entry.class == Class::Secret {
            return Err(secret(format_args!("`{key}` holds secrets")));
        }
        let mut leaves = Vec::new();
        if let Some(given) = change.value.as_ref().filter(|_| entry.kind == Type::Table) {
            entry.accept(given, None).map_err(|why| invalid(&key, why))?;
        }
        if !change.unset {
            self.spread(
                &key,
                &change.value.as_ref().map(structured).unwrap_or_default(),
                &mut leaves,
            )?;
        }
        for key in
            self.governed.text(&entry.file)?.leaves.keys().filter(|leaf| leaf.is_within(&key))
        {
            if leaves.iter().all(|leaf| leaf.key != *key) {
                leaves.insert(
                    0,
                    WantedLeaf {
                        file: entry.file.clone(),
                        key: key.clone(),
                        value: None,
                        raw: None,
                    },
                );
            }
        }
        Ok(Wanted { key, leaves, table: Some(entry.file.clone()) })
    }

    /// Whether a key is a table here, with keys of its own beneath it.
    fn is_open_table(&self, found: &Match<'_>, change: &Change) -> bool {
        let beneath = |leaf: &Key| leaf.is_within(&found.key) && *leaf != found.key;
        // A file holds a table as its leaves, unless only the program itself writes that file.
        let spread =
            found.entry.kind == Type::Table && self.governed.files.contains_key(&found.entry.file);
        spread
            || found.entry.kind == Type::Any
                && (change.value.as_ref().is_some_and(|value| structured(value).is_object())
                    || self
                        .governed
                        .text(&found.entry.file)
                        .is_ok_and(|text| text.leaves.keys().any(beneath)))
    }

    fn spread(
        &self,
        table: &Key,
        value: &Value,
        leaves: &mut Vec<WantedLeaf>,
    ) -> Result<(), Error> {
        let fields = value
            .as_object()
            .ok_or_else(|| invalid(table, "must be a table; or name a key beneath it"))?;
        for (name, value) in fields {
            let mut wanted =
                self.resolve(&Change::set(table.child(name).to_string(), value.clone()))?;
            // Within a table a value has its type already, so the text `"true"` stays text.
            let untyped = self
                .governed
                .catalog
                .find(&wanted.key)
                .is_some_and(|found| found.entry.kind == Type::Any);
            if let ([leaf], true) =
                (&mut wanted.leaves[..], untyped && value.is_string() && wanted.table.is_none())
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
        Ok(())
    }

    fn resolve_leaf(&self, found: &Match<'_>, change: &Change) -> Result<Wanted, Error> {
        let Match { key, entry, .. } = found;
        let current = self.leaf(&entry.file, key)?.map(|leaf| &leaf.value);
        let value = match &change.value {
            _ if change.unset => None,
            Some(given) => Some(entry.accept(given, current).map_err(|why| invalid(key, why))?),
            None if !entry.is_list() => {
                return Err(invalid(key, "is not a list, so it takes no `add` or `remove`"));
            }
            None => {
                let start = current
                    .or(entry.default.as_ref())
                    .cloned()
                    .unwrap_or_else(|| Value::Array(vec![]));
                let start = entry
                    .accept(&start, current)
                    .map_err(|why| invalid(key, format_args!("in the file {why}")))?;
                let mut items = start.as_array().cloned().unwrap_or_default();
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
                limits::within(
                    "the list",
                    items.len() + change.add.len(),
                    limits::LIST_ITEMS,
                    "items",
                )?;
                for given in &change.add {
                    let item = entry.item(given).map_err(|why| invalid(key, why))?;
                    if !items.contains(&item) {
                        items.push(item);
                    }
                }
                Some(items.into())
            }
        };
        let leaf = WantedLeaf { file: entry.file.clone(), key: key.clone(), value, raw: None };
        Ok(Wanted { key: key.clone(), leaves: vec![leaf], table: None })
    }
}
