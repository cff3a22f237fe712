//! Cards, finished writes and held edits, as a person sees them.

use chrono::{DateTime, Utc};
use serde::Serialize;
use serde_json::Value;

use crate::base::{ProposalId, Row, Seq, SessionId, Target, words};
use crate::model::{Proposal, RecordedValue, State};

words! {
    /// Whether a card is open, and what closed it.
    #[non_exhaustive]
    CardStatus, "status" {
        Pending = "pending",
        Decided = "decided",
        Expired = "expired",
        Cancelled = "cancelled",
    }
}

/// A proposal, as a person sees it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Card {
    /// The proposal's id.
    pub proposal: ProposalId,
    /// The program whose settings would change.
    pub target: Target,
    /// Whether the card is open, and what closed it.
    pub status: CardStatus,
    /// The model's reason, masked and harmless to print, but not to be trusted.
    pub reason: String,
    /// A row for each change.
    pub rows: Vec<Row>,
    /// The card's latest event. After an apply it is the apply, which undo takes.
    pub seq: Seq,
    /// The session that proposed.
    pub session: SessionId,
    /// When the card expires.
    pub deadline: DateTime<Utc>,
    /// The folder of the rows' files, unless that is Assent's home.
    pub folder: Option<std::path::PathBuf>,
}

impl Card {
    /// The card that the event at `seq` opened.
    #[doc(hidden)]
    pub fn pending(seq: Seq, session: SessionId, proposal: &Proposal) -> Self {
        Self {
            proposal: ProposalId(seq),
            target: proposal.target.clone(),
            status: CardStatus::Pending,
            reason: proposal.reason.to_string(),
            rows: proposal.rows.clone(),
            seq,
            session,
            deadline: proposal.deadline,
            folder: proposal.folder.clone(),
        }
    }
}

/// The pending cards of every session, oldest first.
pub fn pending_cards(state: &State) -> impl Iterator<Item = Card> {
    state.cards.iter().map(|(&seq, open)| Card::pending(seq, open.session, &open.proposal))
}

/// What a set, an undo or a redo did.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Written"))]
pub struct WriteResult {
    /// Its event, which undo takes.
    pub seq: Seq,
    /// A row for each key.
    pub rows: Vec<Row>,
}

impl WriteResult {
    #[doc(hidden)]
    pub fn new(seq: Seq, rows: Vec<Row>) -> Self {
        Self { seq, rows }
    }
}

/// An outside edit that would loosen Assent's verdicts, and that no person has confirmed yet.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Held"))]
pub struct HeldEdit {
    /// The program whose file was edited.
    pub target: Target,
    /// The file's name.
    pub file: String,
    /// The key that was edited.
    pub key: String,
    /// The stricter value that sessions keep. Null is unset.
    pub in_force: Value,
    /// The value in the file. Null is unset.
    pub in_file: Value,
    /// The event that saw the edit.
    pub event: Seq,
}

/// Every outside edit that is being held.
pub fn held_edits(state: &State) -> Vec<HeldEdit> {
    let mut edits = Vec::new();
    for (target, config) in &state.config.targets {
        for (file, key, known) in config.keys().filter(|(.., known)| known.held.is_some()) {
            edits.push(HeldEdit {
                target: target.clone(),
                file: file.clone(),
                key: key.to_string(),
                in_force: RecordedValue::shown(known.in_force()),
                in_file: RecordedValue::shown(known.in_file.as_ref()),
                event: known.since,
            });
        }
    }
    edits
}
