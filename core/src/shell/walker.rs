//! What the analysis keeps as it goes: its findings, and where the shell may be by now.

use std::path::{Path, PathBuf};

use super::parse::{DEEPEST, parse_script};
use super::table::TABLE;
use super::word::Word;
use super::{Analysis, CommandEffect, Operand, Part, Surroundings, Touch, own};
use crate::base::normalized;

const MOST_SCRIPTS: usize = 256;
const MOST_FOLDERS: usize = 8;

/// Writing to these stores nothing.
const SINKS: [&str; 5] = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2"];

pub(super) struct Walker<'a> {
    pub(super) found: Analysis,
    pub(super) surroundings: &'a dyn Surroundings,
    /// Every folder that the shell may be in by now. `None` is one that cannot be known.
    pub(super) folders: Vec<Option<PathBuf>>,
    pub(super) start: &'a Path,
    depth: usize,
    /// How many more scripts may be parsed: braces and loops walk the same one again and again.
    budget: usize,
}

impl<'a> Walker<'a> {
    pub(super) fn new(cwd: &'a Path, surroundings: &'a dyn Surroundings) -> Self {
        Self {
            found: Analysis::default(),
            surroundings,
            folders: vec![Some(cwd.to_owned())],
            start: cwd,
            depth: 0,
            budget: MOST_SCRIPTS,
        }
    }

    /// A whole script, in a shell of its own.
    pub(super) fn script(&mut self, text: &str) {
        if self.budget == 0 {
            return self.part("…", None, CommandEffect::Opaque);
        }
        self.budget -= 1;
        if self.depth >= DEEPEST {
            return self.opaque(text);
        }
        let Some(program) = parse_script(text) else {
            return self.opaque(text);
        };
        self.depth += 1;
        self.in_subshell(|walker| {
            for list in &program.complete_commands {
                walker.list(list);
            }
        });
        self.depth -= 1;
    }

    /// Walks something whose `cd` does not reach what follows it.
    pub(super) fn in_subshell(&mut self, walk: impl FnOnce(&mut Self)) {
        let folders = self.folders.clone();
        walk(self);
        self.folders = folders;
    }

    /// Text that cannot be parsed is still searched for what a deny rule or a protected path would stop.
    pub(super) fn opaque(&mut self, text: &str) {
        self.part(text.lines().next().unwrap_or_default(), None, CommandEffect::Opaque);
        for piece in text.split([';', '|', '&', '\n', '(', ')', '`']) {
            if piece.trim().is_empty() {
                continue;
            }
            let words: Vec<_> = piece
                .split([' ', '\t', '<', '>'])
                .map(|word| word.trim_matches(['"', '\'']))
                .filter(|word| !word.is_empty())
                .map(|word| self.guess(word))
                .collect();
            self.touch_all(&words, Touch::Search);
            let governs = own::is_run_within(&words, true);
            let effect = if governs { CommandEffect::Governs } else { CommandEffect::Opaque };
            self.part(&Word::join(&words), None, effect);
        }
    }

    /// Notes one simple command.
    pub(super) fn part(&mut self, text: &str, via: Option<&str>, effect: CommandEffect) {
        let part = Part {
            text: text.to_owned(),
            via: via.filter(|via| *via != text).map(str::to_owned),
            effect,
        };
        if self.found.parts.last() != Some(&part) {
            self.found.parts.push(part);
        }
    }

    /// Notes a word as a path, from each folder that the shell may be in.
    pub(super) fn touch(&mut self, word: &Word, touch: Touch) {
        let is_sink = SINKS.contains(&word.text.as_str()) && touch != Touch::Remove;
        if word.known && (word.text.is_empty() || is_sink) {
            return;
        }
        for folder in &self.folders {
            let path = word.as_path_from(folder.as_deref());
            if path.is_some() || touch.writes() {
                self.found.operands.push(Operand { path, touch, glob: word.glob });
            }
        }
    }

    pub(super) fn touch_all<'w>(
        &mut self,
        words: impl IntoIterator<Item = &'w Word>,
        touch: Touch,
    ) {
        for word in words {
            self.touch(word, touch);
        }
    }

    /// Adds to the folders that the shell may be in.
    pub(super) fn may_be_in(&mut self, folders: Vec<Option<PathBuf>>) {
        self.folders.extend(folders);
        self.folders.sort();
        self.folders.dedup();
        if self.folders.len() > MOST_FOLDERS {
            self.folders.truncate(MOST_FOLDERS - 1);
            self.folders.push(None);
        }
    }

    /// Follows `cd`, `pushd` or `popd`.
    pub(super) fn change_folder(&mut self, name: &str, arguments: &[Word]) {
        let destination = match arguments {
            [] if name == "cd" => self.surroundings.variable("HOME"),
            [to] if name != "popd" && to.known && !to.glob && !to.text.starts_with(['-', '+']) => {
                Some(PathBuf::from(&to.text))
            }
            _ => None,
        };
        let step = |from: Option<PathBuf>| {
            let to = destination.as_ref()?;
            Some(if to.is_absolute() { normalized(to) } else { normalized(&from?.join(to)) })
        };
        let folders = std::mem::take(&mut self.folders);
        self.may_be_in(folders.into_iter().map(step).collect());
    }

    /// Bash evaluates a variable in a sum as a sum of its own, and an index in that can run a command.
    pub(super) fn arithmetic(&mut self, sum: &str) {
        if !sum.chars().all(|c| c.is_ascii_digit() || " +-*/%()<>=!&|".contains(c)) {
            self.opaque(sum);
        }
    }

    /// A variable of the shell's own.
    pub(super) fn assign(&mut self, name: &str) {
        let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !plain
            || TABLE.steering_variables.matches(name) && !TABLE.harmless_variables.matches(name)
        {
            self.part(&format!("{name}="), None, CommandEffect::Unknown);
        }
    }
}
