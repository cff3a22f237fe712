//! What an action comes down to, once paths are resolved and commands parsed. A receipt keeps these.

use serde::{Deserialize, Serialize};

use super::Role;
use crate::base::words;
use crate::shell::CommandEffect;

words! {
    /// Why a path cannot be used, whatever the permissions.
    PathProblem, "problem with a path" {
        Protected = "protected",
        Dangling = "dangling",
        Device = "device",
        Unresolvable = "unresolvable",
    }
}

words! {
    /// How a command writes a path, where a rule or a reason tells that apart.
    WriteKind, "kind of write" {
        Redirect = "redirect",
        MakeFolder = "make_folder",
        Delete = "delete",
    }
}

/// A path: relative if it is in the workspace, else absolute.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ResolvedPath<T> {
    /// As written, with `.` and `..` worked out. `None` if it is known only when a command runs.
    pub path: Option<T>,
    /// After links, where that differs.
    #[serde(default = "none", skip_serializing_if = "Option::is_none")]
    pub real: Option<T>,
    #[serde(default, skip_serializing_if = "Option::is_none", rename = "snag")]
    pub problem: Option<PathProblem>,
    /// Everything beneath it is touched too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tree: bool,
    /// For a path in another worktree of the session's repository, the same one in the session's own.
    #[serde(default = "none", skip_serializing_if = "Option::is_none")]
    pub counterpart: Option<T>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub how: Option<WriteKind>,
}

/// Plain `default` would want every `T` to have one.
fn none<T>() -> Option<T> {
    None
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Requirement<T> {
    /// One simple command. `via` is the whole of it, where `text` leaves out wrappers, variables or a path.
    Run {
        text: T,
        #[serde(default = "none", skip_serializing_if = "Option::is_none")]
        via: Option<T>,
        #[serde(rename = "is")]
        effect: CommandEffect,
        /// It takes the output of an earlier one.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        piped: bool,
        /// The kernel holds it to the session's permissions.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        confined: bool,
    },
    Write(ResolvedPath<T>),
    Read(ResolvedPath<T>),
    /// A file that a search would open, and that a deny or ask rule is about.
    Found {
        file: ResolvedPath<T>,
        /// The search would print some of it.
        shown: bool,
        /// What to add to the search to leave out every such file.
        exclusion: T,
    },
    /// A search of a folder that has too many files to check. `shown` is as above.
    UncheckedFolder {
        folder: T,
        shown: bool,
    },
    /// `server/tool`.
    Mcp(T),
    /// A resource of this MCP server is read.
    McpResource(T),
    Network(T),
    Skill(T),
    /// A host's name for the kind of sub-agent that it starts.
    Agent(T),
    /// A host's name for the tool that is called. The other requirements say what it does.
    Tool(T),
    /// A host's tool of which nothing is known.
    UnknownTool(T),
    /// A child of this role is set to work, at this depth if it is new.
    Child {
        role: Role,
        depth: Option<u64>,
    },
}

impl<T> ResolvedPath<T> {
    /// One that leads through no link, and has nothing else to note.
    pub fn plain(path: Option<T>) -> Self {
        Self { path, real: None, problem: None, tree: false, counterpart: None, how: None }
    }

    fn map<U>(&self, mut map: impl FnMut(&T) -> U) -> ResolvedPath<U> {
        ResolvedPath {
            path: self.path.as_ref().map(&mut map),
            real: self.real.as_ref().map(&mut map),
            problem: self.problem,
            tree: self.tree,
            counterpart: self.counterpart.as_ref().map(map),
            how: self.how,
        }
    }
}

impl<T: AsRef<str>> ResolvedPath<T> {
    /// The path as written, then after links.
    pub fn forms(&self) -> impl Iterator<Item = &str> + Clone {
        self.path.iter().chain(&self.real).map(AsRef::as_ref)
    }

    /// Whether the path is known, and passes both as written and after links.
    pub(crate) fn all_forms(&self, passes: impl Fn(&str) -> bool) -> bool {
        self.path.is_some() && self.forms().all(passes)
    }
}

impl<T: AsRef<str>> Requirement<T> {
    pub fn is_command(&self) -> bool {
        matches!(self, Self::Run { .. })
    }

    /// Whether its text shows that it cannot do without the network.
    pub fn needs_network(&self) -> bool {
        matches!(self, Self::Network(_) | Self::Run { effect: CommandEffect::Sends, .. })
    }

    /// The path, command, tool, host or role that it is about.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Read(path) | Self::Write(path) | Self::Found { file: path, .. } => {
                path.forms().next()
            }
            Self::Run { text, .. }
            | Self::UncheckedFolder { folder: text, .. }
            | Self::Mcp(text)
            | Self::McpResource(text)
            | Self::Network(text)
            | Self::Skill(text)
            | Self::Agent(text)
            | Self::Tool(text)
            | Self::UnknownTool(text) => Some(text.as_ref()).filter(|text| !text.is_empty()),
            Self::Child { role, .. } => Some(role.as_str()),
        }
    }

    pub fn is_redirect(&self) -> bool {
        matches!(self, Self::Write(ResolvedPath { how: Some(WriteKind::Redirect), .. }))
    }

    pub fn map<U>(&self, mut map: impl FnMut(&T) -> U) -> Requirement<U> {
        match self {
            Self::Write(path) => Requirement::Write(path.map(map)),
            Self::Read(path) => Requirement::Read(path.map(map)),
            Self::Found { file, shown, exclusion } => Requirement::Found {
                file: file.map(&mut map),
                shown: *shown,
                exclusion: map(exclusion),
            },
            Self::Run { text, via, effect, piped, confined } => Requirement::Run {
                text: map(text),
                via: via.as_ref().map(map),
                effect: *effect,
                piped: *piped,
                confined: *confined,
            },
            Self::UncheckedFolder { folder, shown } => {
                Requirement::UncheckedFolder { folder: map(folder), shown: *shown }
            }
            Self::Mcp(name) => Requirement::Mcp(map(name)),
            Self::McpResource(server) => Requirement::McpResource(map(server)),
            Self::Network(host) => Requirement::Network(map(host)),
            Self::Skill(name) => Requirement::Skill(map(name)),
            Self::Agent(name) => Requirement::Agent(map(name)),
            Self::Tool(name) => Requirement::Tool(map(name)),
            Self::UnknownTool(name) => Requirement::UnknownTool(map(name)),
            &Self::Child { role, depth } => Requirement::Child { role, depth },
        }
    }
}
