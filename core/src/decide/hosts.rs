//! Sessions that a host's hooks drive.

use super::gate::receipt;
use super::sessions::{profile, started};
use super::{Decision, Facts, Site};
use crate::event::{Event, ModeChange, Posture, Ran, Started, ToolCall};
use crate::gate::{Asked, Need, Receipt};
use crate::hosted::{Hosting, Report};
use crate::permissions::Profile;
use crate::secrets::Masked;
use crate::state::State;
use crate::{Action, Error, Role, SessionId, StartSession};

const LONGEST_NAME: usize = 200;

/// A host's id or a tool's name, as the log keeps it.
pub fn name(facts: &Facts<'_>, text: &str) -> Masked {
    facts.masker.excerpt(text, LONGEST_NAME)
}

pub fn start(
    state: &State,
    facts: &Facts<'_>,
    id: SessionId,
    site: &Site,
    command: &StartSession,
    host: Hosting,
) -> Result<Decision, Error> {
    let started = Started { host: Some(host), ..started(state, facts, site, command)? };
    Ok(Decision::of(id, Event::SessionStarted(started)))
}

/// Records a sub-agent that is already running. The gate had its say when the tool that spawns it was called.
pub fn adopt(
    state: &State,
    root: SessionId,
    child: SessionId,
    role: Role,
    id: Masked,
) -> Result<Decision, Error> {
    let parent = state.session(root)?;
    let host = parent.host.clone().map(|host| Hosting { id, ..host });
    let started = Started { parent: Some(root), role: Some(role), host, ..parent.copied() };
    Ok(Decision::of(child, Event::SessionStarted(started)))
}

/// Follows a host's report where it differs from the last one.
///
/// A host's first report, and its first after a resume, may be no more than its default. These
/// loosen nothing that a person or the settings chose; after a resume, unless a person has `chosen`
/// the mode or the profile anew.
pub fn follow(
    state: &State,
    id: SessionId,
    mut report: Report,
    chosen: impl Fn() -> [bool; 2],
) -> Result<Decision, Error> {
    let session = state.running(id)?;
    let (last, was) = (session.heard.report.as_ref(), session.posture());
    let last_profile = last.and_then(|last| last.profile.clone());
    report.profile = report.profile.or(last_profile.clone());
    if last == Some(&report) && !session.heard.resumed {
        return Ok(Decision::default());
    }
    let rules = state.config.rules(&session.target);
    let [loosens_mode, loosens_profile] = match last {
        None => [false; 2],
        Some(_) if session.heard.resumed => chosen(),
        Some(_) => [true; 2],
    };

    let mut next = was.clone();
    if last.is_none_or(|last| last.said != report.said) && (report.mode < was.mode || loosens_mode)
    {
        next.mode = report.mode;
    }
    if let Some(name) = report.profile.as_deref() {
        let reported = profile(rules, name)?;
        let changed = name != last_profile.as_deref().unwrap_or(Profile::WORKSPACE);
        let by_default = last.is_none() && session.profile_since == session.started;
        let follows = match reported.exceeds(&was.profile) {
            true if by_default => changed && rules.given("permissions.profile").next().is_none(),
            true => changed && loosens_profile,
            false => changed || by_default && was.profile.name == Profile::FULL_ACCESS,
        };
        next.profile = if follows { reported } else { next.profile };
    }

    let decision = Decision::of(id, Event::HostReported(report));
    if next == was {
        return Ok(decision);
    }
    let Posture { mode, profile } = next;
    let change = ModeChange { mode, profile, was, undoes: None, plan: None };
    Ok(decision.and(id, Event::ModeChanged(change)))
}

/// The verdict on a tool call, under the host's id for it.
pub fn check(
    state: &State,
    facts: &Facts<'_>,
    id: SessionId,
    call: Option<Masked>,
    action: &Action,
    needs: &[Need<String>],
) -> Result<Decision, Error> {
    let receipt = Receipt { call, ..receipt(state, facts, state.session(id)?, action, needs)? };
    Ok(Decision::of(id, Event::ActionChecked(receipt)))
}

/// The same for the tool that starts a sub-agent.
pub fn check_spawn(
    state: &State,
    facts: &Facts<'_>,
    id: SessionId,
    call: Option<Masked>,
    role: Role,
) -> Result<Decision, Error> {
    let depth = Some(state.lineage(state.session(id)?)?.len() as u64);
    let action = Action::of(Asked::Spawn { role });
    check(state, facts, id, call, &action, &[Need::Child { role, depth }])
}

pub fn ran(state: &State, id: SessionId, call: ToolCall, failed: bool) -> Result<Decision, Error> {
    let heard = &state.session(id)?.heard;
    let receipt = call.call.as_ref().and_then(|call| heard.receipt_of(call));
    Ok(Decision::of(id, Event::ToolRan(Ran { tool: call.tool, receipt, failed })))
}
