//! The one path of every change: catch up, decide, append, write files.
//! It holds no rule, and does not know which handle or door a call came through.

mod find;
mod live;
mod look;
mod observe;
#[cfg(feature = "hosts")]
mod once;
mod prune;
mod read;
mod request;
mod titles;
mod transaction;
mod undo_files;
mod worker;
mod write;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Instant;

use assent_core::decide::{self, Decision, Facts};
use assent_core::model::{Event, LoggedEvent};
use assent_core::{ActorKind, Code, Error, Seq, SessionId, Target};
use chrono::{DateTime, SubsecRound, Utc};

use live::LiveState;
#[cfg(feature = "hosts")]
pub(crate) use once::{read_once, run_once};
use request::Request;
pub(crate) use titles::Titles;
pub(crate) use worker::WorkerHandle;
use write::Attempt;

use crate::log::Audit;
use crate::platform::disk::RealDisk;
use crate::platform::fault;
use crate::platform::home::{self, Home};
use crate::platform::options::{Options, usual_home};
use crate::platform::targets::Targets;
use crate::sandbox::ThisMachine;
use crate::workspace::ContentStore;

/// How often a command is decided again because an editor changed its file in the meantime.
const ATTEMPTS: usize = 3;
/// The shell parser recurses. Only the part of a stack that is used takes memory.
const STACK: usize = 64 << 20;

/// Owns the connection and the state. It lives on the worker's thread.
pub(crate) struct Engine {
    pub(crate) audit: Audit,
    live: LiveState,
    home: Home,
    /// The home, unless a command would find it without `--home`.
    home_flag: Option<PathBuf>,
    options: Options,
    targets: Targets,
    disk: RealDisk,
    machine: ThisMachine,
    /// For each target whose files the log is true to, the last event about it at that time.
    in_step_at: BTreeMap<Target, Seq>,
    /// The targets that have been observed for the calls in hand.
    observed_this_round: Vec<Target>,
    /// The covered roots that have been looked at for them.
    looked_this_round: Vec<PathBuf>,
    /// The content store of the last look. Opening it takes longer than a look at a small project.
    kept_store: Option<ContentStore>,
    /// What the call in hand has found that the person should hear of.
    pub(crate) notices: Vec<String>,
    /// An imported log is only ever read.
    imported: bool,
    /// The home cannot be written, so nothing is recorded, not even outside edits.
    is_read_only: bool,
    in_transaction: bool,
    /// Why the open transaction's events were lost.
    lost: Option<Error>,
    /// Who makes the call in hand, and when.
    actor: ActorKind,
    now: DateTime<Utc>,
    call_began: Instant,
}

impl Engine {
    fn open(options: Options) -> Result<Self, Error> {
        let home = Home::open(options.home_path()?)?;
        let log = assent_store::Log::open(&home.path.join(home::LOG)).map_err(fault::store)?;
        Ok(Self::over(home, log, options))
    }

    #[cfg(feature = "hosts")]
    fn open_read_only(options: Options) -> Result<Self, Error> {
        let home = Home::open_read_only(options.home_path()?)?;
        let log = assent_store::Log::open_while_unchanging(&home.path.join(home::LOG));
        Ok(Self { is_read_only: true, ..Self::over(home, log.map_err(fault::store)?, options) })
    }

    fn over(home: Home, log: assent_store::Log, options: Options) -> Self {
        let is_usual_home = usual_home().as_ref() == Some(&home.path);
        let targets = Targets::default();
        Self {
            audit: Audit::over(log, &home.path),
            live: LiveState::default(),
            home_flag: if is_usual_home { None } else { Some(home.path.clone()) },
            disk: RealDisk::new(&home.path, &targets),
            machine: ThisMachine::new(&home.path),
            home,
            options,
            targets,
            in_step_at: BTreeMap::new(),
            observed_this_round: Vec::new(),
            looked_this_round: Vec::new(),
            kept_store: None,
            notices: Vec::new(),
            imported: false,
            is_read_only: false,
            in_transaction: false,
            lost: None,
            actor: ActorKind::Host,
            now: DateTime::default(),
            call_began: Instant::now(),
        }
    }

    /// Runs one call. Its error is masked, as errors quote their input.
    fn call<T>(
        &mut self,
        actor: ActorKind,
        call: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.actor = actor;
        self.call_began = Instant::now();
        self.notices.clear();
        self.read_clock();
        call(self).map_err(|error| error.masked(&self.targets.masker))
    }

    /// Runs a part of a call in another's name.
    #[cfg(feature = "hosts")]
    pub(crate) fn acting_as<T>(
        &mut self,
        actor: ActorKind,
        part: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.actor, actor);
        let result = part(self);
        self.actor = outer;
        result
    }

    fn read_clock(&mut self) {
        self.now = (self.options.clock)().trunc_subsecs(3);
    }

    pub(crate) fn facts(&self) -> Facts<'_> {
        Facts {
            now: self.now,
            actor: self.actor,
            masker: &self.targets.masker,
            digester: &self.home.digester,
            targets: &self.targets.files,
            disk: &self.disk,
            machine: &self.machine,
            home_flag: self.home_flag.as_deref(),
        }
    }

    pub(crate) fn is_imported(&self) -> bool {
        self.imported
    }

    pub(crate) fn new_session_id(&self) -> SessionId {
        (self.options.ids)().into()
    }

    /// Decides and records a command, and returns its events. A repeated request gets those of the first time.
    ///
    /// Only `decide` knows which target it is about. If it rests on settings, it starts with
    /// [`Self::observe`] or one of its like, so that it sees what was edited outside.
    pub(crate) fn change(
        &mut self,
        request: Option<&Request>,
        decide: impl Fn(&mut Self) -> Result<Decision, Error>,
    ) -> Result<Vec<LoggedEvent>, Error> {
        self.begin()?;
        self.expire_cards()?;
        let fingerprint = request.map(|request| request.fingerprint(&self.home.digester));
        let fingerprint = fingerprint.as_deref();
        if let Some(fingerprint) = fingerprint
            && let Some(events) = request::earlier_events(&self.audit.log, fingerprint)?
        {
            return Ok(events);
        }
        for _ in 0..ATTEMPTS {
            let decision = decide(self)?;
            match self.carry_out(decision, fingerprint)? {
                Attempt::Recorded(events) => return Ok(events),
                Attempt::FileChanged => continue,
            }
        }
        let message = "another program keeps changing the file, so nothing was written";
        Err(Error::new(Code::Conflict, message).with_hint("try again when it has finished"))
    }

    fn carry_out(&mut self, decision: Decision, request: Option<&str>) -> Result<Attempt, Error> {
        let Decision { events, refusal } = decision;
        if let Some(refusal) = refusal {
            self.append_as(self.actor, events, None)?;
            return Err(refusal);
        }
        self.look_before(&events)?;
        match events.last() {
            Some((_, Event::FilesWriteBegan(_))) => {
                self.write_files(events, request).map(Attempt::Recorded)
            }
            Some((_, Event::WriteBegan(intent))) => {
                let intent = intent.clone();
                self.write(&intent, events, request)
            }
            _ => self.append_as(self.actor, events, request).map(Attempt::Recorded),
        }
    }

    /// Closes the cards whose deadline has passed.
    pub(crate) fn expire_cards(&mut self) -> Result<(), Error> {
        let overdue = |engine: &Self| decide::expire_cards(engine.state(), engine.now).events;
        if !self.imported && !overdue(self).is_empty() {
            // Another process may have closed them by the time that this one has the lock.
            self.begin()?;
            self.append_as(ActorKind::Host, overdue(self), None)?;
        }
        Ok(())
    }
}
