//! Outside edits: what changed in the files, by key, and which changes are held.

use std::collections::BTreeMap;

use super::Facts;
use crate::catalog::{Context, implications_loosen};
use crate::config::FileConfig;
use crate::event::{Event, SeenChange, SeenFile, Sighting};
use crate::key::Key;
use crate::secrets::MASK;
use crate::settings::{Governed, Hold, Part, Recorded, Text};
use crate::state::State;

/// The events that make the log true to a target's files. The first sight of a file is its baseline.
pub fn observe(state: &State, facts: &Facts<'_>, governed: &Governed) -> Vec<Event> {
    let empty = Sighting { target: governed.target.clone(), files: vec![], changes: vec![] };
    let (mut baseline, mut edit, unseen) = (empty.clone(), empty, FileConfig::default());
    for (file, content) in &governed.files {
        let known = state.config.file(&governed.target, file).unwrap_or(&unseen);
        let sighting = if known.has_baseline { &mut edit } else { &mut baseline };
        let broken =
            content.parsed.as_ref().err().map(|error| facts.masker.mask(&error.to_string()));
        let parts = content
            .parsed
            .as_ref()
            .map(|text| differences(facts, governed, file, known, text))
            .unwrap_or_default();
        if !parts.is_empty() || broken != known.broken || (broken.is_none() && !known.has_baseline)
        {
            let unread = broken.is_some() && !known.has_baseline;
            let assumed = if unread { governed.catalog.worst_implications(file) } else { vec![] };
            sighting.files.push(SeenFile { file: file.clone(), broken, assumed });
            sighting.changes.extend(parts.into_iter().map(|part| SeenChange {
                part,
                held: None,
                class: None,
            }));
        }
    }

    let before = governed.in_force(state);
    let mut after = before.clone();
    for SeenChange { part, .. } in &edit.changes {
        after.remove(&part.key);
        after.extend(
            part.new
                .as_ref()
                .and_then(Recorded::meaning)
                .map(|value| (part.key.clone(), value.clone())),
        );
    }
    let context = Context { catalog: &governed.catalog, before: &before, after: &after };
    for SeenChange { part, held, class } in &mut edit.changes {
        let [old, new] =
            [&part.old, &part.new].map(|value| value.as_ref().and_then(Recorded::meaning));
        *class =
            governed.entry(&part.file, &part.key).map(|found| found.class_of(old, new, context));
        let in_force = state
            .config
            .slot(&governed.target, &part.file, &part.key)
            .and_then(|slot| slot.in_force());
        *held = if governed.target.is_own() {
            hold_own(governed, part, in_force, context)
        } else {
            hold_implied(part, in_force)
        };
    }
    let events = [(baseline, Event::BaselineSeen as fn(_) -> _), (edit, Event::OutsideEditSeen)];
    events
        .into_iter()
        .filter(|(sighting, _)| !sighting.files.is_empty())
        .map(|(sighting, event)| event(sighting))
        .collect()
}

fn differences(
    facts: &Facts<'_>,
    governed: &Governed,
    file: &str,
    known: &FileConfig,
    text: &Text,
) -> Vec<Part> {
    let mut gone: BTreeMap<_, _> =
        known.keys.iter().filter_map(|(key, slot)| Some((key, slot.now.as_ref()?))).collect();
    let mut parts = Vec::new();
    for (key, leaf) in &text.leaves {
        let new = governed.record(facts, file, key, leaf, true);
        let key = nameable(facts, key);
        let old = gone.remove(&key);
        let same = old.is_some_and(|old| {
            let same_value = old.plain() == Some(&leaf.value)
                || (old.digest.is_some() && old.digest == new.digest);
            // A catalog may have learnt of the key, or of what it implies, since it was recorded.
            same_value
                && (new.value.is_none() || (old.value.is_some() && old.implies == new.implies))
        });
        if !same {
            parts.push(Part { file: file.into(), key, old: old.cloned(), new: Some(new) });
        }
    }
    parts.extend(gone.into_iter().map(|(key, old)| Part {
        file: file.into(),
        key: key.clone(),
        old: Some(old.clone()),
        new: None,
    }));
    parts
}

/// A key's name can be a credential too.
fn nameable(facts: &Facts<'_>, key: &Key) -> Key {
    let cover = |segment: &String| match facts.masker.finds(segment) {
        true => format!("{MASK}{}", &facts.digester.digest(segment)[..8]),
        false => segment.clone(),
    };
    Key::new(key.segments().iter().map(cover))
}

fn hold_own(
    governed: &Governed,
    part: &Part,
    in_force: Option<&Recorded>,
    context: Context<'_>,
) -> Option<Hold> {
    let found = governed.entry(&part.file, &part.key)?;
    let (old, new) =
        (in_force.and_then(Recorded::meaning), part.new.as_ref().and_then(Recorded::meaning));
    found.loosens(old, new, context).then(|| match found.stricter(old, new) {
        stricter if stricter.as_ref() == old => Hold { in_force: in_force.cloned() },
        stricter => {
            // A masked item stays masked, and its list must never be written back as if it were true.
            let digest = [in_force, part.new.as_ref()]
                .into_iter()
                .flatten()
                .find_map(|recorded| recorded.digest.clone());
            Hold { in_force: Some(Recorded { value: stricter, digest, ..Recorded::default() }) }
        }
    })
}

/// Another program's key is held only for what it implies of Assent's own.
fn hold_implied(part: &Part, in_force: Option<&Recorded>) -> Option<Hold> {
    let new = part.new.as_ref().map(|new| new.implies.clone()).unwrap_or_default();
    in_force
        .filter(|old| implications_loosen(&old.implies, &new))
        .map(|old| Hold { in_force: Some(old.clone()) })
}
