//! The events. Their serialized form is the log's format: add fields and kinds, and change none.
//!
//! A new kind is a line in the list below. The compiler then asks for its fold and its description.

mod files;
mod sessions;
mod settings;

use chrono::{DateTime, Utc};
use serde::Serialize;

pub use files::*;
pub use sessions::*;
pub use settings::*;

use super::Receipt;
use crate::base::{Actor, Seq, SessionId};

/// The version of every kind's `data`.
pub const DATA_VERSION: u32 = 1;

/// An event with its place in the log.
#[derive(Clone, Debug, PartialEq)]
pub struct LoggedEvent {
    pub seq: Seq,
    pub at: DateTime<Utc>,
    pub session: Option<SessionId>,
    pub actor: Actor,
    pub event: Event,
}

impl LoggedEvent {
    /// Its time, as the log spells it.
    pub fn time(&self) -> String {
        spell_time(self.at)
    }
}

/// A time as the log spells it.
pub fn spell_time(at: DateTime<Utc>) -> String {
    at.to_rfc3339_opts(chrono::SecondsFormat::Millis, true)
}

macro_rules! events {
    ($($variant:ident($data:ty) = $kind:literal,)+) => {
        #[derive(Clone, Debug, PartialEq, Serialize)]
        #[serde(untagged)]
        pub enum Event { $($variant($data),)+ }

        impl Event {
            pub const KINDS: &[&str] = &[$($kind),+];

            pub fn kind(&self) -> &'static str {
                match self { $(Self::$variant(_) => $kind,)+ }
            }

            /// `None` for a kind that this version does not know.
            pub fn from_data(kind: &str, data: &str) -> Option<serde_json::Result<Self>> {
                match kind { $($kind => Some(serde_json::from_str(data).map(Self::$variant)),)+ _ => None }
            }
        }
    };
}

events! {
    SessionStarted(SessionStart) = "session_started",
    SessionRestored(SessionRestore) = "session_restored",
    SessionEnded(NoData) = "session_ended",
    SessionRenamed(Renaming) = "session_renamed",
    ModeChanged(ModeChange) = "mode_changed",
    TurnBegan(TurnStart) = "turn_began",
    TurnEnded(TurnEnd) = "turn_ended",
    TagRenewed(TagRenewal) = "tag_renewed",
    ChildFollowedUp(FollowUp) = "child_followed_up",
    ActionChecked(Receipt) = "action_checked",
    ActionAnswered(AskAnswer) = "action_answered",
    AnswerRevoked(Revocation) = "answer_revoked",
    HostReported(HostReport) = "host_reported",
    ToolSeen(ToolCall) = "tool_seen",
    ToolRan(ToolRun) = "tool_ran",
    PromptGiven(NoData) = "prompt_given",
    ContextCompacted(NoData) = "context_compacted",
    PlanSubmitted(PlanText) = "plan_submitted",
    PlanDecided(PlanAnswer) = "plan_decided",
    BaselineSeen(ObservedChanges) = "baseline_seen",
    OutsideEditSeen(ObservedChanges) = "outside_edit_seen",
    ProposalMade(Proposal) = "proposal_made",
    ProposalRefused(ProposalRefusal) = "proposal_refused",
    ProposalDecided(CardClosing) = "proposal_decided",
    ProposalExpired(CardClosing) = "proposal_expired",
    ProposalCancelled(CardClosing) = "proposal_cancelled",
    RowConfirmed(Confirmation) = "row_confirmed",
    WriteBegan(WriteIntent) = "write_began",
    SettingsApplied(WriteOutcome) = "settings_applied",
    SettingsUndone(WriteOutcome) = "settings_undone",
    SettingsRedone(WriteOutcome) = "settings_redone",
    SettingsUnchanged(UnchangedRows) = "settings_unchanged",
    FilesSeen(Look) = "files_seen",
    FilesChanged(Look) = "files_changed",
    FilesMissed(MissedLook) = "files_missed",
    FilesWriteBegan(UndoIntent) = "files_write_began",
    FilesUndone(UndoOutcome) = "files_undone",
    FilesRedone(UndoOutcome) = "files_redone",
    FilesPruned(Pruning) = "files_pruned",
}

impl Event {
    /// The outcome of an apply, an undo or a redo.
    pub fn write_outcome(&self) -> Option<&WriteOutcome> {
        match self {
            Self::SettingsApplied(outcome)
            | Self::SettingsUndone(outcome)
            | Self::SettingsRedone(outcome) => Some(outcome),
            _ => None,
        }
    }
}
