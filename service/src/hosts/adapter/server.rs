//! How Assent's MCP server is registered in a host.

use std::path::PathBuf;

use assent_core::base::Key;
use assent_core::settings::{HostEntries, TargetFiles, is_own_server};
use serde_json::{Value, json};

use super::tools::texts_in;
use super::{AssentCommands, OWN_SERVER, SettingsFile};

#[derive(Clone, Debug)]
pub(crate) enum ServerSetup {
    /// The host has no MCP client.
    Unsupported,
    /// Assent's plugin registers it.
    ByPlugin,
    /// Assent writes it into one of the host's files. `add` is the host's own command for that.
    ByEntries { entries: HostEntries, add: Vec<String> },
    /// The host keeps it in a file that only the host writes.
    ByCommand {
        file: fn(&TargetFiles) -> PathBuf,
        tables: &'static [&'static str],
        add: Vec<String>,
        remove: Vec<String>,
    },
}

/// What a host has under the server's name.
pub(crate) enum RegisteredServer {
    None,
    Assents { binary: String, home: Option<String> },
    Other,
}

impl ServerSetup {
    /// The server's entry in `table` of a file, with these fields beside its command.
    pub(crate) fn entries(
        assent: &AssentCommands,
        file: &str,
        table: &str,
        more_fields: &[(&str, Value)],
    ) -> HostEntries {
        let mut own = json!({ "command": assent.binary, "args": assent.server_arguments() });
        for (name, value) in more_fields {
            own[name] = value.clone();
        }
        HostEntries { file: file.into(), table: Key::new([table, OWN_SERVER]), own }
    }

    /// The host's own command that registers it.
    pub(crate) fn add_command(&self) -> Option<&[String]> {
        match self {
            Self::ByEntries { add, .. } | Self::ByCommand { add, .. } => Some(add),
            Self::Unsupported | Self::ByPlugin => None,
        }
    }

    pub(crate) fn registered(&self, files: &TargetFiles) -> RegisteredServer {
        let fields = match self {
            Self::Unsupported | Self::ByPlugin => Value::Null,
            Self::ByEntries { entries, .. } => {
                let key: Vec<_> = entries.table.segments().iter().map(String::as_str).collect();
                SettingsFile::read(files.path(&entries.file)).get(&key).clone()
            }
            Self::ByCommand { file, tables, .. } => {
                let file = SettingsFile::read(file(files));
                let mut found = tables.iter().map(|table| file.get(&[table, OWN_SERVER]));
                found.find(|fields| !fields.is_null()).cloned().unwrap_or_default()
            }
        };
        RegisteredServer::of(&fields)
    }
}

impl RegisteredServer {
    fn of(fields: &Value) -> Self {
        if fields.is_null() {
            return Self::None;
        }
        if !is_own_server(fields) {
            return Self::Other;
        }
        let binary = fields["command"].as_str().unwrap_or_default().into();
        let home = match &texts_in(&fields["args"])[..] {
            [flag, home, ..] if flag == "--home" => Some(home.clone()),
            _ => None,
        };
        Self::Assents { binary, home }
    }
}
