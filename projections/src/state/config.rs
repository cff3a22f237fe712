//! Each governed file's keys, and which of them are held.

use assent_core::Seq;
use assent_core::model::{
    Config, Hold, LeafChange, ObservedChanges, TargetConfig, WriteIntent, WriteOutcome,
};

pub(super) fn note_observed(config: &mut Config, seq: Seq, observed: &ObservedChanges) {
    let target = config.targets.entry(observed.target.clone()).or_default();
    for seen in &observed.files {
        let file = target.files.entry(seen.file.clone()).or_default();
        file.has_baseline |= seen.broken.is_none();
        file.broken.clone_from(&seen.broken);
        file.assumed.clone_from(&seen.assumed);
    }
    for change in &observed.changes {
        change_key(target, seq, &change.leaf, change.held.clone());
    }
    target.since = seq;
    target.refresh(&observed.target);
}

pub(super) fn note_written(
    config: &mut Config,
    seq: Seq,
    intent: &WriteIntent,
    outcome: &WriteOutcome,
) {
    let target = config.targets.entry(intent.target.clone()).or_default();
    for leaf in intent.leaves.iter().filter(|leaf| !outcome.missed(&leaf.file)) {
        change_key(target, seq, leaf, None);
    }
    target.since = seq;
    target.refresh(&intent.target);
}

fn change_key(target: &mut TargetConfig, seq: Seq, leaf: &LeafChange, held: Option<Hold>) {
    let key = target.key_mut(&leaf.file, &leaf.key);
    let was_in_force = key.in_force().cloned();
    key.in_file = leaf.new.clone();
    key.since = seq;
    key.held = held;
    if key.in_force() != was_in_force.as_ref() {
        key.in_force_since = seq;
    }
}
