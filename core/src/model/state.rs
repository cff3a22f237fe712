//! What the log amounts to at one position. `assent-projections` builds it, and the decisions read it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Config, ConfinedCall, FilesState, Proposal, Sessions, WriteIntent};
use crate::base::{Actor, Seq, SessionId, Target};

/// All but the sessions, which the live service loads one by one.
///
/// It has no way to look a session up. A decision about one takes its [`Lineage`](super::Lineage)
/// as well, so it cannot be called without that session having been loaded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct State {
    pub seq: Seq,
    pub config: Config,
    /// The pending cards, by the event that opened each.
    pub cards: BTreeMap<Seq, OpenCard>,
    /// The applies that still stand, oldest first.
    pub standing: Vec<UndoStep>,
    /// The undos that can be redone, oldest first.
    pub undone: Vec<UndoStep>,
    pub open_write: Option<OpenWrite>,
    pub files: FilesState,
    /// Of the turns that are going on, oldest first.
    pub confined_calls: Vec<ConfinedCall>,
}

/// The state with every session, as replay has it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct WholeState {
    pub state: State,
    pub sessions: Sessions,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenCard {
    pub session: SessionId,
    pub proposal: Proposal,
}

/// An apply, an undo or a redo.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UndoStep {
    pub seq: Seq,
    /// The event that first made the change, before any undo and redo.
    pub origin: Seq,
    pub target: Target,
    pub session: Option<SessionId>,
    /// It put Assent's hooks into a host, or took them out.
    pub is_install: bool,
}

/// A write whose outcome is not in the log yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenWrite {
    pub seq: Seq,
    pub session: Option<SessionId>,
    pub actor: Actor,
    pub intent: WriteIntent,
}
