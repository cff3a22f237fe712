//! What the log amounts to at one position. `assent-projections` builds it; the rules here read it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::config::Config;
use crate::event::{Intent, Proposal};
use crate::gate::Receipt;
use crate::ids::unknown_session;
use crate::session::Session;
use crate::{Actor, Code, Error, Seq, SessionId, Target};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub seq: Seq,
    pub config: Config,
    /// The live service loads these as it needs them. Where one is here, so are its ancestors.
    pub sessions: BTreeMap<SessionId, Session>,
    pub session_count: u64,
    /// The pending proposals, by the event that made each.
    pub proposals: BTreeMap<Seq, (SessionId, Proposal)>,
    /// The applies that still stand, oldest first.
    pub standing: Vec<Step>,
    /// The undos that can be redone, oldest first.
    pub undone: Vec<Step>,
    /// A write whose outcome is not in the log yet.
    pub writing: Option<Writing>,
}

/// An apply, an undo or a redo.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub seq: Seq,
    /// The event that first made the change, before any undo and redo.
    pub origin: Seq,
    pub target: Target,
    pub session: Option<SessionId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Writing {
    pub seq: Seq,
    pub session: Option<SessionId>,
    pub actor: Actor,
    pub intent: Intent,
}

impl State {
    pub fn session(&self, id: SessionId) -> Result<&Session, Error> {
        self.sessions.get(&id).ok_or_else(|| unknown_session(id))
    }

    /// A session that has not ended, and none of whose ancestors has.
    pub fn running(&self, id: SessionId) -> Result<&Session, Error> {
        let session = self.session(id)?;
        match self.lineage(session)?.iter().find(|member| member.ended) {
            None => Ok(session),
            Some(ended) => {
                Err(Error::new(Code::Closed, format!("session {} has ended", ended.id.short()))
                    .with_hint(format!(
                        "a person can bring it back: `assent session restore {}`",
                        ended.id.short()
                    )))
            }
        }
    }

    /// The session, then its parent, and so on to the root.
    pub fn lineage<'a>(&'a self, mut session: &'a Session) -> Result<Vec<&'a Session>, Error> {
        let mut lineage = vec![session];
        while let Some(parent) = session.parent {
            session = self.session(parent)?;
            lineage.push(session);
        }
        Ok(lineage)
    }

    /// Whether a session is `root` or lies beneath it.
    pub fn is_within(&self, id: SessionId, root: SessionId) -> bool {
        let parent = |id: &SessionId| self.sessions.get(id)?.parent;
        self.sessions.contains_key(&id)
            && std::iter::successors(Some(id), parent).any(|id| id == root)
    }

    /// The sessions beneath this one that are still running, oldest first.
    pub fn descendants(&self, id: SessionId) -> Vec<&Session> {
        let beneath = |one: &&Session| {
            one.id != id && self.is_within(one.id, id) && self.running(one.id).is_ok()
        };
        let mut found: Vec<_> = self.sessions.values().filter(beneath).collect();
        found.sort_by_key(|session| session.started);
        found
    }

    /// The asks of running sessions that wait for an answer, by their receipts.
    pub fn asks(&self) -> BTreeMap<Seq, (SessionId, &Receipt)> {
        let askers = self
            .sessions
            .values()
            .filter(|session| !session.asks.is_empty() && self.running(session.id).is_ok());
        askers
            .flat_map(|session| {
                session.asks.iter().map(|(&seq, receipt)| (seq, (session.id, receipt)))
            })
            .collect()
    }

    /// The target that a command means: the one it names, else its session's, else Assent's own.
    pub fn target(
        &self,
        named: Option<&Target>,
        session: Option<SessionId>,
    ) -> Result<Target, Error> {
        let of_session =
            session.map(|id| self.session(id)).transpose()?.map(|session| &session.target);
        Ok(named.or(of_session).cloned().unwrap_or_default())
    }
}
