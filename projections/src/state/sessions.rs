//! What each event does to its session.

use assent_core::base::Masked;
use assent_core::model::{
    Config, Event, HostReport, LoggedEvent, ModeChange, PlanText, Session, SessionRestore,
    SessionStart, Sessions, TurnStart, WaitingPlan,
};
use assent_core::policy::effective;
use assent_core::{Error, Seq, SessionId};

use super::decode::unreadable;

/// A call that the host refuses is never heard of again.
const MOST_OPEN_CALLS: usize = 32;

pub(super) fn start(
    config: &Config,
    sessions: &mut Sessions,
    id: SessionId,
    logged: &LoggedEvent,
    start: &SessionStart,
) -> Result<(), Error> {
    let seq = logged.seq;
    if !sessions.insert(Session::new(id, seq, logged.at, start.clone())) {
        return Err(unreadable(seq, "its session exists already, or its parent does not"));
    }
    // Whoever starts a session is given its tag.
    let tag = effective(config, sessions.lineage(id)?).tag();
    if let Some(session) = sessions.get_mut(id) {
        session.last_tag = tag;
    }
    Ok(())
}

pub(super) fn restore(session: &mut Session, seq: Seq, restore: &SessionRestore) {
    session.kind = restore.kind;
    session.kind_since = seq;
    session.ended_at = None;
    session.host_state.may_fall_back = true;
    if let Some(host) = &mut session.host {
        host.process = restore.process;
    }
}

/// What a person does to a session later, such as an undo, does not show that it is at work.
pub(super) fn note_activity(sessions: &mut Sessions, logged: &LoggedEvent) {
    let is_activity = matches!(
        logged.event,
        Event::SessionStarted(_)
            | Event::SessionRestored(_)
            | Event::TurnBegan(_)
            | Event::TurnEnded(_)
            | Event::ActionChecked(_)
            | Event::ToolSeen(_)
            | Event::ToolRan(_)
    );
    if !is_activity {
        return;
    }
    let mut next = logged.session;
    while let Some(session) = next.and_then(|id| sessions.get_mut(id)) {
        session.last_active = logged.at;
        next = session.parent;
    }
}

pub(super) fn end(session: &mut Session, seq: Seq) {
    session.ended_at = Some(seq);
    session.open_turn = None;
    session.waiting_plan = None;
    session.remembered.retain(|answer| !answer.once);
    drop_open_calls(session);
}

pub(super) fn change_mode(session: &mut Session, seq: Seq, change: &ModeChange) {
    if session.mode != change.mode {
        session.mode = change.mode;
        session.mode_since = seq;
        session.waiting_plan = None;
    }
    if session.profile != change.profile {
        session.profile = change.profile.clone();
        session.profile_since = seq;
        session.waiting_plan = None;
    }
}

pub(super) fn begin_turn(session: &mut Session, seq: Seq, start: &TurnStart) {
    session.turn = start.turn;
    session.turn_notice.clone_from(&start.notice);
    if !start.settings_only {
        session.open_turn = Some(seq);
        session.untold_undos.clear();
    }
    session.last_tag.clone_from(&start.tag);
    drop_open_calls(session);
}

/// The tool calls are over, and so are the asks about them.
fn drop_open_calls(session: &mut Session) {
    session.open_asks.clear();
    session.host_state.open_calls.clear();
}

pub(super) fn submit_plan(session: &mut Session, seq: Seq, plan: &PlanText) {
    session.waiting_plan = Some(WaitingPlan { seq, text: plan.text.clone() });
}

pub(super) fn note_report(session: &mut Session, report: &HostReport) {
    session.host_state.last_report = Some(report.clone());
    session.host_state.may_fall_back = false;
}

pub(super) fn lose_context(session: &mut Session) {
    session.host_state.has_prompt = false;
    session.host_state.may_fall_back = true;
    session.last_tag.clear();
}

/// `call` is the host's id for the call, if it gave one.
pub(super) fn open_call(session: &mut Session, seq: Seq, call: Option<&Masked>) {
    let Some(call) = call else { return };
    let calls = &mut session.host_state.open_calls;
    calls.push((call.clone(), seq));
    if calls.len() > MOST_OPEN_CALLS {
        calls.remove(0);
    }
}

pub(super) fn close_call(session: &mut Session, receipt: Option<Seq>) {
    session.host_state.open_calls.retain(|(_, open)| Some(*open) != receipt);
}
