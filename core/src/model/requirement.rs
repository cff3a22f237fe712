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
    },
    Write(ResolvedPath<T>),
    Read(ResolvedPath<T>),
    /// `server/tool`.
    Mcp(T),
    Network(T),
    /// A child of this role is set to work, at this depth if it is new.
    Child {
        role: Role,
        depth: Option<u64>,
    },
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

    /// The path, command, tool, host or role that it is about.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Read(path) | Self::Write(path) => path.forms().next(),
            Self::Run { text, .. } | Self::Mcp(text) | Self::Network(text) => {
                Some(text.as_ref()).filter(|text| !text.is_empty())
            }
            Self::Child { role, .. } => Some(role.as_str()),
        }
    }

    pub fn map<U>(&self, mut map: impl FnMut(&T) -> U) -> Requirement<U> {
        let mut map_path =
            |ResolvedPath { path, real, problem, tree }: &ResolvedPath<T>| ResolvedPath {
                path: path.as_ref().map(&mut map),
                real: real.as_ref().map(&mut map),
                problem: *problem,
                tree: *tree,
            };
        match self {
            Self::Write(at) => Requirement::Write(map_path(at)),
            Self::Read(at) => Requirement::Read(map_path(at)),
            Self::Run { text, via, effect } => {
                Requirement::Run { text: map(text), via: via.as_ref().map(map), effect: *effect }
            }
            Self::Mcp(name) => Requirement::Mcp(map(name)),
            Self::Network(host) => Requirement::Network(map(host)),
            &Self::Child { role, depth } => Requirement::Child { role, depth },
        }
    }
}
