//! What the log may keep of a setting's value.

use super::WritePlanner;
use crate::base::{Class, Key, is_secret_key};
use crate::catalog::Entry;
use crate::formats::{Leaf, toml};
use crate::model::RecordedValue;

/// How Assent came to know a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Learnt {
    /// A person gave it, or chose to replace it.
    FromPerson,
    /// It was only found in a file.
    FromFile,
}

impl WritePlanner<'_> {
    pub(super) fn record(
        &self,
        file: &str,
        key: &Key,
        leaf: &Leaf,
        learnt: Learnt,
    ) -> RecordedValue {
        let digest = || Some(self.digester.digest(leaf.value.to_string()));
        let found = match self.files.entry(file, key) {
            Some(found) if !is_secret_key(key) && self.may_keep(found.entry, learnt) => found,
            _ => return RecordedValue { digest: digest(), ..RecordedValue::default() },
        };
        let (value, digest, raw) = match self.masker.mask_value(&leaf.value) {
            Some(masked) => (masked, digest(), None),
            // Undo changes a list item by item, and every hook would load a long one's spelling.
            None if found.entry.list.is_some() && leaf.value.is_array() => {
                (leaf.value.clone(), None, None)
            }
            None => (leaf.value.clone(), None, self.unusual_spelling(leaf, learnt)),
        };
        let mut reads_as = None;
        if self.files.target.layer().is_some() {
            reads_as = found.entry.reading(&value).filter(|reading| *reading != value);
        }
        RecordedValue { implies: found.implies(&value), value: Some(value), digest, raw, reads_as }
    }

    fn may_keep(&self, entry: &Entry, learnt: Learnt) -> bool {
        // Replay cannot judge a write without Assent's own trusted paths.
        let gate_needs_it = self.files.target.layer().is_some() && entry.loosens.is_some();
        match entry.class {
            Class::Secret => false,
            Class::Handoff => learnt == Learnt::FromPerson || gate_needs_it,
            Class::Ordinary | Class::Elevating => true,
        }
    }

    /// The spelling that an undo should bring back. One that was only found may hold anyone's comment.
    fn unusual_spelling(&self, leaf: &Leaf, learnt: Learnt) -> Option<String> {
        let raw = leaf.raw.as_ref()?;
        let may_hold_comment = learnt == Learnt::FromFile && raw.contains('#');
        if *raw == toml::render(&leaf.value) || may_hold_comment || self.masker.finds(raw) {
            return None;
        }
        Some(raw.clone())
    }
}
