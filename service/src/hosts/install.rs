//! Adding Assent's entries to a host's files, and taking them out again.

use std::ops::ControlFlow::Continue;
use std::path::{Path, PathBuf};

use assent_core::decide::wiring::{HOOKS, Wiring, wire};
use assent_core::event::{Cause, Event, Intent};
use assent_core::key::Key;
use assent_core::settings::{Governed, replay};
use assent_core::toml::quoted;
use assent_core::{Code, Error, Written};
use assent_store::Filter;
use serde::Serialize;
use serde_json::{Value, json};

use super::payload::BEFORE_TOOL;
use super::{Host, SERVER};
use crate::audit::decode;
use crate::engine::Engine;
use crate::targets::Targets;
use crate::{Audit, Options, Person, fault, home, reply};

/// How a host is to reach Assent.
#[derive(Clone, Debug)]
pub struct Setup {
    pub(super) host: Host,
    binary: String,
    pub(super) home: String,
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

fn join<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    // Quoting fails only on NUL, which no path holds.
    shlex::try_join(words).unwrap_or_default()
}

impl Host {
    pub(super) fn hooks_file(self) -> &'static str {
        if self == Self::Codex { "hooks.json" } else { "settings.json" }
    }

    /// Where Assent's entries go, with none of them.
    fn places(self) -> Vec<Wiring> {
        let place = |file: &str, table| Wiring { file: file.into(), table, own: Value::Null };
        let server = place("config.toml", Key::new(["mcp_servers", SERVER]));
        let hooks = place(self.hooks_file(), Key::new([HOOKS]));
        [hooks].into_iter().chain((self == Self::Codex).then_some(server)).collect()
    }
}

impl Setup {
    /// A host may be started with another environment, so the entries name the binary and the home in full.
    pub fn new(options: &Options, host: Host, binary: &Path) -> Result<Self, Error> {
        let text = |path: &Path| {
            path.to_str().map(str::to_owned).ok_or_else(|| {
                Error::new(Code::InvalidValue, format!("{path:?} cannot go into a settings file"))
                    .with_hint("use paths that are UTF-8 text")
            })
        };
        Ok(Self { host, binary: text(binary)?, home: text(&options.home_path()?)? })
    }

    pub fn hook_command(&self) -> String {
        join([&*self.binary, "--home", &self.home, "hook", self.host.word()])
    }

    pub fn status_command(&self) -> String {
        join([&*self.binary, "--home", &self.home, "status", "--line", "--stdin"])
    }

    fn server_arguments(&self) -> [&str; 5] {
        ["--home", &self.home, "--target", self.host.word(), "mcp"]
    }

    /// The host's own command that registers the MCP server.
    pub fn server_command(&self) -> String {
        let lead = [self.host.word(), "mcp", "add"].into_iter();
        let arguments = self.server_arguments().map(|word| format!("--arg={word}"));
        join(match self.host {
            Host::CodeWhale => lead
                .chain([SERVER, "--command", &self.binary])
                .chain(arguments.iter().map(String::as_str))
                .collect(),
            host => {
                let scope = ["-s", "user"].into_iter().filter(|_| host == Host::Claude);
                lead.chain(scope)
                    .chain([SERVER, "--", &self.binary])
                    .chain(self.server_arguments())
                    .collect::<Vec<_>>()
            }
        })
    }

    /// What a person adds to CodeWhale's `config.toml`.
    pub fn codewhale_entries(&self) -> String {
        format!(
            "[[hooks.hooks]]\nevent = \"tool_call_before\"\ncommand = {}\ncontinue_on_error = false",
            quoted(&self.hook_command())
        )
    }

    pub(super) fn hooks(&self) -> Value {
        let events = [
            "SessionStart",
            "UserPromptSubmit",
            BEFORE_TOOL,
            "PostToolUse",
            "PostToolUseFailure",
            "SubagentStart",
            "SubagentStop",
            "SessionEnd",
        ];
        let group = |event: &str| {
            // Codex warns on every run if a hook may hold up its exit for longer.
            let timeout = if event == "SessionEnd" { 3 } else { 60 };
            let mut hook =
                json!({ "type": "command", "command": self.hook_command(), "timeout": timeout });
            if event == BEFORE_TOOL {
                hook["onFailure"] = "block".into();
            }
            (event.to_owned(), json!({ HOOKS: [hook] }))
        };
        let known = |event: &&str| *event != "PostToolUseFailure" || self.host == Host::Claude;
        events.into_iter().filter(known).map(group).collect()
    }

    fn wirings(&self) -> Vec<Wiring> {
        let server = json!({
            "command": self.binary,
            "args": self.server_arguments(),
            "env_vars": ["CODEX_HOME"],
            // The tool writes nothing, and its card is the approval.
            "default_tools_approval_mode": "approve",
        });
        let own = self.host.places().into_iter().zip([self.hooks(), server]);
        own.map(|(place, own)| Wiring { own, ..place }).collect()
    }

    /// What [`Setup::install`] would change.
    pub async fn preview(&self, person: &Person) -> Result<Vec<FileChange>, Error> {
        Job { host: self.host, wirings: self.wirings(), earlier: None }.preview(person).await
    }

    /// Whether the host's files name Assent's MCP server.
    pub fn has_server(&self) -> bool {
        let mut targets = Targets::default();
        let loaded = targets.load(Path::new(&self.home), &self.host.target());
        loaded.is_ok()
            && targets
                .governed
                .values()
                .any(|governed| super::doctor::has_server(self.host, governed))
    }

    /// `None` if everything was in place.
    pub async fn install(&self, person: &Person) -> Result<Option<Written>, Error> {
        Job { host: self.host, wirings: self.wirings(), earlier: None }.apply(person).await
    }
}

#[derive(Clone, Debug)]
struct Job {
    host: Host,
    wirings: Vec<Wiring>,
    earlier: Option<Intent>,
}

impl Job {
    fn decide(&self, engine: &mut Engine) -> Result<assent_core::decide::Decision, Error> {
        let target = self.host.target();
        engine.observe(&target)?;
        let facts = engine.facts();
        let governed = facts.planner(&engine.state, &target)?.governed;
        let mut wirings = Vec::new();
        for wiring in &self.wirings {
            wirings.extend((!is_taken(governed, wiring)?).then(|| wiring.clone()));
        }
        wire(&engine.state, &facts, &target, &wirings, self.earlier.as_ref())
    }

    async fn preview(self, person: &Person) -> Result<Vec<FileChange>, Error> {
        let look = move |engine: &mut Engine| {
            let Some((_, Event::WriteBegan(intent))) = self.decide(engine)?.events.pop() else {
                return Ok(vec![]);
            };
            let facts = engine.facts();
            let governed = facts.planner(&engine.state, &intent.target)?.governed;
            let change = |edit: &assent_core::settings::FileEdit| {
                let before = governed.text(&edit.file)?.text.as_deref().unwrap_or_default();
                let after = replay(before, &edit.splices).unwrap_or_default();
                let [before, after] =
                    [before, &after].map(|text| facts.masker.mask(text).to_string());
                Ok(FileChange { path: governed.path(&edit.file), before, after })
            };
            intent.files.iter().map(change).collect()
        };
        // Looking is not confirming, so a script sees what a person would.
        person.link.run(true, assent_core::Who::Person, look).await
    }

    async fn apply(self, person: &Person) -> Result<Option<Written>, Error> {
        let write = move |engine: &mut Engine| {
            let events = engine.change(None, |engine| self.decide(engine))?;
            (!events.is_empty()).then(|| reply::written(engine, &events)).transpose()
        };
        person.link.run(false, person.who, write).await
    }
}

/// Whether the person has a server of their own under Assent's name.
fn is_taken(governed: &Governed, Wiring { file, table, .. }: &Wiring) -> Result<bool, Error> {
    let used = governed.text(file)?.leaves.keys().any(|key| key.is_within(table));
    let arguments = governed.wired(file, table)?["args"].clone();
    Ok(table.to_string() != HOOKS && used && (arguments[0] != "--home" || arguments[4] != "mcp"))
}

/// The last install into files that had none of Assent's entries, and whether it still stands.
/// The chain is not checked: the file's digest vouches for what is used of it.
pub(super) fn last_install(audit: &Audit, host: Host) -> Option<(Intent, bool)> {
    let (mut found, filter) =
        (None, Filter { kind: Some("write_began".into()), ..Filter::default() });
    let _ = audit.scan(&filter, |record| {
        if let Ok(Event::WriteBegan(intent)) = decode(record).map(|logged| logged.event)
            && intent.wiring
            && intent.target == host.target()
        {
            let stands = intent.rows.iter().any(|row| !row.new.is_null());
            let fresh = intent.cause == Cause::Install
                && intent.rows.iter().all(|row| row.current.is_null());
            found = if fresh { Some(intent) } else { found.take().map(|(first, _)| first) }
                .map(|first| (first, stands));
        }
        Ok(Continue(()))
    });
    found
}

/// An uninstall that is ready to be confirmed.
#[derive(Debug)]
pub struct Uninstall {
    pub files: Vec<FileChange>,
    /// Why it cannot be recorded, if it cannot.
    pub unrecorded: Option<Error>,
    job: Job,
    person: Person,
    _scratch: Option<tempfile::TempDir>,
}

impl Uninstall {
    /// A damaged log stops every tool call, so this must work without one. It then takes the same
    /// path in a scratch home.
    pub async fn prepare(options: &Options, host: Host) -> Result<Self, Error> {
        let earlier = Audit::open(options).ok().and_then(|audit| last_install(&audit, host));
        let job = Job { host, wirings: host.places(), earlier: earlier.map(|(intent, _)| intent) };
        let open = async |options: Options| {
            let person = Person::open(options)?;
            job.clone().preview(&person).await.map(|files| (person, files))
        };
        let (opened, unrecorded, _scratch) = match open(options.clone()).await {
            Ok(opened) => (opened, None, None),
            Err(error) => {
                let scratch = stand_in(&options.home_path()?, host)?;
                (open(options.clone().home(scratch.path())).await?, Some(error), Some(scratch))
            }
        };
        Ok(Self { files: opened.1, unrecorded, job, person: opened.0, _scratch })
    }

    /// Call it only once a person has confirmed it.
    pub async fn confirm(&self) -> Result<Option<Written>, Error> {
        self.job.clone().apply(&self.person).await
    }
}

/// An empty home that finds the host where `home` does, and has its key for the install's digests.
fn stand_in(home: &Path, host: Host) -> Result<tempfile::TempDir, Error> {
    let mut targets = Targets::default();
    targets.load(home, &host.target())?;
    let folders =
        targets.governed.values().map(|governed| quoted(&governed.folder.to_string_lossy()));
    let make = || {
        let scratch = tempfile::tempdir()?;
        let catalog = scratch.path().join(format!("catalogs/{}.toml", host.word()));
        home::create_folder(&scratch.path().join("catalogs"))?;
        std::fs::write(catalog, format!("folders = [{}]", folders.collect::<String>()))?;
        if let Some(key) = std::fs::read(home.join(home::KEY)).ok().filter(|key| key.len() == 32) {
            std::fs::write(scratch.path().join(home::KEY), key)?;
        }
        Ok(scratch)
    };
    make().map_err(fault::io("make a scratch home in", &std::env::temp_dir()))
}
