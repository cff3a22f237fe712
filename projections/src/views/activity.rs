//! What went on in each session, in brief. The index keeps this, so that a list of sessions reads no event.

use std::collections::BTreeSet;
use std::path::PathBuf;

use assent_core::base::{Digest, Masked};
use assent_core::model::{Event, Lineage, LoggedEvent, Look, State};
use assent_core::{Period, Role, Seq, SessionId, Target, Verdict};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::is_tried_by_hand;

/// Raise it when [`Activity`], or anything else that the index holds, changes in shape or meaning.
pub const VIEWS_VERSION: u32 = 2;

/// What went on in one session. A root's takes in what its children did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub session: SessionId,
    pub parent: Option<SessionId>,
    pub root: SessionId,
    pub role: Option<Role>,
    pub started_at: Seq,
    /// Where its root started, which names its family in the index.
    pub family: Seq,
    pub started: DateTime<Utc>,
    pub last_active: DateTime<Utc>,
    pub workspace: PathBuf,
    /// Its covered root.
    pub project: PathBuf,
    /// The host whose hooks drive it.
    pub host: Option<Target>,
    pub branch: Option<Masked>,
    /// The title that a person gave it.
    pub given_title: Option<Digest>,
    /// Of the turns that have one, oldest first.
    pub turn_titles: Vec<Digest>,
    pub denied: u64,
    /// The changed paths that events list, which is all of them unless one look found many.
    pub listed_paths: BTreeSet<String>,
    /// How many paths changed in the largest of the looks that list only some of theirs. 0 if there is no such look.
    pub largest_unlisted_change: usize,
    /// The last event of each of these four kinds, or 0. They show which of its calls are over.
    pub turn_began_at: Seq,
    pub turn_ended_at: Seq,
    pub restored_at: Seq,
    pub ended_at: Seq,
}

impl Activity {
    /// For the event that started the session.
    pub fn new(lineage: Lineage<'_>, logged: &LoggedEvent) -> Self {
        let (session, root) = (lineage.session(), lineage.root());
        Self {
            session: session.id,
            parent: session.parent,
            root: root.id,
            role: session.role,
            started_at: logged.seq,
            family: root.started_at,
            started: logged.at,
            last_active: logged.at,
            workspace: session.workspace.path.clone(),
            project: root.workspace.covered_root().to_owned(),
            host: root.host.as_ref().map(|_| root.target.clone()),
            branch: None,
            given_title: None,
            turn_titles: Vec::new(),
            denied: 0,
            listed_paths: BTreeSet::new(),
            largest_unlisted_change: 0,
            turn_began_at: Seq(0),
            turn_ended_at: Seq(0),
            restored_at: Seq(0),
            ended_at: Seq(0),
        }
    }

    /// Takes an event of this session or of one beneath it. `caller` is the event's, and all is as after it.
    pub fn fold(&mut self, state: &State, caller: Lineage<'_>, logged: &LoggedEvent) {
        if caller.id() == self.session {
            self.fold_own(logged);
        }
        self.last_active = self.last_active.max(caller.session().last_active);
        match &logged.event {
            _ if is_tried_by_hand(logged, self.host.is_some()) => {}
            Event::ActionChecked(receipt) if receipt.verdict == Verdict::Deny => self.denied += 1,
            // Each of these comes right after a look.
            Event::TurnBegan(_) | Event::TurnEnded(_) | Event::ToolRan(_) => {
                self.note_branch(state)
            }
            _ => {}
        }
    }

    fn fold_own(&mut self, logged: &LoggedEvent) {
        let seq = logged.seq;
        match &logged.event {
            Event::TurnBegan(start) => {
                self.turn_titles.extend(start.title);
                self.turn_began_at = seq;
            }
            Event::TurnEnded(_) => self.turn_ended_at = seq,
            Event::SessionRestored(_) => self.restored_at = seq,
            Event::SessionEnded(_) => self.ended_at = seq,
            Event::SessionRenamed(renaming) => self.given_title = Some(renaming.title),
            _ => {}
        }
    }

    fn note_branch(&mut self, state: &State) {
        if let Some(known) = state.files.roots.get(&self.project)
            && known.gap.is_none()
        {
            self.branch = known.head.as_ref().and_then(|head| head.branch.clone());
        }
    }

    /// Takes a look that names this session among its authors, whichever session made the look.
    pub fn fold_changes(&mut self, look: &Look) {
        // Of calls that overlap, one may be a killed session's, which never ends. Only the likeliest counts.
        let is_likeliest = look.authors.first().is_some_and(|first| first.session == self.session);
        if look.root != self.project || look.during == Period::Overlap && !is_likeliest {
            return;
        }
        self.listed_paths.extend(look.changed.paths.iter().map(|listed| listed.path.to_string()));
        if look.changed.unlisted() > 0 {
            self.largest_unlisted_change = self.largest_unlisted_change.max(look.changed.count);
        }
    }

    pub fn title(&self) -> Option<Digest> {
        self.given_title.or(self.turn_titles.first().copied())
    }
}
