//! The given-when-then helper.
//!
//! ```text
//! let mut history = History::with_file(ASSENT_CONFIG, "permissions.deny = ['shell:rm *']");
//! let session = history.given(start().mode("yolo")).session();
//! history.when(Check(session, shell("rm a"))).then_verdict(Verdict::Deny);
//! ```
//!
//! A command takes the path that it takes in the service: outside edits are recorded, `core`
//! decides, and each event is encoded, decoded and folded. Files are text in a map.

mod commands;
mod disk;
mod files;
mod hooks;
mod machine;
mod then;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use assent_core::base::{Digester, Masker};
use assent_core::catalog::Catalog;
use assent_core::decide::{self, Decision, Facts};
use assent_core::formats::apply_splices;
use assent_core::gate::Enforcement;
use assent_core::model::{
    DATA_VERSION, Event, FileEdit, FileOutcome, FileResult, Lineage, LoggedEvent, State,
    WholeState, spell_time,
};
use assent_core::settings::TargetFiles;
use assent_core::view::SettingsReader;
use assent_core::{
    Action, ActorKind, Error, Layer, Seq, SessionId, SessionState, Setting, Target, Verdict,
};
use assent_projections::state::{StoredEvent, decode, fold};
use chrono::{DateTime, TimeDelta, Utc};

pub(crate) use commands::*;
use disk::MemoryDisk;
pub(crate) use files::MemoryFiles;
pub(crate) use hooks::{FakeHost, before_named_tool, before_tool, hook_request};
pub(crate) use machine::FakeMachine;
pub(crate) use then::Then;

pub(crate) const WORKSPACE: &str = "/user/project";
pub(crate) const ASSENT_CONFIG: &str = "/user/assent/config.toml";
pub(crate) const COMPANY_POLICY: &str = "/etc/assent/policy.toml";
pub(crate) const PROJECT_CONFIG: &str = "/user/project/.assent/config.toml";
pub(crate) const CODEWHALE_CONFIG: &str = "/user/codewhale/config.toml";
pub(crate) const CODEWHALE_SETTINGS: &str = "/user/codewhale/settings.toml";

pub(crate) fn codewhale() -> Target {
    "codewhale".parse().unwrap()
}

pub(crate) fn project() -> Target {
    Target::project(WORKSPACE)
}

pub(crate) struct History {
    whole: WholeState,
    events: Vec<LoggedEvent>,
    disk: MemoryDisk,
    pub(crate) files: MemoryFiles,
    pub(crate) machine: FakeMachine,
    /// Each layer's file and CodeWhale's, as they were last read.
    targets: BTreeMap<Target, TargetFiles>,
    masker: Masker,
    digester: Digester,
    now: DateTime<Utc>,
}

impl History {
    pub(crate) fn new() -> Self {
        let unread = |(target, folder): (Target, &str)| {
            let catalog = match target.layer() {
                Some(layer) => Catalog::of_layer(layer).unwrap(),
                None => Catalog::built_in(&target).unwrap().unwrap(),
            };
            let folder = folder.into();
            (target.clone(), TargetFiles { target, catalog, folder, contents: BTreeMap::new() })
        };
        let folders = [
            (Target::company(), "/etc/assent"),
            (Target::own(), "/user/assent"),
            (project(), "/user/project/.assent"),
            (codewhale(), "/user/codewhale"),
        ];
        let targets = BTreeMap::from(folders.map(unread));
        Self {
            whole: WholeState::default(),
            events: Vec::new(),
            disk: MemoryDisk::protecting(targets.values()),
            files: MemoryFiles::default(),
            machine: FakeMachine(Enforcement::Everything),
            targets,
            masker: Masker::default(),
            digester: Digester::new(&[7; 32]),
            now: DateTime::from_timestamp(1_790_000_000, 0).unwrap(),
        }
    }

    pub(crate) fn with_file(path: &str, text: impl Into<String>) -> Self {
        let mut history = Self::new();
        history.edit(path, text);
        history
    }

    /// Someone writes a file without Assent.
    pub(crate) fn edit(&mut self, path: &str, text: impl Into<String>) {
        self.disk.files.insert(path.into(), text.into());
    }

    pub(crate) fn delete(&mut self, path: &str) {
        self.disk.files.remove(Path::new(path));
    }

    pub(crate) fn pass_minutes(&mut self, minutes: i64) {
        self.now += TimeDelta::minutes(minutes);
    }

    /// A command that must succeed.
    #[track_caller]
    pub(crate) fn given(&mut self, command: impl Command) -> Then {
        let then = self.when(command);
        then.then_accepted();
        then
    }

    #[must_use = "say what is to come of it, or use `given`"]
    pub(crate) fn when<C: Command>(&mut self, command: C) -> Then {
        self.observe();
        let decision = command.decide(self, &self.facts(C::ACTOR));
        Then(decision.and_then(|decision| self.record(C::ACTOR, decision)))
    }

    /// The verdict that an action gets. Its receipt joins the history.
    #[track_caller]
    pub(crate) fn verdict(&mut self, session: SessionId, action: Action) -> Verdict {
        self.given(Check(session, action)).receipt().verdict
    }

    /// Starts a session, and gives how it stands.
    #[track_caller]
    pub(crate) fn state_after(&mut self, command: impl Command) -> SessionState {
        let session = self.given(command).session();
        self.session(session)
    }

    pub(crate) fn session(&self, id: SessionId) -> SessionState {
        SessionState::of(self.state(), self.lineage(id).unwrap())
    }

    pub(crate) fn state(&self) -> &State {
        &self.whole.state
    }

    pub(crate) fn file(&self, path: &str) -> Option<&str> {
        self.disk.files.get(Path::new(path)).map(String::as_str)
    }

    pub(crate) fn events_of(&self, kind: &str) -> Vec<&LoggedEvent> {
        self.events.iter().filter(|logged| logged.event.kind() == kind).collect()
    }

    /// Visits each event with the state before it.
    pub(crate) fn walk(&self, mut visit: impl FnMut(&WholeState, &LoggedEvent)) {
        let mut whole = WholeState::default();
        for logged in &self.events {
            visit(&whole, logged);
            fold(&mut whole.state, &mut whole.sessions, logged).unwrap();
        }
    }

    pub(crate) fn read_setting(&mut self, target: &Target, key: &str) -> Result<Setting, Error> {
        self.settings(target).read(key)
    }

    pub(crate) fn settings(&mut self, target: &Target) -> SettingsReader<'_> {
        self.observe();
        SettingsReader {
            config: &self.state().config,
            files: &self.targets[target],
            live: Some(&self.masker),
        }
    }

    fn lineage(&self, id: SessionId) -> Result<Lineage<'_>, Error> {
        self.whole.sessions.lineage(id)
    }

    fn event(&self, seq: Seq) -> &LoggedEvent {
        &self.events[seq.0 as usize - 1]
    }

    fn lineage_of_event(&self, seq: Seq) -> Option<Lineage<'_>> {
        self.whole.sessions.find(self.event(seq).session?)
    }

    fn new_session_id(&self) -> SessionId {
        uuid::Uuid::from_u128((self.events.len() as u128 + 1) << 96).into()
    }

    fn facts(&self, actor: ActorKind) -> Facts<'_> {
        Facts {
            now: self.now,
            actor,
            masker: &self.masker,
            digester: &self.digester,
            targets: &self.targets,
            disk: &self.disk,
            machine: &self.machine,
            home_flag: None,
        }
    }

    /// Reads the settings files, and records what was edited outside.
    fn observe(&mut self) {
        for target in [Target::company(), Target::own(), project(), codewhale()] {
            if self.read_files(&target) && self.has_or_had_file(&target) {
                self.masker = Masker::new(self.targets.values().flat_map(TargetFiles::secrets));
                let edits = decide::observe(self.state(), &self.facts(ActorKind::Outside), &target);
                self.record(ActorKind::Outside, edits.unwrap()).unwrap();
            }
        }
    }

    /// As in the service, the log says nothing of a company or a project that has never had a file.
    fn has_or_had_file(&self, target: &Target) -> bool {
        !matches!(target.layer(), Some(Layer::Company | Layer::Project))
            || self.state().config.targets.contains_key(target)
            || self.targets[target].contents.values().any(|content| content.bytes.is_some())
    }

    /// Returns whether any has changed.
    fn read_files(&mut self, target: &Target) -> bool {
        let files = self.targets.get_mut(target).unwrap();
        let mut has_changed = false;
        for file in &files.catalog.files {
            let path = files.path(file);
            let bytes = self.disk.files.get(&path).cloned().map(String::into_bytes);
            if files.contents.get(file).is_none_or(|known| known.bytes != bytes) {
                files.contents.insert(file.clone(), files.content(file, bytes));
                has_changed = true;
            }
        }
        has_changed
    }

    fn record(&mut self, actor: ActorKind, decision: Decision) -> Result<Vec<LoggedEvent>, Error> {
        self.look_before(&decision);
        let first = self.events.len();
        for (session, event) in &decision.events {
            self.append(actor, *session, event);
        }
        if let Some(write) = self.state().open_write.clone() {
            let results = write.intent.files.iter().map(|edit| self.write_file(edit)).collect();
            self.append(actor, write.session, &decide::finish_write(&write, results));
        }
        self.finish_open_undo();
        match decision.refusal {
            Some(refusal) => Err(refusal),
            None => Ok(self.events[first..].to_vec()),
        }
    }

    fn append(&mut self, actor: ActorKind, session: Option<SessionId>, event: &Event) {
        let session = session.map(|id| id.to_string());
        let logged = decode(StoredEvent {
            seq: Seq(self.events.len() as u64 + 1),
            at: &spell_time(self.now),
            session: session.as_deref(),
            actor: &format!("{actor}:rust"),
            kind: event.kind(),
            v: DATA_VERSION,
            data: &serde_json::to_string(event).unwrap(),
        })
        .unwrap();
        fold(&mut self.whole.state, &mut self.whole.sessions, &logged).unwrap();
        self.events.push(logged);
    }

    fn write_file(&mut self, edit: &FileEdit) -> FileResult {
        let path = edit.path.clone().unwrap_or_else(|| PathBuf::from(ASSENT_CONFIG));
        let old = self.disk.files.remove(&path).unwrap_or_default();
        if edit.after.is_some() {
            self.disk.files.insert(path, apply_splices(&old, &edit.splices).unwrap());
        }
        FileResult { file: edit.file.clone(), outcome: FileOutcome::Written, error: None }
    }
}
