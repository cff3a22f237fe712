//! A word after quotes and expansions, as far as it can be known before the command runs.

use std::path::{Path, PathBuf};

use itertools::Itertools;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Word {
    /// With the source text of whatever is not known.
    pub(super) text: String,
    pub(super) known: bool,
    /// The shell would match it against file names.
    pub(super) glob: bool,
    /// When it runs, it may turn out to be a flag.
    pub(super) may_be_flag: bool,
    /// When it runs, it may turn out to be several words.
    pub(super) may_split: bool,
    /// All of it is one name or number that a command will print.
    pub(super) is_name: bool,
}

impl Word {
    pub(super) fn literal(text: impl Into<String>) -> Self {
        Self { text: text.into(), known: true, ..Self::default() }
    }

    /// Any number of words, each of which may be anything.
    pub(super) fn anything(text: impl Into<String>) -> Self {
        Self { text: text.into(), may_be_flag: true, may_split: true, ..Self::default() }
    }

    /// The same word with other text, such as the value after a flag's `=`.
    pub(super) fn with_text(&self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..*self }
    }

    pub(super) fn is(&self, text: &str) -> bool {
        self.known && self.text == text
    }

    /// The words as a rule sees them: quoted only where one holds a space.
    pub(super) fn join(words: &[Self]) -> String {
        let one = |word: &Self| {
            if word.known && word.text.contains(char::is_whitespace) {
                format!("'{}'", word.text)
            } else {
                word.text.clone()
            }
        };
        words.iter().map(one).join(" ")
    }

    pub(super) fn join_bare(words: &[Self]) -> String {
        words.iter().map(|word| word.text.as_str()).join(" ")
    }

    /// The path that it names for a shell in `folder`, if that can be known.
    pub(super) fn as_path_from(&self, folder: Option<&Path>) -> Option<PathBuf> {
        if !self.known {
            return None;
        }
        if self.text.starts_with('/') {
            return Some(PathBuf::from(&self.text));
        }
        Some(folder?.join(&self.text))
    }

    pub(super) fn push_known(&mut self, text: &str) {
        self.is_name = false;
        self.text += text;
    }

    /// Adds a piece whose value is known only when the command runs.
    pub(super) fn push_unknown(&mut self, source: &str, quoted: bool) {
        self.may_be_flag |= !quoted
            || self.text.is_empty()
            || self.text.starts_with('-') && !self.text.contains('=');
        self.may_split |= !quoted;
        self.known = false;
        self.is_name = false;
        self.text += source;
    }

    /// The same for a value that starts with no dash, and is not split.
    pub(super) fn push_unknown_name(&mut self, source: &str) {
        self.may_be_flag |= self.text.starts_with('-') && !self.text.contains('=');
        self.is_name = self.text.is_empty();
        self.known = false;
        self.text += source;
    }

    /// Whether it starts with another command's output.
    pub(super) fn is_substituted(&self) -> bool {
        !self.known && (self.text.starts_with("$(") || self.text.starts_with('`'))
    }
}
