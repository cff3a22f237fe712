//! Outside edits: what changed in the files, by key, and which changes are held.

use std::collections::BTreeMap;

use super::record::Learnt;
use super::{FileContent, ParsedFile, WritePlanner};
use crate::base::{Key, Layer, MASK};
use crate::catalog::{ChangeContext, implications_loosen};
use crate::formats::Leaf;
use crate::model::{
    Event, FileConfig, Hold, LeafChange, ObservedChange, ObservedChanges, ObservedFile,
    RecordedValue,
};

impl WritePlanner<'_> {
    /// The events that make the log true to the files. The first sight of a file is its baseline.
    pub(crate) fn observe(&self) -> Vec<Event> {
        let target = &self.files.target;
        let mut baseline =
            ObservedChanges { target: target.clone(), files: vec![], changes: vec![] };
        let mut edit = baseline.clone();
        let never_seen = FileConfig::default();
        for (file, content) in &self.files.contents {
            let known = self.config.file(target, file).unwrap_or(&never_seen);
            let observed = if known.has_baseline { &mut edit } else { &mut baseline };
            self.observe_file(file, content, known, observed);
        }
        self.classify(&mut edit.changes);
        // A project's file may be a stranger's, so what it loosens is held from its first sight.
        if target.layer() == Some(Layer::Project) {
            self.classify(&mut baseline.changes);
        }

        let mut events = Vec::new();
        if !baseline.files.is_empty() {
            events.push(Event::BaselineSeen(baseline));
        }
        if !edit.files.is_empty() {
            events.push(Event::OutsideEditSeen(edit));
        }
        events
    }

    /// Adds the file to `observed` if it is not as the log knows it.
    fn observe_file(
        &self,
        file: &str,
        content: &FileContent,
        known: &FileConfig,
        observed: &mut ObservedChanges,
    ) {
        let (broken, changes) = match &content.parsed {
            Ok(parsed) => (None, self.differences(file, known, parsed)),
            Err(error) => (Some(self.masker.mask(&error.to_string())), Vec::new()),
        };
        let is_first_good_read = broken.is_none() && !known.has_baseline;
        if changes.is_empty() && broken == known.broken && !is_first_good_read {
            return;
        }
        let assumed = match self.files.target.layer() {
            _ if broken.is_none() => vec![],
            Some(Layer::Company) => lowest_ceilings(),
            _ if known.has_baseline => vec![],
            Some(Layer::Project) => lowest_ceilings(),
            _ => self.files.catalog.worst_implications(file),
        };
        observed.files.push(ObservedFile { file: file.to_owned(), broken, assumed });
        observed.changes.extend(changes.into_iter().map(|leaf| ObservedChange {
            leaf,
            held: None,
            class: None,
        }));
    }

    fn differences(&self, file: &str, known: &FileConfig, parsed: &ParsedFile) -> Vec<LeafChange> {
        let mut not_met: BTreeMap<_, _> = known
            .keys
            .iter()
            .filter_map(|(key, known)| Some((key, known.in_file.as_ref()?)))
            .collect();
        let mut changes = Vec::new();
        for (key, leaf) in &parsed.leaves {
            // Masking a long list of rules would cost a hook more than judging by them does.
            if self.files.target.layer().is_some()
                && not_met.get(key).is_some_and(|old| old.true_value() == Some(&leaf.value))
            {
                not_met.remove(key);
                continue;
            }
            let new = self.record(file, key, leaf, Learnt::FromFile);
            let key = self.masked_key(key);
            let old = not_met.remove(&key);
            if !old.is_some_and(|old| is_recorded_already(old, &new, leaf)) {
                changes.push(LeafChange {
                    file: file.into(),
                    key,
                    old: old.cloned(),
                    new: Some(new),
                });
            }
        }
        for (key, old) in not_met {
            changes.push(LeafChange {
                file: file.into(),
                key: key.clone(),
                old: Some(old.clone()),
                new: None,
            });
        }
        changes
    }

    /// A key's name can be a credential too.
    fn masked_key(&self, key: &Key) -> Key {
        Key::new(key.segments().iter().map(|segment| {
            if self.masker.finds(segment) {
                format!("{MASK}{}", &self.digester.digest(segment)[..8])
            } else {
                segment.clone()
            }
        }))
    }

    /// Gives each edit the class that it would have had on a card, and a hold if it loosens.
    fn classify(&self, changes: &mut [ObservedChange]) {
        if changes.is_empty() {
            return;
        }
        let target = &self.files.target;
        let before = self.config.in_force(target);
        let mut after = before.clone();
        for ObservedChange { leaf, .. } in &*changes {
            match meaning(leaf.new.as_ref()) {
                Some(value) => after.insert(leaf.key.clone(), value.clone()),
                None => after.remove(&leaf.key),
            };
        }
        let context =
            ChangeContext { catalog: &self.files.catalog, before: &before, after: &after };
        for ObservedChange { leaf, held, class } in changes {
            if let Some(found) = self.files.entry(&leaf.file, &leaf.key) {
                *class = Some(found.class_of(
                    meaning(leaf.old.as_ref()),
                    meaning(leaf.new.as_ref()),
                    context,
                ));
            }
            let in_force =
                self.config.key(target, &leaf.file, &leaf.key).and_then(|known| known.in_force());
            *held = match target.layer() {
                // Whoever can write the company's file stands above the person.
                Some(Layer::Company) => None,
                Some(_) => self.hold_own_key(leaf, in_force, context),
                None => hold_implied(leaf, in_force),
            };
        }
    }

    fn hold_own_key(
        &self,
        change: &LeafChange,
        in_force: Option<&RecordedValue>,
        context: ChangeContext<'_>,
    ) -> Option<Hold> {
        let found = self.files.entry(&change.file, &change.key)?;
        let old = meaning(in_force);
        let new = meaning(change.new.as_ref());
        if !found.loosens(old, new, context) {
            return None;
        }
        let stricter = found.stricter(old, new);
        if stricter.as_ref() == old {
            return Some(Hold { in_force: in_force.cloned() });
        }
        // A masked item stays masked, and its list must never be written back as if it were true.
        let digest =
            in_force.into_iter().chain(&change.new).find_map(|recorded| recorded.digest.clone());
        Some(Hold {
            in_force: Some(RecordedValue { value: stricter, digest, ..RecordedValue::default() }),
        })
    }
}

/// What the tag says while a file that cannot be read denies everything.
fn lowest_ceilings() -> Vec<(String, serde_json::Value)> {
    let ceilings =
        [("writes", "none"), ("shell", "none"), ("network", "none"), ("approvals", "blocked")];
    ceilings.map(|(name, level)| (format!("permissions.{name}"), level.into())).into()
}

/// Another program's key is held only for what it implies of Assent's own.
fn hold_implied(change: &LeafChange, in_force: Option<&RecordedValue>) -> Option<Hold> {
    let in_force = in_force?;
    let now_implied = change.new.as_ref().map(|new| new.implies.clone()).unwrap_or_default();
    if !implications_loosen(&in_force.implies, &now_implied) {
        return None;
    }
    Some(Hold { in_force: Some(in_force.clone()) })
}

fn meaning(recorded: Option<&RecordedValue>) -> Option<&serde_json::Value> {
    recorded?.meaning()
}

fn is_recorded_already(old: &RecordedValue, new: &RecordedValue, leaf: &Leaf) -> bool {
    let same_value =
        old.true_value() == Some(&leaf.value) || old.digest.is_some() && old.digest == new.digest;
    // A catalog may have learnt of the key, or of what it implies, since it was recorded.
    let is_known_better =
        new.value.is_some() && (old.value.is_none() || old.implies != new.implies);
    same_value && !is_known_better
}
