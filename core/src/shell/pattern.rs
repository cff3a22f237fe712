//! The pattern of a `shell:` rule, read by the parser that reads commands.

use std::path::{Path, PathBuf};

use brush_parser::ast::{
    AndOr, Command, CommandPrefixOrSuffixItem as Item, CompoundListItem, IoRedirect,
    SeparatorOperator, SimpleCommand,
};

use super::Surroundings;
use super::parse::parse_script;
use super::simple::{items_of, written_word};
use super::walker::Walker;
use super::word::Word;

#[derive(Debug, Default)]
pub struct ShellPattern {
    pub commands: Vec<CommandPattern>,
    /// The paths that it redirects to.
    pub writes: Vec<String>,
    /// It has a redirect that stores nothing, such as `2>&1`. A command's parts keep no trace of one.
    pub has_idle_redirect: bool,
}

#[derive(Debug)]
pub struct CommandPattern {
    /// Spelled as a part of a command is, with its wildcards.
    pub text: String,
    /// It comes after a `|`.
    pub piped: bool,
}

impl ShellPattern {
    /// `None` unless it is simple commands, joined by pipes or chains, with no `<` or `&`.
    /// `home` is what `~` means.
    pub fn read(pattern: &str, home: Option<&Path>) -> Option<Self> {
        // Claude Code's prefixes may end inside quotes.
        let closed = |quote| parse_script(&format!("{pattern}{quote}"));
        let program = parse_script(pattern).or_else(|| closed('"')).or_else(|| closed('\''))?;
        let surroundings = OnlyHome(home);
        let mut walker = Walker::new(Path::new("/"), &surroundings);
        walker.folders = vec![None];
        let mut read = Self::default();
        for CompoundListItem(chain, end) in
            program.complete_commands.iter().flat_map(|list| &list.0)
        {
            if matches!(end, SeparatorOperator::Async) {
                return None;
            }
            let later = chain.additional.iter().map(|(AndOr::And(next) | AndOr::Or(next))| next);
            for pipeline in [&chain.first].into_iter().chain(later) {
                for (position, command) in pipeline.seq.iter().enumerate() {
                    read.add(&mut walker, command, position > 0)?;
                }
            }
        }
        if read.commands.is_empty() && read.writes.is_empty() { None } else { Some(read) }
    }

    fn add(&mut self, walker: &mut Walker<'_>, command: &Command, piped: bool) -> Option<()> {
        let text = match command {
            Command::Simple(simple) => self.words_of(walker, simple)?,
            Command::Function(function) => format!("{}()", function.fname.value),
            _ => return None,
        };
        if !text.is_empty() {
            self.commands.push(CommandPattern { text, piped });
        }
        Some(())
    }

    /// Keeps the command's redirects, and returns its words.
    fn words_of(&mut self, walker: &mut Walker<'_>, simple: &SimpleCommand) -> Option<String> {
        let mut words = Vec::new();
        for item in items_of(simple) {
            match &item {
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    words.extend(walker.expand(&word.value))
                }
                Item::IoRedirect(redirect) => self.add_redirect(walker, redirect)?,
                Item::ProcessSubstitution(..) => return None,
            }
        }
        Some(Word::join(&words))
    }

    fn add_redirect(&mut self, walker: &mut Walker<'_>, redirect: &IoRedirect) -> Option<()> {
        for target in walker.expand(&written_word(redirect)?.value) {
            if is_file(&target.text) {
                self.writes.push(target.text);
            } else {
                self.has_idle_redirect = true;
            }
        }
        Some(())
    }
}

fn is_file(target: &str) -> bool {
    let is_descriptor = target.starts_with(|c: char| c.is_ascii_digit() || c == '-')
        && target.chars().all(|c| c.is_ascii_digit() || "-*".contains(c));
    !is_descriptor && !target.starts_with("/dev/null")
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
