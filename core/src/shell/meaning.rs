//! What a simple command means, apart from how it is spelled.
//!
//! ```text
//! /bin/rm -fr ./a/        program rm, flags {--force, --recursive}, operands [a]
//! rm -r a --force         the same
//! ```

use std::collections::BTreeSet;

use itertools::Itertools;

use super::spellings::Spellings;

/// Commands within commands.
const DEEPEST: usize = 16;

#[derive(Debug, Default)]
pub struct Meaning {
    /// `NAME=value`, before the program.
    pub(super) variables: Vec<String>,
    /// The program as it is written. It is in lower case, as the operands are.
    pub(super) path: String,
    pub(super) flags: BTreeSet<String>,
    pub(super) operands: Vec<PlainOperand>,
    /// The command that it runs, as `sudo` and `npx` do.
    pub(super) inner: Option<Box<Meaning>>,
    pub(super) ends_with_star: bool,
    pub(super) ends_with_flag: bool,
}

#[derive(Debug)]
pub(super) struct PlainOperand {
    pub(super) text: String,
    pub(super) after: Option<PrecedingFlag>,
}

/// A flag, as the word after it sees it.
#[derive(Debug)]
pub(super) struct PrecedingFlag {
    pub(super) name: String,
    /// If not, the word may be its value or an operand: nothing is known of the flag.
    pub(super) takes_value: bool,
}

impl PlainOperand {
    pub(super) fn flag(&self) -> Option<&str> {
        self.after.as_ref().map(|flag| flag.name.as_str())
    }

    pub(super) fn is_surely_value(&self) -> bool {
        self.after.as_ref().is_some_and(|flag| flag.takes_value)
    }
}

impl Meaning {
    /// `text` is a part of a command, or of a pattern.
    pub fn of(text: &str) -> Self {
        Self::of_words(&split(text), 0)
    }

    /// With no folder.
    pub(super) fn program(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    fn of_words(words: &[&str], depth: usize) -> Self {
        let last = words.last().copied().unwrap_or_default();
        let count = words.iter().take_while(|word| is_assignment(word)).count();
        let (variables, words) = words.split_at(count);
        let mut meaning = Self {
            variables: variables.iter().map(|word| word.to_string()).collect(),
            path: plain(words.first().copied().unwrap_or_default()),
            ends_with_star: last.ends_with('*'),
            ends_with_flag: is_flag(last),
            ..Self::default()
        };
        meaning.read_arguments(words.get(1..).unwrap_or_default(), depth);
        meaning
    }

    fn read_arguments(&mut self, words: &[&str], depth: usize) {
        let mut spellings = Spellings::of(self.program());
        let mut preceding: Option<PrecedingFlag> = None;
        let mut positional = 0;
        for (position, word) in words.iter().enumerate() {
            if preceding.as_ref().is_some_and(|flag| flag.takes_value) {
                self.operands.push(PlainOperand { text: plain(word), after: preceding.take() });
            } else if is_flag(word) && !self.flags.contains("--") {
                preceding = self.read_flags(word, &spellings);
            } else if depth < DEEPEST && self.runs_what_follows(&spellings, positional) {
                // One word may be a whole command, as after `git submodule foreach`.
                let command =
                    if position + 1 == words.len() { &split(word) } else { &words[position..] };
                self.inner = Some(Box::new(Self::of_words(command, depth + 1)));
                return;
            } else {
                let mut text = if positional == 0 { spellings.usual_name(word) } else { word };
                if let Some(flag) = spellings.flag_meant_by(text) {
                    self.flags.insert(flag.to_owned());
                    text = text.trim_start_matches(['+', ':']);
                }
                spellings.descend(text);
                positional += 1;
                self.operands.push(PlainOperand { text: plain(text), after: preceding.take() });
            }
        }
    }

    fn runs_what_follows(&self, spellings: &Spellings, operands_so_far: usize) -> bool {
        let only_looks_up =
            self.program() == "command" && (self.flags.contains("-v") || self.flags.contains("-V"));
        !only_looks_up && spellings.operands_before_command() == Some(operands_so_far)
    }

    /// Returns the last flag of the word, unless its value is in the word too.
    fn read_flags(&mut self, word: &str, spellings: &Spellings) -> Option<PrecedingFlag> {
        let (flags, value) = flags_and_value(word, spellings);
        if value == Some("false") {
            return None;
        }
        self.flags.extend(flags.iter().flat_map(|flag| spellings.usual_flags(flag)));
        let last = flags.last().filter(|last| *last != "--")?;
        let name = spellings.usual_flags(last).pop()?;
        let Some(value) = value else {
            return Some(PrecedingFlag { name, takes_value: spellings.takes_value(last) });
        };
        let after = Some(PrecedingFlag { name, takes_value: true });
        self.operands.push(PlainOperand { text: plain(value), after });
        None
    }
}

/// `--name=value`, or `-abcvalue` if `-c` takes one.
fn flags_and_value<'w>(word: &'w str, spellings: &Spellings) -> (Vec<String>, Option<&'w str>) {
    if word.starts_with("--") || !spellings.is_cluster(word) {
        let (flag, value) = word.split_once('=').unzip();
        return (vec![flag.unwrap_or(word).to_owned()], value);
    }
    let mut flags = Vec::new();
    for (at, letter) in word.trim_end_matches('*').char_indices().skip(1) {
        let flag = format!("-{letter}");
        let takes_value = spellings.takes_value(&flag);
        flags.push(flag);
        let rest = &word[at + letter.len_utf8()..];
        if takes_value && !rest.is_empty() {
            return (flags, Some(rest.trim_start_matches('=')));
        }
    }
    (flags, None)
}

fn is_flag(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-') && !word.starts_with("- ")
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| {
        !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
    })
}

/// In lower case and with single spaces. A path loses each `./`, and the `/` that it ends with.
fn plain(operand: &str) -> String {
    let text = operand.to_lowercase().split_whitespace().join(" ");
    if !text.contains('/') || text.contains("://") {
        return text;
    }
    let mut names: Vec<&str> = Vec::new();
    for name in text.split('/').filter(|name| !["", "."].contains(name)) {
        if name == ".." && names.last().is_some_and(|last| *last != "..") {
            names.pop();
        } else {
            names.push(name);
        }
    }
    match (text.starts_with('/'), &names[..]) {
        (true, _) => format!("/{}", names.join("/")),
        (false, []) => ".".into(),
        // By itself, `*` would stand for any words.
        (false, ["*"]) => "./*".into(),
        (false, _) => names.join("/"),
    }
}

/// The words of a part, in which only a word with white space is in quotes.
fn split(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let quoted = rest.strip_prefix('\'').and_then(|inside| {
            inside.split_once("' ").or_else(|| Some((inside.strip_suffix('\'')?, "")))
        });
        let (word, after) = quoted.or(rest.split_once(' ')).unwrap_or((rest, ""));
        words.push(word);
        rest = after;
    }
    words
}
