//! A session as the page draws it: a lane for it and for each child, and how each stood over time.

use std::collections::BTreeMap;
use std::path::PathBuf;

use assent_core::model::{Event, Lineage, LoggedEvent, SessionStart, WholeState};
use assent_core::{Error, Label, Layer, Role, Seq, SessionId, SessionState, Target};
use serde::Serialize;

use super::describe::{Description, Reach, describe};

#[derive(Debug, Serialize)]
pub struct Lane {
    session: SessionId,
    role: Option<Role>,
    depth: usize,
    workspace: PathBuf,
    pub target: Target,
    #[serde(rename = "stands")]
    standings: Vec<Standing>,
}

/// How a session stood from an event on.
#[derive(Debug, PartialEq, Serialize)]
struct Standing {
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
    indexes: BTreeMap<SessionId, usize>,
    projects: Vec<Target>,
}

impl LaneFold {
    pub fn new(root: SessionId) -> Self {
        Self { root, lanes: Vec::new(), indexes: BTreeMap::new(), projects: Vec::new() }
    }

    /// Whether a program's settings bear on the session.
    pub fn concerns(&self, target: &Target) -> bool {
        matches!(target.layer(), Some(Layer::Company | Layer::Person))
            || self.projects.contains(target)
            || self.lanes.first().is_some_and(|root| root.target == *target)
    }

    /// Whether an event is on the timeline: the family's own are, and changes to its settings while it ran.
    pub fn shows(&self, before: &WholeState, logged: &LoggedEvent) -> bool {
        if let Event::SessionStarted(start) = &logged.event {
            return logged.session == Some(self.root)
                || start.parent.is_some_and(|parent| self.indexes.contains_key(&parent));
        }
        if self.lane_of(logged).is_some() {
            return true;
        }
        before.sessions.find(self.root).is_some_and(Lineage::is_running)
            && changed_target(logged).is_some_and(|target| self.concerns(target))
    }

    pub fn lane_of(&self, logged: &LoggedEvent) -> Option<usize> {
        self.indexes.get(&logged.session?).copied()
    }

    /// Takes an event that it [shows](LaneFold::shows), with the state after it.
    pub fn fold(
        &mut self,
        after: &WholeState,
        logged: &LoggedEvent,
        description: &Description<'_>,
    ) -> Result<(), Error> {
        if let (Event::SessionStarted(start), Some(session)) = (&logged.event, logged.session) {
            self.add_lane(session, start);
            self.projects =
                after.sessions.lineage(session)?.session().workspace.projects().collect();
        }
        // A child's lane comes after its parent's.
        let own = self.lane_of(logged).unwrap_or_default();
        let (touched, may_wake) = match description.reach {
            Reach::Own => (own..own + 1, true),
            Reach::All => (own..self.lanes.len(), true),
            Reach::Running => (own..self.lanes.len(), false),
            Reach::None if description.changes_config => (0..self.lanes.len(), false),
            Reach::None => return Ok(()),
        };
        for index in touched {
            let lane = &mut self.lanes[index];
            if may_wake || index == own || lane.is_running() {
                lane.update(SessionState::of(&after.state, after.sessions.lineage(lane.session)?));
            }
        }
        Ok(())
    }

    fn add_lane(&mut self, session: SessionId, start: &SessionStart) {
        let parent = start.parent.and_then(|parent| self.indexes.get(&parent));
        let depth = parent.map_or(0, |&index| self.lanes[index].depth + 1);
        self.indexes.insert(session, self.lanes.len());
        self.lanes.push(Lane {
            session,
            role: start.role,
            depth,
            workspace: start.workspace.clone(),
            target: start.target.clone(),
            standings: Vec::new(),
        });
    }
}

impl Lane {
    fn is_running(&self) -> bool {
        self.standings.last().is_some_and(|last| !last.ended)
    }

    /// Adds how the session stands now, unless that is how it stood.
    fn update(&mut self, state: SessionState) {
        let SessionState { seq, label, profile, tag, turn, ended, .. } = state;
        let last = self.standings.last();
        let now =
            Standing { seq: last.map_or(seq, |last| last.seq), label, profile, tag, turn, ended };
        if last != Some(&now) {
            self.standings.push(Standing { seq, ..now });
        }
    }
}

/// The program whose settings an event changes.
fn changed_target(logged: &LoggedEvent) -> Option<&Target> {
    let description = describe(logged);
    if description.changes_config { description.target } else { None }
}
