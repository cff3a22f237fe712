//! The events. Their serialized form is the log's format: add fields and kinds, and change none.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::gate::Receipt;
use crate::hosted::{Hosting, Report};
use crate::key::Key;
use crate::permissions::Profile;
use crate::secrets::Masked;
use crate::session::{Mode, Role, SessionKind};
use crate::settings::{FileEdit, FileResult, Hold, Outcome, Part};
use crate::{Actor, Class, PlanId, Problem, ProposalId, Row, Seq, SessionId, Target};

/// The version of every kind's `data`.
pub const VERSION: u32 = 1;

/// An event with its place in the log.
#[derive(Clone, Debug, PartialEq)]
pub struct Logged {
    pub seq: Seq,
    pub at: DateTime<Utc>,
    pub session: Option<SessionId>,
    pub actor: Actor,
    pub event: Event,
}

impl Logged {
    /// Its time, as the log spells it.
    pub fn time(&self) -> String {
        stamp(self.at)
    }
}

pub fn stamp(at: DateTime<Utc>) -> String {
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
    SessionStarted(Started) = "session_started",
    SessionRestored(Restored) = "session_restored",
    SessionEnded(Nothing) = "session_ended",
    ModeChanged(ModeChange) = "mode_changed",
    TurnBegan(TurnBegan) = "turn_began",
    TagRenewed(Renewal) = "tag_renewed",
    ChildFollowedUp(FollowedUp) = "child_followed_up",
    ActionChecked(Receipt) = "action_checked",
    ActionAnswered(Answered) = "action_answered",
    AnswerRevoked(Revoked) = "answer_revoked",
    HostReported(Report) = "host_reported",
    ToolSeen(ToolCall) = "tool_seen",
    ToolRan(Ran) = "tool_ran",
    PromptGiven(Nothing) = "prompt_given",
    ContextCompacted(Nothing) = "context_compacted",
    PlanSubmitted(Submitted) = "plan_submitted",
    PlanDecided(PlanDecided) = "plan_decided",
    BaselineSeen(Sighting) = "baseline_seen",
    OutsideEditSeen(Sighting) = "outside_edit_seen",
    ProposalMade(Proposal) = "proposal_made",
    ProposalRefused(Refusal) = "proposal_refused",
    ProposalDecided(Closing) = "proposal_decided",
    ProposalExpired(Closing) = "proposal_expired",
    ProposalCancelled(Closing) = "proposal_cancelled",
    RowConfirmed(Confirmation) = "row_confirmed",
    WriteBegan(Intent) = "write_began",
    SettingsApplied(Applied) = "settings_applied",
    SettingsUndone(Applied) = "settings_undone",
    SettingsRedone(Applied) = "settings_redone",
    SettingsUnchanged(Unchanged) = "settings_unchanged",
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Started {
    pub workspace: PathBuf,
    /// The workspace as it was given, where that leads through a link.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workspace_alias: Option<PathBuf>,
    /// What `~` means in this session's rules.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user_home: Option<PathBuf>,
    pub target: Target,
    pub kind: SessionKind,
    pub mode: Mode,
    pub profile: Profile,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parent: Option<SessionId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    /// The model that the settings chose for a child.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fork: Option<Fork>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub imported: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<Hosting>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fork {
    pub source: SessionId,
    pub at: Seq,
    pub turn: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Restored {
    pub kind: SessionKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Nothing {}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Posture {
    pub mode: Mode,
    pub profile: Profile,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModeChange {
    pub mode: Mode,
    pub profile: Profile,
    pub was: Posture,
    /// The mode change that this one reverses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub undoes: Option<Seq>,
    /// The plan whose approval made this change.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plan: Option<PlanId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnBegan {
    pub turn: u32,
    pub tag: String,
    #[serde(default)]
    pub rules_version: crate::RulesVersion,
}

/// The model was given a new tag within a turn, with a tool's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Renewal {
    pub tag: String,
    #[serde(default)]
    pub rules_version: crate::RulesVersion,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FollowedUp {
    pub by: SessionId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answered {
    pub ask: Seq,
    pub approve: bool,
    pub remember: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revoked {
    pub answer: Seq,
}

/// A call that the gate does not judge: of a tool that it does not know, or of Assent's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub tool: Masked,
    /// The host's id for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub call: Option<Masked>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ran {
    pub tool: Masked,
    /// The event that saw the call before it ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub receipt: Option<Seq>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub failed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Submitted {
    pub text: Masked,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanDecided {
    pub plan: PlanId,
    pub approve: bool,
}

/// How a target's files differ from what the log knew of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub target: Target,
    pub files: Vec<SeenFile>,
    pub changes: Vec<SeenChange>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeenFile {
    pub file: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub broken: Option<Masked>,
    /// For a file that has never been readable: the strictest that it might imply for Assent's own keys.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assumed: Vec<(String, Value)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SeenChange {
    #[serde(flatten)]
    pub part: Part,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub held: Option<Hold>,
    /// For an edit of a key that the catalog has, the class that it would have had on a card.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub class: Option<Class>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub target: Target,
    pub reason: Masked,
    pub rows: Vec<Row>,
    pub deadline: DateTime<Utc>,
    /// Where another program's files were. Assent's own move with its home.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub folder: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Refusal {
    pub target: Target,
    pub problems: Vec<Problem>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Closing {
    pub proposal: ProposalId,
    /// For a decision, what became of each row of the card.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rows: Vec<Decided>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decided {
    pub key: String,
    pub outcome: Outcome,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Confirmation {
    pub target: Target,
    pub key: String,
    pub current: Value,
    pub new: Value,
    pub class: Class,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposal: Option<ProposalId>,
}

/// Why settings are written.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "by", rename_all = "snake_case")]
pub enum Cause {
    Set,
    Install,
    Uninstall,
    Preset {
        name: String,
    },
    Proposal {
        proposal: ProposalId,
    },
    /// A held outside edit was confirmed.
    Keep {
        of: Seq,
    },
    Undo {
        of: Seq,
    },
    Redo {
        of: Seq,
    },
}

/// All that is needed to finish a write after a crash, or to reverse it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Intent {
    pub target: Target,
    pub cause: Cause,
    pub rows: Vec<Row>,
    pub parts: Vec<Part>,
    pub files: Vec<FileEdit>,
    /// Tables that this write adds a header for, which an undo takes away again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub new_tables: Vec<(String, Key)>,
    /// The rows hold only Assent's own entries in a host's files.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub wiring: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Applied {
    pub target: Target,
    pub cause: Cause,
    pub intent: Seq,
    pub rows: Vec<Row>,
    pub files: Vec<FileResult>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unchanged {
    pub target: Target,
    pub rows: Vec<Row>,
}
