//! What an undo or a redo of files will do, and what it has done.

use assent_core::decide::Direction;
use assent_service::{ChangeKind, FileConflict, LeftFile, UndoResult, WrittenFile};
use itertools::Itertools;

use super::changes::{path, uncovered};
use crate::terminal::screen::{BAD, DIM, GOOD, INFO, WARN, count, paint, plain, section, wrap};

/// How many lines of each list come before a question, so that the question stays in sight of them.
const MOST_IN_BRIEF: usize = 30;

pub(crate) fn undo_title(direction: Direction) -> &'static str {
    match direction {
        Direction::Undo => "Undo",
        Direction::Redo => "Redo",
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
    let title = format!("{} of {turns} {numbers} in {root}", undo_title(direction));
    let mut writes = abridged(plan.changes.iter().map(write_line), most);
    if writes.is_empty() {
        writes.push("  No file needs to be written, or can be.".to_owned());
    }
    writes.extend(warning_of_only_copies(plan));
    let mut conflicts = abridged(plan.conflicts.iter().map(conflict_line), most);
    if let (false, Some(at)) = (conflicts.is_empty(), plan.position_before) {
        let advice = format!("To merge by hand: `assent checkout --at {at} --into FOLDER`");
        conflicts.push(wrap("  ", DIM, advice));
    }
    let left = abridged(plan.left.iter().map(left_line), most);
    let sections = [
        section(&title, writes),
        section("Conflicts, left as they are so that no work is lost", conflicts),
        section("Perhaps not the agent's, so undone only by `assent undo PATH`", left),
    ];
    sections.into_iter().flatten().chain(uncovered(&plan.uncovered)).join("\n\n")
}

/// The agent may have moved or packed something that Assent has no copy of.
fn warning_of_only_copies(plan: &UndoResult) -> Option<String> {
    let removes = plan.changes.iter().any(|file| file.change == ChangeKind::Deleted);
    let lost = plan.uncovered.iter().find(|file| file.changed && file.reason.may_hide_work())?;
    if !removes {
        return None;
    }
    let path = plain(&lost.path);
    Some(wrap(
        "  ",
        WARN,
        format_args!("Check that what it removes is not your only copy of {path}."),
    ))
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
    if file.outdated {
        format!("{line}  {}", paint(WARN, "(an older version: it was not covered since)"))
    } else if file.doubtful {
        format!("{line}  {}", paint(WARN, "(the change may be your own)"))
    } else if file.merged {
        format!("{line}  {}", paint(DIM, "(later edits are kept)"))
    } else {
        line
    }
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
        (Some(_), _) if result.changes.is_empty() => {
            "No file was written. The conflicts were skipped.".to_owned()
        }
        (Some(_), Direction::Undo) => done(result, "Undone", "`assent redo` takes this back."),
        (Some(_), Direction::Redo) => done(result, "Redone", "`assent undo` takes this back."),
    }];
    if !result.git.is_empty() {
        let lead = "Git's HEAD has moved too, and Assent never writes to .git. This moves it back and \
                    leaves the files alone. Later commits on that branch, yours too, are then \
                    only in `git reflog`:";
        let commands = result.git.iter().map(|command| format!("  {}", paint(INFO, command)));
        parts.push([wrap("", WARN, lead)].into_iter().chain(commands).join("\n"));
    } else if let Some(head) = &result.head_before {
        let head = plain(head);
        let text = format!(
            "The agent moved git's HEAD from {head}. It has moved again since, so moving it back \
             could drop your own commits; `git reflog` shows each move."
        );
        parts.push(wrap("", WARN, text));
    }
    parts.join("\n\n")
}

fn done(result: &UndoResult, word: &str, way_back: &str) -> String {
    let changes = count(result.changes.len(), "change", "changes");
    format!("{} {way_back}", paint(GOOD, format_args!("{word}: {changes}.")))
}
