//! A search of a folder: which files it would open, and what it would print of them.

use std::path::PathBuf;

use itertools::Itertools;
use regex_lite::RegexBuilder;

#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    pub searcher: Searcher,
    /// Absolute. With `glob`, it is a pattern for several.
    pub folder: PathBuf,
    pub glob: bool,
    pub filter: SearchFilter,
    pub printed: Printed,
}

/// Who searches, which decides how a file is left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Searcher {
    Grep,
    Ripgrep,
    Ag,
    GitGrep,
    Diff,
    Find,
    /// A host's own tool, which takes globs.
    Tool,
}

/// Which files are opened, in ripgrep's terms.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SearchFilter {
    pub takes_hidden: bool,
    /// Those that `.gitignore` and its like name.
    pub takes_ignored: bool,
    pub follows_links: bool,
    /// The last that fits a file decides, and one that starts with `!` leaves it out.
    pub globs: Vec<String>,
    /// Where a glob with a `/` starts, if not at the folder that is searched.
    pub globs_from: Option<PathBuf>,
    /// ripgrep's names for kinds of file, such as `py`.
    pub types: Vec<String>,
    pub max_depth: Option<usize>,
}

/// What a search prints of a file that it opens.
#[derive(Clone, Debug, PartialEq)]
pub enum Printed {
    /// Its name, or a count.
    Nothing,
    /// The lines that match this regular expression.
    Lines(String),
    Anything,
}

impl SearchFilter {
    pub(super) fn everything() -> Self {
        Self { takes_hidden: true, takes_ignored: true, ..Self::default() }
    }
}

impl Printed {
    /// Whether any of a file's text would be shown. In doubt, it would.
    pub fn shows(&self, text: impl FnOnce() -> Option<String>) -> bool {
        match self {
            Self::Nothing => false,
            Self::Anything => true,
            Self::Lines(pattern) => {
                let regex = RegexBuilder::new(pattern).case_insensitive(true).build();
                let (Ok(regex), Some(text)) = (regex, text()) else { return true };
                text.split('\n').any(|line| regex.is_match(line) || regex.is_match(line.trim_end()))
            }
        }
    }
}

impl Searcher {
    /// What to add to the search to leave out these names. A folder's ends with `/`.
    pub fn exclusion(self, names: &[String]) -> String {
        let one = |name: &String| {
            let bare = name.trim_end_matches('/');
            match self {
                Self::Grep if name.ends_with('/') => quote(&format!("--exclude-dir={bare}")),
                Self::Grep | Self::Diff => quote(&format!("--exclude={bare}")),
                Self::Ripgrep => format!("-g {}", quote(&format!("!{bare}"))),
                Self::Ag => format!("--ignore {}", quote(bare)),
                Self::GitGrep if name.ends_with('/') => quote(&format!(":!*{name}*")),
                Self::GitGrep => quote(&format!(":!*{name}")),
                Self::Find if name.ends_with('/') => {
                    format!("! -path {}", quote(&format!("*/{name}*")))
                }
                Self::Find => format!("! -name {}", quote(name)),
                Self::Tool => format!("!{bare}"),
            }
        };
        let words = names.iter().map(one).join(" ");
        if self == Self::Tool { format!("glob: {words}") } else { words }
    }
}

fn quote(word: &str) -> String {
    if word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.=/".contains(c)) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
