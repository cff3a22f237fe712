//! A session as the page draws it: a lane for it and for each child, and how each stood over time.

use std::collections::BTreeMap;
use std::path::PathBuf;

use assent_core::event::{Event, Logged};
use assent_core::state::State;
use assent_core::{Error, Label, Role, Seq, SessionId, SessionState, Target, Verdict};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Lane {
    session: SessionId,
    role: Option<Role>,
    depth: usize,
    workspace: PathBuf,
    pub target: Target,
    stands: Vec<Stand>,
}

/// How a session stood from an event on.
#[derive(Debug, PartialEq, Serialize)]
struct Stand {
    seq: Seq,
    label: Label,
    profile: String,
    tag: String,
    turn: u32,
    ended: bool,
}

pub struct LaneFold {
    root: SessionId,
    pub lanes: Vec<Lane>,
    places: BTreeMap<SessionId, usize>,
}

/// The program whose files an event is about.
fn target_of(event: &Event) -> Option<&Target> {
    match event {
        Event::BaselineSeen(seen) | Event::OutsideEditSeen(seen) => Some(&seen.target),
        Event::SettingsApplied(done)
        | Event::SettingsUndone(done)
        | Event::SettingsRedone(done) => Some(&done.target),
        _ => None,
    }
}

/// The mark that an event gets on its lane, if it stands out.
pub fn mark(event: &Event) -> Option<&'static str> {
    Some(match event {
        Event::TurnBegan(_) => "turn",
        Event::ActionChecked(receipt) if receipt.verdict == Verdict::Deny => "denial",
        Event::ProposalMade(_) | Event::PlanSubmitted(_) => "proposal",
        Event::SettingsApplied(_) | Event::SettingsRedone(_) => "apply",
        Event::SettingsUndone(_) => "undo",
        Event::OutsideEditSeen(_) => "outside",
        Event::ModeChanged(_) => "mode",
        _ => return None,
    })
}

impl LaneFold {
    pub fn new(root: SessionId) -> Self {
        Self { root, lanes: Vec::new(), places: BTreeMap::new() }
    }

    /// Whether a program's settings bear on the session.
    pub fn concerns(&self, target: &Target) -> bool {
        target.is_own() || self.lanes.first().is_some_and(|root| root.target == *target)
    }

    /// Whether an event is on the timeline: the family's own are, and changes to its settings while it ran.
    pub fn shows(&self, before: &State, logged: &Logged) -> bool {
        let born = |parent: Option<SessionId>| {
            logged.session == Some(self.root)
                || parent.is_some_and(|id| self.places.contains_key(&id))
        };
        match &logged.event {
            Event::SessionStarted(started) => born(started.parent),
            event => {
                self.lane_of(logged).is_some()
                    || before.running(self.root).is_ok()
                        && target_of(event).is_some_and(|target| self.concerns(target))
            }
        }
    }

    pub fn lane_of(&self, logged: &Logged) -> Option<usize> {
        self.places.get(&logged.session?).copied()
    }

    /// Takes an event that it [shows](LaneFold::shows), with the state after it.
    pub fn fold(&mut self, state: &State, logged: &Logged) -> Result<(), Error> {
        if let (Event::SessionStarted(started), Some(session)) = (&logged.event, logged.session) {
            let depth = started
                .parent
                .and_then(|id| self.places.get(&id))
                .map_or(0, |&at| self.lanes[at].depth + 1);
            let (role, workspace, target) =
                (started.role, started.workspace.clone(), started.target.clone());
            self.places.insert(session, self.lanes.len());
            self.lanes.push(Lane { session, role, depth, workspace, target, stands: vec![] });
        }
        let own = self.lane_of(logged).unwrap_or_default();
        let (touched, wakes) = match &logged.event {
            Event::SessionStarted(_) | Event::TurnBegan(_) => (own..own + 1, true),
            Event::SessionRestored(_) => (own..self.lanes.len(), true),
            Event::SessionEnded(_) | Event::ModeChanged(_) => (own..self.lanes.len(), false),
            event if target_of(event).is_some() => (0..self.lanes.len(), false),
            _ => return Ok(()),
        };
        for at in touched {
            let lane = &mut self.lanes[at];
            if wakes || at == own || lane.stands.last().is_some_and(|last| !last.ended) {
                let SessionState { label, profile, tag, turn, ended, .. } =
                    SessionState::of(state, lane.session)?;
                let last = lane.stands.last();
                let same = Stand {
                    seq: last.map(|last| last.seq).unwrap_or_default(),
                    label,
                    profile,
                    tag,
                    turn,
                    ended,
                };
                if last != Some(&same) {
                    lane.stands.push(Stand { seq: logged.seq, ..same });
                }
            }
        }
        Ok(())
    }
}
