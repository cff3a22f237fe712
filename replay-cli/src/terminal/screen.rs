//! Text for a terminal. Whatever a person, a model or a file wrote goes through [`plain`], [`paint`] or [`wrap`].

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use assent_core::base::harmless;

pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const WARN: Style = AnsiColor::Yellow.on_default().bold();
pub(crate) const BAD: Style = AnsiColor::Red.on_default().bold();
pub(crate) const INFO: Style = AnsiColor::Cyan.on_default();

pub(crate) const WIDTH: usize = 80;

/// One line with nothing in it that could steer the terminal.
pub(crate) fn plain(text: impl Display) -> String {
    harmless(&text.to_string()).replace('\n', "\\n").replace('\t', " ")
}

pub(crate) fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{}{style:#}", plain(text))
}

/// Harmless text, in lines that fit the screen after `prefix`, which starts each of them.
pub(crate) fn wrap(prefix: &str, style: Style, text: impl Display) -> String {
    let columns = textwrap::termwidth().clamp(40, WIDTH) - textwrap::core::display_width(prefix);
    let options = textwrap::Options::new(columns)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
        .word_separator(textwrap::WordSeparator::AsciiSpace);
    let text = harmless(&text.to_string()).replace('\t', "  ");
    textwrap::wrap(&text, options)
        .iter()
        .map(|line| format!("{prefix}{}", paint(style, line)))
        .collect::<Vec<_>>()
        .join("\n")
}

/// Lines beneath a title. With no lines there is no section.
pub(crate) fn section(title: &str, lines: Vec<String>) -> Option<String> {
    if lines.is_empty() {
        return None;
    }
    Some(format!("{}\n{}", paint(BOLD, title), lines.join("\n")))
}

/// A result, on standard output. Colour is dropped unless that is a terminal and `NO_COLOR` is unset.
pub(crate) fn say(text: impl Display) -> io::Result<()> {
    writeln!(anstream::stdout(), "{text}")
}

/// JSON for a program, byte for byte.
pub(crate) fn data(json: serde_json::Value) -> io::Result<()> {
    writeln!(io::stdout(), "{json}")
}

/// A message, on standard error. If that is gone there is nobody to tell.
pub(crate) fn note(text: impl Display) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub(crate) fn warn(text: impl Display) {
    note(format_args!("{} {}", paint(WARN, "warning:"), plain(text)));
}

/// `1 card`, `2 cards`.
pub(crate) fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// Each that is not zero, as [`count`] words it.
pub(crate) fn counted(counts: &[(usize, &str, &str)]) -> Vec<String> {
    let present = counts.iter().filter(|(number, ..)| *number > 0);
    present.map(|(number, one, many)| count(*number, one, many)).collect()
}

/// The start of a line, ending in `…` if it is wider than `columns`.
pub(crate) fn shortened(text: &str, columns: usize) -> String {
    console::truncate_str(text, columns, "…").into_owned()
}

/// How wide a line of a list may be. What goes to a file or a pipe gets more room.
pub(crate) fn list_width() -> usize {
    const WITHOUT_TERMINAL: usize = 160;
    if io::stdout().is_terminal() { textwrap::termwidth().max(WIDTH) } else { WITHOUT_TERMINAL }
}
