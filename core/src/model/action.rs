//! What a model is about to do, as a host tells it.

use serde::{Deserialize, Serialize};

use super::Operation;

/// The host that a search of the web is taken to reach.
pub const WEB_SEARCH: &str = "web-search";

/// Something that a model is about to do. Relative paths start at its `cwd`, else at the workspace.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Action {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) cwd: Option<String>,
    #[serde(flatten)]
    pub(crate) operation: Operation<String>,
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
            Self::list(""),
            Self::search("").glob("").file_type("").pattern(""),
            Self::powershell(""),
            Self::mcp_resource(""),
            Self::skill(""),
            Self::tool(""),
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
        if !["glob", "file_type", "pattern"].contains(&name.as_str()) {
            required.push(name.clone());
        }
    }
    json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
}

impl Action {
    pub(crate) fn of(operation: Operation<String>) -> Self {
        Self { cwd: None, operation }
    }

    /// Reading a file. For a folder, [`Action::list`] and [`Action::search`] say more.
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

    /// Listing the names in a folder.
    pub fn list(path: impl Into<String>) -> Self {
        Self::of(Operation::List { path: path.into() })
    }

    /// Searching the contents of a folder's files: hidden ones too, but not those that git ignores.
    pub fn search(path: impl Into<String>) -> Self {
        Self::of(Operation::Search {
            path: path.into(),
            glob: None,
            file_type: None,
            pattern: None,
        })
    }

    /// For a search, the files to take, as ripgrep's globs parted by spaces.
    pub fn glob(mut self, globs: impl Into<String>) -> Self {
        if let Operation::Search { glob, .. } = &mut self.operation {
            *glob = Some(globs.into());
        }
        self
    }

    /// For a search, the kind of file to take, by ripgrep's name for it.
    pub fn file_type(mut self, name: impl Into<String>) -> Self {
        if let Operation::Search { file_type, .. } = &mut self.operation {
            *file_type = Some(name.into());
        }
        self
    }

    /// For a search, the regular expression of the lines that it shows. It is not recorded.
    pub fn pattern(mut self, regex: impl Into<String>) -> Self {
        if let Operation::Search { pattern, .. } = &mut self.operation {
            *pattern = Some(regex.into());
        }
        self
    }

    /// Running a command line in PowerShell.
    pub fn powershell(command: impl Into<String>) -> Self {
        Self::of(Operation::Powershell { command: command.into() })
    }

    /// Reading or listing the resources of an MCP server.
    pub fn mcp_resource(server: impl Into<String>) -> Self {
        Self::of(Operation::McpResource { server: server.into() })
    }

    /// Loading a skill.
    pub fn skill(name: impl Into<String>) -> Self {
        Self::of(Operation::Skill { name: name.into() })
    }

    /// Calling a host's tool that is none of the other kinds, and so may do anything.
    pub fn tool(name: impl Into<String>) -> Self {
        Self::of(Operation::Tool { name: name.into() })
    }

    /// The folder that it starts from.
    pub fn cwd(self, cwd: impl Into<String>) -> Self {
        Self { cwd: Some(cwd.into()), ..self }
    }
}
