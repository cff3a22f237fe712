//! Assent's own commands in a model's shell. Any that is not known to only read is a changing one.
//! `assent exec` has a module of its own.

use super::CommandEffect;
use super::word::Word;

/// A model may run these freely.
const READING: [&str; 14] = [
    "status",
    "summary",
    "stats",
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
/// These change no setting and no session, but may write a file or an event. They count as any unknown program.
const HARMLESS_WRITING: [&str; 5] = ["demo", "check", "export", "doctor", "report"];
/// These are refused, also among the words of another program. One that is in no list is refused only when run directly.
const CHANGING: [&str; 20] = [
    "settings",
    "rules",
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
    "changes",
    "undo",
    "redo",
    "checkout",
    "gc",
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
pub(super) fn effect(arguments: &[Word]) -> CommandEffect {
    if arguments.iter().any(|word| !word.known || word.glob) {
        return CommandEffect::Governs;
    }
    // Even a command that reads creates the home that it is given.
    let names_a_home = arguments.iter().any(|word| word.text.starts_with("--home"));
    let effect = effect_of_command(arguments);
    if names_a_home { effect.max(CommandEffect::Unknown) } else { effect }
}

fn effect_of_command(arguments: &[Word]) -> CommandEffect {
    let has = |flag| arguments.iter().any(|word| word.is(flag));
    match operands(arguments)[..] {
        [] | ["settings", "search" | "get", ..] | ["session", "list", ..] => {
            CommandEffect::ReadOnly
        }
        ["rules"] => CommandEffect::ReadOnly,
        ["mode" | "permissions"]
            if !arguments.iter().any(|word| word.text.starts_with("--revoke")) =>
        {
            CommandEffect::ReadOnly
        }
        // A patch prints the files' contents, past the rules on what a model may read.
        ["changes", ..] if !arguments.iter().any(asks_for_patch) => CommandEffect::ReadOnly,
        [command, ..] if READING.contains(&command) => CommandEffect::ReadOnly,
        ["exec"] if has("--help") || has("-h") => CommandEffect::ReadOnly,
        ["settings" | "session"] | ["settings" | "session", _] if has("--help") || has("-h") => {
            CommandEffect::ReadOnly
        }
        [command, ..] if HARMLESS_WRITING.contains(&command) => CommandEffect::Unknown,
        _ => CommandEffect::Governs,
    }
}

fn asks_for_patch(word: &Word) -> bool {
    word.text.starts_with("--patch")
}

/// Whether an unknown program is handed a changing command, as its operands or, if it is `scripted`, within one.
pub(super) fn is_run_within(words: &[Word], scripted: bool) -> bool {
    let split =
        words.iter().flat_map(|word| word.text.split(|c| scripted && " \n;&|()'\",[]".contains(c)));
    let words: Vec<_> = split.filter(|piece| !piece.is_empty()).map(Word::literal).collect();
    let changes = |at: usize| {
        let arguments = &words[at + 1..words.len().min(at + 12)];
        operands(arguments).first().is_some_and(|command| CHANGING.contains(command))
            && effect(arguments) == CommandEffect::Governs
    };
    (0..words.len()).any(|at| is_assent(&words[at]) && changes(at))
}
