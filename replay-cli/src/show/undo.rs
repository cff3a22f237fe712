//! What an undo or a redo of files will do, and what it has done.

use assent_service::{ChangeKind, FileConflict, LeftFile, UndoResult, WrittenFile};
use itertools::Itertools;

use super::changes::{path, uncovered};
use crate::terminal::screen::{BAD, DIM, GOOD, INFO, WARN, count, paint, plain, section, wrap};

/// How many lines of each list come before a question, so that the question stays in sight of them.
const MOST_IN_BRIEF: usize = 30;

#[derive(Clone, Copy)]
pub(crate) enum Direction {
    Undo,
    Redo,
}

impl Direction {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Undo => "Undo",
            Self::Redo => "Redo",
        }
    }
}

pub(crate) fn undo_plan(direction: Direction, plan: &UndoResult) -> String {
    plan_with(direction, plan, usize::MAX)
}

pub(crate) fn undo_plan_in_brief(direction: Direction, plan: &UndoResult) -> String {
    plan_with(direction, plan, MOST_IN_BRIEF)
}

fn plan_with(direction: Direction, plan: &UndoResult, most: usize) -> String {
    let turns = if plan.turns.len() == 1 { "turn" } else { "turns" };
    let (numbers, root) = (plan.turns.iter().join(", "), plan.root.display());
    let title = format!("{} of {turns} {numbers} in {root}", direction.title());
    let mut writes = abridged(plan.changes.iter().map(write_line), most);
    if writes.is_empty() {
        writes.push("  No file needs to be written, or can be.".to_owned());
    }
    let conflicts = abridged(plan.conflicts.iter().map(conflict_line), most);
    let left = abridged(plan.left.iter().map(left_line), most);
    let sections = [
        section(&title, writes),
        section("Conflicts, left as they are so that later work is not lost", conflicts),
        section("Perhaps not the agent's, so undone only by `assent undo PATH`", left),
    ];
    sections.into_iter().flatten().chain(uncovered(&plan.uncovered)).join("\n\n")
}

fn abridged(lines: impl ExactSizeIterator<Item = String>, most: usize) -> Vec<String> {
    let more = lines.len().saturating_sub(most);
    let mut lines = lines.take(most).collect_vec();
    if more > 0 {
        lines.push(paint(DIM, format_args!("  and {more} more, which --dry-run lists")));
    }
    lines
}

fn write_line(file: &WrittenFile) -> String {
    let (style, verb) = match file.change {
        ChangeKind::Added => (GOOD, "bring back"),
        ChangeKind::Deleted => (BAD, "remove"),
        _ => (INFO, "rewrite"),
    };
    let line = format!(
        "  {}  {}",
        paint(style, format_args!("{verb:<10}")),
        path(&file.path, file.folder)
    );
    if file.merged { format!("{line}  {}", paint(DIM, "(later edits are kept)")) } else { line }
}

fn conflict_line(conflict: &FileConflict) -> String {
    wrap("  ", WARN, format_args!("{}: {}", plain(&conflict.path), conflict.reason.explanation()))
}

fn left_line(file: &LeftFile) -> String {
    let (path, when) = (plain(&file.path), file.during.explanation());
    wrap("  ", DIM, format_args!("{path}: changed in turn {}, {when}", file.turn))
}

/// Whether it was carried out, how to take it back, and what is left for the person to do.
pub(crate) fn undo_end(direction: Direction, result: &UndoResult) -> String {
    let mut parts = vec![match (result.seq, direction) {
        (None, _) => "This was a dry run. No file was written.".to_owned(),
        (Some(_), Direction::Undo) => done(result, "Undone", "`assent redo` takes this back."),
        (Some(_), Direction::Redo) => done(result, "Redone", "`assent undo` takes this back."),
    }];
    if !result.git.is_empty() {
        let lead = "Git's HEAD has moved too, and Assent never writes to .git. This moves it back and \
                    leaves the files alone; commits made since then stay in `git reflog`:";
        let commands = result.git.iter().map(|command| format!("  {}", paint(INFO, command)));
        parts.push([wrap("", WARN, lead)].into_iter().chain(commands).join("\n"));
    }
    parts.join("\n\n")
}

fn done(result: &UndoResult, word: &str, way_back: &str) -> String {
    let changes = count(result.changes.len(), "change", "changes");
    format!("{} {way_back}", paint(GOOD, format_args!("{word}: {changes}.")))
}
