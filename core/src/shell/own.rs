//! Assent's own commands in a model's shell. Any that is not known to only read is a changing one.

use super::Conduct;
use super::word::Word;

const READING: [&str; 12] = [
    "status",
    "tag",
    "log",
    "verify",
    "show",
    "diff",
    "why",
    "blame",
    "replay",
    "checkpoint",
    "completions",
    "help",
];
const CHANGING: [&str; 14] = [
    "settings",
    "mode",
    "permissions",
    "session",
    "review",
    "serve",
    "hook",
    "install",
    "uninstall",
    "mcp",
    "console",
    "import",
    "sync",
    "token",
];

pub(super) fn is_assent(word: &Word) -> bool {
    word.text.rsplit('/').next() == Some("assent")
}

/// The words that are neither flags nor the values of global options.
fn operands(words: &[Word]) -> Vec<&str> {
    let is_value = |at: usize| {
        at > 0 && ["--home", "--target", "--session"].contains(&words[at - 1].text.as_str())
    };
    let plain =
        words.iter().enumerate().filter(|(at, word)| !word.text.starts_with('-') && !is_value(*at));
    plain.map(|(_, word)| word.text.as_str()).collect()
}

/// What `assent` does with these arguments.
pub(super) fn conduct(arguments: &[Word]) -> Conduct {
    if arguments.iter().any(|word| !word.known || word.glob) {
        return Conduct::Governs;
    }
    // Even a command that reads creates the home that it is given.
    let elsewhere = arguments.iter().any(|word| word.text.starts_with("--home"));
    conduct_of_command(arguments).max(if elsewhere { Conduct::Unknown } else { Conduct::ReadOnly })
}

fn conduct_of_command(arguments: &[Word]) -> Conduct {
    let has = |flag| arguments.iter().any(|word| word.is(flag));
    match operands(arguments)[..] {
        [] | ["settings", "search" | "get", ..] | ["session", "list"] => Conduct::ReadOnly,
        ["mode" | "permissions"]
            if !arguments.iter().any(|word| word.text.starts_with("--revoke")) =>
        {
            Conduct::ReadOnly
        }
        [command, ..] if READING.contains(&command) => Conduct::ReadOnly,
        ["settings" | "session"] | ["settings" | "session", _] if has("--help") || has("-h") => {
            Conduct::ReadOnly
        }
        ["demo" | "check" | "export" | "doctor" | "report", ..] => Conduct::Unknown,
        _ => Conduct::Governs,
    }
}

/// Whether an unknown program is handed a changing command, as its operands or, if it is `scripted`, within one.
pub(super) fn is_run_within(words: &[Word], scripted: bool) -> bool {
    let split =
        words.iter().flat_map(|word| word.text.split(|c| scripted && " \n;&|()'\",[]".contains(c)));
    let words: Vec<_> = split.filter(|piece| !piece.is_empty()).map(Word::literal).collect();
    let changes = |at: usize| {
        let arguments = &words[at + 1..words.len().min(at + 12)];
        operands(arguments).first().is_some_and(|command| CHANGING.contains(command))
            && conduct(arguments) == Conduct::Governs
    };
    (0..words.len()).any(|at| is_assent(&words[at]) && changes(at))
}
