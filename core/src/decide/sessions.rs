use std::path::PathBuf;

use super::apply::Consent;
use super::{Decision, Facts};
use crate::config::{Rules, find_profile, profile_names};
use crate::event::{
    Closing, Event, Fork, ModeChange, Nothing, Posture, Renewal, Restored, Started, TurnBegan,
};
use crate::permissions::{Profile, effective};
use crate::secrets::is_unprintable;
use crate::session::Session;
use crate::state::State;
use crate::words::fold;
use crate::{
    Class, Code, Effect, Error, ForkSession, ImportSession, Label, Mode, ProposalId,
    RestoreSession, Row, Seq, SessionId, SessionKind, SetMode, StartSession, Target, limits,
};

/// Where a new session is, as the service resolved it.
pub struct Site {
    pub workspace: PathBuf,
    pub alias: Option<PathBuf>,
    pub user_home: Option<PathBuf>,
}

pub fn start(
    state: &State,
    facts: &Facts<'_>,
    id: SessionId,
    site: &Site,
    command: &StartSession,
) -> Result<Decision, Error> {
    Ok(Decision::of(id, Event::SessionStarted(started(state, facts, site, command)?)))
}

/// A saved mode is read exactly: no label, alias or other letter case.
pub fn saved_mode(saved: &str) -> Result<Option<Mode>, Error> {
    let unknown = || {
        Mode::cannot_load(format_args!("unknown mode {saved:?}"))
            .with_hint("a saved mode is `plan`, `build`, or empty for the default")
    };
    (!saved.is_empty()).then(|| Mode::exact(saved).ok_or_else(unknown)).transpose()
}

pub fn import(
    state: &State,
    facts: &Facts<'_>,
    id: SessionId,
    site: &Site,
    command: &ImportSession,
) -> Result<Decision, Error> {
    let ImportSession { workspace, kind, target, .. } = command.clone();
    let mode = saved_mode(&command.saved_mode)?.map(|mode| mode.to_string());
    let started = started(
        state,
        facts,
        site,
        &StartSession { mode, kind, target, ..StartSession::new(workspace) },
    )?;
    Ok(Decision::of(id, Event::SessionStarted(Started { imported: true, ..started })))
}

pub(super) fn started(
    state: &State,
    facts: &Facts<'_>,
    site: &Site,
    command: &StartSession,
) -> Result<Started, Error> {
    // With no last good values to fall back on, the defaults might be looser than the file meant.
    let own = facts.planner(state, &Target::default())?.governed;
    for file in own
        .files
        .keys()
        .filter(|file| state.config.file(&own.target, file).is_none_or(|file| !file.has_baseline))
    {
        own.text(file)?;
    }
    let target = command.target.clone().unwrap_or_default();
    let rules = state.config.rules(&target);
    let defaults = || {
        Ok(Posture {
            mode: rules.default_mode(),
            profile: profile(rules, rules.default_profile())?,
        })
    };
    let Posture { mode, profile } = match command.profile.as_deref() {
        Some(name) => choose(
            rules,
            &Posture { mode: rules.default_mode(), profile: Profile::workspace() },
            command.mode.as_deref(),
            Some(name),
        )?,
        None => choose(rules, &defaults()?, command.mode.as_deref(), None)?,
    };
    Ok(Started {
        workspace: site.workspace.clone(),
        workspace_alias: site.alias.clone(),
        user_home: site.user_home.clone(),
        model: None,
        target,
        kind: command.kind.unwrap_or(SessionKind::Headless),
        mode,
        profile,
        scope: checked_scope(facts, command.scope.as_deref())?,
        parent: None,
        role: None,
        fork: None,
        imported: false,
        host: None,
    })
}

pub(super) fn checked_scope(
    facts: &Facts<'_>,
    scope: Option<&[String]>,
) -> Result<Option<Vec<String>>, Error> {
    let globs = scope.unwrap_or_default();
    limits::within("the scope", globs.iter().map(String::len).sum(), limits::KEY_BYTES, "bytes")?;
    let bad = |glob: &&String| {
        glob.is_empty()
            || glob.contains(is_unprintable)
            || facts.masker.finds(glob)
            || glob::Pattern::new(glob).is_err()
    };
    match globs.iter().find(bad) {
        Some(glob) => Err(Error::new(Code::InvalidValue, format!("{glob:?} is not a usable glob"))
            .with_hint("a scope lists globs such as `src/**` or `docs/*.md`")),
        None => Ok(scope.map(<[String]>::to_vec)),
    }
}

pub(super) fn profile(rules: Rules<'_>, name: &str) -> Result<Profile, Error> {
    let values = rules.own_values();
    find_profile(&values, name).ok_or_else(|| {
        Error::new(Code::UnknownProfile, format!("unknown profile {name:?}")).with_hint(format!(
            "use one of {}, or define it under `profiles.<name>`; `assent review` shows any edit that is held",
            profile_names(&values).join(", ")
        ))
    })
}

/// The words to offer for a mode. [`choose`] takes a few more for `agent`.
pub const MODE_WORDS: [&str; 4] = ["plan", "build", "agent", "yolo"];

/// Where the words that people know lead from `now`.
pub fn choose(
    rules: Rules<'_>,
    now: &Posture,
    word: Option<&str>,
    name: Option<&str>,
) -> Result<Posture, Error> {
    let (mode, implied) = match word.map(fold).as_deref() {
        None => (now.mode, None),
        Some("plan") => (Mode::Plan, None),
        Some("build") => (Mode::Build, None),
        Some("agent" | "normal" | "act" | "work") => {
            (Mode::Build, (now.profile.name == Profile::FULL_ACCESS).then_some(Profile::WORKSPACE))
        }
        Some("yolo") if name.is_some_and(|name| fold(name) != Profile::FULL_ACCESS) => {
            return Err(Error::new(
                Code::InvalidValue,
                "that mode means the profile full_access, and another was named",
            )
            .with_hint("name the mode `build` with the profile you want"));
        }
        Some("yolo") => (Mode::Build, Some(Profile::FULL_ACCESS)),
        Some(_) => {
            return Err(Error::new(
                Code::UnknownMode,
                format!("unknown mode {:?}", word.unwrap_or_default()),
            )
            .with_hint("use plan, build, agent (also normal, act, work) or yolo"));
        }
    };
    let values = rules.own_values();
    let alike: Vec<_> = profile_names(&values)
        .into_iter()
        .filter(|known| name.map(fold) == Some(fold(known)))
        .collect();
    let name = if let [only] = alike[..] { Some(only) } else { name };
    let profile =
        name.or(implied).map_or_else(|| Ok(now.profile.clone()), |name| profile(rules, name))?;
    Ok(Posture { mode, profile })
}

pub fn restore(state: &State, command: &RestoreSession) -> Result<Decision, Error> {
    let session = state.session(command.session)?;
    if let Some(parent) = session.parent {
        state.running(parent)?;
    }
    Ok(Decision::of(session.id, Event::SessionRestored(Restored { kind: command.kind })))
}

/// `then` is the state at the position to copy.
pub fn fork(
    state: &State,
    then: &State,
    id: SessionId,
    command: &ForkSession,
) -> Result<Decision, Error> {
    let source = then.session(command.session)?;
    if let Some(parent) = source.parent {
        state.running(parent)?;
    }
    let fork = Some(Fork { source: command.session, at: then.seq, turn: source.turn });
    let started =
        Started { kind: command.kind.unwrap_or(SessionKind::Headless), fork, ..source.copied() };
    Ok(Decision::of(id, Event::SessionStarted(started)))
}

/// Ending a session cancels its cards: nobody is left to hear the answer.
pub fn end(state: &State, id: SessionId) -> Result<Decision, Error> {
    state.running(id)?;
    let own = state.proposals.iter().filter(|(_, (session, _))| *session == id);
    let cancel = |decision: Decision, (seq, _): (&Seq, _)| {
        decision
            .and(id, Event::ProposalCancelled(Closing { proposal: ProposalId(*seq), rows: vec![] }))
    };
    Ok(own.fold(Decision::default(), cancel).and(id, Event::SessionEnded(Nothing {})))
}

pub fn set_mode(state: &State, facts: &Facts<'_>, command: &SetMode) -> Result<Decision, Error> {
    // A host's session ends with each run, and comes back with the next.
    let between_runs = state.session(command.session).ok().filter(|session| session.host.is_some());
    let session = between_runs.map_or_else(|| state.running(command.session), Ok)?;
    if command.mode.is_none() && command.profile.is_none() {
        return Err(Error::new(Code::InvalidValue, "neither a mode nor a profile was given")
            .with_hint("give one or both"));
    }
    let next = choose(
        state.config.rules(&session.target),
        &session.posture(),
        command.mode.as_deref(),
        command.profile.as_deref(),
    )?;
    // A host that passes no `confirm` has asked the person in its own way.
    let vouched = ["mode".to_owned()];
    let consent = Consent {
        confirm: command.confirm.as_deref().unwrap_or(&vouched),
        shown: command.shown.as_deref(),
        from_anyone: false,
    };
    change_posture(facts, session, next, &consent, None)
}

pub(super) fn change_posture(
    facts: &Facts<'_>,
    session: &Session,
    next: Posture,
    consent: &Consent<'_>,
    undoes: Option<Seq>,
) -> Result<Decision, Error> {
    if let Some(parent) = session.parent {
        return Err(Error::new(Code::Denied, "a child follows its parent's mode and profile")
            .with_hint(format!("change them on session {}", parent.short())));
    }
    let change = ModeChange {
        mode: next.mode,
        profile: next.profile,
        was: session.posture(),
        undoes,
        plan: None,
    };
    consent.check(facts, &[change.row()], |key| Some(fold(key)))?;
    Ok(Decision::of(session.id, Event::ModeChanged(change)))
}

impl ModeChange {
    /// The change as a person confirms it.
    pub fn row(&self) -> Row {
        let name = |mode, profile: &Profile| {
            format!("{} ({})", Label::of(mode, profile), profile.name).into()
        };
        let loosens = self.mode > self.was.mode || self.profile.exceeds(&self.was.profile);
        Row {
            key: "mode".into(),
            current: name(self.was.mode, &self.was.profile),
            new: name(self.mode, &self.profile),
            class: if loosens { Class::Elevating } else { Class::Ordinary },
            file: String::new(),
            scope: "session".into(),
            effect: Effect::Now,
            description: "This session's mode and profile.".into(),
            command: None,
            outcome: None,
        }
    }
}

pub fn begin_turn(state: &State, id: SessionId) -> Result<Decision, Error> {
    let session = state.running(id)?;
    Ok(Decision::of(
        id,
        Event::TurnBegan(TurnBegan {
            turn: session.turn + 1,
            tag: effective(state, session)?.tag(),
            rules_version: crate::RulesVersion::CURRENT,
        }),
    ))
}

/// Records the current tag as given, if it is not the one that the model has.
pub fn renew_tag(state: &State, id: SessionId) -> Result<Decision, Error> {
    let session = state.session(id)?;
    let tag = effective(state, session)?.tag();
    Ok(if tag == session.told {
        Decision::default()
    } else {
        Decision::of(
            id,
            Event::TagRenewed(Renewal { tag, rules_version: crate::RulesVersion::CURRENT }),
        )
    })
}
