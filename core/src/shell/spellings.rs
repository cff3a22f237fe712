//! `data/spellings.toml`: the ways to write one flag, which make no difference to a deny or ask rule.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::table::{TABLE, Words};
use crate::base::fits_wildcard;

/// Of one program or subcommand. A subcommand has its program's too.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Entry {
    /// `-f=--force`, or for several `-D=--delete,--force`. The left may be a pattern for an operand.
    same: Words,
    /// Long flags that have no other spelling but their beginnings.
    long: Words,
    /// Flags that take a value.
    values: Words,
    /// `-abc` is one flag, not three.
    whole_flags: bool,
    /// It runs the command that follows this many operands, as `npx` and `docker exec` do.
    runs_after: Option<usize>,
}

const SOURCE: &str = include_str!(concat!(env!("OUT_DIR"), "/spellings.json"));

/// A test holds it to be readable.
pub(super) static SPELLINGS: LazyLock<BTreeMap<String, Entry>> =
    LazyLock::new(|| serde_json::from_str(SOURCE).unwrap_or_default());

/// Whether a subcommand goes by another name too, as npm's `install` does by `i`.
pub fn has_several_names(program: &str, subcommand: &str) -> bool {
    aliases_of(program).any(|(alias, usual)| alias == subcommand || usual == subcommand)
}

fn aliases_of(program: &str) -> impl Iterator<Item = (&'static str, &'static str)> + use<> {
    let pairs = TABLE.aliases.get(program).into_iter().flat_map(Words::iter);
    pairs.filter_map(|pair| pair.split_once('='))
}

/// What is known of how a command's flags are written.
pub(super) struct Spellings {
    /// The program, and the subcommands that have been met.
    command: String,
    entries: Vec<&'static Entry>,
}

impl Spellings {
    pub(super) fn of(program: &str) -> Self {
        Self { command: program.to_owned(), entries: SPELLINGS.get(program).into_iter().collect() }
    }

    /// Goes on to a subcommand, if the operand is one that is known.
    pub(super) fn descend(&mut self, operand: &str) {
        let command = format!("{} {operand}", self.command);
        let entry = SPELLINGS.get(&command);
        if entry.is_some() || TABLE.command(&command).is_some() {
            self.entries.splice(..0, entry);
            self.command = command;
        }
    }

    fn pairs(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        let pairs = self.entries.iter().flat_map(|entry| entry.same.iter());
        pairs.filter_map(|pair| pair.split_once('='))
    }

    /// The usual spelling of a flag, or of the flags that it stands for.
    pub(super) fn usual_flags(&self, flag: &str) -> Vec<String> {
        if let Some((_, usual)) = self.pairs().find(|(other, _)| *other == flag) {
            return usual.split(',').map(String::from).collect();
        }
        let listed = self.entries.iter().flat_map(|entry| entry.long.iter());
        let long = self.pairs().flat_map(|(_, usual)| usual.split(',')).chain(listed);
        let is_beginning = flag.len() > 2 && flag.starts_with("--");
        let whole = long
            .filter(|long| is_beginning && long.starts_with(flag))
            .min_by_key(|long| long.len());
        vec![whole.unwrap_or(flag).to_owned()]
    }

    /// A subcommand's usual name.
    pub(super) fn usual_name<'n>(&self, operand: &'n str) -> &'n str {
        aliases_of(&self.command)
            .find(|(alias, _)| *alias == operand)
            .map_or(operand, |(_, usual)| usual)
    }

    /// How many operands, subcommands included, come before the command that it runs.
    pub(super) fn operands_before_command(&self) -> Option<usize> {
        let own = match TABLE.wrappers.get(&self.command) {
            Some(wrapper) => wrapper.operands.unwrap_or(0),
            None => SPELLINGS.get(&self.command)?.runs_after?,
        };
        Some(own + self.command.matches(' ').count())
    }

    /// The flag that an operand stands for, as `+main` does for `--force`.
    pub(super) fn flag_meant_by(&self, operand: &str) -> Option<&'static str> {
        let mut pairs = self.pairs().filter(|(other, _)| !other.starts_with('-'));
        pairs.find(|(other, _)| fits_wildcard(other, operand)).map(|(_, usual)| usual)
    }

    pub(super) fn takes_value(&self, flag: &str) -> bool {
        let entry = TABLE.command(&self.command).map(|(_, entry)| entry);
        let entry = entry.or(TABLE.wrappers.get(&self.command));
        self.entries.iter().any(|entry| entry.values.has(flag))
            || entry.is_some_and(|entry| entry.values.has(flag) || entry.writes.has(flag))
    }

    /// Whether a word with one dash is several flags. Of a program that is not known, a short one is.
    pub(super) fn is_cluster(&self, word: &str) -> bool {
        let letters = &word[1..];
        let entry = TABLE.command(&self.command).map(|(_, entry)| entry);
        if letters.chars().all(|c| c.is_ascii_digit() || c == '*')
            || self.entries.iter().any(|entry| entry.whole_flags)
            || entry.is_some_and(|entry| entry.whole_flags)
        {
            return false;
        }
        entry.is_some() || !self.entries.is_empty() || letters.len() <= 4
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_spellings_are_readable_and_each_is_a_pair() {
        let spellings: BTreeMap<String, Entry> = serde_json::from_str(SOURCE).unwrap();
        for (command, entry) in spellings {
            assert!(entry.same.iter().all(|pair| pair.contains('=')), "{command}");
        }
    }
}
