//! What an action comes down to, once paths are resolved and commands parsed. A receipt keeps these.

use serde::{Deserialize, Serialize};

use crate::Role;
use crate::shell::Conduct;
use crate::words::words;

words! {
    /// Why a path cannot be used, whatever the permissions.
    Snag, "snag" { Protected = "protected", Dangling = "dangling", Device = "device", Unresolvable = "unresolvable", }
}

/// A path: relative if it is in the workspace, else absolute.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place<T> {
    /// As written, with `.` and `..` worked out. `None` if it is known only when a command runs.
    pub path: Option<T>,
    /// After links, where that differs.
    #[serde(default = "none", skip_serializing_if = "Option::is_none")]
    pub real: Option<T>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub snag: Option<Snag>,
    /// Everything beneath it is touched too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tree: bool,
}

fn none<T>() -> Option<T> {
    None
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Need<T> {
    Run {
        text: T,
        #[serde(default = "none", skip_serializing_if = "Option::is_none")]
        via: Option<T>,
        is: Conduct,
    },
    Write(Place<T>),
    Read(Place<T>),
    /// `server/tool`.
    Mcp(T),
    Network(T),
    /// A child of this role is set to work, at this depth if it is new.
    Child {
        role: Role,
        depth: Option<u64>,
    },
}

impl<T: AsRef<str>> Place<T> {
    /// The path as written, then after links.
    pub fn forms(&self) -> impl Iterator<Item = &str> + Clone {
        self.path.iter().chain(&self.real).map(AsRef::as_ref)
    }
}

impl<T: AsRef<str>> Need<T> {
    /// The path, command, tool, host or role that it is about.
    pub fn subject(&self) -> Option<&str> {
        match self {
            Self::Read(place) | Self::Write(place) => place.forms().next(),
            Self::Run { text, .. } | Self::Mcp(text) | Self::Network(text) => {
                Some(text.as_ref()).filter(|text| !text.is_empty())
            }
            Self::Child { role, .. } => Some(role.as_str()),
        }
    }

    pub fn map<U>(&self, mut map: impl FnMut(&T) -> U) -> Need<U> {
        let mut place = |Place { path, real, snag, tree }: &Place<T>| Place {
            path: path.as_ref().map(&mut map),
            real: real.as_ref().map(&mut map),
            snag: *snag,
            tree: *tree,
        };
        match self {
            Self::Write(at) => Need::Write(place(at)),
            Self::Read(at) => Need::Read(place(at)),
            Self::Run { text, via, is } => {
                Need::Run { text: map(text), via: via.as_ref().map(map), is: *is }
            }
            Self::Mcp(name) => Need::Mcp(map(name)),
            Self::Network(host) => Need::Network(map(host)),
            &Self::Child { role, depth } => Need::Child { role, depth },
        }
    }
}
