//! Changes that are fine by themselves, and would leave a file that its program cannot use.

use std::collections::BTreeSet;

use serde_json::Value;

use super::WritePlanner;
use super::resolve::{WantedLeaf, WantedRow};
use crate::base::{Code, Error, Key};
use crate::model::{find_profile, profile_names};

impl WritePlanner<'_> {
    /// New sessions need the default profile to exist, whether a change names another or removes it.
    pub(super) fn check_default_profile(
        &self,
        wanted: &WantedRow,
        batch: &[WantedRow],
    ) -> Result<(), Error> {
        if !self.files.target.is_own() {
            return Ok(());
        }
        let default = Key::new(["permissions", "profile"]);
        let after = self.values_after(batch);
        let Some(name) = after.get(&default).and_then(Value::as_str) else { return Ok(()) };
        let matters = |leaf: &WantedLeaf| {
            leaf.key == default || leaf.key.is_within(&Key::new(["profiles", name]))
        };
        if wanted.leaves.iter().any(matters) && find_profile(&after, name).is_none() {
            let names = profile_names(&after).join(", ");
            let message = format!("after this change `{default}` would not be one of {names}");
            return Err(Error::new(Code::InvalidValue, message).with_hint(
                "define a profile under `profiles.<name>` before it is the default, and keep it while it is",
            ));
        }
        Ok(())
    }

    /// A program takes some keys only together, or only apart, and may drop the whole file otherwise.
    /// This refuses a change that gives a table such a fault, unless the table had it already.
    pub(crate) fn check_related_keys(
        &self,
        wanted: &WantedRow,
        batch: &[WantedRow],
    ) -> Result<(), Error> {
        for WantedLeaf { file, key, .. } in &wanted.leaves {
            let Ok(parsed) = self.files.parsed(file) else { continue };
            let table = key.parent();
            let before: BTreeSet<_> =
                parsed.leaves.keys().filter(|key| key.is_within(&table)).collect();
            let mut after = before.clone();
            for leaf in batch.iter().flat_map(|row| &row.leaves).filter(|leaf| leaf.file == *file) {
                if leaf.value.is_some() {
                    after.insert(&leaf.key);
                } else {
                    after.remove(&leaf.key);
                }
            }
            let old_faults = self.faults(file, &table, &before);
            if let Some(fault) = self.faults(file, &table, &after).difference(&old_faults).next() {
                let message = format!("{} refuses a file {fault}", self.files.target);
                return Err(Error::new(Code::InvalidValue, message).with_hint(format!(
                    "change them together, by setting or unsetting the table `{table}`"
                )));
            }
        }
        Ok(())
    }

    fn faults(&self, file: &str, table: &Key, keys: &BTreeSet<&Key>) -> BTreeSet<String> {
        let has = |name: &str| keys.iter().any(|key| key.is_within(&table.child(name)));
        let mut faults = BTreeSet::new();
        for key in keys.iter().filter(|key| key.parent() == *table) {
            let Some(found) = self.files.entry(file, key) else { continue };
            for missing in found.entry.needs.iter().filter(|name| !has(name)) {
                faults.insert(format!("that has `{key}` without `{}`", table.child(missing)));
            }
            for unwanted in found.entry.excludes.iter().filter(|name| has(name)) {
                faults.insert(format!("that has `{key}` beside `{}`", table.child(unwanted)));
            }
        }
        faults
    }
}
