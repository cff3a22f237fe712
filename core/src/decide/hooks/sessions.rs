//! Assent's sessions for those of a host. They are already running when Assent hears of them.

use sha2::{Digest, Sha256};

use super::{HookEvent, HookRequest, HostFacts, SubAgent, logged_name};
use crate::base::{Error, SessionId, Target};
use crate::decide::sessions::root_start;
use crate::decide::{Decision, Facts, restore};
use crate::model::{
    Event, HostInfo, Lineage, Mode, Posture, Profile, Role, Session, SessionRestore, SessionStart,
    Sessions, StartSession, State,
};

/// Assent's id for one of a host's sessions or sub-agents. Deriving it saves a look-up in each hook.
pub fn session_id(host: &Target, session: &str, sub_agent: Option<&str>) -> SessionId {
    let digest = Sha256::digest(serde_json::json!([host, session, sub_agent]).to_string());
    let bytes = std::array::from_fn(|at| digest[at]);
    uuid::Builder::from_custom_bytes(bytes).into_uuid().into()
}

/// `forked_from` is only a guess, so only what it forbids carries over.
pub(super) fn start_root(
    state: &State,
    facts: &Facts<'_>,
    host: &dyn HostFacts,
    request: &HookRequest,
    forked_from: Option<&Posture>,
) -> Result<Decision, Error> {
    let mut command =
        StartSession::new(&request.workspace).kind(request.kind).target(host.target().clone());
    if let Some(source) = forked_from {
        if source.mode == Mode::Plan {
            command = command.mode(Mode::Plan.as_str());
        }
        if source.profile.name == Profile::READ_ONLY {
            command = command.profile(Profile::READ_ONLY);
        }
    }
    let workspace = host.resolve_workspace(&request.workspace)?;
    let info = HostInfo {
        id: logged_name(facts.masker, &request.session),
        can_ask: host.abilities().can_ask,
        plan_files: host.plan_files(&workspace.path),
        note_files: host.note_files(&request.session),
    };
    let start = SessionStart { host: Some(info), ..root_start(state, facts, workspace, &command)? };
    Ok(Decision::of(
        session_id(host.target(), &request.session, None),
        Event::SessionStarted(start),
    ))
}

/// A fork does not name its source. That is the session on the host's command line, else the folder's latest.
pub(super) fn guess_fork_source(
    sessions: &Sessions,
    host: &dyn HostFacts,
    request: &HookRequest,
) -> Result<Option<Posture>, Error> {
    let workspace = host.resolve_workspace(&request.workspace)?.path;
    let arguments = host.launch_arguments();
    let is_named = |session: &Session| {
        session
            .host
            .as_ref()
            .is_some_and(|info| arguments.iter().any(|word| word == info.id.as_str()))
    };
    let source = sessions
        .iter()
        .filter(|session| {
            session.host.is_some() && session.parent.is_none() && session.target == *host.target()
        })
        .filter(|session| is_named(session) || session.workspace.path == workspace)
        .max_by_key(|session| (is_named(session), session.kind_since));
    Ok(source.map(Session::posture))
}

/// Restores the root if the host has resumed it, if it had ended, or if a person has come or gone.
pub(super) fn wake_root(root: Lineage<'_>, request: &HookRequest) -> Result<Decision, Error> {
    let session = root.session();
    // What a sub-agent's payload says of the person is not reliable.
    let kind = if request.sub_agent.is_some() { session.kind } else { request.kind };
    if session.has_ended() || session.kind != kind || matches!(request.event, HookEvent::Resumed) {
        return restore(root, kind);
    }
    Ok(Decision::default())
}

/// Records a sub-agent. The gate had its say when the tool that spawns it was called.
pub(super) fn adopt(
    facts: &Facts<'_>,
    parent: &Session,
    id: SessionId,
    sub_agent: &SubAgent,
) -> Decision {
    let host_id = logged_name(facts.masker, &sub_agent.id);
    let start = SessionStart {
        parent: Some(parent.id),
        role: Some(sub_agent.role.unwrap_or(Role::Code)),
        host: parent.host.clone().map(|info| HostInfo { id: host_id, ..info }),
        ..parent.start_of_copy()
    };
    Decision::of(id, Event::SessionStarted(start))
}

/// A host sets a sub-agent that had stopped to work again, and lets one outlive its parent.
pub(super) fn wake_lineage(lineage: Lineage<'_>) -> Decision {
    let mut decision = Decision::default();
    for member in lineage.members().filter(|member| member.has_ended()) {
        decision.push(member.id, Event::SessionRestored(SessionRestore { kind: member.kind }));
    }
    // A parent comes back before its child.
    decision.events.reverse();
    decision
}
