//! `assent exec` in a model's shell: the command inside it, and whether that will be confined.

use std::path::Path;

use super::command::{Behaviour, Call};
use super::table::TABLE;
use super::walker::Walker;
use super::word::Word;
use super::{CommandEffect, ConfinedCommand};

const MOST_WORDS_IN_BEGINNING: usize = 16;
/// With one of these, a program downloads nothing.
const OFFLINE_FLAGS: [&str; 2] = ["--offline", "--version"];
const UNNAMED_HOST: &str = "";

/// The arguments of `assent`, where they spell `exec` and a command.
#[derive(Default)]
pub(super) struct Exec<'w> {
    session: Option<&'w str>,
    home: Option<&'w str>,
    asks_for_network: bool,
    command: &'w [Word],
}

impl<'w> Exec<'w> {
    pub(super) fn read(arguments: &'w [Word]) -> Option<Self> {
        let mut exec = Self::default();
        let mut is_exec = false;
        let mut words = arguments.iter();
        loop {
            let rest = words.as_slice();
            let word = plain(words.next()?)?;
            let (flag, attached) = match word.split_once('=') {
                Some((flag, value)) => (flag, Some(value)),
                None => (word, None),
            };
            let mut value = || attached.or_else(|| plain(words.next()?));
            match flag {
                "--session" if exec.session.is_none() => exec.session = Some(value()?),
                "--home" if exec.home.is_none() => exec.home = Some(value()?),
                _ if word == "exec" && !is_exec => is_exec = true,
                _ if !is_exec => return None,
                _ if word == "--network" => exec.asks_for_network = true,
                _ if word == "--" && rest.len() > 1 => {
                    return Some(Self { command: &rest[1..], ..exec });
                }
                _ if word.starts_with('-') => return None,
                _ => return Some(Self { command: rest, ..exec }),
            }
        }
    }
}

fn plain(word: &Word) -> Option<&str> {
    if word.known && !word.glob { Some(&word.text) } else { None }
}

fn confined_command(words: &[Word]) -> ConfinedCommand {
    let Some(known) = words.iter().position(|word| plain(word).is_none()) else {
        return ConfinedCommand::Whole(Word::join(words));
    };
    ConfinedCommand::Beginning(Word::join(&words[..known.min(MOST_WORDS_IN_BEGINNING)]))
}

/// A program and its arguments, as the analysis spells them.
pub fn command_text(words: &[String]) -> String {
    Word::join(&words.iter().map(Word::literal).collect::<Vec<_>>())
}

/// Each [`ConfinedCommand::Beginning`] that these words may have come of.
pub fn beginnings_of(words: &[String]) -> Vec<String> {
    let most = words.len().min(MOST_WORDS_IN_BEGINNING);
    (0..=most).map(|count| command_text(&words[..count])).collect()
}

impl Walker<'_> {
    /// Walks the command inside, and returns what `assent exec` itself does.
    pub(super) fn exec(&mut self, exec: &Exec<'_>, call: &Call, text: String) -> Behaviour {
        if !self.is_for_own_session(exec) {
            return Behaviour { effect: CommandEffect::Governs, text };
        }
        let was_confined = self.is_confined;
        if !was_confined && self.will_confine(exec, call) {
            self.is_confined = true;
            self.found.confined_commands.push(confined_command(exec.command));
        }
        // A redirect is the outer shell's work, and counts against `assent exec` itself.
        let whole = Word::join(exec.command);
        let inner = Call { whole, redirected: false, ..call.inner(exec.command) };
        self.in_subshell(|walker| walker.call(inner));
        self.is_confined = was_confined;

        if exec.asks_for_network {
            self.found.hosts.push(UNNAMED_HOST.into());
            self.part(&text, Some(&call.whole), CommandEffect::OpensNetwork);
        }
        Behaviour { effect: CommandEffect::ReadOnly, text }
    }

    /// Without the network such a command would only fail, so it is judged as one that needs it.
    pub(super) fn note_download(&mut self, text: &str) {
        if text.split(' ').any(|word| OFFLINE_FLAGS.contains(&word)) {
            return;
        }
        // In the table, an empty word stands for the end of a command that has no argument at all.
        let end = if text.contains(' ') { None } else { Some("") };
        let operands = text.split(' ').filter(|word| !word.starts_with(['-', '+']));
        let words: Vec<_> = operands.chain(end).map(Word::literal).collect();
        if TABLE.downloading.starts(&words) {
            self.found.hosts.push(UNNAMED_HOST.into());
        }
    }

    fn is_for_own_session(&self, exec: &Exec<'_>) -> bool {
        let own_home = self.surroundings.variable("ASSENT_HOME");
        exec.session.is_none_or(|typed| self.surroundings.is_own_session(typed))
            && exec.home.is_none_or(|home| own_home.as_deref() == Some(Path::new(home)))
    }

    /// With no `--session` it goes by its variables and its folder, so those must be the usual ones.
    fn will_confine(&self, exec: &Exec<'_>, call: &Call) -> bool {
        let is_in_project = |folder: &Option<_>| {
            folder.as_deref().is_some_and(|folder| self.surroundings.is_in_project(folder))
        };
        self.runs_usual_program(call)
            && !self.has_other_environment
            && (exec.session.is_some() || self.folders.iter().all(is_in_project))
            && self.surroundings.can_confine()
    }
}
