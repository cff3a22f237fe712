use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Role, SessionId};

/// Something that a model is about to do. Relative paths start at its `cwd`, else at the workspace.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Action {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) cwd: Option<String>,
    #[serde(flatten)]
    pub(crate) asked: Asked<String>,
}

/// An action as it is given, with `String`, or as it is recorded, with masked text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    tag = "kind",
    rename_all = "snake_case",
    try_from = "Fields<T>",
    bound(deserialize = "T: Deserialize<'de>")
)]
pub enum Asked<T> {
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
struct Fields<T> {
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

impl<T> TryFrom<Fields<T>> for Asked<T> {
    type Error = &'static str;

    fn try_from(mut f: Fields<T>) -> Result<Self, Self::Error> {
        let asked = match f.kind {
            Kind::Read => Self::Read { path: f.path.take().ok_or("missing field `path`")? },
            Kind::Write => Self::Write { path: f.path.take().ok_or("missing field `path`")? },
            Kind::Move => Self::Move {
                from: f.from.take().ok_or("missing field `from`")?,
                to: f.to.take().ok_or("missing field `to`")?,
            },
            Kind::Patch => Self::Patch { paths: f.paths.take().ok_or("missing field `paths`")? },
            Kind::Shell => {
                Self::Shell { command: f.command.take().ok_or("missing field `command`")? }
            }
            Kind::Mcp => Self::Mcp {
                server: f.server.take().ok_or("missing field `server`")?,
                tool: f.tool.take().ok_or("missing field `tool`")?,
            },
            Kind::Network => Self::Network { host: f.host.take().ok_or("missing field `host`")? },
            Kind::Spawn => Self::Spawn { role: f.role.take().ok_or("missing field `role`")? },
            Kind::FollowUp => {
                Self::FollowUp { child: f.child.take().ok_or("missing field `child`")? }
            }
        };
        let left =
            [f.path, f.from, f.to, f.command, f.server, f.tool, f.host].iter().any(Option::is_some)
                || f.paths.is_some()
                || f.role.is_some()
                || f.child.is_some();
        if left { Err("the action has a field of another kind of action") } else { Ok(asked) }
    }
}

impl<'de> Deserialize<'de> for Action {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut fields = serde_json::Map::deserialize(deserializer)?;
        let cwd = fields.remove("cwd").unwrap_or_default();
        let read = || {
            Ok(Self {
                cwd: serde_json::from_value(cwd)?,
                asked: serde_json::from_value(fields.into())?,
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
        let kinds = [
            Self::read(""),
            Self::write(""),
            Self::moving("", ""),
            Self::patch([""]),
            Self::shell(""),
            Self::mcp("", ""),
            Self::network(""),
        ];
        let schema = |sample: Self| {
            let (sample, text) =
                (serde_json::json!(sample), serde_json::json!({ "type": "string" }));
            let mut fields = serde_json::json!({ "cwd": text });
            for (name, value) in sample.as_object().into_iter().flatten() {
                fields[name] = match value {
                    _ if name == "kind" => serde_json::json!({ "const": value }),
                    serde_json::Value::Array(_) => {
                        serde_json::json!({ "type": "array", "items": text })
                    }
                    _ => text.clone(),
                };
            }
            let required: Vec<_> =
                sample.as_object().into_iter().flat_map(|fields| fields.keys()).collect();
            serde_json::json!({ "type": "object", "properties": fields, "required": required, "additionalProperties": false })
        };
        schemars::json_schema!({ "oneOf": kinds.map(schema) })
    }
}

impl Action {
    pub(crate) fn of(asked: Asked<String>) -> Self {
        Self { cwd: None, asked }
    }

    /// Reading a file, or listing or searching a folder.
    pub fn read(path: impl Into<String>) -> Self {
        Self::of(Asked::Read { path: path.into() })
    }

    /// Creating, changing or deleting a file.
    pub fn write(path: impl Into<String>) -> Self {
        Self::of(Asked::Write { path: path.into() })
    }

    /// Moving a file or a folder.
    pub fn moving(from: impl Into<String>, to: impl Into<String>) -> Self {
        Self::of(Asked::Move { from: from.into(), to: to.into() })
    }

    /// Creating, changing or deleting several files at once.
    pub fn patch(paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::of(Asked::Patch { paths: paths.into_iter().map(Into::into).collect() })
    }

    /// Running a command line.
    pub fn shell(command: impl Into<String>) -> Self {
        Self::of(Asked::Shell { command: command.into() })
    }

    /// Calling a tool of an MCP server.
    pub fn mcp(server: impl Into<String>, tool: impl Into<String>) -> Self {
        Self::of(Asked::Mcp { server: server.into(), tool: tool.into() })
    }

    /// Reaching a host, given by name or by URL.
    pub fn network(host: impl Into<String>) -> Self {
        Self::of(Asked::Network { host: host.into() })
    }

    /// The folder that it starts from.
    pub fn cwd(self, cwd: impl Into<String>) -> Self {
        Self { cwd: Some(cwd.into()), ..self }
    }
}

impl<T> Asked<T> {
    pub fn map<U>(&self, mut map: impl FnMut(&T) -> U) -> Asked<U> {
        match self {
            Self::Read { path } => Asked::Read { path: map(path) },
            Self::Write { path } => Asked::Write { path: map(path) },
            Self::Move { from, to } => Asked::Move { from: map(from), to: map(to) },
            Self::Patch { paths } => Asked::Patch { paths: paths.iter().map(map).collect() },
            Self::Shell { command } => Asked::Shell { command: map(command) },
            Self::Mcp { server, tool } => Asked::Mcp { server: map(server), tool: map(tool) },
            Self::Network { host } => Asked::Network { host: map(host) },
            &Self::Spawn { role } => Asked::Spawn { role },
            &Self::FollowUp { child } => Asked::FollowUp { child },
        }
    }
}

impl<T: fmt::Display> fmt::Display for Asked<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read { path } => write!(f, "read {path}"),
            Self::Write { path } => write!(f, "write {path}"),
            Self::Move { from, to } => write!(f, "move {from} to {to}"),
            Self::Patch { paths } => {
                let paths: Vec<_> = paths.iter().map(T::to_string).collect();
                write!(f, "patch {}", paths.join(", "))
            }
            Self::Shell { command } => write!(f, "shell {command}"),
            Self::Mcp { server, tool } => write!(f, "mcp {server}/{tool}"),
            Self::Network { host } => write!(f, "network {host}"),
            Self::Spawn { role } => write!(f, "spawn {role}"),
            Self::FollowUp { child } => write!(f, "follow up {}", child.short()),
        }
    }
}
