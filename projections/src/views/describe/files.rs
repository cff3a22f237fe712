//! The events about a workspace's files, as people read them.

use assent_core::model::{
    ChangeKind, Look, MissedLook, PathSample, Period, Pruning, UndoIntent, UndoOutcome,
};
use itertools::Itertools;

use super::{Description, Mark};

/// How many paths a summary names.
const MOST_NAMED: usize = 4;

fn paths(sample: &PathSample) -> String {
    paths_with(sample, |change| change.to_string())
}

/// An undo that removes a file has not undone its deletion.
fn writes(sample: &PathSample) -> String {
    paths_with(sample, |change| match change {
        ChangeKind::Added => "brought back".to_owned(),
        ChangeKind::Deleted => "removed".to_owned(),
        _ => "rewritten".to_owned(),
    })
}

fn paths_with(sample: &PathSample, verb: fn(ChangeKind) -> String) -> String {
    let named = sample.paths.iter().take(MOST_NAMED);
    let named = named.map(|listed| format!("{} {}", listed.path, verb(listed.change))).join(", ");
    match sample.count {
        0 => "no file".to_owned(),
        count if count > MOST_NAMED => format!("{named}, and {} more", count - MOST_NAMED),
        _ => named,
    }
}

pub(super) fn first_look(look: &Look) -> Description<'_> {
    let count = look.changed.count;
    let files = if count == 1 { "file" } else { "files" };
    Description::new(format!("recorded {count} {files} in {}", look.root.display()))
}

pub(super) fn look(look: &Look) -> Description<'_> {
    let mut found = Vec::new();
    if look.changed.count > 0 {
        found.push(paths(&look.changed));
    }
    if !look.uncovered.is_empty() {
        let uncovered = look.uncovered.iter().take(MOST_NAMED).map(|listed| &listed.path);
        found.push(format!("not covered: {}", uncovered.format(", ")));
    }
    if look.head != look.head_before {
        found.push("git's HEAD moved".to_owned());
    }
    let found = if found.is_empty() { "no change".to_owned() } else { found.join("; ") };
    let calls: Vec<_> = look.authors.iter().filter_map(|author| author.call).collect();
    let summary = match (look.during, calls.first()) {
        (Period::Call, Some(call)) => format!("files: {found} (call {call})"),
        (during, _) => format!("files: {found} ({})", during.explanation()),
    };
    let relation = if look.during == Period::Call { "made by" } else { "perhaps made by" };
    calls.into_iter().fold(Description::new(summary), |so_far, call| so_far.caused(relation, call))
}

pub(super) fn missed_look(missed: &MissedLook) -> Description<'_> {
    let why = missed.error.as_ref().map_or(missed.reason.explanation(), |error| error.as_str());
    Description::new(format!("files not recorded in {}: {why}", missed.root.display()))
}

pub(super) fn undo_intent(intent: &UndoIntent) -> Description<'_> {
    let reversed = intent.redoes.iter().chain(&intent.reverses);
    let what = if intent.redoes.is_some() { "a redo" } else { "an undo" };
    let description = Description::new(format!("began {what}: {}", writes(&intent.writes)));
    reversed.fold(description, |so_far, &seq| so_far.caused("reverses", seq))
}

pub(super) fn undo_outcome(outcome: &UndoOutcome) -> Description<'_> {
    let what = if outcome.redoes.is_some() { "redo" } else { "undo" };
    let mut summary = format!("{what}: {}", writes(&outcome.written));
    if let Some(error) = &outcome.error {
        summary += &format!("; {error}");
    }
    Description::new(summary).marked(Mark::Undo).caused("planned at", outcome.intent)
}

pub(super) fn pruning(pruning: &Pruning) -> Description<'_> {
    Description::new(format!("dropped the saved files of events up to {}", pruning.through))
}
