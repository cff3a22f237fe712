//! Adding Assent's entries to a host's files.

use std::ops::ControlFlow::Continue;
use std::path::{Path, PathBuf};

use assent_core::decide::{self, Decision};
use assent_core::formats::{WHOLE_FILE, apply_splices};
use assent_core::gate::Enforcement;
use assent_core::model::{Event, WriteCause, WriteIntent};
use assent_core::settings::{EntryKind, HostEntries, TargetFiles};
use assent_core::{ActorKind, Code, Error, Row, WriteResult};
use serde::Serialize;

use super::adapter::{
    AssentCommands, Installation, ManagedFile, NextStep, RegisteredServer, ServerSetup,
    prefix_script_in, write_prefix_script,
};
use super::{Host, HostCommand};
use crate::api::{Person, reply};
use crate::engine::Engine;
use crate::log::{Audit, decode, of_kind};
use crate::platform::fault;
use crate::platform::options::Options;
use crate::platform::targets::read_target;
use crate::sandbox;

/// How a host is to reach Assent.
#[derive(Clone, Debug)]
pub struct Setup {
    pub host: Host,
    pub(super) assent: AssentCommands,
    pub(super) parts: Parts,
    /// An administrator has deployed the hooks, so the person's files need none.
    is_managed: bool,
}

/// Which of Assent's entries an install or an uninstall is about.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Parts {
    Hooks,
    Sandbox,
    Both,
}

/// A file before and after, with its secrets masked.
#[derive(Clone, Debug, Serialize)]
pub struct FileChange {
    pub path: PathBuf,
    #[serde(skip)]
    pub before: String,
    #[serde(skip)]
    pub after: String,
    /// The whole file is Assent's, and is added or removed.
    #[serde(skip)]
    pub is_all_assents: bool,
}

impl Setup {
    pub fn new(options: &Options, host: Host, binary: &Path) -> Result<Self, Error> {
        let text = |path: &Path| {
            path.to_str().map(str::to_owned).ok_or_else(|| {
                Error::new(Code::InvalidValue, format!("{path:?} cannot go into a settings file"))
                    .with_hint("use paths that are UTF-8 text")
            })
        };
        let assent = AssentCommands {
            host: host.name(),
            binary: text(binary)?,
            home: text(&options.home_path()?)?,
        };
        let mut setup =
            Self { host, assent, parts: Parts::Hooks, is_managed: host.managed_hooks().is_some() };
        // Installing again must bring the prefix's script up to date, and not take it out.
        if setup.has_sandbox() {
            setup.parts = Parts::Both;
        }
        Ok(setup)
    }

    /// Also has the host run every shell command confined. Refused where they would then be refused.
    pub fn with_sandbox(self) -> Result<Self, Error> {
        self.host.shell_prefix()?;
        match sandbox::probe(Path::new(&self.assent.home)).0 {
            Enforcement::Everything => Ok(Self { parts: Parts::Both, ..self }),
            Enforcement::OnlyPlanning(why) | Enforcement::Nothing(why) => {
                let message = format!("this machine cannot confine every command: {why}");
                Err(Error::new(Code::CannotConfine, message)
                    .with_hint("nothing was installed; mend that, or leave out --sandbox"))
            }
        }
    }

    /// For an uninstall that leaves the hooks.
    pub fn only_sandbox(self) -> Result<Self, Error> {
        self.host.shell_prefix()?;
        Ok(Self { parts: Parts::Sandbox, ..self })
    }

    /// Whether the host's shell commands are to run confined.
    pub fn confines_shell(&self) -> bool {
        self.parts != Parts::Hooks
    }

    fn has_sandbox(&self) -> bool {
        let prefix = self.host.0.shell_prefix();
        prefix.is_some_and(|prefix| self.has_own_entries(&prefix.entries(&self.assent)))
    }

    /// Whether Assent's hooks are in the host's files, or an administrator's.
    pub(super) fn has_hooks(&self) -> bool {
        self.is_managed || self.has_own_entries(&self.installation().hooks)
    }

    /// Whether anything of Assent's stands where these entries go.
    fn has_own_entries(&self, entries: &HostEntries) -> bool {
        let own = self.files().and_then(|files| files.own_entries(&entries.file, &entries.table));
        own.is_ok_and(|own| !own.is_null())
    }

    fn files(&self) -> Result<TargetFiles, Error> {
        read_target(Path::new(&self.assent.home), &self.host.target())
    }

    /// An uninstall finds Assent's entries whichever binary and home they name, so it needs neither.
    pub fn for_uninstall(host: Host) -> Self {
        let assent =
            AssentCommands { host: host.name(), binary: String::new(), home: String::new() };
        Self { host, assent, parts: Parts::Both, is_managed: false }
    }

    pub(super) fn installation(&self) -> Installation {
        self.host.0.installation(&self.assent)
    }

    /// What is left for the person to do after an install.
    pub fn next_step(&self) -> Option<NextStep> {
        if self.is_managed { None } else { self.installation().next_step }
    }

    /// The text of its hooks, for a host to which a script may add them itself.
    pub fn entries_by_hand(&self) -> Option<String> {
        self.installation().by_hand
    }

    /// The file that an administrator deploys, for a host that has one.
    pub fn managed_file(&self) -> Option<ManagedFile> {
        self.host.0.managed_install(&self.assent)
    }

    /// The host's own command that registers the MCP server.
    pub fn server_command(&self) -> Option<HostCommand> {
        Some(HostCommand(self.installation().server.add_command()?.to_vec()))
    }

    /// The host's own commands that must still run for it to start this binary's MCP server, once the files are written.
    pub fn server_steps(&self) -> Vec<HostCommand> {
        let server = self.installation().server;
        let registered =
            self.files().map_or(RegisteredServer::None, |files| server.registered(&files));
        let steps = match (server, registered) {
            (ServerSetup::ByCommand { add, .. }, RegisteredServer::None) => vec![add],
            (
                ServerSetup::ByCommand { add, remove, .. },
                RegisteredServer::Assents { binary, home },
            ) if binary != self.assent.binary || home.as_ref() != Some(&self.assent.home) => {
                vec![remove, add]
            }
            _ => Vec::new(),
        };
        steps.into_iter().map(HostCommand).collect()
    }

    /// Whether the person has a server of their own under the name of Assent's. It is left alone.
    pub fn has_other_server(&self) -> bool {
        let registered = self.files().map(|files| self.installation().server.registered(&files));
        matches!(registered, Ok(RegisteredServer::Other))
    }

    /// What [`Setup::install`] would change.
    pub async fn preview(&self, person: &Person) -> Result<Vec<FileChange>, Error> {
        self.change().preview(person).await
    }

    /// `None` if everything was in place.
    pub async fn install(&self, person: &Person) -> Result<Option<WriteResult>, Error> {
        if self.confines_shell() {
            let script = prefix_script_in(Path::new(&self.assent.home));
            write_prefix_script(&self.assent).map_err(fault::io("write", &script))?;
        }
        self.change().apply(person).await
    }

    pub(super) fn change(&self) -> EntriesChange {
        let Installation { hooks, server, .. } = self.installation();
        let mut wanted = Vec::new();
        if self.parts != Parts::Sandbox {
            if !self.is_managed {
                wanted.push(hooks);
            }
            if let ServerSetup::ByEntries { entries, .. } = server {
                wanted.push(entries);
            }
        }
        if self.confines_shell() {
            wanted.extend(self.host.0.shell_prefix().map(|it| it.entries(&self.assent)));
        }
        EntriesChange { host: self.host, wanted, undoes: None }
    }
}

/// An install or an uninstall.
#[derive(Clone, Debug)]
pub(super) struct EntriesChange {
    host: Host,
    pub(super) wanted: Vec<HostEntries>,
    pub(super) undoes: Option<WriteIntent>,
}

impl EntriesChange {
    fn decide(&self, engine: &mut Engine) -> Result<Decision, Error> {
        let target = self.host.target();
        engine.observe(&target)?;
        decide::change_host_entries(
            engine.state(),
            &engine.facts(),
            &target,
            &self.wanted,
            self.undoes.as_ref(),
        )
    }

    pub(super) async fn preview(self, person: &Person) -> Result<Vec<FileChange>, Error> {
        let look = move |engine: &mut Engine| match self.decide(engine)?.events.pop() {
            Some((_, Event::WriteBegan(intent))) => file_changes(engine, &intent),
            _ => Ok(Vec::new()),
        };
        // Looking is not confirming, so a script sees what a person would.
        person.worker.run_alone(ActorKind::Person, look).await
    }

    pub(super) async fn apply(self, person: &Person) -> Result<Option<WriteResult>, Error> {
        let write = move |engine: &mut Engine| {
            let events = engine.change(None, |engine| self.decide(engine))?;
            if events.is_empty() { Ok(None) } else { reply::written(engine, &events).map(Some) }
        };
        person.worker.run(person.actor, write).await
    }
}

fn file_changes(engine: &Engine, intent: &WriteIntent) -> Result<Vec<FileChange>, Error> {
    let facts = engine.facts();
    let files = facts.files(&intent.target)?;
    let masked = |text: &str| facts.masker.mask(text).to_string();
    let mut changes = Vec::new();
    for edit in &intent.files {
        let before = files.parsed(&edit.file)?.text.as_deref().unwrap_or_default();
        let after = apply_splices(before, &edit.splices).unwrap_or_default();
        let is_plugin =
            intent.rows.iter().any(|row| row.file == edit.file && row.key == WHOLE_FILE);
        changes.push(FileChange {
            path: files.path(&edit.file),
            before: masked(before),
            after: masked(&after),
            is_all_assents: is_plugin && (edit.before.is_none() || edit.after.is_none()),
        });
    }
    Ok(changes)
}

/// The last install into files that had none of Assent's entries.
pub(super) struct LastInstall {
    pub(super) intent: WriteIntent,
    /// No later uninstall or undo has taken the hooks out.
    pub(super) stands: bool,
}

/// An uninstall must work on a damaged log, so damage only ends the search. A wrong event does no harm:
/// its bytes are put back only into a file that has the digest which the event names.
pub(super) fn last_install(audit: &Audit, host: Host) -> Option<LastInstall> {
    let mut last = None;
    let _ = audit.scan(&of_kind("write_began"), |record| {
        if let Ok(Event::WriteBegan(intent)) = decode(record).map(|logged| logged.event)
            && intent.only_host_entries
            && intent.target == host.target()
            && intent.rows.iter().any(has_hooks)
        {
            let stands = intent.rows.iter().any(|row| has_hooks(row) && !row.new.is_null());
            let is_first = intent.rows.iter().all(|row| row.current.is_null());
            if intent.cause == WriteCause::Install && is_first {
                last = Some(LastInstall { intent, stands });
            } else if let Some(last) = &mut last {
                last.stands = stands;
            }
        }
        Ok(Continue(()))
    });
    last
}

fn has_hooks(row: &Row) -> bool {
    row.key.parse().is_ok_and(|table| EntryKind::of(&table).has_hooks())
}
