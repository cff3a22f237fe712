//! The data of the events about sessions, their turns and their tool calls.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::base::{Digest, Masked, PlanId, Seq, SessionId, Target, words};
use crate::model::{Mode, Posture, Profile, Role, RulesVersion, SessionKind, Workspace};

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionStart {
    pub workspace: PathBuf,
    /// The workspace as it was given, where that leads through a link.
    pub workspace_alias: Option<PathBuf>,
    /// The repository that holds the workspace, where that is a folder above it.
    pub repository: Option<PathBuf>,
    /// What `~` means in this session's rules.
    pub user_home: Option<PathBuf>,
    /// The repository's own checkout, where the workspace is in a linked worktree of it.
    pub main_worktree: Option<PathBuf>,
    /// The system's folder for temporary files.
    pub temporary: Option<PathBuf>,
    pub target: Target,
    pub kind: SessionKind,
    pub mode: Mode,
    pub profile: Profile,
    pub scope: Option<Vec<String>>,
    pub parent: Option<SessionId>,
    pub role: Option<Role>,
    /// The model that the settings chose for a child.
    pub model: Option<String>,
    pub fork: Option<Fork>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub imported: bool,
    pub host: Option<HostInfo>,
    /// Its static prompt explains `assent exec`. That of an older session must stay as it was.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub told_of_exec: bool,
}

impl SessionStart {
    /// The start of a plain root session.
    pub(crate) fn new(
        workspace: Workspace,
        target: Target,
        kind: SessionKind,
        posture: Posture,
    ) -> Self {
        Self {
            workspace: workspace.path,
            workspace_alias: workspace.alias,
            repository: workspace.repository,
            user_home: workspace.user_home,
            main_worktree: workspace.main_worktree,
            temporary: workspace.temporary,
            target,
            kind,
            mode: posture.mode,
            profile: posture.profile,
            scope: None,
            parent: None,
            role: None,
            model: None,
            fork: None,
            imported: false,
            host: None,
            told_of_exec: true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fork {
    pub source: SessionId,
    pub at: Seq,
    pub turn: u32,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionRestore {
    pub kind: SessionKind,
    pub process: Option<HostProcess>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Renaming {
    /// Its text is in the content store.
    pub title: Digest,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoData {}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ModeChange {
    pub mode: Mode,
    pub profile: Profile,
    pub was: Posture,
    /// The mode change that this one reverses.
    pub undoes: Option<Seq>,
    /// The plan whose approval made this change.
    pub plan: Option<PlanId>,
    /// Set if it follows a host's report, and loosens.
    pub why: Option<LooseningCause>,
}

words! {
    /// Why a session followed its host to something looser.
    LooseningCause, "cause of a loosening" {
        FirstReport = "first_report",
        Switched = "switched",
        Typed = "typed",
        Argument = "argument",
        NoDefault = "no_default",
    }
}

impl LooseningCause {
    /// It completes "because …".
    pub fn explanation(self) -> &'static str {
        match self {
            Self::FirstReport => "its host was started that way",
            Self::Switched => "the mode was switched in its host",
            Self::Typed => "you switched the mode in its host's terminal",
            Self::Argument => "its host's command line asked for it",
            Self::NoDefault => {
                "its host came back that way, and no settings file makes that its default"
            }
        }
    }
}

impl ModeChange {
    pub(crate) fn new(was: Posture, next: Posture) -> Self {
        Self { mode: next.mode, profile: next.profile, was, undoes: None, plan: None, why: None }
    }

    /// The posture that it leads to.
    pub fn next(&self) -> Posture {
        Posture { mode: self.mode, profile: self.profile.clone() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnStart {
    pub turn: u32,
    pub tag: String,
    #[serde(default)]
    pub rules_version: RulesVersion,
    /// What the model is told of the files that were put back since its last turn.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
    /// Its model has only the settings tool, so the turn has nothing to do with the workspace's files.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub settings_only: bool,
    /// Its text is in the content store.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<Digest>,
    /// The model goes back to work with no new prompt, so the turn keeps the number that it had.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub goes_on: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TurnEnd {
    pub turn: u32,
}

/// The model was given a new tag within a turn, with a tool's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TagRenewal {
    pub tag: String,
    #[serde(default)]
    pub rules_version: RulesVersion,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FollowUp {
    pub by: SessionId,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AskAnswer {
    pub ask: Seq,
    pub approve: bool,
    pub remember: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Revocation {
    pub answer: Seq,
}

/// A call that the gate does not judge: of a tool that it does not know, or of Assent's own.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub tool: Masked,
    /// The host's id for it.
    #[serde(rename = "call")]
    pub call_id: Option<Masked>,
    /// The tool is known to change no file in the workspace.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ToolRun {
    pub tool: Masked,
    /// The event that saw the call before it ran.
    pub receipt: Option<Seq>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub failed: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanText {
    pub text: Masked,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanAnswer {
    pub plan: PlanId,
    pub approve: bool,
}

/// The host's side of a session, as its start records it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostInfo {
    /// The host's own id for the session or the sub-agent.
    pub id: Masked,
    /// Whether the host can put one of Assent's questions to the person.
    #[serde(rename = "asks")]
    pub can_ask: bool,
    /// Globs for the host's own plan files, which a planner may write.
    #[serde(default, skip_serializing_if = "Vec::is_empty", rename = "plans")]
    pub plan_files: Vec<String>,
    /// The same for its memory and scratch files. The host tells the model of those, so the tag does not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub note_files: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub process: Option<HostProcess>,
}

/// A host's process, where the system shows it. A host that is killed reports nothing, so only this tells that it has gone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostProcess {
    pub id: u32,
    /// In clock ticks since the machine started. It tells this process from a later one with the same id.
    pub started: u64,
    /// The id means nothing in another namespace.
    pub namespace: u64,
}

/// What a host says of its own mode and sandbox.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostReport {
    /// Its own word for its mode.
    pub said: Masked,
    pub mode: Mode,
    /// The built-in profile that its sandbox amounts to. Some modes say nothing of it.
    pub profile: Option<String>,
}
