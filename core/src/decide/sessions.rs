//! How sessions begin, come back and end.

use super::cards::unanswered;
use super::{Decision, Facts};
use crate::base::{Code, Error, Seq, SessionId, Target, is_unprintable, limits};
use crate::model::{
    Event, Fork, ForkSession, ImportSession, Lineage, Mode, NoData, Posture, Profile, Session,
    SessionKind, SessionRestore, SessionStart, StartSession, State, Workspace,
};
use crate::policy::{OwnSettings, choose_posture};

pub fn start(
    state: &State,
    facts: &Facts<'_>,
    id: SessionId,
    workspace: Workspace,
    command: &StartSession,
) -> Result<Decision, Error> {
    Ok(Decision::of(id, Event::SessionStarted(root_start(state, facts, workspace, command)?)))
}

/// A saved mode is read exactly: no label, alias or other letter case.
pub fn read_saved_mode(saved: &str) -> Result<Option<Mode>, Error> {
    match Mode::exact(saved) {
        None if !saved.is_empty() => Err(Mode::cannot_load(format_args!("unknown mode {saved:?}"))
            .with_hint("a saved mode is `plan`, `build`, or empty for the default")),
        mode => Ok(mode),
    }
}

pub fn import(
    state: &State,
    facts: &Facts<'_>,
    id: SessionId,
    workspace: Workspace,
    command: &ImportSession,
) -> Result<Decision, Error> {
    let as_start = StartSession {
        mode: read_saved_mode(&command.saved_mode)?.map(|mode| mode.to_string()),
        kind: command.kind,
        target: command.target.clone(),
        ..StartSession::new(&command.workspace)
    };
    let start = SessionStart { imported: true, ..root_start(state, facts, workspace, &as_start)? };
    Ok(Decision::of(id, Event::SessionStarted(start)))
}

pub(super) fn root_start(
    state: &State,
    facts: &Facts<'_>,
    workspace: Workspace,
    command: &StartSession,
) -> Result<SessionStart, Error> {
    check_own_settings_are_known(state, facts)?;
    let target = command.target.clone().unwrap_or_default();
    if target.layer().is_some() && !target.is_own() {
        return Err(Error::new(Code::UnknownTarget, format!("{target} is no program")).with_hint(
            "leave the target out: a project's file binds every session in its folder",
        ));
    }
    let settings = OwnSettings::in_workspace(&state.config, &target, &workspace);
    // A named profile takes the default's place, so that one need not exist.
    let profile = if command.profile.is_some() {
        Profile::workspace()
    } else {
        settings.default_profile()?
    };
    let defaults = Posture { mode: settings.default_mode(), profile };
    let posture =
        choose_posture(settings, &defaults, command.mode.as_deref(), command.profile.as_deref())?;
    let kind = command.kind.unwrap_or(SessionKind::Headless);
    let scope = checked_scope(facts, command.scope.as_deref())?;
    Ok(SessionStart { scope, ..SessionStart::new(workspace, target, kind, posture) })
}

/// With no last good values to fall back on, the defaults might be looser than a broken file meant.
fn check_own_settings_are_known(state: &State, facts: &Facts<'_>) -> Result<(), Error> {
    let own = facts.files(&Target::own())?;
    for file in own.contents.keys() {
        if !state.config.file(&own.target, file).is_some_and(|known| known.has_baseline) {
            own.parsed(file)?;
        }
    }
    Ok(())
}

pub(super) fn checked_scope(
    facts: &Facts<'_>,
    scope: Option<&[String]>,
) -> Result<Option<Vec<String>>, Error> {
    let Some(globs) = scope else { return Ok(None) };
    limits::within("the scope", globs.iter().map(String::len).sum(), limits::KEY_BYTES, "bytes")?;
    for glob in globs {
        let is_usable = !glob.is_empty()
            && !glob.contains(is_unprintable)
            && !facts.masker.finds(glob)
            && glob::Pattern::new(glob).is_ok();
        if !is_usable {
            return Err(Error::new(Code::InvalidValue, format!("{glob:?} is not a usable glob"))
                .with_hint("a scope lists globs such as `src/**` or `docs/*.md`"));
        }
    }
    Ok(Some(globs.to_vec()))
}

pub fn restore(lineage: Lineage<'_>, kind: SessionKind) -> Result<Decision, Error> {
    check_parent_runs(lineage)?;
    Ok(Decision::of(lineage.id(), Event::SessionRestored(SessionRestore { kind, process: None })))
}

/// `source` is the session as it is now, and `copied` as it was at the position `at`.
pub fn fork(
    source: Lineage<'_>,
    copied: &Session,
    at: Seq,
    id: SessionId,
    command: &ForkSession,
) -> Result<Decision, Error> {
    check_parent_runs(source)?;
    let start = SessionStart {
        kind: command.kind.unwrap_or(SessionKind::Headless),
        fork: Some(Fork { source: copied.id, at, turn: copied.turn }),
        told_of_exec: copied.told_of_exec,
        ..copied.start_of_copy()
    };
    Ok(Decision::of(id, Event::SessionStarted(start)))
}

fn check_parent_runs(lineage: Lineage<'_>) -> Result<(), Error> {
    if let Some(parent) = lineage.parent() {
        parent.running()?;
    }
    Ok(())
}

/// Ending a session cancels its cards: nobody is left to hear the answer.
pub fn end(state: &State, lineage: Lineage<'_>) -> Result<Decision, Error> {
    let id = lineage.running()?.id;
    let mut decision = Decision::default();
    for (&seq, card) in &state.cards {
        if card.session == id {
            decision.push(id, Event::ProposalCancelled(unanswered(seq)));
        }
    }
    decision.push(id, Event::SessionEnded(NoData {}));
    Ok(decision)
}
