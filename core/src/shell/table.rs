//! `data/commands.toml`: what is known of each command and flag.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::word::Word;
use crate::base::fits_wildcard;

/// Words parted by white space.
#[derive(Debug, Default, Deserialize)]
pub(super) struct Words(String);

impl Words {
    pub(super) fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_ascii_whitespace()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    pub(super) fn has(&self, word: &str) -> bool {
        self.iter().any(|own| own == word)
    }

    pub(super) fn matches(&self, word: &str) -> bool {
        self.iter().any(|pattern| fits_wildcard(pattern, word))
    }

    /// Whether the words start with one of these subcommands, written `pr:view` or `*:delete`.
    pub(super) fn starts(&self, words: &[Word]) -> bool {
        self.iter().any(|listed| {
            let mut words = words.iter();
            listed.split(':').all(|name| words.next().is_some_and(|word| fits_name(name, word)))
        })
    }

    /// Whether a program with exactly these subcommands is listed, written `gh:*:*`.
    pub(super) fn has_command(&self, program: &str, subcommands: &[Word]) -> bool {
        self.iter().any(|listed| {
            let names: Vec<_> = listed.split(':').collect();
            names[0] == program
                && names.len() == subcommands.len() + 1
                && names[1..].iter().zip(subcommands).all(|(name, word)| fits_name(name, word))
        })
    }
}

fn fits_name(name: &str, word: &Word) -> bool {
    word.known && (name == "*" || name == word.text)
}

/// The file says what each field is.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Table {
    pub(super) plain: Words,
    pub(super) naming: Words,
    pub(super) showing: Words,
    pub(super) printing_names: Words,
    pub(super) versioned: Words,
    pub(super) loading_project: Words,
    pub(super) helping: Words,
    pub(super) services: Words,
    pub(super) databases: Words,
    pub(super) patching: Words,
    pub(super) writing_operands: Words,
    pub(super) sending: Words,
    pub(super) interpreters: Words,
    pub(super) interactive: Words,
    pub(super) evaluating: Words,
    pub(super) checking: Words,
    pub(super) changing: Words,
    pub(super) recording: Words,
    pub(super) changing_operands: Words,
    pub(super) networked: Words,
    pub(super) fetching: Words,
    pub(super) downloading: Words,
    pub(super) harmless_variables: Words,
    pub(super) steering_variables: Words,
    pub(super) naming_flags: BTreeMap<String, Words>,
    pub(super) aliases: BTreeMap<String, Words>,
    pub(super) showing_flags: BTreeMap<String, Words>,
    pub(super) steering_files: BTreeMap<String, Words>,
    commands: BTreeMap<String, Entry>,
    pub(super) wrappers: BTreeMap<String, Entry>,
}

/// One command. It is read-only unless a field says otherwise.
#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
pub(super) struct Entry {
    /// Has the flags of another entry.
    like: Option<String>,
    /// Has subcommands, which are entries named `command subcommand`.
    pub(super) group: bool,
    /// Is not read-only in any form.
    pub(super) never: bool,
    /// If given, any flag that is not named in this entry is not read-only.
    pub(super) only: Option<Words>,
    /// Is read-only only with one of these flags.
    pub(super) needs: Option<Words>,
    /// Harmless flags that take a value.
    pub(super) values: Words,
    /// Flags whose value is a path that gets written.
    pub(super) writes: Words,
    /// Flags that make it write its operands.
    pub(super) in_place: Words,
    /// Flags that make it change files that it does not name.
    pub(super) changes: Words,
    /// Flags that make it send data to another host.
    pub(super) sends: Words,
    /// Flags that make it delete all that is beneath a folder.
    pub(super) deletes: Words,
    /// Flags that make it run other code.
    pub(super) runs: Words,
    /// The flag whose value is the folder that it works in.
    pub(super) chdir: Option<String>,
    /// The most operands that it takes while read-only. For a wrapper, those before the command.
    pub(super) operands: Option<usize>,
    /// Flags that make it a listing, with any number of operands.
    pub(super) lists: Words,
    /// First operands that make it something else.
    pub(super) not_first: Words,
    /// Which operands it writes.
    pub(super) written: Option<WrittenOperands>,
    /// Whether its writes reach everything beneath a folder.
    pub(super) removes: bool,
    /// Whether it reads what is inside a folder.
    pub(super) searches: bool,
    pub(super) network: bool,
    /// What it is when it is not read-only.
    pub(super) otherwise: Otherwise,
    /// An operand language that has a check of its own.
    pub(super) script: Option<Script>,
    /// `-abc` is one flag, not three.
    pub(super) whole_flags: bool,
    /// A first word with no dash is flags too.
    pub(super) bare_first_flags: bool,
    pub(super) first_operand_ends_flags: bool,
    /// A word that is known only at run time does not make it unproven.
    pub(super) takes_anything: bool,
    /// `+word` is a format, not an operand.
    pub(super) plus_is_flag: bool,
    /// `+word` runs a command; `@file` holds more flags; `host:file` starts a remote shell.
    pub(super) no_plus: bool,
    pub(super) no_at: bool,
    pub(super) no_colon: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum WrittenOperands {
    All,
    AfterFirst,
    Last,
    /// Those past `operands`.
    Extra,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Otherwise {
    #[default]
    Unknown,
    Changes,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Script {
    Sed,
    Awk,
    Find,
    Dd,
}

const SOURCE: &str = include_str!(concat!(env!("OUT_DIR"), "/commands.json"));

/// Were the table unreadable, nothing would be read-only. A test holds it to be readable.
pub(super) static TABLE: LazyLock<Table> =
    LazyLock::new(|| serde_json::from_str(SOURCE).unwrap_or_default());

impl Table {
    /// Whether anything is known of a program.
    pub(super) fn knows(&self, name: &str) -> bool {
        let lists =
            [&self.plain, &self.versioned, &self.services, &self.interpreters, &self.networked];
        lists.iter().any(|list| list.has(name))
            || self.commands.contains_key(name)
            || self.wrappers.contains_key(name)
    }

    pub(super) fn knows_subcommand(&self, program: &str, subcommand: &Word) -> bool {
        let listed_name = format!("{program}:{}", subcommand.text);
        [&self.changing, &self.fetching, &self.sending].iter().any(|list| list.has(&listed_name))
            || self.commands.contains_key(&listed_name.replace(':', " "))
    }

    /// A command's own entry, and the one that has its flags.
    pub(super) fn command(&self, name: &str) -> Option<(&Entry, &Entry)> {
        let own = self.commands.get(name)?;
        match &own.like {
            Some(other) => Some((own, self.commands.get(other)?)),
            None => Some((own, own)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_is_readable_and_each_entry_can_be_reached() {
        let table: Table = serde_json::from_str(SOURCE).unwrap();
        for name in table.commands.keys() {
            assert!(table.command(name).is_some() && !table.plain.has(name), "{name}");
            assert!(
                name.rsplit_once(' ').is_none_or(|(group, _)| table.commands[group].group),
                "{name}"
            );
        }
    }
}
