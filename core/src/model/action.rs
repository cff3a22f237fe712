//! What a model is about to do, as a host tells it.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Role;
use crate::base::SessionId;

/// Something that a model is about to do. Relative paths start at its `cwd`, else at the workspace.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Action {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) cwd: Option<String>,
    #[serde(flatten)]
    pub(crate) operation: Operation<String>,
}

/// An action as it is given, with `String`, or as it is recorded, with masked text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    tag = "kind",
    rename_all = "snake_case",
    try_from = "AnyFields<T>",
    bound(deserialize = "T: Deserialize<'de>")
)]
pub enum Operation<T> {
    Read { path: T },
    Write { path: T },
    Move { from: T, to: T },
    Patch { paths: Vec<T> },
    Shell { command: T },
    Mcp { server: T, tool: T },
    Network { host: T },
    Spawn { role: Role },
    FollowUp { child: SessionId },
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
    role: Option<Role>,
    child: Option<SessionId>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    Read,
    Write,
    Move,
    Patch,
    Shell,
    Mcp,
    Network,
    Spawn,
    FollowUp,
}

impl<T> TryFrom<AnyFields<T>> for Operation<T> {
    type Error = &'static str;

    fn try_from(mut fields: AnyFields<T>) -> Result<Self, Self::Error> {
        let operation = match fields.kind {
            Kind::Read => Self::Read { path: fields.path.take().ok_or("missing field `path`")? },
            Kind::Write => Self::Write { path: fields.path.take().ok_or("missing field `path`")? },
            Kind::Move => Self::Move {
                from: fields.from.take().ok_or("missing field `from`")?,
                to: fields.to.take().ok_or("missing field `to`")?,
            },
            Kind::Patch => {
                Self::Patch { paths: fields.paths.take().ok_or("missing field `paths`")? }
            }
            Kind::Shell => {
                Self::Shell { command: fields.command.take().ok_or("missing field `command`")? }
            }
            Kind::Mcp => Self::Mcp {
                server: fields.server.take().ok_or("missing field `server`")?,
                tool: fields.tool.take().ok_or("missing field `tool`")?,
            },
            Kind::Network => {
                Self::Network { host: fields.host.take().ok_or("missing field `host`")? }
            }
            Kind::Spawn => Self::Spawn { role: fields.role.take().ok_or("missing field `role`")? },
            Kind::FollowUp => {
                Self::FollowUp { child: fields.child.take().ok_or("missing field `child`")? }
            }
        };
        let has_other_field = [
            fields.path,
            fields.from,
            fields.to,
            fields.command,
            fields.server,
            fields.tool,
            fields.host,
        ]
        .iter()
        .any(Option::is_some)
            || fields.paths.is_some()
            || fields.role.is_some()
            || fields.child.is_some();
        if has_other_field {
            return Err("the action has a field of another kind of action");
        }
        Ok(operation)
    }
}

impl<'de> Deserialize<'de> for Action {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut fields = serde_json::Map::deserialize(deserializer)?;
        let cwd = fields.remove("cwd").unwrap_or_default();
        let read = || {
            Ok(Self {
                cwd: serde_json::from_value(cwd)?,
                operation: serde_json::from_value(fields.into())?,
            })
        };
        read().map_err(|error: serde_json::Error| serde::de::Error::custom(error))
    }
}

#[cfg(feature = "schema")]
impl schemars::JsonSchema for Action {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Action".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let samples = [
            Self::read(""),
            Self::write(""),
            Self::moving("", ""),
            Self::patch([""]),
            Self::shell(""),
            Self::mcp("", ""),
            Self::network(""),
        ];
        schemars::json_schema!({ "oneOf": samples.map(schema_like) })
    }
}

/// The schema of the actions that are of one kind with `sample`.
#[cfg(feature = "schema")]
fn schema_like(sample: Action) -> serde_json::Value {
    use serde_json::{Value, json};
    let text = json!({ "type": "string" });
    let mut properties = json!({ "cwd": text });
    let mut required = Vec::new();
    for (name, value) in json!(sample).as_object().into_iter().flatten() {
        properties[name] = match value {
            _ if name == "kind" => json!({ "const": value }),
            Value::Array(_) => json!({ "type": "array", "items": text }),
            _ => text.clone(),
        };
        required.push(name.clone());
    }
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

impl Action {
    pub(crate) fn of(operation: Operation<String>) -> Self {
        Self { cwd: None, operation }
    }

    /// Reading a file, or listing or searching a folder.
    pub fn read(path: impl Into<String>) -> Self {
        Self::of(Operation::Read { path: path.into() })
    }

    /// Creating, changing or deleting a file.
    pub fn write(path: impl Into<String>) -> Self {
        Self::of(Operation::Write { path: path.into() })
    }

    /// Moving a file or a folder.
    pub fn moving(from: impl Into<String>, to: impl Into<String>) -> Self {
        Self::of(Operation::Move { from: from.into(), to: to.into() })
    }

    /// Creating, changing or deleting several files at once.
    pub fn patch(paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::of(Operation::Patch { paths: paths.into_iter().map(Into::into).collect() })
    }

    /// Running a command line.
    pub fn shell(command: impl Into<String>) -> Self {
        Self::of(Operation::Shell { command: command.into() })
    }

    /// Calling a tool of an MCP server.
    pub fn mcp(server: impl Into<String>, tool: impl Into<String>) -> Self {
        Self::of(Operation::Mcp { server: server.into(), tool: tool.into() })
    }

    /// Reaching a host, given by name or by URL.
    pub fn network(host: impl Into<String>) -> Self {
        Self::of(Operation::Network { host: host.into() })
    }

    /// The folder that it starts from.
    pub fn cwd(self, cwd: impl Into<String>) -> Self {
        Self { cwd: Some(cwd.into()), ..self }
    }
}

impl<T> Operation<T> {
    pub fn map<U>(&self, mut map: impl FnMut(&T) -> U) -> Operation<U> {
        match self {
            Self::Read { path } => Operation::Read { path: map(path) },
            Self::Write { path } => Operation::Write { path: map(path) },
            Self::Move { from, to } => Operation::Move { from: map(from), to: map(to) },
            Self::Patch { paths } => Operation::Patch { paths: paths.iter().map(map).collect() },
            Self::Shell { command } => Operation::Shell { command: map(command) },
            Self::Mcp { server, tool } => Operation::Mcp { server: map(server), tool: map(tool) },
            Self::Network { host } => Operation::Network { host: map(host) },
            &Self::Spawn { role } => Operation::Spawn { role },
            &Self::FollowUp { child } => Operation::FollowUp { child },
        }
    }
}

impl<T: fmt::Display> fmt::Display for Operation<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read { path } => write!(f, "read {path}"),
            Self::Write { path } => write!(f, "write {path}"),
            Self::Move { from, to } => write!(f, "move {from} to {to}"),
            Self::Patch { paths } => write!(f, "patch {}", paths.iter().format(", ")),
            Self::Shell { command } => write!(f, "shell {command}"),
            Self::Mcp { server, tool } => write!(f, "mcp {server}/{tool}"),
            Self::Network { host } => write!(f, "network {host}"),
            Self::Spawn { role } => write!(f, "spawn {role}"),
            Self::FollowUp { child } => write!(f, "follow up {}", child.short()),
        }
    }
}
