//! The kinds of action, each with its fields.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Role;
use crate::base::SessionId;

/// An action as it is given, with `String`, or as it is recorded, with masked text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    tag = "kind",
    rename_all = "snake_case",
    try_from = "AnyFields<T>",
    bound(deserialize = "T: Deserialize<'de>")
)]
pub enum Operation<T> {
    Read {
        path: T,
    },
    List {
        path: T,
    },
    Search {
        path: T,
        #[serde(skip_serializing_if = "Option::is_none")]
        glob: Option<T>,
        #[serde(skip_serializing_if = "Option::is_none")]
        file_type: Option<T>,
        #[serde(skip_serializing_if = "Option::is_none")]
        pattern: Option<T>,
    },
    Write {
        path: T,
    },
    Move {
        from: T,
        to: T,
    },
    Patch {
        paths: Vec<T>,
    },
    Shell {
        command: T,
    },
    Powershell {
        command: T,
    },
    Mcp {
        server: T,
        tool: T,
    },
    McpResource {
        server: T,
    },
    Network {
        host: T,
    },
    Skill {
        name: T,
    },
    Tool {
        name: T,
    },
    Spawn {
        role: Role,
    },
    FollowUp {
        child: SessionId,
    },
}

/// Every kind's fields. Serde would buffer a tagged enum before it read it, which slows each replay.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AnyFields<T> {
    kind: Kind,
    path: Option<T>,
    from: Option<T>,
    to: Option<T>,
    paths: Option<Vec<T>>,
    command: Option<T>,
    server: Option<T>,
    tool: Option<T>,
    host: Option<T>,
    name: Option<T>,
    glob: Option<T>,
    file_type: Option<T>,
    pattern: Option<T>,
    role: Option<Role>,
    child: Option<SessionId>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Read,
    List,
    Search,
    Write,
    Move,
    Patch,
    Shell,
    Powershell,
    Mcp,
    McpResource,
    Network,
    Skill,
    Tool,
    Spawn,
    FollowUp,
}

impl<T> TryFrom<AnyFields<T>> for Operation<T> {
    type Error = String;

    fn try_from(mut fields: AnyFields<T>) -> Result<Self, String> {
        let operation = fields.take_operation()?;
        if fields.has_any() {
            return Err("the action has a field of another kind of action".into());
        }
        Ok(operation)
    }
}

fn take<T>(field: &mut Option<T>, name: &str) -> Result<T, String> {
    field.take().ok_or_else(|| format!("missing field `{name}`"))
}

impl<T> AnyFields<T> {
    fn take_operation(&mut self) -> Result<Operation<T>, String> {
        let Self { path, command, server, name, .. } = self;
        Ok(match self.kind {
            Kind::Read => Operation::Read { path: take(path, "path")? },
            Kind::List => Operation::List { path: take(path, "path")? },
            Kind::Search => Operation::Search {
                path: take(path, "path")?,
                glob: self.glob.take(),
                file_type: self.file_type.take(),
                pattern: self.pattern.take(),
            },
            Kind::Write => Operation::Write { path: take(path, "path")? },
            Kind::Move => Operation::Move {
                from: take(&mut self.from, "from")?,
                to: take(&mut self.to, "to")?,
            },
            Kind::Patch => Operation::Patch { paths: take(&mut self.paths, "paths")? },
            Kind::Shell => Operation::Shell { command: take(command, "command")? },
            Kind::Powershell => Operation::Powershell { command: take(command, "command")? },
            Kind::Mcp => Operation::Mcp {
                server: take(server, "server")?,
                tool: take(&mut self.tool, "tool")?,
            },
            Kind::McpResource => Operation::McpResource { server: take(server, "server")? },
            Kind::Network => Operation::Network { host: take(&mut self.host, "host")? },
            Kind::Skill => Operation::Skill { name: take(name, "name")? },
            Kind::Tool => Operation::Tool { name: take(name, "name")? },
            Kind::Spawn => Operation::Spawn { role: take(&mut self.role, "role")? },
            Kind::FollowUp => Operation::FollowUp { child: take(&mut self.child, "child")? },
        })
    }

    fn has_any(&self) -> bool {
        let Self { path, from, to, command, server, tool, host, name, .. } = self;
        let texts = [path, from, to, command, server, tool, host, name];
        texts.into_iter().chain([&self.glob, &self.file_type, &self.pattern]).any(Option::is_some)
            || self.paths.is_some()
            || self.role.is_some()
            || self.child.is_some()
    }
}

impl<T> Operation<T> {
    /// The command line, in either shell.
    pub fn command(&self) -> Option<&T> {
        match self {
            Self::Shell { command } | Self::Powershell { command } => Some(command),
            _ => None,
        }
    }

    pub fn map<U>(&self, mut map: impl FnMut(&T) -> U) -> Operation<U> {
        match self {
            Self::Read { path } => Operation::Read { path: map(path) },
            Self::List { path } => Operation::List { path: map(path) },
            Self::Search { path, glob, file_type, pattern } => Operation::Search {
                path: map(path),
                glob: glob.as_ref().map(&mut map),
                file_type: file_type.as_ref().map(&mut map),
                pattern: pattern.as_ref().map(map),
            },
            Self::Write { path } => Operation::Write { path: map(path) },
            Self::Move { from, to } => Operation::Move { from: map(from), to: map(to) },
            Self::Patch { paths } => Operation::Patch { paths: paths.iter().map(map).collect() },
            Self::Shell { command } => Operation::Shell { command: map(command) },
            Self::Mcp { server, tool } => Operation::Mcp { server: map(server), tool: map(tool) },
            Self::Powershell { command } => Operation::Powershell { command: map(command) },
            Self::McpResource { server } => Operation::McpResource { server: map(server) },
            Self::Network { host } => Operation::Network { host: map(host) },
            Self::Skill { name } => Operation::Skill { name: map(name) },
            Self::Tool { name } => Operation::Tool { name: map(name) },
            &Self::Spawn { role } => Operation::Spawn { role },
            &Self::FollowUp { child } => Operation::FollowUp { child },
        }
    }
}

impl<T: fmt::Display> fmt::Display for Operation<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read { path } => write!(f, "read {path}"),
            Self::List { path } => write!(f, "list {path}"),
            Self::Search { path, glob: Some(glob), .. } => write!(f, "search {path} in {glob}"),
            Self::Search { path, .. } => write!(f, "search {path}"),
            Self::Write { path } => write!(f, "write {path}"),
            Self::Move { from, to } => write!(f, "move {from} to {to}"),
            Self::Patch { paths } => write!(f, "patch {}", paths.iter().format(", ")),
            Self::Shell { command } => write!(f, "shell {command}"),
            Self::Mcp { server, tool } => write!(f, "mcp {server}/{tool}"),
            Self::Powershell { command } => write!(f, "powershell {command}"),
            Self::McpResource { server } => write!(f, "read a resource of {server}"),
            Self::Network { host } => write!(f, "network {host}"),
            Self::Skill { name } => write!(f, "skill {name}"),
            Self::Tool { name } => write!(f, "tool {name}"),
            Self::Spawn { role } => write!(f, "spawn {role}"),
            Self::FollowUp { child } => write!(f, "follow up {}", child.short()),
        }
    }
}
