use assent_core::event::{Event, Logged, Started};
use assent_core::permissions::effective;
use assent_core::session::Session;
use assent_core::state::{State, Writing};
use assent_core::{Error, Seq, SessionId};

use crate::decode::unreadable;
use crate::{asks, config, history, hosts};

/// Names the shape of [`State`] and the meaning of [`fold`]. Cached state of any other version is dropped.
pub const STATE_VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+3");

/// Moves `state` on by one event. After an error, `state` is as it was.
pub fn fold(state: &mut State, logged: &Logged) -> Result<(), Error> {
    let &Logged { seq, session, actor, ref event, .. } = logged;
    let id = || session.ok_or_else(|| unreadable(seq, &"it names no session"));
    match event {
        Event::SessionStarted(started) => {
            let id = id()?;
            // This also keeps a session from being its own ancestor.
            if state.sessions.contains_key(&id)
                || started.parent.is_some_and(|parent| !state.sessions.contains_key(&parent))
            {
                return Err(unreadable(seq, &"its session exists already, or its parent does not"));
            }
            let mut session = new_session(id, seq, started.clone());
            session.told = effective(state, &session)?.tag();
            state.sessions.insert(id, session);
            state.session_count += 1;
        }
        Event::SessionRestored(restored) => {
            let session = existing(state, seq, id()?)?;
            (session.kind, session.kind_since, session.ended) = (restored.kind, seq, false);
            session.heard.resumed = true;
        }
        Event::SessionEnded(_) => {
            let session = existing(state, seq, id()?)?;
            (session.ended, session.ended_since, session.plan) = (true, seq, None);
            session.remembered.retain(|answer| !answer.once);
            asks::lapse(session);
        }
        Event::ModeChanged(change) => {
            let session = existing(state, seq, id()?)?;
            if session.mode != change.mode || session.profile != change.profile {
                session.plan = None;
            }
            if session.mode != change.mode {
                (session.mode, session.mode_since) = (change.mode, seq);
            }
            if session.profile != change.profile {
                (session.profile, session.profile_since) = (change.profile.clone(), seq);
            }
        }
        Event::TurnBegan(began) => {
            let session = existing(state, seq, id()?)?;
            (session.turn, session.told) = (began.turn, began.tag.clone());
            // The tool calls that they were about are over.
            asks::lapse(session);
        }
        Event::TagRenewed(renewal) => existing(state, seq, id()?)?.told.clone_from(&renewal.tag),
        Event::ActionChecked(receipt) => {
            asks::checked(existing(state, seq, id()?)?, seq, receipt);
            asks::spend_answer(state, id()?, receipt);
        }
        Event::HostReported(report) => {
            let heard = &mut existing(state, seq, id()?)?.heard;
            (heard.report, heard.resumed) = (Some(report.clone()), false);
        }
        Event::ToolSeen(seen) => {
            hosts::called(existing(state, seq, id()?)?, seq, seen.call.as_ref())
        }
        Event::ToolRan(ran) => {
            existing(state, seq, id()?)?.heard.calls.retain(|(_, open)| Some(*open) != ran.receipt)
        }
        Event::PromptGiven(_) => existing(state, seq, id()?)?.heard.briefed = true,
        Event::ContextCompacted(_) => {
            let session = existing(state, seq, id()?)?;
            (session.heard.briefed, session.told) = (false, String::new());
        }
        Event::ActionAnswered(answered) => {
            asks::answered(existing(state, seq, id()?)?, seq, answered)
        }
        Event::AnswerRevoked(revoked) => {
            existing(state, seq, id()?)?.remembered.retain(|answer| answer.seq != revoked.answer)
        }
        Event::PlanSubmitted(plan) => {
            existing(state, seq, id()?)?.plan = Some((seq, plan.text.clone()))
        }
        Event::PlanDecided(_) => existing(state, seq, id()?)?.plan = None,
        Event::BaselineSeen(sighting) | Event::OutsideEditSeen(sighting) => {
            config::seen(&mut state.config, seq, sighting)
        }
        Event::ProposalMade(proposal) => {
            state.proposals.insert(seq, (id()?, proposal.clone()));
        }
        Event::ProposalDecided(closing)
        | Event::ProposalExpired(closing)
        | Event::ProposalCancelled(closing) => {
            state.proposals.remove(&closing.proposal.0);
        }
        Event::WriteBegan(intent) => {
            state.writing = Some(Writing { seq, session, actor, intent: intent.clone() })
        }
        Event::SettingsApplied(applied)
        | Event::SettingsUndone(applied)
        | Event::SettingsRedone(applied) => {
            let writing = state.writing.take_if(|writing| writing.seq == applied.intent);
            let writing =
                writing.ok_or_else(|| unreadable(seq, &"it closes a write that had not begun"))?;
            config::written(&mut state.config, seq, &writing.intent, &applied.files);
            history::step(state, seq, session, applied);
        }
        Event::ChildFollowedUp(_)
        | Event::ProposalRefused(_)
        | Event::RowConfirmed(_)
        | Event::SettingsUnchanged(_) => {}
    }
    state.seq = seq;
    Ok(())
}

fn existing(state: &mut State, seq: Seq, id: SessionId) -> Result<&mut Session, Error> {
    state.sessions.get_mut(&id).ok_or_else(|| unreadable(seq, &"its session had not started"))
}

fn new_session(id: SessionId, seq: Seq, started: Started) -> Session {
    let Started {
        workspace,
        workspace_alias,
        user_home,
        target,
        kind,
        mode,
        profile,
        scope,
        parent,
        role,
        fork,
        host,
        ..
    } = started;
    Session {
        id,
        parent,
        role,
        workspace,
        workspace_alias,
        user_home,
        asks: Default::default(),
        remembered: Vec::new(),
        plan: None,
        target,
        scope,
        kind,
        kind_since: seq,
        mode,
        mode_since: seq,
        profile,
        profile_since: seq,
        turn: fork.map_or(0, |fork| fork.turn),
        told: String::new(),
        host,
        heard: Default::default(),
        started: seq,
        ended: false,
        ended_since: Seq::default(),
    }
}
