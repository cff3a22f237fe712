//! Whether a `shell:` rule fits a command: by its text for any list, and by its meaning for deny and ask.

use std::cell::OnceCell;

use itertools::Itertools;

use crate::base::fits_wildcard;
use crate::model::{Requirement, Workspace, with_plain_ending};
use crate::shell::{CommandEffect, CommandPattern, Meaning, Reading, ShellPattern, has_other_name};

/// The simple commands of an action, each read at most once however many rules there are.
#[derive(Default)]
pub(super) struct Commands {
    /// By the position of its requirement.
    parts: Vec<Option<Part>>,
    /// The paths that the action redirects to, each as a requirement has it and as an absolute one.
    redirects: Vec<String>,
    all_words: OnceCell<String>,
}

struct Part {
    /// Its text, and then the whole that it was written in if that differs.
    forms: Vec<String>,
    meanings: OnceCell<Vec<Meaning>>,
    is_opaque: bool,
    piped: bool,
}

impl Part {
    fn meanings(&self) -> &[Meaning] {
        self.meanings.get_or_init(|| self.forms.iter().map(|form| Meaning::of(form)).collect())
    }

    fn has_text(&self, pattern: &str) -> bool {
        self.forms.iter().any(|form| fits_text(pattern, form))
    }
}

impl Commands {
    pub(super) fn of<T: AsRef<str>>(
        requirements: &[Requirement<T>],
        workspace: &Workspace,
    ) -> Self {
        let mut commands = Self::default();
        for requirement in requirements {
            commands.parts.push(match requirement {
                Requirement::Run { text, via, effect, piped } => Some(Part {
                    forms: [text]
                        .into_iter()
                        .chain(via)
                        .map(|form| form.as_ref().to_owned())
                        .collect(),
                    meanings: OnceCell::new(),
                    is_opaque: *effect == CommandEffect::Opaque,
                    piped: *piped,
                }),
                _ => None,
            });
            if requirement.is_redirect()
                && let Some(path) = requirement.subject()
            {
                let absolute = workspace.absolute(path).to_string_lossy().into_owned();
                commands.redirects.extend([path.to_owned(), absolute]);
            }
        }
        commands
    }

    /// A short cut that spares most rules the parser: their first words are nowhere in the action.
    pub(super) fn may_fit(&self, pattern: &str) -> bool {
        let all_words = self.all_words.get_or_init(|| {
            let parts = self.parts.iter().flatten();
            let subcommands = parts.clone().filter_map(|part| part.meanings()[0].first_operand());
            parts
                .flat_map(|part| &part.forms)
                .map(String::as_str)
                .chain(subcommands)
                .join(" ")
                .to_lowercase()
        });
        let is_plain = |word: &&str| {
            word.starts_with(|c: char| c.is_ascii_lowercase())
                && word.bytes().all(|byte| {
                    byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"-_".contains(&byte)
                })
        };
        let mut words = pattern.trim_end_matches(":*").split(' ').take_while(is_plain);
        let Some(program) = words.next() else { return !all_words.is_empty() };
        all_words.contains(program)
            && words.all(|word| all_words.contains(word) || has_other_name(program, word))
    }
}

pub(super) struct ShellRule {
    /// As it is written, and with a `:*` ending as ` *`.
    texts: Vec<String>,
    pattern: ShellPattern,
    meanings: Vec<Meaning>,
}

impl ShellRule {
    pub(super) fn new(written: &str, workspace: &Workspace) -> Self {
        let written = written.split_whitespace().join(" ");
        let plain = with_plain_ending(&written).into_owned();
        let pattern =
            ShellPattern::read(&plain, workspace.user_home.as_deref()).unwrap_or_default();
        let meanings = pattern.commands.iter().map(|command| Meaning::of(&command.text)).collect();
        Self { texts: vec![written, plain], pattern, meanings }
    }

    /// For deny and ask. A rule of several commands is about the last, after the others have come in order.
    pub(super) fn fits(&self, commands: &Commands, position: usize, reading: Reading) -> bool {
        let Some(Some(part)) = commands.parts.get(position) else { return false };
        if reading == Reading::Narrow && part.is_opaque {
            return false;
        }
        if self.texts.iter().any(|text| part.has_text(text)) {
            return true;
        }
        let fits = |(command, meaning): (&CommandPattern, &Meaning), part: &Part| {
            (part.piped || !command.piped)
                && (part.has_text(&command.text)
                    || part.meanings().iter().any(|given| meaning.fits(given, reading)))
        };
        let mut wanted = self.pattern.commands.iter().zip(&self.meanings);
        let mut earlier = commands.parts[..position].iter().flatten();
        self.pattern != ShellPattern::default()
            && wanted.next_back().is_none_or(|last| fits(last, part))
            && wanted.all(|one| earlier.any(|part| fits(one, part)))
            && self.has_its_redirects(commands)
    }

    /// For allow and read-only: the same words in the same order. A rule of several commands covers only all of them together.
    pub(super) fn covers(&self, commands: &Commands, position: usize) -> bool {
        let Some(Some(part)) = commands.parts.get(position) else { return false };
        if part.is_opaque {
            return false;
        }
        if self.texts.iter().any(|text| part.has_text(text)) {
            return true;
        }
        let is_covered = match &self.pattern.commands[..] {
            [] => false,
            [only] => part.has_text(&only.text),
            several => {
                let wholes = commands.parts.iter().flatten().filter_map(|part| part.forms.last());
                let wholes = wholes.dedup().collect_vec();
                wholes.len() == several.len()
                    && several
                        .iter()
                        .zip(wholes)
                        .all(|(command, whole)| fits_text(&command.text, whole))
            }
        };
        is_covered && self.has_its_redirects(commands)
    }

    fn has_its_redirects(&self, commands: &Commands) -> bool {
        self.pattern.writes.iter().all(|pattern| {
            let pattern = pattern.trim_start_matches("./");
            commands.redirects.iter().any(|path| fits_wildcard(pattern, path))
        })
    }
}

/// A final ` *` also stands for no further words.
fn fits_text(pattern: &str, command: &str) -> bool {
    fits_wildcard(pattern, command)
        || pattern.strip_suffix(" *").is_some_and(|alone| fits_wildcard(alone, command))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn any_text_can_be_a_pattern_and_a_star_fits_every_command(
            text in "(a|é|\\PC|[ \t\n*?\\\\\\[\\]'\"=/|>-]){0,30}",
            command in any::<String>(),
        ) {
            prop_assert!(fits_text("*", &text) && fits_text("*", &command));
            prop_assert!(Meaning::of("*").fits(&Meaning::of(text.trim_start_matches(['-', '\'', ' '])), Reading::Wide));
            let pattern = ShellPattern::read(&text, None).unwrap_or_default();
            for command in pattern.commands {
                Meaning::of(&command.text).fits(&Meaning::of(&text), Reading::Wide);
            }
        }
    }
}
