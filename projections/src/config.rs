//! The config projection: each governed file's keys, and which of them are held.

use assent_core::Seq;
use assent_core::config::{Config, TargetConfig};
use assent_core::event::{Intent, Sighting};
use assent_core::settings::{FileOutcome, FileResult, Hold, Part};

pub(crate) fn seen(config: &mut Config, seq: Seq, sighting: &Sighting) {
    let target = config.targets.entry(sighting.target.clone()).or_default();
    for seen in &sighting.files {
        let file = target.files.entry(seen.file.clone()).or_default();
        file.has_baseline |= seen.broken.is_none();
        file.broken.clone_from(&seen.broken);
        file.assumed.clone_from(&seen.assumed);
    }
    for change in &sighting.changes {
        put(target, seq, &change.part, change.held.clone());
    }
    target.since = seq;
    target.derive(&sighting.target);
}

pub(crate) fn written(config: &mut Config, seq: Seq, intent: &Intent, results: &[FileResult]) {
    let target = config.targets.entry(intent.target.clone()).or_default();
    let missed = |part: &Part| {
        results
            .iter()
            .any(|result| result.file == part.file && result.outcome != FileOutcome::Written)
    };
    for part in intent.parts.iter().filter(|part| !missed(part)) {
        put(target, seq, part, None);
    }
    target.since = seq;
    target.derive(&intent.target);
}

fn put(target: &mut TargetConfig, seq: Seq, part: &Part, held: Option<Hold>) {
    let slot = target
        .files
        .entry(part.file.clone())
        .or_default()
        .keys
        .entry(part.key.clone())
        .or_default();
    let before = slot.in_force().cloned();
    (slot.now, slot.since, slot.held) = (part.new.clone(), seq, held);
    if slot.in_force() != before.as_ref() {
        slot.in_force_since = seq;
    }
}
