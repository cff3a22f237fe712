//! What a shell command would do, as far as its text shows. It knows no session and no permission.
//!
//! [`analyse`] parses the text (`parse`) and walks its tree (`walk`). For each simple command it
//! expands the words (`expand`), notes the redirects (`simple`), and works out the program's effect
//! (`command`): through any wrapper or inner shell (`wrappers`), then by the table (`listed`).

mod arguments;
mod command;
mod expand;
mod listed;
mod own;
mod parse;
mod scripts;
mod simple;
mod table;
mod walk;
mod walker;
mod word;
mod wrappers;
mod writes;

use std::path::{Path, PathBuf};

use crate::base::words;

words! {
    /// What one part of a command is known to do. Later ones are worse.
    CommandEffect, "effect of a command" {
        ReadOnly = "read_only",
        Unknown = "unknown",
        /// It could not be parsed, or its name is known only when it runs. No allow rule fits it.
        Opaque = "opaque",
        Changes = "changes",
        Interactive = "interactive",
        /// One of Assent's own changing commands.
        Governs = "governs",
    }
}

/// One simple command. `via` is the whole of it, where `text` leaves out wrappers, variables or a path.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub text: String,
    pub via: Option<String>,
    pub effect: CommandEffect,
}

/// What a command may do with a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Touch {
    /// A word that may name a file.
    Mention,
    /// The same, for a command that may read all that is inside a folder.
    Search,
    Write,
    /// A write that reaches everything beneath a folder.
    Remove,
}

impl Touch {
    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Remove)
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
    /// The hosts that it evidently reaches. One that it does not name is empty.
    pub hosts: Vec<String>,
    /// The here-documents that an interpreter would run.
    pub scripts: Vec<String>,
}

/// What the analysis may ask about the place where the command would run.
pub trait Surroundings {
    /// The value of a variable that names a folder of interest, such as `HOME`.
    fn variable(&self, name: &str) -> Option<PathBuf>;
    fn is_folder(&self, path: &Path) -> bool;
    /// Whether a folder holds a name that starts with a dash, which a glob would turn into a flag.
    fn holds_flag_like_name(&self, folder: &Path) -> bool;
}

/// Whether a part's program takes code to run, so that a here-document is no file's contents to it.
pub fn runs_scripts(part: &str) -> bool {
    command::runs_scripts(part.split(' ').next().unwrap_or_default())
}

pub fn analyse(command: &str, cwd: &Path, surroundings: &dyn Surroundings) -> Analysis {
    let mut walker = walker::Walker::new(cwd, surroundings);
    walker.script(command);
    walker.found
}
