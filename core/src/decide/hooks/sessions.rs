//! Assent's sessions for those of a host. They are already running when Assent hears of them.

use sha2::{Digest, Sha256};

use super::{HookEvent, HookLog, HookRequest, HostFacts, SubAgent, logged_name};
use crate::base::{Code, Error, SessionId, Target};
use crate::decide::sessions::root_start;
use crate::decide::{Decision, Facts};
use crate::model::{
    Event, HostInfo, Lineage, Mode, Posture, Profile, Role, Session, SessionRestore, SessionStart,
    StartSession, State,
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
        plan_files: host.plan_files(&workspace),
        note_files: host.note_files(&request.session),
        process: host.process(),
    };
    let start = SessionStart { host: Some(info), ..root_start(state, facts, workspace, &command)? };
    Ok(Decision::of(
        session_id(host.target(), &request.session, None),
        Event::SessionStarted(start),
    ))
}

/// A fork does not name its source. That is the session on the host's command line, else the folder's latest.
pub(super) fn guess_fork_source(
    log: &mut impl HookLog,
    host: &dyn HostFacts,
    request: &HookRequest,
) -> Result<Option<Posture>, Error> {
    for word in host.launch_arguments() {
        if let Some(named) = log.session(session_id(host.target(), &word, None))? {
            return Ok(Some(named.session().posture()));
        }
    }
    let workspace = host.resolve_workspace(&request.workspace)?.path;
    let is_hosts = |root: &Session| root.host.is_some() && root.target == *host.target();
    let Some(latest) = log.latest_root_in(&workspace, &is_hosts)? else { return Ok(None) };
    Ok(log.session(latest)?.map(|source| source.session().posture()))
}

/// Turns a sub-agent's request that names its parent into one that names its root.
pub(super) fn name_root(
    log: &mut impl HookLog,
    host: &dyn HostFacts,
    request: &HookRequest,
) -> Result<HookRequest, Error> {
    let (target, parent) = (host.target(), request.session.as_str());
    if log.session(session_id(target, parent, None))?.is_some() {
        return Ok(request.clone());
    }
    let workspace = host.resolve_workspace(&request.workspace)?.path;
    let mut tried = Vec::new();
    loop {
        let is_untried = |root: &Session| {
            root.target == *target && !root.has_ended() && !tried.contains(&root.id)
        };
        let Some(root) = log.latest_root_in(&workspace, &is_untried)? else {
            return Err(Error::new(
                Code::UnknownSession,
                "no running session has this sub-agent's parent",
            ));
        };
        tried.push(root);
        let info = log.session(root)?.and_then(|root| root.session().host.clone());
        let session = info.map(|info| info.id.to_string()).unwrap_or_default();
        if log.session(session_id(target, &session, Some(parent)))?.is_some() {
            let with_parent = |own: SubAgent| SubAgent { parent: Some(parent.into()), ..own };
            let sub_agent = request.sub_agent.clone().map(with_parent);
            return Ok(HookRequest { session, sub_agent, ..request.clone() });
        }
    }
}

/// Restores the root if the host has resumed it, if it had ended, or if a person has come or gone.
pub(super) fn wake_root(root: &Session, host: &dyn HostFacts, request: &HookRequest) -> Decision {
    // What a sub-agent's payload says of the person is not reliable.
    let kind = if request.sub_agent.is_some() { root.kind } else { request.kind };
    if root.has_ended() || root.kind != kind || matches!(request.event, HookEvent::Resumed) {
        let restore = SessionRestore { kind, process: host.process() };
        return Decision::of(root.id, Event::SessionRestored(restore));
    }
    Decision::default()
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
        host: parent.host.clone().map(|info| HostInfo { id: host_id, process: None, ..info }),
        ..parent.start_of_copy()
    };
    Decision::of(id, Event::SessionStarted(start))
}

/// A host sets a sub-agent that had stopped to work again, and lets one outlive its parent.
pub(super) fn wake_lineage(lineage: Lineage<'_>) -> Decision {
    let mut decision = Decision::default();
    for member in lineage.members().filter(|member| member.has_ended()) {
        let restore = SessionRestore { kind: member.kind, process: None };
        decision.push(member.id, Event::SessionRestored(restore));
    }
    // A parent comes back before its child.
    decision.events.reverse();
    decision
}
