//! What the analysis keeps as it goes: its findings, and where the shell may be by now.

use std::path::{Path, PathBuf};

use super::parse::{DEEPEST, parse_script};
use super::variables::Variables;
use super::word::Word;
use super::{Analysis, CommandEffect, Operand, Part, Search, Surroundings, Touch, own};
use crate::base::normalized;

const MOST_SCRIPTS: usize = 256;
const MOST_ROUNDS: usize = 64;
const MOST_FOLDERS: usize = 8;

/// Writing to these stores nothing.
const SINKS: [&str; 5] = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2"];

pub(super) struct Walker<'a> {
    pub(super) found: Analysis,
    pub(super) surroundings: &'a dyn Surroundings,
    /// Every folder that the shell may be in by now. `None` is one that cannot be known.
    pub(super) folders: Vec<Option<PathBuf>>,
    pub(super) start: &'a Path,
    pub(super) variables: Variables,
    pub(super) assignments: usize,
    pub(super) has_functions: bool,
    /// What is being walked runs under `assent exec`.
    pub(super) is_confined: bool,
    /// What is being walked runs under a program that may have changed its variables, such as `env`.
    pub(super) has_other_environment: bool,
    /// What the last simple command printed, for the one that it may be piped to.
    pub(super) output: Output,
    /// How many more rounds of loops may be walked one by one.
    pub(super) rounds_left: usize,
    depth: usize,
    /// How many more scripts may be parsed: braces and loops walk the same one again and again.
    budget: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) enum Output {
    #[default]
    Unknown,
    Text(String),
    /// The names of the files that `find` comes upon.
    Names(Vec<Search>),
}

impl<'a> Walker<'a> {
    pub(super) fn new(cwd: &'a Path, surroundings: &'a dyn Surroundings) -> Self {
        Self {
            found: Analysis::default(),
            surroundings,
            folders: vec![Some(cwd.to_owned())],
            start: cwd,
            variables: Variables::default(),
            assignments: 0,
            has_functions: false,
            is_confined: false,
            has_other_environment: false,
            output: Output::Unknown,
            rounds_left: MOST_ROUNDS,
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
            self.guess_redirects(text);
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

    /// Walks something whose `cd` and variables do not reach what follows it.
    pub(super) fn in_subshell(&mut self, walk: impl FnOnce(&mut Self)) {
        let folders = self.folders.clone();
        let variables = self.variables.clone();
        walk(self);
        self.folders = folders;
        self.variables = variables;
    }

    /// Other shells have redirects that bash cannot parse, such as zsh's `>>|`.
    fn guess_redirects(&mut self, text: &str) {
        for after in text.split('>').skip(1) {
            let after = after.trim_start_matches(['&', '|', '!']).trim_start();
            let word = after.split([' ', '\t', '\n', ';', '|', '&', '(', ')']).next();
            let word = word.unwrap_or_default().trim_matches(['"', '\'']);
            if word.contains(['/', '.']) {
                self.touch(&self.guess(word), Touch::Redirect);
            }
        }
    }

    /// Text that cannot be parsed is still searched for what a deny rule or a protected path would stop.
    pub(super) fn opaque(&mut self, text: &str) {
        let values = self.variables.named_in(text);
        self.touch_all(&values, Touch::Search);
        self.variables.forget_all();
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

    pub(super) fn part(&mut self, text: &str, via: Option<&str>, effect: CommandEffect) {
        self.piped_part(text, via, effect, false);
    }

    /// Notes one simple command.
    pub(super) fn piped_part(
        &mut self,
        text: &str,
        via: Option<&str>,
        effect: CommandEffect,
        piped: bool,
    ) {
        let via = via.filter(|via| *via != text).map(str::to_owned);
        let part = Part { text: text.to_owned(), via, effect, piped, confined: self.is_confined };
        if self.found.parts.last() != Some(&part) {
            self.found.parts.push(part);
        }
    }

    /// Notes a word as a path, from each folder that the shell may be in.
    pub(super) fn touch(&mut self, word: &Word, touch: Touch) {
        let is_sink = SINKS.contains(&word.text.as_str()) && !touch.removes();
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

    /// The paths that a word may name, one for each folder that the shell may be in.
    pub(super) fn paths_of(&self, word: &Word) -> Vec<PathBuf> {
        self.folders.iter().filter_map(|folder| word.as_path_from(folder.as_deref())).collect()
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
}
