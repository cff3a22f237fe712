//! Whether a `shell:` rule fits a command: by its text for any list, and by its meaning for deny and ask.

use std::cell::OnceCell;

use itertools::Itertools;

use crate::base::fits_wildcard;
use crate::model::{Requirement, Workspace, with_plain_ending};
use crate::shell::{CommandEffect, Comparison, Meaning, ShellPattern, has_several_names};

/// The simple commands of an action, each read at most once however many rules there are.
#[derive(Default)]
pub(super) struct Commands {
    /// They come first among the requirements, so each has its requirement's position.
    parts: Vec<GivenPart>,
    /// The paths that the action redirects to, each as a requirement has it and as an absolute one.
    redirects: Vec<String>,
    /// Every part's text, in lower case.
    all_words: String,
}

struct GivenPart {
    text: String,
    /// With the wrappers and variables that it was written in.
    whole: String,
    meanings: OnceCell<[Meaning; 2]>,
    is_opaque: bool,
    piped: bool,
}

impl GivenPart {
    fn has_text(&self, pattern: &str) -> bool {
        fits_text(pattern, &self.text) || fits_text(pattern, &self.whole)
    }

    fn has_meaning(&self, pattern: &Meaning, comparison: Comparison) -> bool {
        let meanings =
            self.meanings.get_or_init(|| [&self.text, &self.whole].map(|it| Meaning::of(it)));
        meanings.iter().any(|meaning| pattern.fits(meaning, comparison))
    }
}

impl Commands {
    pub(super) fn of<T: AsRef<str>>(
        requirements: &[Requirement<T>],
        workspace: &Workspace,
    ) -> Self {
        let mut commands = Self::default();
        for requirement in requirements {
            if let Requirement::Run { text, via, effect, piped, .. } = requirement {
                let whole = via.as_ref().unwrap_or(text).as_ref().to_owned();
                let text = text.as_ref().to_owned();
                commands.all_words += &format!("{text} {whole} ").to_lowercase();
                let is_opaque = *effect == CommandEffect::Opaque;
                commands.parts.push(GivenPart {
                    text,
                    whole,
                    meanings: OnceCell::new(),
                    is_opaque,
                    piped: *piped,
                });
            } else if requirement.is_redirect()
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
        let is_plain = |word: &&str| {
            word.starts_with(|c: char| c.is_ascii_lowercase())
                && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'))
        };
        let mut words = pattern.trim_end_matches(":*").split(' ').take_while(is_plain);
        let Some(program) = words.next() else { return !self.parts.is_empty() };
        self.all_words.contains(program)
            && words.all(|word| self.all_words.contains(word) || has_several_names(program, word))
    }

    /// Where the pipe starts that the part at `position` is fed by. Its first command may be several
    /// parts, with its wrappers, and a script that is substituted adds opaque ones.
    fn start_of_pipe(&self, position: usize) -> usize {
        let earlier = &self.parts[..position];
        let Some(head) = earlier.iter().rposition(|part| !part.piped && !part.is_opaque) else {
            return 0;
        };
        earlier[..head]
            .iter()
            .rposition(|part| part.whole != earlier[head].whole)
            .map_or(0, |at| at + 1)
    }
}

pub(super) struct ShellRule {
    comparison: Comparison,
    /// Its spellings, any of which may fit a part's text.
    texts: Vec<String>,
    /// `None` if it is not a command that can be parsed, and so only a text.
    pattern: Option<ShellPattern>,
}

impl ShellRule {
    pub(super) fn new(written: &str, comparison: Comparison, workspace: &Workspace) -> Self {
        let home = workspace.user_home.as_deref();
        let written = written.split_whitespace().join(" ");
        let mut plain = with_plain_ending(&written).into_owned();
        let mut texts = vec![written, plain.clone()];
        if comparison == Comparison::Wide {
            plain = plain.replace(":*", " * ").replace(" ~*", " $HOME*");
            texts.extend(home.map(|home| with_home_spelled_out(&plain, &home.to_string_lossy())));
        }
        Self { comparison, texts, pattern: ShellPattern::read(&plain, home) }
    }

    /// For a deny or ask rule, or an exemption from one.
    pub(super) fn fits(&self, commands: &Commands, position: usize) -> bool {
        let Some(part) = commands.parts.get(position) else { return false };
        match self.comparison {
            Comparison::Wide if self.texts.iter().any(|text| fits_widely(text, part)) => true,
            Comparison::Strict if part.is_opaque => false,
            _ => self.pattern.as_ref().is_some_and(|pattern| {
                !pattern.has_idle_redirect
                    && has_redirects(pattern, commands)
                    && self.fits_by_meaning(pattern, commands, position)
            }),
        }
    }

    /// A rule of several commands is about its last. The others must have come before it, in order,
    /// and may have had any further words.
    fn fits_by_meaning(
        &self,
        pattern: &ShellPattern,
        commands: &Commands,
        position: usize,
    ) -> bool {
        let mut candidates = position..position + 1;
        for (count, wanted) in pattern.commands.iter().rev().enumerate() {
            let is_open = count > 0 && self.comparison == Comparison::Wide;
            let meaning = Meaning::of(&if is_open {
                format!("{} *", wanted.text)
            } else {
                wanted.text.clone()
            });
            let fits = |&at: &usize| {
                let part = &commands.parts[at];
                (part.piped || !wanted.piped) && part.has_meaning(&meaning, self.comparison)
            };
            let Some(found) = candidates.rfind(fits) else { return false };
            candidates = if wanted.piped { commands.start_of_pipe(found) } else { 0 }..found;
        }
        true
    }

    /// For an allow or read-only rule: the same words in the same order.
    pub(super) fn covers(&self, commands: &Commands, position: usize) -> bool {
        let Some(part) = commands.parts.get(position).filter(|part| !part.is_opaque) else {
            return false;
        };
        if self.texts.iter().any(|text| part.has_text(text)) {
            return true;
        }
        let Some(pattern) = &self.pattern else { return false };
        // `* 2>&1` and `* | head` would allow every program.
        if pattern.commands.iter().any(|command| command.text.starts_with('*')) {
            return false;
        }
        match &pattern.commands[..] {
            [] => false,
            [only] => part.has_text(&only.text) && has_redirects(pattern, commands),
            _ => is_whole_action(pattern, commands) && has_redirects(pattern, commands),
        }
    }
}

/// An allow rule of several commands covers only all of them together.
fn is_whole_action(pattern: &ShellPattern, commands: &Commands) -> bool {
    let given = commands.parts.iter().dedup_by(|a, b| a.whole == b.whole).collect_vec();
    given.len() == pattern.commands.len()
        && pattern.commands.iter().zip(given).all(|(wanted, part)| {
            part.piped == wanted.piped && fits_text(&wanted.text, &part.whole)
        })
}

fn has_redirects(pattern: &ShellPattern, commands: &Commands) -> bool {
    pattern.writes.iter().all(|wanted| {
        commands.redirects.iter().any(|path| fits_wildcard(wanted.trim_start_matches("./"), path))
    })
}

fn with_home_spelled_out(pattern: &str, home: &str) -> String {
    let pattern = pattern.replace("${HOME}", home).replace("$HOME", home);
    pattern.replace("~/", &format!("{home}/")).split_whitespace().join(" ")
}

/// Letter case tells flags apart, and nothing else.
fn fits_widely(pattern: &str, part: &GivenPart) -> bool {
    if pattern.contains('-') {
        return part.has_text(pattern);
    }
    let pattern = pattern.to_lowercase();
    [&part.text, &part.whole].iter().any(|text| fits_text(&pattern, &text.to_lowercase()))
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
            prop_assert!(Meaning::of("*").fits(&Meaning::of(text.trim_start_matches(['-', '\'', ' '])), Comparison::Wide));
            let pattern = ShellPattern::read(&text, None).unwrap_or_default();
            for command in pattern.commands {
                Meaning::of(&command.text).fits(&Meaning::of(&text), Comparison::Wide);
            }
        }
    }
}
