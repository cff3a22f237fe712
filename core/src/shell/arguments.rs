//! Reading a command's words as flags and operands, by its entry in the table.

use super::table::{Entry, Words};
use super::word::Word;

#[derive(Debug, Default)]
pub(super) struct Arguments {
    pub(super) flags: Vec<(String, Option<Word>)>,
    pub(super) operands: Vec<Word>,
    /// A word may turn out to be a flag when the command runs.
    pub(super) uncertain: bool,
    /// The position of the first word that was not read.
    pub(super) end: usize,
}

/// Most programs take any beginning of a long flag for the whole of it.
pub(super) fn is_named_in(list: &Words, flag: &str) -> bool {
    let is_long = flag.len() > 2 && flag.starts_with("--");
    list.iter().any(|own| own == flag || is_long && own.starts_with(flag))
}

impl Arguments {
    pub(super) fn all(entry: &Entry, words: &[Word]) -> Self {
        Reader { entry, words, next: 0, read: Self::default() }.read(false)
    }

    /// The flags before a subcommand, or before the command that a wrapper runs.
    pub(super) fn up_to_first_operand(entry: &Entry, words: &[Word]) -> Self {
        Reader { entry, words, next: 0, read: Self::default() }.read(true)
    }

    pub(super) fn any(&self, list: &Words) -> bool {
        self.flags.iter().any(|(flag, _)| is_named_in(list, flag))
    }

    /// Unlike [`Arguments::any`], for flags that vouch for a command: a beginning is not enough.
    pub(super) fn any_exactly(&self, list: &Words) -> bool {
        self.flags.iter().any(|(flag, _)| list.has(flag))
    }

    pub(super) fn has(&self, flags: &[&str]) -> bool {
        self.flags.iter().any(|(flag, _)| flags.contains(&flag.as_str()))
    }

    pub(super) fn values_of(&self, flags: &[&str]) -> Vec<Word> {
        self.values(|flag| flags.contains(&flag))
    }

    pub(super) fn values(&self, wanted: impl Fn(&str) -> bool) -> Vec<Word> {
        self.flags
            .iter()
            .filter(|(flag, _)| wanted(flag))
            .map(|(_, value)| value.clone().unwrap_or_else(|| Word::anything("")))
            .collect()
    }

    /// Whether every flag is one that the entry names as harmless.
    pub(super) fn all_listed(&self, entry: &Entry) -> bool {
        let lists =
            [entry.only.as_ref(), entry.needs.as_ref(), Some(&entry.values), Some(&entry.lists)];
        self.flags.iter().all(|(flag, _)| lists.iter().flatten().any(|list| list.has(flag)))
    }
}

struct Reader<'a> {
    entry: &'a Entry,
    words: &'a [Word],
    next: usize,
    read: Arguments,
}

impl Reader<'_> {
    fn read(mut self, stops_at_operand: bool) -> Arguments {
        let Self { entry, words, .. } = self;
        let mut flags_ended = false;
        let mut after_dashes = false;
        while let Some(word) = words.get(self.next) {
            let position = self.next;
            self.next += 1;
            if !flags_ended && !after_dashes {
                self.read.uncertain |= word.may_be_flag;
                if word.is("--") {
                    // What follows is still read for flags: this may be the value of one that the table lacks.
                    after_dashes = true;
                    self.read.uncertain |=
                        entry.whole_flags && words[position..].iter().any(|word| word.may_be_flag);
                    continue;
                }
            }
            let is_bare_flags =
                entry.bare_first_flags && position == 0 && !word.text.starts_with('-');
            let text = if is_bare_flags { &format!("-{}", word.text) } else { &word.text };
            let is_flag = !flags_ended && text.len() > 1 && text.starts_with('-');
            if !is_flag || after_dashes {
                if stops_at_operand {
                    return Arguments { end: position, ..self.read };
                }
                flags_ended |= entry.first_operand_ends_flags;
                if !(entry.plus_is_flag && text.starts_with('+')) {
                    self.read.operands.push(word.clone());
                }
            }
            if is_flag && (text.starts_with("--") || entry.whole_flags) {
                self.whole_flag(word, text);
            } else if is_flag {
                self.clustered_flags(word, text);
            }
        }
        Arguments { end: words.len(), ..self.read }
    }

    /// `--name`, `--name=value` or `--name value`.
    fn whole_flag(&mut self, word: &Word, text: &str) {
        let (flag, value) = match text.split_once('=') {
            Some((flag, value)) => (flag, Some(word.with_text(value))),
            None if self.takes_value(text) => (text, self.next_value()),
            None => (text, None),
        };
        self.read.flags.push((flag.to_owned(), value));
    }

    /// `-abc`, in which the first flag that takes a value has the rest, or else the next word.
    fn clustered_flags(&mut self, word: &Word, text: &str) {
        for (offset, letter) in text.char_indices().skip(1) {
            let flag = format!("-{letter}");
            let takes_value = self.takes_value(&flag);
            let value = match &text[offset + letter.len_utf8()..] {
                _ if !takes_value => None,
                "" => self.next_value(),
                attached => Some(word.with_text(attached)),
            };
            let ends_cluster = takes_value || self.entry.in_place.has(&flag);
            let is_count = letter.is_ascii_digit()
                && !self.entry.only.as_ref().is_some_and(|only| only.has(&flag));
            if !is_count {
                self.read.flags.push((flag, value));
            }
            if ends_cluster {
                break;
            }
        }
    }

    fn takes_value(&self, flag: &str) -> bool {
        let entry = self.entry;
        entry.values.has(flag)
            || is_named_in(&entry.writes, flag)
            || entry.group && entry.runs.has(flag)
    }

    /// The table may be wrong that a flag takes a value, so what looks like a flag is left to be read as one.
    fn next_value(&mut self) -> Option<Word> {
        let word = self.words.get(self.next)?;
        let after_dash = word.text.strip_prefix('-').unwrap_or_default();
        if word.text != "--" && after_dash.starts_with(|c: char| !c.is_ascii_digit()) {
            return None;
        }
        self.next += 1;
        self.read.uncertain |= word.may_split && word.may_be_flag;
        Some(word.clone())
    }
}
