//! A session's changes to files, by turn and by call.

use anstyle::Style;
use assent_core::base::harmless;
use assent_service::{
    ChangeKind, ChangedFile, CheckedOut, FileChanges, Period, Seq, UncoveredFile,
};
use itertools::Itertools;
use textwrap::core::display_width;

use crate::terminal::screen::{
    BAD, BOLD, DIM, GOOD, INFO, WARN, WIDTH, count, paint, plain, section, shortened, wrap,
};

/// A longer path pushes its own line counts to the right, and no others.
const WIDEST_PATH: usize = 50;
/// How many paths are named for one reason.
const MOST_NAMED: usize = 10;

pub(crate) fn file_changes(listing: &FileChanges) -> String {
    let (id, root) = (listing.session.short(), listing.root.display());
    let mut parts = vec![paint(DIM, format_args!("Session {id} in {root}"))];
    if listing.changes.is_empty() && listing.undone.is_empty() {
        parts.push("No changes to show.".to_owned());
    }
    let standing = listing.changes.iter().map(|file| Row { file, is_undone: false });
    let undone = listing.undone.iter().map(|file| Row { file, is_undone: true });
    let rows = standing.chain(undone).sorted_by_key(|row| (row.file.turn, row.is_undone));
    for ((turn, is_undone), rows) in &rows.chunk_by(|row| (row.file.turn, row.is_undone)) {
        let title = if is_undone { format!("Turn {turn}, undone") } else { format!("Turn {turn}") };
        let files = rows.map(|row| row.file).collect_vec();
        parts.extend(section(&title, turn_lines(listing, &files)));
    }
    parts.extend(uncovered(&listing.uncovered));
    parts.join("\n\n")
}

struct Row<'a> {
    file: &'a ChangedFile,
    is_undone: bool,
}

fn turn_lines(listing: &FileChanges, files: &[&ChangedFile]) -> Vec<String> {
    let widths = files.iter().map(|file| display_width(&path(&file.path, file.folder)));
    let width = widths.filter(|&width| width <= WIDEST_PATH).max().unwrap_or(0);
    let mut lines = Vec::new();
    for group in files.chunk_by(|a, b| (a.seq, a.during) == (b.seq, b.during)) {
        lines.extend(authorship(listing, group[0]));
        lines.extend(group.iter().map(|file| file_line(file, width)));
    }
    lines
}

/// The call that made a change, and any doubt that it did.
fn authorship(listing: &FileChanges, file: &ChangedFile) -> Vec<String> {
    let mut lines = Vec::new();
    if let Some(call) = listing.calls.iter().find(|call| Some(call.seq) == file.seq) {
        let by = match (file.child, call.role) {
            (Some(child), Some(role)) => format!(" by sub-agent {} ({role})", child.short()),
            (Some(child), None) => format!(" by sub-agent {}", child.short()),
            (None, _) => String::new(),
        };
        let lead = format!("call {}{by}:", call.seq);
        let action = shortened(&plain(&call.action), WIDTH.saturating_sub(lead.len() + 3));
        lines.push(format!("  {} {action}", paint(INFO, lead)));
    }
    if file.during != Period::Call {
        lines.push(wrap("  ", WARN, format_args!("{},", file.during.explanation())));
        lines.push(wrap("  ", WARN, consequence_of_doubt(file)));
    }
    lines
}

fn consequence_of_doubt(file: &ChangedFile) -> String {
    match file.during {
        Period::Unfinished => "so your own edits may be among these:".to_owned(),
        Period::Interrupted => format!("so undone only by `assent undo --turn {}`:", file.turn),
        _ => "so undone only by `assent undo PATH`:".to_owned(),
    }
}

fn file_line(file: &ChangedFile, width: usize) -> String {
    let style = match file.change {
        ChangeKind::Added => GOOD,
        ChangeKind::Deleted => BAD,
        _ => Style::new(),
    };
    let change = paint(style, format_args!("{:<8}", file.change.to_string()));
    let path = path(&file.path, file.folder);
    let counts = match (file.lines_added, file.lines_removed) {
        (Some(0), Some(0)) if file.change == ChangeKind::Modified => "mode only".to_owned(),
        (Some(added), Some(removed)) => format!("+{added} -{removed}"),
        _ => return format!("    {change}  {path}"),
    };
    let padding = " ".repeat(width.saturating_sub(display_width(&path)));
    format!("    {change}  {path}{padding}  {}", paint(DIM, counts))
}

pub(super) fn path(path: &str, is_folder: bool) -> String {
    plain(format_args!("{path}{}", if is_folder { "/" } else { "" }))
}

/// What Assent has no copy of: first what is known to have changed, then the rest.
pub(super) fn uncovered(files: &[UncoveredFile]) -> Vec<String> {
    let (changed, others) = files.iter().partition(|file| file.changed);
    let sections = [
        section("Changed, but not covered, so it cannot be put back", by_reason(WARN, changed)),
        section("Not covered, so never put back or deleted", by_reason(DIM, others)),
    ];
    sections.into_iter().flatten().collect()
}

fn by_reason(style: Style, files: Vec<&UncoveredFile>) -> Vec<String> {
    let mut lines = Vec::new();
    for reason in files.iter().map(|file| file.reason).unique() {
        let paths = files.iter().filter(|file| file.reason == reason).collect_vec();
        let name = |file: &&&UncoveredFile| match file.path.as_str() {
            "." => "The whole folder".to_owned(),
            path => plain(path),
        };
        let mut named = paths.iter().take(MOST_NAMED).map(name).join(", ");
        if paths.len() > MOST_NAMED {
            named += &format!(", and {} more that --json lists", paths.len() - MOST_NAMED);
        }
        lines.push(wrap("  ", style, format_args!("{named}: {}", reason.explanation())));
    }
    lines
}

pub(crate) fn patch_line(line: &str) -> String {
    let style = match line.as_bytes() {
        [b'd', ..] | [b'+', b'+', b'+', b' ', ..] | [b'-', b'-', b'-', b' ', ..] => BOLD,
        [b'+', ..] => GOOD,
        [b'-', ..] => BAD,
        [b'@', ..] => INFO,
        _ => Style::new(),
    };
    format!("{style}{}{style:#}", harmless(line))
}

pub(crate) fn checked_out(copy: &CheckedOut, at: Seq) -> String {
    let (files, into) = (count(copy.files, "file", "files"), copy.into.display());
    let wrote = plain(format_args!("Wrote {files} to {into}, as they were at event {at}."));
    let missing = section("Not in the copy", by_reason(DIM, copy.uncovered.iter().collect()));
    [wrote].into_iter().chain(missing).join("\n\n")
}
