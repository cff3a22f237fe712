//! A summary as Markdown that is safe to paste.
//!
//! Whatever a person, a model or a file's name says goes through [`code`]. In a code span nothing
//! is markup, a link or a mention, and there is no table or fence to break out of.

use std::path::Path;

use assent_service::{Call, Summary, TurnFile, TurnSummary};
use chrono::Local;
use itertools::Itertools;

use super::overview::facts;
use super::summary::{
    count_of_unlisted, is_listed, name_of, place_of, remark_on, remarks_on_file, text_of,
};
use crate::terminal::screen::{plain, shortened};

const LONGEST_CALL: usize = 300;

pub(crate) fn markdown(summary: &Summary) -> String {
    let overview = &summary.overview;
    let title = format!("## Agent session {}", overview.state.session.short());
    // The rest of the path is this machine's, and nothing to a reader elsewhere.
    let project = overview.state.covered_root().file_name().unwrap_or_default();
    let mut place = code(&project.to_string_lossy());
    if let Some(branch) = &overview.branch {
        place += &format!(" on {}", code(branch));
    }
    let started = overview.started.with_timezone(&Local).format("%F %R %:z").to_string();
    let facts = [place, started].into_iter().chain(facts(overview)).join(" · ");

    let mut parts = vec![titled(title, overview.title.as_deref()), facts];
    for one in &summary.turns {
        parts.extend(turn(one, overview.state.covered_root()));
    }
    for file in &summary.uncovered {
        let why = file.reason.explanation();
        parts.push(format!("Not listed: changes to {} ({why}).", code(place_of(file))));
    }
    parts.join("\n\n") + "\n"
}

fn titled(heading: String, title: Option<&str>) -> String {
    match title {
        Some(title) => format!("{heading}: {}", code(title)),
        None => heading,
    }
}

fn turn(turn: &TurnSummary, project: &Path) -> Vec<String> {
    let (listed, others): (Vec<_>, _) = turn.calls.iter().partition(|call| is_listed(call));
    let calls = listed.into_iter().map(|one| call(one, project)).chain(count_of_unlisted(&others));
    let lists = [
        list("Calls", calls),
        list("Files", turn.files.iter().map(file)),
        list("Decisions", turn.notes.iter().map(|note| code(note))),
    ];
    let heading = titled(format!("### {}", name_of(turn)), turn.title.as_deref());
    [heading].into_iter().chain(lists.into_iter().flatten()).collect()
}

fn list(title: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let items = items.map(|item| format!("- {item}")).join("\n");
    if items.is_empty() { None } else { Some(format!("{title}:\n\n{items}")) }
}

fn call(call: &Call, project: &Path) -> String {
    let text = code(&shortened(&plain(without_home(text_of(call, project))), LONGEST_CALL));
    let mut line = format!("{}: {text}", call.outcome.explanation());
    if let Some(role) = call.role {
        line += &format!(" (sub-agent: {role})");
    }
    if let Some(remark) = remark_on(call) {
        let reason = call.reason.as_ref().map(|reason| code(&reason.replace('`', "\"")));
        line += &format!(" ({})", [remark.to_owned()].into_iter().chain(reason).join(": "));
    }
    line
}

/// The home folder has the person's name in it.
fn without_home(text: String) -> String {
    match std::env::home_dir() {
        Some(home) => text.replace(&format!(" {}/", home.display()), " ~/"),
        None => text,
    }
}

fn file(file: &TurnFile) -> String {
    format!("{}: {} {}", file.change, code(&file.path), remarks_on_file(file)).trim_end().to_owned()
}

/// One line, between more backticks than it has in a row.
fn code(text: &str) -> String {
    let text = plain(text);
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let ticks = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 || text.is_empty() { " " } else { "" };
    format!("{ticks}{padding}{text}{padding}{ticks}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_text_can_close_its_span_or_start_a_line() {
        assert_eq!(code("@someone | <b>"), "`@someone | <b>`");
        assert_eq!(code("`a` ``` b"), "```` `a` ``` b ````");
        assert_eq!(code("a\n\n# b\r\u{2028}"), "`a\\n\\n# b\\u{d}\\u{2028}`");
        assert_eq!(code(""), "`  `");
    }
}
