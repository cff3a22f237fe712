//! The one path of every change: catch up, gather facts, decide, append, write files.

mod cache;
mod read;
mod stage;
mod transaction;
mod write;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use assent_core::decide::{self, Decision, Facts, Site};
use assent_core::event::{Event, Logged};
use assent_core::gate::normalized;
use assent_core::session::Session;
use assent_core::settings::Governed;
use assent_core::state::State;
use assent_core::{Actor, Code, Error, Seq, SessionId, Target, Who};
use assent_store::Head;
use chrono::{DateTime, SubsecRound, Utc};
use sha2::{Digest, Sha256};

#[cfg(feature = "http")]
pub(crate) use transaction::encode;

use crate::audit::Audit;
use crate::disk::{RealDisk, Seen};
use crate::fault;
use crate::home::{self, Home};
use crate::options::{Options, usual_home};
use crate::targets::Targets;

/// How often a command is decided again because an editor changed its file in the meantime.
const ATTEMPTS: usize = 3;

/// Owns the connection and the state. It lives on the worker's thread.
pub(crate) struct Engine {
    pub(crate) audit: Audit,
    pub(crate) state: State,
    head: Head,
    cache: cache::Cache,
    home: Home,
    home_flag: Option<PathBuf>,
    options: Options,
    targets: Targets,
    /// For each target whose files the log is true to, the last event about it at that time.
    observed: BTreeMap<Target, Seq>,
    /// The targets that have been observed for the calls in hand, and what was seen of the disk for them.
    fresh: Vec<Target>,
    seen: Seen,
    /// An imported log is only ever read.
    imported: bool,
    in_transaction: bool,
    /// Why the open transaction's events were lost.
    lost: Option<Error>,
    who: Who,
    now: DateTime<Utc>,
}

/// A request id, and the content that it came with.
pub(crate) struct Request {
    pub(crate) id: String,
    pub(crate) content: String,
}

impl Engine {
    pub(crate) fn open(options: Options) -> Result<Self, Error> {
        let home = Home::open(options.home_path()?)?;
        let log = assent_store::Log::open(&home.path.join(home::LOG)).map_err(fault::store)?;
        Ok(Self {
            audit: Audit::over(log, &home.path),
            state: State::default(),
            head: Head::default(),
            cache: Default::default(),
            fresh: Vec::new(),
            seen: Seen::default(),
            home_flag: Some(home.path.clone()).filter(|path| Some(path) != usual_home().as_ref()),
            home,
            targets: Targets::default(),
            observed: BTreeMap::new(),
            imported: false,
            in_transaction: false,
            lost: None,
            who: Who::Host,
            now: DateTime::default(),
            options,
        })
    }

    /// Runs one call. Its error is masked, as errors quote their input.
    pub(crate) fn call<T>(
        &mut self,
        who: Who,
        call: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.who = who;
        self.stamp();
        call(self).map_err(|error| error.masked(&self.targets.masker))
    }

    /// Runs a part of a call in another's name.
    #[cfg(feature = "hosts")]
    pub(crate) fn acting_as<T>(&mut self, who: Who, part: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.who, who);
        let result = part(self);
        self.who = outer;
        result
    }

    fn stamp(&mut self) {
        self.now = (self.options.clock)().trunc_subsecs(3);
    }

    fn actor(&self, who: Who) -> Actor {
        Actor { who, door: self.options.door }
    }

    pub(crate) fn facts(&self) -> Facts<'_> {
        let Targets { governed, masker, .. } = &self.targets;
        Facts {
            now: self.now,
            who: self.who,
            masker,
            digester: &self.home.digester,
            governed,
            home_flag: self.home_flag.as_deref(),
        }
    }

    pub(crate) fn new_session(&self) -> SessionId {
        (self.options.ids)().into()
    }

    pub(crate) fn governed(&self) -> impl Iterator<Item = &Governed> {
        self.targets.governed.values()
    }

    pub(crate) fn disk<'a>(&'a self, session: &'a Session) -> RealDisk<'a> {
        let (home, user_home) = (&self.home.path, session.user_home.as_deref());
        RealDisk { home, user_home, governed: self.governed().collect(), seen: &self.seen }
    }

    /// Decides and records a command, and returns its events. A repeated request gets those of the first time.
    pub(crate) fn change(
        &mut self,
        request: Option<&Request>,
        decide: impl Fn(&mut Self) -> Result<Decision, Error>,
    ) -> Result<Vec<Logged>, Error> {
        self.begin()?;
        self.expire()?;
        let mark = request.map(|request| self.mark(request));
        if let Some(events) = mark.as_deref().map(|mark| self.repeated(mark)).transpose()?.flatten()
        {
            self.need(events.last().and_then(|last| last.session))?;
            return Ok(events);
        }
        for _ in 0..ATTEMPTS {
            let Decision { events, refusal } = decide(self)?;
            if let Some(refusal) = refusal {
                self.append_all(self.actor(self.who), events, None)?;
                return Err(refusal);
            }
            let recorded = match events.last() {
                Some((_, Event::WriteBegan(_))) => self.write(events, mark.as_deref())?,
                _ => Some(self.append_all(self.actor(self.who), events, mark.as_deref())?),
            };
            if let Some(events) = recorded {
                return Ok(events);
            }
        }
        Err(Error::new(
            Code::Conflict,
            "another program keeps changing the file, so nothing was written",
        )
        .with_hint("try again when it has finished"))
    }

    /// What the log keeps of a request: a digest of its id, a dot, and a keyed digest of its content.
    fn mark(&self, request: &Request) -> String {
        format!(
            "{}.{}",
            hex::encode(&Sha256::digest(&request.id)[..16]),
            self.home.digester.digest(&request.content)
        )
    }

    fn repeated(&self, mark: &str) -> Result<Option<Vec<Logged>>, Error> {
        let records = self
            .audit
            .log
            .by_request(mark.split_once('.').map_or(mark, |(id, _)| id))
            .map_err(fault::store)?;
        if records.iter().any(|record| record.request.as_deref() != Some(mark)) {
            return Err(Error::new(
                Code::RequestReused,
                "that request_id was already used for other content",
            )
            .with_hint("give each request an id of its own"));
        }
        (!records.is_empty())
            .then(|| records.iter().map(crate::audit::decode).collect())
            .transpose()
    }

    /// Closes the cards whose deadline has passed.
    pub(crate) fn expire(&mut self) -> Result<(), Error> {
        if !self.imported && !decide::expire(&self.state, self.now).events.is_empty() {
            self.begin()?;
            self.append_all(
                self.actor(Who::Host),
                decide::expire(&self.state, self.now).events,
                None,
            )?;
        }
        Ok(())
    }

    /// Records the outside edits to Assent's own config and to `target`'s files.
    pub(crate) fn observe(&mut self, target: &Target) -> Result<(), Error> {
        if self.imported {
            return self.targets.load(&self.home.path, target).map(drop);
        }
        self.begin()?;
        if self.fresh.contains(target) {
            return Ok(());
        }
        self.seen = Seen::default();
        let (own, mut wanted) = (Target::default(), vec![target.clone()]);
        wanted.splice(..0, (!target.is_own()).then_some(own));
        // The other governed files are read too, for their secrets.
        let others = self
            .state
            .config
            .targets
            .keys()
            .filter(|other| !wanted.contains(other))
            .cloned()
            .collect::<Vec<_>>();
        for target in wanted.iter().chain(&others) {
            match self.targets.load(&self.home.path, target) {
                Ok(false) => {}
                Err(error) if wanted.contains(target) => return Err(error),
                _ => drop(self.observed.remove(target)),
            }
        }
        for target in wanted {
            let since =
                |state: &State| state.config.targets.get(&target).map(|config| config.since);
            if since(&self.state).is_none()
                || self.observed.get(&target).copied() != since(&self.state)
            {
                let facts = self.facts();
                let events = decide::observe(
                    &self.state,
                    &facts,
                    facts.planner(&self.state, &target)?.governed,
                );
                self.append_all(
                    self.actor(Who::Outside),
                    events.into_iter().map(|event| (None, event)).collect(),
                    None,
                )?;
                self.observed.extend(since(&self.state).map(|since| (target.clone(), since)));
            }
            self.fresh.push(target);
        }
        Ok(())
    }

    /// Makes the next call look at the disk again.
    pub(crate) fn look_again(&mut self) {
        self.fresh.clear();
        self.seen = Seen::default();
    }

    /// Observes the target that a command means, and returns it.
    pub(crate) fn observe_for(
        &mut self,
        named: Option<&Target>,
        session: Option<SessionId>,
    ) -> Result<Target, Error> {
        self.need(session)?;
        let target = self.state.target(named, session)?;
        self.observe(&target)?;
        Ok(target)
    }

    /// Looks at the state at a position: the live one at the head, else one folded from the log.
    pub(crate) fn at<T>(
        &self,
        position: Option<Seq>,
        look: impl FnOnce(&State) -> Result<T, Error>,
    ) -> Result<T, Error> {
        match position.filter(|&position| position != self.state.seq) {
            None => look(&self.state),
            Some(position) => look(&self.audit.state_at(position)?),
        }
    }
}

/// A workspace as events carry it: absolute, with its links resolved.
pub(crate) fn site(path: &Path) -> Result<Site, Error> {
    let resolved = soft_canonicalize::soft_canonicalize(path).ok();
    let workspace = resolved
        .filter(|resolved| resolved.to_str().is_some() && !resolved.is_file())
        .ok_or_else(|| {
            Error::new(Code::InvalidValue, format!("{path:?} cannot be a workspace"))
                .with_hint("name a folder whose path is UTF-8 text")
        })?;
    let given = std::path::absolute(path).ok().map(|given| normalized(&given));
    let alias = given.filter(|given| {
        *given != workspace && given.canonicalize().is_ok_and(|real| real == workspace)
    });
    Ok(Site {
        workspace,
        alias,
        user_home: std::env::home_dir().filter(|home| home.to_str().is_some()),
    })
}
