//! What a shell command would do, as far as its text shows. It knows no session and no permission.
//!
//! [`analyse`] parses the text (`parse`) and walks its tree (`walk`). For each simple command it
//! expands the words (`expand`), notes the redirects (`simple`), and works out the program's effect
//! (`command`): through any wrapper or inner shell (`wrappers`, `exec`), then by the tables (`listed`,
//! `services`). Last it notes the files that the command reads (`reads`, `search_arguments`, `find`).
//!
//! A rule's pattern goes through the same parser (`pattern`), and is compared by its `meaning` (`comparison`).

mod arguments;
mod command;
mod comparison;
mod exec;
mod expand;
mod find;
mod help;
mod listed;
mod meaning;
mod own;
mod parse;
mod patches;
mod pattern;
mod reads;
mod scripts;
mod search;
mod search_arguments;
mod services;
mod simple;
mod spellings;
mod statements;
mod table;
mod variables;
mod walk;
mod walker;
mod word;
mod wrappers;
mod writes;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub use comparison::Comparison;
pub use exec::{beginnings_of, command_text};
pub use meaning::Meaning;
pub use patches::patched_files;
pub use pattern::{CommandPattern, ShellPattern};
pub use search::{Printed, Search, SearchFilter, Searcher};
pub use spellings::has_several_names;

use crate::base::words;

/// Stands for the new file or folder that `mktemp` makes, whose name is known only when it runs.
pub const MKTEMP_PATH: &str = "/tmp/tmp.XXXXXXXXXX";

words! {
    /// What one part of a command is known to do. Later ones are worse.
    CommandEffect, "effect of a command" {
        ReadOnly = "read_only",
        /// It only reads the service that its program is signed in to.
        ReadsService = "reads_service",
        Unknown = "unknown",
        /// `assent exec --network`, apart from the command inside it.
        OpensNetwork = "opens_network",
        /// It evidently changes something on a service or another host.
        Sends = "sends",
        /// It could not be parsed, or its name is known only when it runs. No allow rule fits it.
        Opaque = "opaque",
        /// It writes the paths that it names, and does nothing else.
        NamedWrites = "named_writes",
        Changes = "changes",
        Interactive = "interactive",
        /// One of Assent's own changing commands.
        Governs = "governs",
    }
}

impl CommandEffect {
    pub fn only_reads(self) -> bool {
        matches!(self, Self::ReadOnly | Self::ReadsService)
    }
}

/// One simple command. `via` is the whole of it, where `text` leaves out wrappers, variables or a path.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub text: String,
    pub via: Option<String>,
    pub effect: CommandEffect,
    /// It takes the output of an earlier part, through a pipe or a substitution.
    pub piped: bool,
    /// The kernel will hold it to the session's permissions.
    pub confined: bool,
}

/// What a command may do with a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    /// It uses the name, or facts such as the size, and shows nothing of the contents.
    Name,
    /// A word that may name a file to read.
    Mention,
    /// A file that it shows, whether or not that is there now.
    Show,
    /// A mention, by a command that may read all that is inside a folder.
    Search,
    Write,
    Redirect,
    MakeFolder,
    /// A write that reaches everything beneath a folder, as `mv` and `chmod` may.
    Remove,
    /// The same, and nothing is left of it: `rm -r`.
    Delete,
}

impl Touch {
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Redirect | Self::MakeFolder) || self.removes()
    }

    pub fn removes(self) -> bool {
        matches!(self, Self::Remove | Self::Delete)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Operand {
    /// Absolute. `None` if it is known only when the command runs.
    pub path: Option<PathBuf>,
    pub touch: Touch,
    pub glob: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Analysis {
    pub parts: Vec<Part>,
    pub operands: Vec<Operand>,
    pub searches: Vec<Search>,
    /// The hosts that it evidently reaches. One that it does not name is empty.
    pub hosts: Vec<String>,
    /// The here-documents that an interpreter would run.
    pub scripts: Vec<String>,
    pub confined_commands: Vec<ConfinedCommand>,
}

/// A command that is handed to Assent to confine, as [`command_text`] or a host spells it.
#[derive(Clone, Debug, PartialEq)]
pub enum ConfinedCommand {
    Whole(String),
    /// The first words of one that has a glob or a variable, and so will have another text when it starts.
    Beginning(String),
}

/// What the analysis may ask about the place where the command would run.
pub trait Surroundings {
    /// The value of a variable that names a folder of interest, such as `HOME`.
    fn variable(&self, name: &str) -> Option<PathBuf>;
    fn exists(&self, path: &Path) -> bool;
    fn is_folder(&self, path: &Path) -> bool;
    /// Whether a folder holds a name that starts with a dash, which a glob would turn into a flag.
    fn holds_flag_like_name(&self, folder: &Path) -> bool;
    /// Whether the log would mask some of a text.
    fn holds_secret(&self, _: &str) -> bool {
        false
    }
    /// The text of a regular file that is not too large.
    fn text_of(&self, path: &Path) -> Option<String>;
    /// Whether what is typed after `--session` names the session whose command this is.
    fn is_own_session(&self, _: &str) -> bool {
        false
    }
    /// Whether a path is Assent's own binary.
    fn is_own_program(&self, _: &Path) -> bool {
        false
    }
    fn is_in_project(&self, _: &Path) -> bool {
        false
    }
    /// Whether `assent exec` would run a command for this session.
    fn can_confine(&self) -> bool {
        false
    }
}

/// Whether a part's program takes code to run, so that a here-document is no file's contents to it.
pub fn runs_scripts(part: &str) -> bool {
    command::runs_scripts(part.split(' ').next().unwrap_or_default())
}

/// Whether a part may run whatever it is given: it has a shell, an interpreter, or a runner such as `npx`.
pub(crate) fn runs_any_code(part: &str) -> bool {
    let mut words = part.split(' ');
    let mut spellings = spellings::Spellings::of(words.next().unwrap_or_default());
    let mut is_runner = spellings.operands_before_command().is_some();
    for operand in words {
        spellings.descend(operand);
        is_runner |= spellings.operands_before_command().is_some();
    }
    is_runner || part.split(' ').any(names_an_interpreter)
}

/// Whether a subcommand or a script's name, such as `test` or `test:unit`, says that it builds or checks the project.
pub(crate) fn names_a_check(word: &str) -> bool {
    table::TABLE.checking.has(word.split(':').next().unwrap_or(word))
}

/// Also with a folder or a version, as `/usr/bin/python3.12` has.
fn names_an_interpreter(word: &str) -> bool {
    let name = word.rsplit('/').next().unwrap_or(word);
    let unversioned = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let table = &*table::TABLE;
    [name, unversioned].iter().any(|name| {
        command::runs_scripts(name) || table.evaluating.has(name) || table.databases.has(name)
    })
}

/// Parses the tables of commands now, and not when the first command is analysed.
pub fn load_tables() {
    LazyLock::force(&table::TABLE);
    LazyLock::force(&spellings::SPELLINGS);
}

pub fn analyse(command: &str, cwd: &Path, surroundings: &dyn Surroundings) -> Analysis {
    let mut walker = walker::Walker::new(cwd, surroundings);
    walker.script(command);
    walker.found
}

/// The same for a command that is confined as a whole.
pub fn analyse_confined(command: &str, cwd: &Path, surroundings: &dyn Surroundings) -> Analysis {
    let mut walker = walker::Walker::new(cwd, surroundings);
    walker.is_confined = true;
    walker.found.confined_commands.push(ConfinedCommand::Whole(command.into()));
    walker.script(command);
    walker.found
}

/// PowerShell and bash agree only on plain words and pipes. Any other text is opaque, and is read
/// as bash only to find what a deny rule or a protected path would stop.
pub fn analyse_powershell(command: &str, cwd: &Path, surroundings: &dyn Surroundings) -> Analysis {
    let mut walker = walker::Walker::new(cwd, surroundings);
    if !command.chars().all(|c| c.is_ascii_alphanumeric() || " -_./=|".contains(c)) {
        walker.part(command.lines().next().unwrap_or_default(), None, CommandEffect::Opaque);
    }
    walker.script(&command.replace('\\', "/"));
    walker.found
}
