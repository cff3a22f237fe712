//! Adding Assent's entries to a host's files, and taking them out again.

use std::ops::ControlFlow::Continue;
use std::path::{Path, PathBuf};

use assent_core::base::quoted;
use assent_core::decide::{self, Decision};
use assent_core::formats::apply_splices;
use assent_core::gate::Enforcement;
use assent_core::model::{Event, WriteCause, WriteIntent};
use assent_core::settings::{HostEntries, VARIABLES};
use assent_core::{ActorKind, Code, Error, WriteResult};
use serde::Serialize;
use serde_json::Value;
use tempfile::TempDir;

use super::Host;
use super::adapter::{AssentCommands, Installation, prefix_script_in, write_prefix_script};
use crate::api::{Person, reply};
use crate::engine::Engine;
use crate::log::{Audit, decode, of_kind};
use crate::platform::options::Options;
use crate::platform::targets::read_target;
use crate::platform::{fault, home};
use crate::sandbox;

/// How a host is to reach Assent.
#[derive(Clone, Debug)]
pub struct Setup {
    pub(super) host: Host,
    pub(super) assent: AssentCommands,
    parts: Parts,
}

/// Which of Assent's entries an install or an uninstall is about.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Parts {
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
        let mut setup = Self { host, assent, parts: Parts::Hooks };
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
        let Some(prefix) = self.host.0.shell_prefix() else { return false };
        let HostEntries { file, table, .. } = prefix.entries(&self.assent);
        let files = read_target(Path::new(&self.assent.home), &self.host.target());
        files.and_then(|files| files.own_entries(&file, &table)).is_ok_and(|own| !own.is_null())
    }

    /// An uninstall finds Assent's entries whichever binary and home they name, so it needs neither.
    pub fn for_uninstall(host: Host) -> Self {
        let assent =
            AssentCommands { host: host.name(), binary: String::new(), home: String::new() };
        Self { host, assent, parts: Parts::Both }
    }

    pub fn installation(&self) -> Installation {
        self.host.0.installation(&self.assent)
    }

    /// The host's own command that registers the MCP server.
    pub fn server_command(&self) -> String {
        AssentCommands::line(self.host.0.server_command(&self.assent).iter().map(String::as_str))
    }

    /// Whether the host's files are known to name Assent's MCP server.
    pub fn has_server(&self) -> bool {
        let Installation::Automatic(install) = self.installation() else { return false };
        let files = read_target(Path::new(&self.assent.home), &self.host.target());
        files.is_ok_and(|files| (install.has_server)(&files))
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

    fn change(&self) -> EntriesChange {
        let mut wanted = match self.installation() {
            Installation::Automatic(install) if self.parts != Parts::Sandbox => install.entries,
            _ => Vec::new(),
        };
        if self.confines_shell() {
            wanted.extend(self.host.0.shell_prefix().map(|it| it.entries(&self.assent)));
        }
        EntriesChange { host: self.host, wanted, undoes: None }
    }
}

/// An install or an uninstall.
#[derive(Clone, Debug)]
struct EntriesChange {
    host: Host,
    wanted: Vec<HostEntries>,
    undoes: Option<WriteIntent>,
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

    async fn preview(self, person: &Person) -> Result<Vec<FileChange>, Error> {
        let look = move |engine: &mut Engine| match self.decide(engine)?.events.pop() {
            Some((_, Event::WriteBegan(intent))) => file_changes(engine, &intent),
            _ => Ok(Vec::new()),
        };
        // Looking is not confirming, so a script sees what a person would.
        person.worker.run_alone(ActorKind::Person, look).await
    }

    async fn apply(self, person: &Person) -> Result<Option<WriteResult>, Error> {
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
        changes.push(FileChange {
            path: files.path(&edit.file),
            before: masked(before),
            after: masked(&after),
        });
    }
    Ok(changes)
}

/// The last install into files that had none of Assent's entries.
pub(super) struct LastInstall {
    intent: WriteIntent,
    pub(super) stands: bool,
}

/// The chain is not checked, and damage only ends the search: the file's digest vouches for what is used of it.
pub(super) fn last_install(audit: &Audit, host: Host) -> Option<LastInstall> {
    let mut last = None;
    let _ = audit.scan(&of_kind("write_began"), |record| {
        if let Ok(Event::WriteBegan(intent)) = decode(record).map(|logged| logged.event)
            && intent.only_host_entries
            && intent.target == host.target()
            && intent.rows.iter().any(|row| row.key != VARIABLES)
        {
            let stands = intent.rows.iter().any(|row| !row.new.is_null());
            let had_none = intent.rows.iter().all(|row| row.current.is_null());
            if intent.cause == WriteCause::Install && had_none {
                last = Some(LastInstall { intent, stands });
            } else if let Some(last) = &mut last {
                last.stands = stands;
            }
        }
        Ok(Continue(()))
    });
    last
}

/// An uninstall that is ready to be confirmed.
#[derive(Debug)]
pub struct Uninstall {
    pub files: Vec<FileChange>,
    /// Why it cannot be recorded, if it cannot.
    pub unrecorded: Option<Error>,
    change: EntriesChange,
    person: Person,
    _scratch_home: Option<TempDir>,
}

impl Uninstall {
    /// A damaged log stops every tool call, so this must work without one. It then takes the same
    /// path in a scratch home.
    pub async fn prepare(options: &Options, setup: &Setup) -> Result<Self, Error> {
        let mut change = setup.change();
        for entries in &mut change.wanted {
            entries.own = Value::Null;
        }
        // Taking back the install would take the hooks with it.
        if setup.parts != Parts::Sandbox
            && let Ok(audit) = Audit::open(options)
        {
            change.undoes = last_install(&audit, setup.host).map(|install| install.intent);
        }
        let error = match Self::prepare_in(options.clone(), change.clone()).await {
            Ok(uninstall) => return Ok(uninstall),
            Err(error) => error,
        };
        let scratch = scratch_home(&options.home_path()?, setup.host)?;
        let uninstall = Self::prepare_in(options.clone().home(scratch.path()), change).await?;
        Ok(Self { unrecorded: Some(error), _scratch_home: Some(scratch), ..uninstall })
    }

    async fn prepare_in(options: Options, change: EntriesChange) -> Result<Self, Error> {
        let person = Person::open(options)?;
        let files = change.clone().preview(&person).await?;
        Ok(Self { files, unrecorded: None, change, person, _scratch_home: None })
    }

    /// Call it only once a person has confirmed it.
    pub async fn confirm(&self) -> Result<Option<WriteResult>, Error> {
        self.change.clone().apply(&self.person).await
    }
}

/// An empty home that finds the host where `home` does, and has its key for the install's digests.
fn scratch_home(home: &Path, host: Host) -> Result<TempDir, Error> {
    let folder = quoted(&read_target(home, &host.target())?.folder.to_string_lossy());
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
