//! Reading a command's words as flags and operands, by its entry in the table.

use super::table::{Spec, Words};
use super::word::Word;

#[derive(Debug, Default)]
pub(super) struct Arguments {
    pub(super) flags: Vec<(String, Option<Word>)>,
    pub(super) operands: Vec<Word>,
    /// A word may turn out to be a flag when the command runs.
    pub(super) uncertain: bool,
    /// With `stop`, where the first operand is.
    pub(super) end: usize,
}

/// Most programs take any beginning of a long flag for the whole of it.
pub(super) fn names(list: &Words, flag: &str) -> bool {
    list.iter()
        .any(|own| own == flag || flag.len() > 2 && flag.starts_with("--") && own.starts_with(flag))
}

impl Arguments {
    /// With `stop`, reading ends at the first operand.
    pub(super) fn read(spec: &Spec, words: &[Word], stop: bool) -> Self {
        let mut read = Self { end: words.len(), ..Self::default() };
        let takes_value = |flag: &str| {
            spec.values.has(flag) || names(&spec.writes, flag) || spec.group && spec.runs.has(flag)
        };
        let (mut rest, mut ended, mut dashes) = (words.iter().enumerate().peekable(), false, false);
        while let Some((at, word)) = rest.next() {
            let text = if spec.bare_first_flags && at == 0 && !word.text.starts_with('-') {
                &format!("-{}", word.text)
            } else {
                &word.text
            };
            read.uncertain |= word.may_be_flag && !ended && !dashes;
            if word.is("--") && !dashes && !ended {
                // What follows is still read for flags: this may be the value of one that the table lacks.
                dashes = true;
                read.uncertain |=
                    spec.whole_flags && words[at..].iter().any(|word| word.may_be_flag);
                continue;
            }
            let is_flag = !ended && text.len() > 1 && text.starts_with('-');
            if !is_flag || dashes {
                if stop {
                    read.end = at;
                    break;
                }
                ended |= spec.first_operand_ends_flags;
                read.operands
                    .extend((!(spec.plus_is_flag && text.starts_with('+'))).then(|| word.clone()));
            }
            if !is_flag {
                continue;
            }
            let mut next = || {
                // The table may be wrong that this flag takes a value, so what looks like a flag is read as one.
                let is_value = |text: &str| {
                    text == "--"
                        || !text
                            .strip_prefix('-')
                            .is_some_and(|rest| rest.starts_with(|c: char| !c.is_ascii_digit()))
                };
                let value = rest
                    .next_if(|(_, value)| is_value(&value.text))
                    .map(|(_, value)| value.clone());
                read.uncertain |=
                    value.as_ref().is_some_and(|value| value.may_split && value.may_be_flag);
                value
            };
            if text.starts_with("--") || spec.whole_flags {
                read.flags.push(match text.split_once('=') {
                    Some((flag, value)) => (flag.to_owned(), Some(word.with_text(value))),
                    None => (text.clone(), takes_value(text).then(&mut next).flatten()),
                });
                continue;
            }
            for (offset, letter) in text.char_indices().skip(1) {
                let (flag, attached) = (format!("-{letter}"), &text[offset + letter.len_utf8()..]);
                let (has_value, last) = (takes_value(&flag), spec.in_place.has(&flag));
                let value = has_value.then(|| {
                    if attached.is_empty() { next() } else { Some(word.with_text(attached)) }
                });
                read.flags.extend(
                    (!letter.is_ascii_digit()
                        || spec.only.as_ref().is_some_and(|only| only.has(&flag)))
                    .then(|| (flag, value.flatten())),
                );
                if has_value || last {
                    break;
                }
            }
        }
        read
    }

    pub(super) fn any(&self, list: &Words) -> bool {
        self.flags.iter().any(|(flag, _)| names(list, flag))
    }

    /// Unlike [`Arguments::any`], for flags that vouch for a command: a beginning is not enough.
    pub(super) fn any_exactly(&self, list: &Words) -> bool {
        self.flags.iter().any(|(flag, _)| list.has(flag))
    }

    pub(super) fn values(&self, wanted: impl Fn(&str) -> bool) -> Vec<Word> {
        self.flags
            .iter()
            .filter(|(flag, _)| wanted(flag))
            .map(|(_, value)| value.clone().unwrap_or_else(|| Word::anything("")))
            .collect()
    }

    /// Whether every flag is one that the entry names as harmless.
    pub(super) fn all_listed(&self, spec: &Spec) -> bool {
        let lists =
            [spec.only.as_ref(), spec.needs.as_ref(), Some(&spec.values), Some(&spec.lists)];
        self.flags.iter().all(|(flag, _)| lists.iter().flatten().any(|list| list.has(flag)))
    }
}
