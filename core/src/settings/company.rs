//! Keys that a program takes only together, or only apart. Some drop the whole file otherwise.

use std::collections::BTreeSet;

use super::{Planner, Wanted, WantedLeaf};
use crate::key::Key;
use crate::{Code, Error};

impl Planner<'_> {
    /// Refuses a change that leaves a table which it touches with a fault that it did not have.
    pub(crate) fn check_company(&self, wanted: &Wanted, batch: &[Wanted]) -> Result<(), Error> {
        for WantedLeaf { file, key, .. } in &wanted.leaves {
            let (table, Ok(text)) = (key.parent(), self.governed.text(file)) else { continue };
            let before: BTreeSet<_> =
                text.leaves.keys().filter(|key| key.is_within(&table)).collect();
            let mut after = before.clone();
            for leaf in batch.iter().flat_map(|one| &one.leaves).filter(|leaf| leaf.file == *file) {
                after.remove(&leaf.key);
                after.extend(leaf.value.as_ref().map(|_| &leaf.key));
            }
            let known = self.faults(file, &table, &before);
            if let Some(fault) = self.faults(file, &table, &after).difference(&known).next() {
                return Err(Error::new(
                    Code::InvalidValue,
                    format!("{} refuses a file {fault}", self.governed.target),
                )
                .with_hint(format!(
                    "change them together, by setting or unsetting the table `{table}`"
                )));
            }
        }
        Ok(())
    }

    fn faults(&self, file: &str, table: &Key, keys: &BTreeSet<&Key>) -> BTreeSet<String> {
        let has = |name: &String| keys.iter().any(|key| key.is_within(&table.child(name)));
        let mut faults = BTreeSet::new();
        for key in keys.iter().filter(|key| key.parent() == *table) {
            let Some(found) = self.governed.entry(file, key) else { continue };
            let missing =
                found.entry.needs.iter().filter(|name| !has(name)).map(|name| ("without", name));
            let unwanted =
                found.entry.excludes.iter().filter(|name| has(name)).map(|name| ("beside", name));
            faults.extend(
                missing
                    .chain(unwanted)
                    .map(|(how, name)| format!("that has `{key}` {how} `{}`", table.child(name))),
            );
        }
        faults
    }
}
