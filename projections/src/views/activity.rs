//! What went on in each session, in brief. The index keeps this, so that a list of sessions reads no event.

use std::collections::BTreeSet;
use std::path::PathBuf;

use assent_core::base::{Digest, Masked};
use assent_core::model::{Event, Lineage, LoggedEvent, Look, State};
use assent_core::{Role, Seq, SessionId, Target, Verdict};
use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

/// Raise it when [`Activity`], or anything else that the index holds, changes in shape or meaning.
pub const VIEWS_VERSION: u32 = 1;

/// One session's. A root's takes in what its children did.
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
    /// The most that any one look found, of those that do not list them all.
    pub largest_change: usize,
    /// No call from before this event is still running.
    pub calls_over_at: Seq,
    /// No ask from before this event still waits.
    pub asks_over_at: Seq,
    /// Its last end or restore, which its children's calls do not outlast.
    pub stopped_at: Seq,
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
            largest_change: 0,
            calls_over_at: Seq(0),
            asks_over_at: Seq(0),
            stopped_at: Seq(0),
        }
    }

    /// Takes an event of this session or of one beneath it. `caller` is the event's, and all is as after it.
    pub fn fold(&mut self, state: &State, caller: Lineage<'_>, logged: &LoggedEvent) {
        if caller.id() == self.session {
            self.fold_own(logged);
        }
        self.last_active = self.last_active.max(caller.session().last_active);
        match &logged.event {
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
                (self.calls_over_at, self.asks_over_at) = (seq, seq);
            }
            Event::TurnEnded(_) => self.calls_over_at = seq,
            Event::SessionRestored(_) => self.stopped_at = seq,
            Event::SessionEnded(_) => (self.stopped_at, self.asks_over_at) = (seq, seq),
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
        if look.root != self.project {
            return;
        }
        self.listed_paths.extend(look.changed.paths.iter().map(|listed| listed.path.to_string()));
        if look.changed.unlisted() > 0 {
            self.largest_change = self.largest_change.max(look.changed.count);
        }
    }

    pub fn title(&self) -> Option<Digest> {
        self.given_title.or(self.turn_titles.first().copied())
    }
}
