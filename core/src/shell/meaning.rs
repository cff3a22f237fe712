//! What a simple command means, apart from how it is spelled, and whether a rule's pattern fits that.
//!
//! ```text
//! /bin/rm -fr ./a/        program rm, flags {--force, --recursive}, operands [a]
//! rm -r a --force         the same
//! ```

use std::collections::BTreeSet;

use itertools::Itertools;

use super::spellings::Spellings;
use super::table::TABLE;
use crate::base::fits_wildcard;

/// Wrappers within wrappers.
const DEEPEST: usize = 16;

#[derive(Debug, Default)]
pub struct Meaning {
    /// `NAME=value`, before the program.
    variables: Vec<String>,
    /// In lower case, as the operands are.
    program: String,
    flags: BTreeSet<String>,
    operands: Vec<Operand>,
    /// The command that a wrapper such as `sudo` runs.
    inner: Option<Box<Meaning>>,
    /// As a pattern, it ends with `*`.
    is_open: bool,
}

#[derive(Debug)]
struct Operand {
    text: String,
    /// The flag before it, whose value it is or may be.
    flag: Option<String>,
    is_surely_value: bool,
}

/// How a pattern is compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// For a rule that restricts: the command may have more flags, and more paths.
    Wide,
    /// For an exemption: it may have only what the pattern has.
    Narrow,
}

impl Meaning {
    /// `text` is a part of a command, or of a pattern.
    pub fn of(text: &str) -> Self {
        Self::of_words(&split(text), 0)
    }

    fn of_words(words: &[&str], depth: usize) -> Self {
        let count = words.iter().take_while(|word| is_assignment(word)).count();
        let (variables, words) = words.split_at(count);
        let program = words.first().and_then(|path| path.rsplit('/').next()).unwrap_or_default();
        let mut meaning = Self {
            variables: variables.iter().map(|word| word.to_string()).collect(),
            program: program.to_lowercase(),
            is_open: words.last().or(variables.last()).is_some_and(|last| last.ends_with('*')),
            ..Self::default()
        };
        meaning.read_arguments(words.get(1..).unwrap_or_default(), depth);
        meaning
    }

    fn read_arguments(&mut self, words: &[&str], depth: usize) {
        let wrapper = if depth < DEEPEST { TABLE.wrappers.get(&self.program) } else { None };
        let mut spellings = Spellings::of(&self.program);
        let mut last_flag = None;
        for (position, word) in words.iter().enumerate() {
            let is_surely_value = last_flag.as_ref().is_some_and(|(_, takes_value)| *takes_value);
            if word.len() > 1 && word.starts_with('-') && !self.flags.contains("--") {
                last_flag = self.read_flags(word, &spellings);
                continue;
            }
            if let Some(wrapper) = wrapper
                && !is_surely_value
                && self.positional().count() >= wrapper.operands.unwrap_or(0)
            {
                self.inner = Some(Box::new(Self::of_words(&words[position..], depth + 1)));
                return;
            }
            let mut text = *word;
            if !is_surely_value {
                match spellings.meaning_of_operand(word) {
                    Some(flag) if flag.starts_with('-') => {
                        self.flags.insert(flag.to_owned());
                        text = word.trim_start_matches(['+', ':']);
                    }
                    Some(usual) if self.positional().count() == 0 => text = usual,
                    _ => {}
                }
                spellings.descend(text);
            }
            let flag = last_flag.take().map(|(flag, _)| flag);
            self.operands.push(Operand { text: plain(text), flag, is_surely_value });
        }
    }

    /// Returns the flag whose value the next word may be, and whether it surely is.
    fn read_flags(&mut self, word: &str, spellings: &Spellings) -> Option<(String, bool)> {
        let mut flags = Vec::new();
        let mut value = None;
        if word.starts_with("--") || !spellings.is_cluster(word) {
            let (flag, attached) = word.split_once('=').unzip();
            flags.push(flag.unwrap_or(word).to_owned());
            value = attached;
        } else {
            for (at, letter) in word.trim_end_matches('*').char_indices().skip(1) {
                flags.push(format!("-{letter}"));
                let rest = &word[at + letter.len_utf8()..];
                if !rest.is_empty() && spellings.takes_value(&format!("-{letter}")) {
                    value = Some(rest.trim_start_matches('='));
                    break;
                }
            }
        }
        self.flags.extend(flags.iter().flat_map(|flag| spellings.usual_flags(flag)));
        let last = flags.last().filter(|last| *last != "--")?;
        let flag = spellings.usual_flags(last).pop()?;
        let Some(value) = value else { return Some((flag, spellings.takes_value(last))) };
        self.operands.push(Operand { text: plain(value), flag: Some(flag), is_surely_value: true });
        None
    }

    fn positional(&self) -> impl Iterator<Item = &Operand> {
        self.operands.iter().filter(|operand| !operand.is_surely_value)
    }

    /// The usual name of its subcommand, which its text may spell another way.
    pub fn first_operand(&self) -> Option<&str> {
        self.positional().next().map(|operand| operand.text.as_str())
    }

    /// Whether this, as a pattern, fits a command.
    pub fn fits(&self, command: &Self, reading: Reading) -> bool {
        let has_variable =
            |wanted: &String| command.variables.iter().any(|own| fits_wildcard(wanted, own));
        let has_flag = |wanted: &String| command.flags.iter().any(|own| fits_wildcard(wanted, own));
        let has_other_flag = || command.flags.iter().any(|own| !self.flags.contains(own));
        self.variables.iter().all(has_variable)
            && (self.program.is_empty() || fits_wildcard(&self.program, &command.program))
            && self.flags.iter().all(has_flag)
            && (reading == Reading::Wide || self.is_open || !has_other_flag())
            && self.inner_fits(command, reading)
            && self.operands_fit(command, reading)
    }

    fn inner_fits(&self, command: &Self, reading: Reading) -> bool {
        match (&self.inner, &command.inner) {
            (Some(pattern), Some(inner)) => pattern.fits(inner, reading),
            (Some(pattern), None) => pattern.fits(&Self::default(), reading),
            (None, Some(_)) => self.is_open,
            (None, None) => true,
        }
    }

    /// A flag's value is compared with that flag's, wherever it stands. The rest are compared in order.
    fn operands_fit(&self, command: &Self, reading: Reading) -> bool {
        let mut given: Vec<_> = command.operands.iter().collect();
        let mut wanted = Vec::new();
        for pattern in &self.operands {
            let is_its_value = |operand: &&Operand| {
                operand.flag == pattern.flag && fits_wildcard(&pattern.text, &operand.text)
            };
            let may_be_value =
                pattern.is_surely_value || pattern.flag.is_some() && pattern.text != "*";
            match given.iter().position(is_its_value) {
                Some(at) if may_be_value => _ = given.remove(at),
                None if pattern.is_surely_value && pattern.text != "*" => return false,
                _ => wanted.push(pattern.text.as_str()),
            }
        }
        // `rm -rf /` is about `rm -rf a /` too.
        let names_a_path = self.operands.iter().any(|pattern| may_stand_anywhere(&pattern.text));
        if self.is_open || reading == Reading::Wide && names_a_path {
            wanted.push("*");
        }
        fit_in_order(&wanted, &given, reading)
    }
}

/// `reached[n]` says whether the patterns so far can account for the first `n` operands.
fn fit_in_order(patterns: &[&str], operands: &[&Operand], reading: Reading) -> bool {
    let mut reached = vec![false; operands.len() + 1];
    reached[0] = true;
    for &pattern in patterns {
        let floats = reading == Reading::Wide && may_stand_anywhere(pattern);
        let mut next = vec![false; reached.len()];
        for (at, operand) in operands.iter().enumerate() {
            let may_be_value = reading == Reading::Wide && operand.flag.is_some();
            if pattern == "*" || floats || may_be_value || operand.is_surely_value {
                reached[at + 1] |= reached[at];
            }
            let may_be_meant = floats || !operand.is_surely_value;
            next[at + 1] = reached[at] && may_be_meant && fits_wildcard(pattern, &operand.text);
        }
        if pattern != "*" {
            reached = next;
        }
    }
    let last_values = operands.iter().rev().take_while(|operand| operand.is_surely_value).count();
    reached[operands.len() - last_values..].contains(&true)
}

/// A path or a phrase, unlike a subcommand, has no fixed place among the operands.
fn may_stand_anywhere(pattern: &str) -> bool {
    pattern != "*" && (pattern.contains(['/', ' ']) || pattern.starts_with(['.', '~', '*']))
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
