//! The lines that change in a file, and the host's command that makes such a change.

use assent_service::hosts::{FileChange, HostCommand};
use similar::{ChangeTag, TextDiff};

use crate::terminal::screen::{BAD, BOLD, GOOD, INFO, paint};

/// The lines that come and go.
pub(crate) fn changed_lines(before: &str, after: &str) -> Vec<String> {
    let diff = TextDiff::from_lines(before, after);
    let line = |change: similar::Change<&str>| {
        let text = change.value().trim_end().replace('\t', "  ");
        match change.tag() {
            ChangeTag::Delete => Some(paint(BAD, format_args!("- {text}"))),
            ChangeTag::Insert => Some(paint(GOOD, format_args!("+ {text}"))),
            ChangeTag::Equal => None,
        }
    };
    diff.iter_all_changes().filter_map(line).collect()
}

/// In brief, a file that is all Assent's takes one line.
pub(crate) fn file_change(file: &FileChange, is_brief: bool) -> String {
    let mut lines = changed_lines(&file.before, &file.after);
    if is_brief && file.is_all_assents {
        let (style, sign) = if file.after.is_empty() { (BAD, '-') } else { (GOOD, '+') };
        let text = format!(
            "{sign} a file of Assent's own, of {} lines. Name the agent to see them",
            lines.len()
        );
        lines = vec![paint(style, text)];
    }
    format!("{}\n{}\n", paint(BOLD, file.path.display()), lines.join("\n"))
}

pub(crate) fn command_to_run(command: &HostCommand) -> String {
    format!("{}\n  {}\n", paint(BOLD, "Assent will also run"), paint(INFO, command))
}
