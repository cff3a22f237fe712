//! The one fold from events to the state that decisions read. It knows nothing of how people see an event.

mod asks;
mod config;
mod confined_calls;
mod decode;
mod files;
mod sessions;
mod undo;

use assent_core::files::may_change_files;
use assent_core::model::{
    Event, FilesState, Lineage, LoggedEvent, OpenCard, OpenWrite, Session, Sessions, State,
    WriteOutcome,
};
use assent_core::{Error, SessionId};

use decode::unreadable;
pub use decode::{StoredEvent, decode};

/// Names the shape of the state and the meaning of [`fold`]. Raise it when either changes:
/// cached state of any other version is dropped.
pub const STATE_VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+10");

/// The session that must be among those given to [`fold`], with its ancestors.
pub fn session_needed_for(logged: &LoggedEvent) -> Option<SessionId> {
    match &logged.event {
        Event::SessionStarted(start) => start.parent,
        _ => logged.session,
    }
}

/// Moves the state on by one event. After an error, it is as it was.
pub fn fold(state: &mut State, sessions: &mut Sessions, logged: &LoggedEvent) -> Result<(), Error> {
    let seq = logged.seq;
    match &logged.event {
        Event::SessionStarted(start) => {
            sessions::start(&state.config, sessions, session_id(logged)?, logged, start)?
        }
        Event::SessionRestored(restore) => {
            sessions::restore(session_of(sessions, logged)?, seq, restore)
        }
        Event::SessionEnded(_) => sessions::end(session_of(sessions, logged)?, seq),
        Event::ModeChanged(change) => {
            sessions::change_mode(session_of(sessions, logged)?, seq, change)
        }
        Event::TurnBegan(start) => sessions::begin_turn(session_of(sessions, logged)?, seq, start),
        Event::TurnEnded(_) => session_of(sessions, logged)?.open_turn = None,
        Event::TagRenewed(renewal) => {
            session_of(sessions, logged)?.last_tag.clone_from(&renewal.tag)
        }
        Event::ActionChecked(receipt) => {
            asks::note_receipt(session_of(sessions, logged)?, seq, receipt);
            asks::spend_answer(sessions, session_id(logged)?, receipt);
        }
        Event::ActionAnswered(answer) => {
            asks::note_answer(session_of(sessions, logged)?, seq, answer)
        }
        Event::AnswerRevoked(revocation) => {
            asks::revoke(session_of(sessions, logged)?, revocation.answer)
        }
        Event::HostReported(report) => sessions::note_report(session_of(sessions, logged)?, report),
        Event::ToolSeen(call) => {
            sessions::open_call(session_of(sessions, logged)?, seq, call.call_id.as_ref())
        }
        Event::ToolRan(run) => sessions::close_call(session_of(sessions, logged)?, run.receipt),
        Event::PromptGiven(_) => session_of(sessions, logged)?.host_state.has_prompt = true,
        Event::ContextCompacted(_) => sessions::lose_context(session_of(sessions, logged)?),
        Event::PlanSubmitted(plan) => {
            sessions::submit_plan(session_of(sessions, logged)?, seq, plan)
        }
        Event::PlanDecided(_) => session_of(sessions, logged)?.waiting_plan = None,
        Event::BaselineSeen(observed) | Event::OutsideEditSeen(observed) => {
            config::note_observed(&mut state.config, seq, observed)
        }
        Event::ProposalMade(proposal) => {
            let card = OpenCard { session: session_id(logged)?, proposal: proposal.clone() };
            state.cards.insert(seq, card);
        }
        Event::ProposalDecided(closing)
        | Event::ProposalExpired(closing)
        | Event::ProposalCancelled(closing) => {
            state.cards.remove(&closing.proposal.0);
        }
        Event::WriteBegan(intent) => {
            let LoggedEvent { session, actor, .. } = *logged;
            state.open_write = Some(OpenWrite { seq, session, actor, intent: intent.clone() });
        }
        Event::SettingsApplied(outcome)
        | Event::SettingsUndone(outcome)
        | Event::SettingsRedone(outcome) => close_write(state, logged, outcome)?,
        Event::FilesSeen(look) | Event::FilesChanged(look) => {
            files::note_look(&mut state.files, logged, look)
        }
        Event::FilesMissed(missed) => {
            files::note_gap(&mut state.files, session_of(sessions, logged)?, seq, missed)
        }
        Event::FilesWriteBegan(intent) => {
            files::begin_undo(&mut state.files, session_of(sessions, logged)?, logged, intent)
        }
        Event::FilesUndone(outcome) | Event::FilesRedone(outcome) => {
            files::close_undo(&mut state.files, session_of(sessions, logged)?, seq, outcome)?
        }
        Event::FilesPruned(pruning) => files::note_pruning(&mut state.files, pruning),
        // These are a record for people, and change no state.
        Event::ChildFollowedUp(_)
        | Event::SessionRenamed(_)
        | Event::ProposalRefused(_)
        | Event::RowConfirmed(_)
        | Event::SettingsUnchanged(_) => {}
    }
    if let Some(caller) = logged.session.and_then(|id| sessions.find(id)) {
        follow_calls(&mut state.files, caller, logged);
        confined_calls::follow(&mut state.confined_calls, caller, logged);
    }
    sessions::note_activity(sessions, logged);
    state.seq = seq;
    Ok(())
}

/// Keeps track of the calls that may be changing files.
fn follow_calls(files: &mut FilesState, caller: Lineage<'_>, logged: &LoggedEvent) {
    match &logged.event {
        Event::ActionChecked(receipt) if may_change_files(caller.session(), receipt) => {
            files::begin_call(files, caller, logged)
        }
        Event::ToolSeen(call) if !call.read_only => files::begin_call(files, caller, logged),
        Event::ActionAnswered(answer) if !answer.approve => {
            files::end_call(files, caller, Some(answer.ask))
        }
        Event::ToolRan(run) => files::end_call(files, caller, run.receipt),
        Event::TurnEnded(_) => files::end_own_calls(files, caller),
        Event::TurnBegan(start) if !start.settings_only => files::end_family_calls(files, caller),
        Event::SessionEnded(_) => files::end_family_calls(files, caller),
        _ => {}
    }
}

fn close_write(
    state: &mut State,
    logged: &LoggedEvent,
    outcome: &WriteOutcome,
) -> Result<(), Error> {
    let Some(write) = state.open_write.take_if(|write| write.seq == outcome.intent) else {
        return Err(unreadable(logged.seq, "it closes a write that had not begun"));
    };
    config::note_written(&mut state.config, logged.seq, &write.intent, outcome);
    undo::note_write(state, logged.seq, logged.session, outcome);
    Ok(())
}

fn session_id(logged: &LoggedEvent) -> Result<SessionId, Error> {
    logged.session.ok_or_else(|| unreadable(logged.seq, "it names no session"))
}

fn session_of<'a>(
    sessions: &'a mut Sessions,
    logged: &LoggedEvent,
) -> Result<&'a mut Session, Error> {
    let session = sessions.get_mut(session_id(logged)?);
    session.ok_or_else(|| unreadable(logged.seq, "its session had not started"))
}
