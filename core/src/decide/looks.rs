//! Recording what a look at the files found, that it failed, or that old contents were pruned.

use super::{Decision, Facts};
use crate::base::{Digest, Error, FilePath};
use crate::files::{
    Comparison, Kept, MOST_LISTED, Objects, Occasion, UncoveredChange, attribute, compare,
    listed_path, sample,
};
use crate::model::{
    CoveredRoot, Event, GitHead, ListedOmission, Look, MissedLook, Omission, Period, Pruning,
    Session, State,
};

/// How much of an error an event about files keeps.
pub(super) const LONGEST_ERROR: usize = 400;

/// A covered root as it is on disk. The content store has all that the tree names.
#[derive(Clone, Debug)]
pub struct Scan {
    pub tree: Digest,
    pub head: Option<GitHead>,
    /// It ran out of time.
    pub is_partial: bool,
}

/// `looker` is a root session. A look that finds all as it was records nothing.
pub fn note_look(
    state: &State,
    facts: &Facts<'_>,
    objects: &dyn Objects,
    looker: &Session,
    occasion: Occasion,
    scan: Scan,
) -> Result<Decision, Error> {
    let root = looker.workspace.covered_root();
    let unknown = CoveredRoot::default();
    let known = state.files.roots.get(root).unwrap_or(&unknown);
    let is_partial = scan.is_partial;
    let ends_gap = known.gap.is_some() && !is_partial;
    let mut decision = Decision::default();
    if known.tree != Some(scan.tree) || known.head != scan.head || ends_gap {
        let mut look = compared(facts, objects, looker, known, scan)?;
        if known.tree.is_some() {
            (look.during, look.authors) = attribute(&state.files, looker, occasion, facts.now);
            decision.push(looker.id, Event::FilesChanged(look));
        } else {
            look.changed.paths.clear();
            decision.push(looker.id, Event::FilesSeen(look));
        }
    }
    if is_partial {
        decision.events.extend(note_gap(state, facts, looker, Omission::OutOfTime, None).events);
    }
    Ok(decision)
}

/// A look whose changes are nobody's yet.
fn compared(
    facts: &Facts<'_>,
    objects: &dyn Objects,
    looker: &Session,
    known: &CoveredRoot,
    scan: Scan,
) -> Result<Look, Error> {
    let mut found = compare(objects, known.tree, scan.tree)?.unwrap_or_else(|| Comparison {
        changes: Vec::new(),
        uncovered: vec![UncoveredChange::at(FilePath::default(), Omission::Pruned)],
    });
    // The person is told of a failure from the few paths that the event lists.
    found.uncovered.sort_by_key(|one| !one.reason.is_failure());
    let listed = |one: &UncoveredChange| ListedOmission {
        path: listed_path(facts.masker, &one.path),
        reason: one.reason,
    };
    Ok(Look {
        root: looker.workspace.covered_root().to_owned(),
        before: known.tree,
        after: scan.tree,
        head_before: known.head.clone(),
        head: scan.head,
        during: Period::BetweenTurns,
        authors: Vec::new(),
        changed: sample(facts.masker, &found.changes),
        uncovered: found.uncovered.iter().take(MOST_LISTED).map(listed).collect(),
        partial: scan.is_partial,
    })
}

/// A gap is recorded once for each session that meets it.
pub fn note_gap(
    state: &State,
    facts: &Facts<'_>,
    looker: &Session,
    reason: Omission,
    error: Option<&Error>,
) -> Decision {
    let root = looker.workspace.covered_root();
    if let Some(gap) = state.files.roots.get(root).and_then(|known| known.gap)
        && gap.reason == reason
        && looker.gap_told_at >= Some(gap.since)
    {
        return Decision::default();
    }
    let error = error.map(|error| facts.masker.excerpt(&error.to_string(), LONGEST_ERROR));
    Decision::of(looker.id, Event::FilesMissed(MissedLook { root: root.to_owned(), reason, error }))
}

/// Records nothing if all that the log knows of was kept.
pub fn note_pruning(state: &State, kept: &Kept, freed_bytes: u64) -> Decision {
    let roots = state.files.roots.keys();
    let forgotten: Vec<_> = roots.filter(|root| !kept.roots.contains(*root)).cloned().collect();
    if kept.through == state.files.pruned_through && forgotten.is_empty() {
        return Decision::default();
    }
    let pruning =
        Pruning { through: kept.through, oldest_kept: kept.oldest, forgotten, freed_bytes };
    Decision::of(None, Event::FilesPruned(pruning))
}
