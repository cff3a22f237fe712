//! Programs that run another command: shells with `-c`, and wrappers such as `env` and `xargs`.

use super::arguments::Arguments;
use super::command::Call;
use super::table::Entry;
use super::walker::Walker;
use super::word::Word;
use super::{CommandEffect, Touch};

pub(super) const SHELLS: [&str; 8] = ["sh", "bash", "zsh", "dash", "ksh", "fish", "csh", "tcsh"];
/// The wrappers that run their command at once, with the variables that they were given.
const KEEPING_ENVIRONMENT: [&str; 6] = ["command", "nice", "stdbuf", "time", "timeout", "xargs"];
/// Stands for the words that `xargs` adds.
pub(super) const WORDS_FROM_INPUT: &str = "…";

impl Walker<'_> {
    /// Walks the script that a shell is given, and returns the effect of the shell itself.
    pub(super) fn shell(&mut self, name: &str, arguments: &[Word], call: &Call) -> CommandEffect {
        let is_short_flags =
            |word: &&Word| word.known && word.text.starts_with('-') && !word.text.starts_with("--");
        let flags: Vec<_> = arguments.iter().take_while(is_short_flags).collect();
        let letters: String = flags.iter().map(|word| &word.text[1..]).collect();
        let script = if letters.contains('c') { arguments.get(flags.len()) } else { None };
        // Another shell has only the variables that were exported.
        let variables = std::mem::take(&mut self.variables);
        let values = variables.named_in(script.map_or("", |script| &script.text));
        self.touch_all(&values, Touch::Mention);
        match (script, &call.input) {
            (Some(script), _) if script.known => self.script(&script.text),
            (Some(script), _) => self.opaque(&script.text),
            (None, Some(input)) => self.script(input),
            (None, None) => {}
        }
        self.variables = variables;
        let reads_commands =
            arguments.iter().all(|word| word.text.starts_with('-')) || letters.contains('s');
        match script {
            _ if letters.contains('i') || reads_commands && call.input.is_none() => {
                CommandEffect::Interactive
            }
            Some(_) if call.redirected => CommandEffect::Changes,
            // Other shells read the same text another way.
            Some(script)
                if letters.chars().all(|letter| "celux".contains(letter))
                    && reads_like_bash(name, &script.text) =>
            {
                CommandEffect::ReadOnly
            }
            _ => CommandEffect::Unknown,
        }
    }

    /// Walks the command that a wrapper runs, and returns the effect of the wrapper itself.
    pub(super) fn wrapper(
        &mut self,
        name: &str,
        entry: &Entry,
        arguments: &[Word],
        call: &Call,
    ) -> CommandEffect {
        let read = Arguments::up_to_first_operand(entry, arguments);
        let operands = &arguments[read.end..];
        let (own_operands, command) =
            operands.split_at(entry.operands.unwrap_or(0).min(operands.len()));
        let mut inner = call.inner(command);
        match name {
            "env" | "sudo" => take_leading_variables(&mut inner),
            "xargs" if !inner.words.is_empty() => add_words_from_input(&mut inner, &read),
            _ => {}
        }
        let runs_nothing = inner.words.is_empty();
        let folders = self.folders.clone();
        let had_other_environment = self.has_other_environment;
        self.has_other_environment |= !KEEPING_ENVIRONMENT.contains(&name);
        self.call(inner);
        self.has_other_environment = had_other_environment;
        // Only some wrappers let a `cd` reach the shell.
        self.may_be_in(folders);

        let is_understood = !entry.never
            && !read.uncertain
            && read.all_listed(entry)
            && own_operands.iter().all(|word| !word.may_split);
        if is_understood {
            CommandEffect::ReadOnly
        } else if runs_nothing && name == "sudo" {
            CommandEffect::Interactive
        } else {
            CommandEffect::Unknown
        }
    }
}

fn take_leading_variables(call: &mut Call) {
    while let Some((name, value)) = call.words.first().and_then(|word| word.text.split_once('=')) {
        call.variables.push((name.to_owned(), value.to_owned()));
        call.words.remove(0);
    }
}

/// `xargs` puts what it reads in place of the mark after `-I`, or else last.
fn add_words_from_input(call: &mut Call, xargs: &Arguments) {
    let Some(mark) = xargs.values(|flag| flag == "-I").pop() else {
        return call.words.push(Word::anything(WORDS_FROM_INPUT));
    };
    for word in &mut call.words {
        if word.text.contains(&mark.text) {
            word.known = false;
            word.may_be_flag = word.text.starts_with(&mark.text) || word.text.starts_with('-');
        }
    }
}

/// To `dash`, `[[ a > b ]]` is a redirect. To `zsh`, a glob's parentheses may hold a command.
fn reads_like_bash(shell: &str, script: &str) -> bool {
    match shell {
        "bash" => true,
        "sh" | "dash" => !["[[", "((", "&>", "$'", "$[", "<(", ">(", "<<<"]
            .iter()
            .any(|syntax| script.contains(syntax)),
        "zsh" => !script.contains(['(', '$']),
        _ => false,
    }
}
