//! The pattern of a `shell:` rule, read by the parser that reads commands.

use std::path::{Path, PathBuf};

use brush_parser::ast::{AndOr, Command, CommandPrefixOrSuffixItem as Item, SimpleCommand};

use super::Surroundings;
use super::parse::parse_script;
use super::simple::{items_of, written_word};
use super::walker::Walker;
use super::word::Word;

#[derive(Debug, Default, PartialEq)]
pub struct ShellPattern {
    pub commands: Vec<CommandPattern>,
    /// The paths that it redirects to.
    pub writes: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub struct CommandPattern {
    /// Spelled as a part of a command is, with its wildcards.
    pub text: String,
    /// It comes after a `|`.
    pub piped: bool,
}

impl ShellPattern {
    /// `None` unless it is simple commands, joined by pipes or chains. `home` is what `~` means.
    pub fn read(pattern: &str, home: Option<&Path>) -> Option<Self> {
        // Claude Code's prefixes may end inside quotes.
        let closed = |quote| parse_script(&format!("{pattern}{quote}"));
        let program = parse_script(pattern).or_else(|| closed('"')).or_else(|| closed('\''))?;
        let surroundings = OnlyHome(home);
        let mut walker = Walker::new(Path::new("/"), &surroundings);
        walker.folders = vec![None];
        let mut read = Self::default();
        for chain in program.complete_commands.iter().flat_map(|list| &list.0).map(|item| &item.0) {
            let later = chain.additional.iter().map(|(AndOr::And(next) | AndOr::Or(next))| next);
            for pipeline in [&chain.first].into_iter().chain(later) {
                for (position, command) in pipeline.seq.iter().enumerate() {
                    let text = match command {
                        Command::Simple(simple) => read.words_of(&mut walker, simple),
                        Command::Function(function) => format!("{}()", function.fname.value),
                        _ => return None,
                    };
                    if !text.is_empty() {
                        read.commands.push(CommandPattern { text, piped: position > 0 });
                    }
                }
            }
        }
        if read == Self::default() { None } else { Some(read) }
    }

    /// Keeps the command's redirects, and returns its words.
    fn words_of(&mut self, walker: &mut Walker<'_>, simple: &SimpleCommand) -> String {
        let mut words = Vec::new();
        for item in items_of(simple) {
            match &item {
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    words.extend(walker.expand(&word.value))
                }
                Item::ProcessSubstitution(..) => words.push(Word::literal("/dev/fd/63")),
                Item::IoRedirect(redirect) => {
                    let targets = written_word(redirect).map(|word| walker.expand(&word.value));
                    let texts = targets.into_iter().flatten().map(|word| word.text);
                    self.writes.extend(texts.filter(|text| is_file(text)));
                }
            }
        }
        Word::join(&words)
    }
}

fn is_file(target: &str) -> bool {
    target != "/dev/null" && !target.chars().all(|c| c.is_ascii_digit() || c == '-')
}

/// A rule is the same wherever it is read.
struct OnlyHome<'a>(Option<&'a Path>);

impl Surroundings for OnlyHome<'_> {
    fn variable(&self, name: &str) -> Option<PathBuf> {
        if name == "HOME" { self.0.map(Path::to_owned) } else { None }
    }

    fn exists(&self, _: &Path) -> bool {
        false
    }

    fn is_folder(&self, _: &Path) -> bool {
        false
    }

    fn holds_flag_like_name(&self, _: &Path) -> bool {
        false
    }

    fn text_of(&self, _: &Path) -> Option<String> {
        None
    }
}
