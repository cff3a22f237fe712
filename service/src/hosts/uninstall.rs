//! Taking Assent's entries out of a host, whatever state the log is in.

use std::path::{Path, PathBuf};

use assent_core::base::quoted;
use assent_core::settings::{EntryKind, TargetFiles};
use assent_core::{Error, WriteResult};
use serde_json::Value;
use tempfile::TempDir;

use super::adapter::{RegisteredServer, ServerSetup};
use super::install::{EntriesChange, Parts, last_install};
use super::{FileChange, Host, HostCommand, Setup};
use crate::api::Person;
use crate::log::Audit;
use crate::platform::options::Options;
use crate::platform::targets::read_target;
use crate::platform::{fault, home};

/// An uninstall that is ready to be confirmed.
#[derive(Debug)]
pub struct Uninstall {
    pub files: Vec<FileChange>,
    /// The host's own command that takes the MCP server out, where only that can.
    pub command: Option<HostCommand>,
    /// Why the MCP server's entry cannot be taken out, if it cannot.
    pub server_stays: Option<Error>,
    /// Why it cannot be recorded, if it cannot.
    pub unrecorded: Option<Error>,
    change: EntriesChange,
    person: Person,
    /// The folder of its plugin, which goes if it is left empty.
    plugin_folder: Option<PathBuf>,
    _scratch_home: Option<TempDir>,
}

impl Uninstall {
    pub async fn prepare(options: &Options, setup: &Setup) -> Result<Self, Error> {
        let files = read_target(&options.home_path()?, &setup.host.target())?;
        let mut change = change_that_removes(options, setup, &files);
        let prepare =
            async |change| Self::prepare_anywhere(options, setup.host, &files, change).await;
        let mut uninstall = match prepare(change.clone()).await {
            Ok(uninstall) => uninstall,
            // The person may have put a secret into the server's entry. That must not keep the hooks in.
            Err(error) => {
                change.wanted.retain(|entries| EntryKind::of(&entries.table) != EntryKind::Server);
                Self { server_stays: Some(error), ..prepare(change).await? }
            }
        };
        if setup.parts != Parts::Sandbox {
            let installation = setup.installation();
            uninstall.command = server_removal(&installation.server, &files);
            if EntryKind::of(&installation.hooks.table) == EntryKind::Plugin {
                uninstall.plugin_folder =
                    files.path(&installation.hooks.file).parent().map(Into::into);
            }
        }
        Ok(uninstall)
    }

    /// A damaged log stops every tool call, so this must work without one. It then takes the same
    /// path in a scratch home.
    async fn prepare_anywhere(
        options: &Options,
        host: Host,
        files: &TargetFiles,
        change: EntriesChange,
    ) -> Result<Self, Error> {
        let error = match Self::prepare_in(options.clone(), change.clone()).await {
            Ok(uninstall) => return Ok(uninstall),
            Err(error) => error,
        };
        let scratch = scratch_home(&options.home_path()?, host, &files.folder)?;
        let uninstall = Self::prepare_in(options.clone().home(scratch.path()), change).await?;
        Ok(Self { unrecorded: Some(error), _scratch_home: Some(scratch), ..uninstall })
    }

    async fn prepare_in(options: Options, change: EntriesChange) -> Result<Self, Error> {
        let person = Person::open(options)?;
        let files = change.clone().preview(&person).await?;
        Ok(Self {
            files,
            command: None,
            server_stays: None,
            unrecorded: None,
            change,
            person,
            plugin_folder: None,
            _scratch_home: None,
        })
    }

    /// Call it only once a person has confirmed it.
    pub async fn confirm(&self) -> Result<Option<WriteResult>, Error> {
        let written = self.change.clone().apply(&self.person).await?;
        if let Some(folder) = &self.plugin_folder {
            // It stays if anything else is in it.
            let _ = std::fs::remove_dir(folder);
        }
        Ok(written)
    }
}

fn change_that_removes(options: &Options, setup: &Setup, files: &TargetFiles) -> EntriesChange {
    let mut change = setup.change();
    for entries in &mut change.wanted {
        entries.own = Value::Null;
    }
    // Taking back the install would take the hooks with it.
    if setup.parts != Parts::Sandbox {
        change.wanted.extend(setup.host.0.leftovers(files));
        let audit = Audit::open(options).ok();
        change.undoes = audit.and_then(|audit| Some(last_install(&audit, setup.host)?.intent));
    }
    change
}

fn server_removal(server: &ServerSetup, files: &TargetFiles) -> Option<HostCommand> {
    match (server, server.registered(files)) {
        (ServerSetup::ByCommand { remove, .. }, RegisteredServer::Assents { .. }) => {
            Some(HostCommand(remove.clone()))
        }
        _ => None,
    }
}

/// An empty home that finds the host where `home` does, and has its key for the install's digests.
fn scratch_home(home: &Path, host: Host, folder: &Path) -> Result<TempDir, Error> {
    let folder = quoted(&folder.to_string_lossy());
    let make = || {
        let scratch = tempfile::tempdir()?;
        let catalogs = scratch.path().join("catalogs");
        home::create_folder(&catalogs)?;
        std::fs::write(
            catalogs.join(format!("{}.toml", host.name())),
            format!("folders = [{folder}]"),
        )?;
        if let Ok(key) = std::fs::read(home.join(home::KEY))
            && key.len() == home::KEY_BYTES
        {
            std::fs::write(scratch.path().join(home::KEY), key)?;
        }
        Ok(scratch)
    };
    make().map_err(fault::io("make a scratch home in", &std::env::temp_dir()))
}
