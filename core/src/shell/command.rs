//! One simple command: which program it runs, with what effect, and which paths it names.

use std::path::Path;

use super::exec::Exec;
use super::help::asks_only_for_help;
use super::statements::beginnings_of_statements;
use super::table::TABLE;
use super::walker::{Output, Walker};
use super::word::Word;
use super::wrappers::SHELLS;
use super::{CommandEffect, Touch, own};

const SYSTEM_FOLDERS: [&str; 5] =
    ["/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin", "/usr/sbin"];
const MOST_WRAPPERS: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct Call {
    pub(super) variables: Vec<(String, String)>,
    pub(super) words: Vec<Word>,
    /// Its output goes to a file.
    pub(super) redirected: bool,
    /// Its input is a pipe, a file or a here-document, not whatever may be typed later.
    pub(super) fed: bool,
    /// A here-document's text.
    pub(super) input: Option<String>,
    /// The file after `<`.
    pub(super) input_file: Option<Word>,
    /// It takes an earlier command's output, through a pipe or a substitution.
    pub(super) piped: bool,
    pub(super) piped_in: Output,
    /// The whole command as it was written, and how many wrappers have been taken off it.
    pub(super) whole: String,
    pub(super) unwrapped: usize,
}

impl Call {
    pub(super) fn feed(&mut self, input: &str) {
        self.fed = true;
        self.input = Some(input.to_owned());
    }

    /// The text that it is fed, where the command line shows that.
    pub(super) fn fed_text(&self) -> Option<&str> {
        match (&self.input, &self.piped_in) {
            (Some(text), _) | (None, Output::Text(text)) => Some(text),
            _ => None,
        }
    }

    pub(super) fn inner(&self, words: &[Word]) -> Self {
        Self {
            variables: vec![],
            words: words.to_vec(),
            unwrapped: self.unwrapped + 1,
            ..self.clone()
        }
    }
}

/// What a program does with the words that it is given.
pub(super) struct Behaviour {
    pub(super) effect: CommandEffect,
    /// The command as a rule sees it. That leaves out the flags before a subcommand.
    pub(super) text: String,
}

impl Walker<'_> {
    pub(super) fn call(&mut self, mut call: Call) {
        if call.unwrapped == 0 {
            let variables = call.variables.iter().map(|(name, value)| format!("{name}={value} "));
            call.whole = variables.chain([Word::join(&call.words)]).collect();
        }
        let Some((program, arguments)) = call.words.split_first() else {
            return self.call_without_program(&call);
        };
        if call.unwrapped > MOST_WRAPPERS || !program.known || program.glob {
            return self.opaque(&call.whole);
        }
        let name = self.program_name(program, &call);
        let Behaviour { mut effect, text } = self.behaviour(name, arguments, &call);
        if matches!(
            effect,
            CommandEffect::Unknown | CommandEffect::Sends | CommandEffect::Interactive
        ) && self.is_handed_assent(name, arguments, &call)
        {
            effect = CommandEffect::Governs;
        }
        if let Some(script) = &call.input
            && runs_scripts(name)
        {
            self.found.scripts.push(script.clone());
        }
        if self.is_confined && !effect.only_reads() {
            self.note_download(&text);
        }
        if TABLE.databases.has(name) {
            self.note_statements(name, &call);
        }
        // Where a confined command's output goes is judged by its path alone.
        if !(self.is_confined && effect == CommandEffect::Unknown) {
            effect = with_redirect(effect, name, &call);
        }
        self.piped_part(&text, Some(&call.whole), effect, call.piped);
        self.note_output(name, arguments, &call);
        self.forget_what_it_may_assign(name, arguments);
        if matches!(name, "cd" | "pushd" | "popd") {
            self.change_folder(name, arguments);
        }
    }

    /// A rule about a statement finds it in this part, as it would after `-c`.
    fn note_statements(&mut self, name: &str, call: &Call) {
        let Some(text) = call.fed_text() else { return };
        let mut words = vec![Word::literal(name)];
        words.extend(beginnings_of_statements(text).into_iter().map(Word::literal));
        self.piped_part(&Word::join(&words), Some(&call.whole), CommandEffect::Unknown, call.piped);
    }

    fn note_output(&mut self, name: &str, arguments: &[Word], call: &Call) {
        let text = match (name, arguments) {
            ("echo", _) => Some(Word::join_bare(arguments)),
            ("printf", _) => {
                Some(arguments.iter().map(|word| word.text.replace("\\n", "\n") + "\n").collect())
            }
            ("cat", []) => call.input.clone(),
            _ => None,
        };
        if let Some(text) = text {
            self.output = Output::Text(text);
        }
    }

    fn call_without_program(&mut self, call: &Call) {
        for (name, _) in &call.variables {
            self.assign(name);
        }
        if call.redirected {
            self.part(">", None, CommandEffect::NamedWrites);
        }
    }

    /// The program's name without its folder. One from elsewhere, or that a variable may steer, can be
    /// anything, so it is noted as unknown. Its name still counts against it.
    fn program_name<'w>(&mut self, program: &'w Word, call: &Call) -> &'w str {
        let (folder, name) = match program.text.rsplit_once('/') {
            Some((folder, name)) => (Some(folder), name),
            None => (None, program.text.as_str()),
        };
        if !self.runs_usual_program(call) {
            let written =
                if call.variables.is_empty() { &Word::join(&call.words) } else { &call.whole };
            self.piped_part(written, Some(&call.whole), CommandEffect::Unknown, call.piped);
        }
        if folder.is_some() && !own::is_assent(program) {
            self.touch(program, Touch::Mention);
        }
        name
    }

    /// Whether a call's program is the one that its name stands for, with no variable to steer it.
    pub(super) fn runs_usual_program(&self, call: &Call) -> bool {
        let program = call.words.first().map_or("", |word| &word.text);
        let is_foreign = program.rsplit_once('/').is_some_and(|(folder, _)| {
            !SYSTEM_FOLDERS.contains(&folder)
                && !self.surroundings.is_own_program(Path::new(program))
        });
        !is_foreign && call.variables.iter().all(|(name, value)| is_harmless(name, value))
    }

    /// Whether a program gets one of Assent's changing commands, in its arguments or as its input.
    fn is_handed_assent(&self, name: &str, arguments: &[Word], call: &Call) -> bool {
        let is_scripted = runs_scripts(name);
        let mut handed = Vec::new();
        if is_scripted && let Some(input) = &call.input {
            handed.push(Word::literal(input));
        } else if is_scripted && call.fed {
            // What a pipe brings to a shell or an interpreter may be the words of the commands before it.
            handed.extend(self.found.parts.iter().map(|part| Word::literal(&part.text)));
        }
        handed.extend_from_slice(arguments);
        own::is_run_within(&handed, is_scripted)
    }

    fn behaviour(&mut self, name: &str, arguments: &[Word], call: &Call) -> Behaviour {
        let text = Word::join(&[&[Word::literal(name)], arguments].concat());
        let effect = if self.is_steered_by_project(name) {
            CommandEffect::Unknown
        } else if asks_only_for_help(name, arguments) || TABLE.plain.has(name) {
            CommandEffect::ReadOnly
        } else if SHELLS.contains(&name) {
            self.shell(name, arguments, call)
        } else if TABLE.interactive.has(name) || is_prompt(name, arguments, call) {
            CommandEffect::Interactive
        } else if name == "assent" {
            match Exec::read(arguments) {
                Some(exec) => return self.exec(&exec, call, text),
                None => own::effect(arguments),
            }
        } else if let Some(effect) = self.builtin(name, arguments) {
            effect
        } else if let Some(entry) = TABLE.wrappers.get(name) {
            self.wrapper(name, entry, arguments, call)
        } else if let Some(effect) = self.service(name, arguments) {
            effect
        } else {
            return self.listed(name, arguments, call, text);
        };
        self.note_reads(name, arguments, effect, call);
        Behaviour { effect, text }
    }

    /// Whether a file here or above makes the program run the project's code, whatever it is asked.
    fn is_steered_by_project(&self, name: &str) -> bool {
        let Some(files) = TABLE.steering_files.get(name) else { return false };
        self.folders.iter().any(|folder| {
            let Some(folder) = folder else { return true };
            let mut paths =
                folder.ancestors().flat_map(|above| files.iter().map(|f| above.join(f)));
            paths.any(|path| self.surroundings.exists(&path))
        })
    }

    /// The effect of one of the shell's own commands, in a form that is understood.
    fn builtin(&mut self, name: &str, arguments: &[Word]) -> Option<CommandEffect> {
        let only_looks_up = arguments.first().is_some_and(|flag| flag.is("-v") || flag.is("-V"));
        let exports_harmless = |word: &Word| {
            word.text.split_once('=').is_some_and(|(name, value)| is_harmless(name, value))
        };
        let is_plain_for_read =
            |word: &Word| word.known && (word.is("-r") || !word.text.starts_with('-'));
        let effect = match name {
            "cd" | "pushd" | "popd" => CommandEffect::ReadOnly,
            "set" if arguments.iter().all(is_safe_option) => CommandEffect::ReadOnly,
            "command" if only_looks_up => CommandEffect::ReadOnly,
            "export" if arguments.iter().all(exports_harmless) => CommandEffect::ReadOnly,
            "read" if arguments.iter().all(is_plain_for_read) => {
                for variable in arguments.iter().filter(|word| !word.is("-r")) {
                    self.assign(&variable.text);
                }
                CommandEffect::ReadOnly
            }
            "eval" => {
                self.script(&Word::join_bare(arguments));
                self.may_be_in(vec![None]);
                CommandEffect::Opaque
            }
            "source" | "." => {
                self.may_be_in(vec![None]);
                CommandEffect::Unknown
            }
            _ => return None,
        };
        Some(effect)
    }
}

/// A redirect counts against the command inside a wrapper, not against the wrapper.
fn with_redirect(effect: CommandEffect, name: &str, call: &Call) -> CommandEffect {
    let only_wraps = effect == CommandEffect::ReadOnly
        && (TABLE.wrappers.contains_key(name) || SHELLS.contains(&name));
    if !call.redirected || only_wraps {
        effect
    } else if effect.only_reads() || effect == CommandEffect::NamedWrites {
        CommandEffect::NamedWrites
    } else {
        effect.max(CommandEffect::Changes)
    }
}

/// Whether a program takes lines of code or commands to run.
pub(super) fn runs_scripts(name: &str) -> bool {
    SHELLS.contains(&name)
        || TABLE.interpreters.has(name)
        || TABLE.interactive.has(name)
        || ["ssh", "watch", "flock", "expect"].contains(&name)
}

fn is_safe_option(word: &Word) -> bool {
    let letters = word
        .text
        .strip_prefix(['-', '+'])
        .is_some_and(|letters| letters.chars().all(|letter| "euxvo".contains(letter)));
    word.known && (letters || ["pipefail", "errexit", "nounset", "xtrace"].contains(&&*word.text))
}

fn is_harmless(name: &str, value: &str) -> bool {
    TABLE.harmless_variables.matches(name)
        || ["PAGER", "GIT_PAGER"].contains(&name) && ["", "cat"].contains(&value)
        || name == "IFS" && value.is_empty()
}

/// Whether this is an interpreter that would wait for typed commands.
fn is_prompt(name: &str, arguments: &[Word], call: &Call) -> bool {
    if !TABLE.interpreters.has(name) {
        return false;
    }
    let asked = arguments.first().is_some_and(|first| {
        first.is("--interactive") || first.is("-i") && name != "perl" && name != "ruby"
    });
    asked
        || !call.fed && arguments.iter().all(|word| ["-", "-q", "-u"].contains(&word.text.as_str()))
}
