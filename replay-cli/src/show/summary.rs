//! A session turn by turn, for a terminal. It also chooses what any form of a summary shows.

use std::path::Path;

use anstyle::Style;
use assent_service::{Call, CallOutcome, Summary, TurnFile, TurnSummary, UncoveredFile};
use console::{Alignment, measure_text_width, pad_str};
use itertools::Itertools;

use super::event::{outcome, remark_on_outcome};
use super::overview::overview;
use super::when;
use crate::terminal::screen::{
    BOLD, DIM, INFO, WARN, counted, list_width, paint, plain, shortened, wrap,
};

const OUTCOME_WIDTH: usize = 12;

/// With `verbose`, every call is listed, and none is cut.
pub(crate) fn summary(summary: &Summary, verbose: bool) -> String {
    let mut parts = vec![overview(&summary.overview)];
    let project = summary.overview.state.covered_root();
    parts.extend(summary.turns.iter().map(|one| turn(one, project, verbose)));
    if summary.turns.is_empty() {
        parts.push("Nothing has happened in it yet.".into());
    }
    for file in &summary.uncovered {
        let why = file.reason.explanation();
        parts.push(wrap(
            "",
            WARN,
            format_args!("Not listed: changes to {} ({why}).", place_of(file)),
        ));
    }
    parts.join("\n\n")
}

pub(super) fn place_of(file: &UncoveredFile) -> &str {
    if file.path == "." { "the whole folder" } else { &file.path }
}

pub(super) fn name_of(turn: &TurnSummary) -> String {
    if turn.turn == 0 { "Before the first turn".into() } else { format!("Turn {}", turn.turn) }
}

fn turn(turn: &TurnSummary, project: &Path, verbose: bool) -> String {
    let mut heading = format!(
        "{} {}",
        paint(BOLD, name_of(turn)),
        paint(DIM, format_args!("· {}", when(turn.began)))
    );
    if let Some(title) = &turn.title {
        let room = list_width().saturating_sub(measure_text_width(&heading) + 3);
        let title = if verbose { plain(title) } else { shortened(&plain(title), room) };
        heading += &format!(" {} {}", paint(DIM, "·"), paint(BOLD, title));
    }
    let (listed, others): (Vec<_>, _) =
        turn.calls.iter().partition(|call| verbose || is_listed(call));
    let mut lines = vec![heading];
    lines.extend(listed.into_iter().map(|call| call_lines(call, project, verbose)));
    lines.extend(
        count_of_unlisted(&others).map(|count| row(&paint(DIM, "went through"), paint(DIM, count))),
    );
    lines.extend(turn.files.iter().map(file_line));
    lines.extend(turn.notes.iter().map(|note| wrap("  ", INFO, note)));
    lines.join("\n")
}

fn row(label: &str, text: String) -> String {
    format!("  {} {text}", pad_str(label, OUTCOME_WIDTH, Alignment::Left, None))
}

/// Reads and edits that went through are only counted: the files show what came of them.
pub(super) fn is_listed(call: &Call) -> bool {
    let went_through = matches!(call.outcome, CallOutcome::Ran | CallOutcome::Allowed);
    call.asked || !went_through || !(call.only_looks || call.edits)
}

pub(super) fn count_of_unlisted(calls: &[&Call]) -> Option<String> {
    let edits = calls.iter().filter(|call| call.edits).count();
    let reads = calls.len() - edits;
    let counts =
        counted(&[(reads, "read or search", "reads and searches"), (edits, "edit", "edits")]);
    if counts.is_empty() { None } else { Some(counts.join(", ")) }
}

/// A command stands for itself, word for word.
pub(super) fn text_of(call: &Call, project: &Path) -> String {
    call.command.clone().unwrap_or_else(|| within_project(&call.action, project))
}

/// An action on files, with those of the project named from its folder.
pub(super) fn within_project(action: &str, project: &Path) -> String {
    action.replace(&format!(" {}/", project.display()), " ")
}

/// Who stopped a call or asked about it. Its reason, if it has one, comes next.
pub(super) fn remark_on(call: &Call) -> Option<&'static str> {
    match call.outcome {
        _ if call.asked => Some("Assent asked"),
        CallOutcome::Denied => Some("by Assent"),
        other => remark_on_outcome(other),
    }
}

fn call_lines(call: &Call, project: &Path, verbose: bool) -> String {
    let by = call.role.map(|role| format!(" (sub-agent: {role})")).unwrap_or_default();
    let room = list_width().saturating_sub(OUTCOME_WIDTH + 3 + measure_text_width(&by));
    let text = plain(text_of(call, project));
    let text = if verbose { text } else { shortened(&text, room) };
    let mut lines = row(&outcome(call.outcome), format!("{text}{}", paint(DIM, by)));
    if let Some(remark) = remark_on(call) {
        let remark = [remark].into_iter().chain(call.reason.as_deref()).join(": ");
        let indent = " ".repeat(OUTCOME_WIDTH + 3);
        lines += &format!(
            "\n{}",
            wrap(&indent, DIM, format_args!("{} (event {})", plain(remark), call.seq))
        );
    }
    lines
}

/// Its lines, and whether it was undone or is in doubt.
pub(super) fn remarks_on_file(file: &TurnFile) -> String {
    let mut remarks = Vec::new();
    if let (Some(added), Some(removed)) = (file.lines_added, file.lines_removed) {
        remarks.push(format!("+{added} -{removed}"));
    }
    if file.undone {
        remarks.push("undone".into());
    }
    if file.doubtful {
        remarks.push("perhaps not by the agent".into());
    }
    remarks.join(", ")
}

fn file_line(file: &TurnFile) -> String {
    let text = format!("{}  {}", plain(&file.path), paint(DIM, remarks_on_file(file)));
    row(&paint(Style::new(), file.change), text)
}
