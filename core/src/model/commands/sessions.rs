//! The parameters of the methods that start and steer sessions.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use derive_new::new;
use derive_setters::Setters;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::base::{PlanId, Row, Seq, SessionId, Target};
use crate::model::{Role, SessionKind};

/// Starts a session.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct StartSession {
    /// The folder that it works in.
    #[new(into)]
    #[setters(skip)]
    pub workspace: PathBuf,
    /// Whether a person is present. The default is headless.
    #[new(default)]
    pub kind: Option<SessionKind>,
    /// The program whose settings it governs.
    #[new(default)]
    pub target: Option<Target>,
    /// A mode or a label, in any letter case. The default is `modes.default`.
    #[new(default)]
    pub mode: Option<String>,
    /// A profile's name. The default is `permissions.profile`.
    #[new(default)]
    pub profile: Option<String>,
    /// Globs that limit its writes.
    #[new(default)]
    pub scope: Option<Vec<String>>,
}

/// Takes in a session that was saved elsewhere.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct ImportSession {
    /// The folder that it works in.
    #[new(into)]
    #[setters(skip)]
    pub workspace: PathBuf,
    /// Exactly `plan` or `build`, or empty for `modes.default`.
    #[new(into)]
    #[setters(skip)]
    pub saved_mode: String,
    /// Whether a person is present. The default is headless.
    #[new(default)]
    pub kind: Option<SessionKind>,
    /// The program whose settings it governs.
    #[new(default)]
    pub target: Option<Target>,
}

/// Brings a session back with the mode and profile it had.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RestoreSession {
    /// The session.
    #[new(into)]
    pub session: SessionId,
    /// Whether a person is present now.
    #[new(into)]
    pub kind: SessionKind,
}

/// Starts a session with another's mode, profile and turns.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct ForkSession {
    /// The source.
    #[new(into)]
    #[setters(skip)]
    pub session: SessionId,
    /// The position to copy. The default is now.
    #[new(default)]
    pub at: Option<Seq>,
    /// Whether a person is present. The default is headless.
    #[new(default)]
    pub kind: Option<SessionKind>,
}

/// Changes a session's mode, its profile or both.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct SetMode {
    /// The session.
    #[new(into)]
    #[setters(skip)]
    pub session: SessionId,
    /// A mode or a label, in any letter case.
    #[new(default)]
    pub mode: Option<String>,
    /// A profile's name.
    #[new(default)]
    pub profile: Option<String>,
    /// If given, a change that loosens is refused unless this holds the key `mode`.
    #[new(default)]
    pub confirm: Option<Vec<String>>,
    /// The row that the person saw. The call is refused if it no longer holds.
    #[new(default)]
    pub shown: Option<Vec<Row>>,
}

/// Starts a child.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct Spawn {
    /// What it is for.
    #[new(into)]
    #[setters(skip)]
    pub role: Role,
    /// Globs that limit its writes.
    #[new(default)]
    pub scope: Option<Vec<String>>,
}

/// Prepares a command to run confined.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct PrepareCommand {
    /// The program and its arguments. For a model's command line, `["bash", "-c", LINE]`.
    #[setters(skip)]
    pub words: Vec<String>,
    /// The folder that it starts in. The default is the workspace.
    pub cwd: Option<String>,
    /// Asks for the network, where that needs approval.
    pub network: Option<bool>,
}

impl PrepareCommand {
    /// A program and its arguments.
    pub fn new(words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { words: words.into_iter().map(Into::into).collect(), cwd: None, network: None }
    }
}

/// Answers an ask.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct Answer {
    /// The receipt that asked.
    #[new(into)]
    #[setters(skip)]
    pub seq: Seq,
    /// Whether the action may go ahead.
    #[new(into)]
    #[setters(skip)]
    pub approve: bool,
    /// Keeps the answer for the same action, in that session and its children.
    #[new(default)]
    pub remember: Option<bool>,
}

/// Answers a plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct DecidePlan {
    /// The plan.
    #[new(into)]
    pub plan: PlanId,
    /// Whether the session may go on to build.
    #[new(into)]
    pub approve: bool,
}

/// Chooses among the root sessions. The default is all of them.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct ListSessions {
    /// Only those that were at work at this time or later.
    #[new(default)]
    pub since: Option<DateTime<Utc>>,
    /// Only those of the project that holds this folder, or of any beneath the folder.
    #[new(default)]
    pub project: Option<PathBuf>,
    /// Only those with this text, in any letter case, in a title or in the branch.
    #[new(default)]
    pub grep: Option<String>,
    /// No more than this many.
    #[new(default)]
    pub limit: Option<u32>,
}

/// Chooses the calls to count. With nothing chosen, it is all of them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct CountCalls {
    /// Only those from this time on.
    #[new(default)]
    pub since: Option<DateTime<Utc>>,
    /// Only those of this session's root and its children.
    #[new(default)]
    pub session: Option<SessionId>,
}

/// Gives a session a title, in place of its first turn's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RenameSession {
    /// The session. A child stands for its root.
    #[new(into)]
    pub session: SessionId,
    /// It is masked, and cut to one line of 80 characters.
    #[new(into)]
    pub title: String,
}
