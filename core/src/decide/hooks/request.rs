//! One call of a hook, in the terms that every host's payload comes down to.

use std::path::{Path, PathBuf};

use super::CallDecision;
use crate::model::{Action, Mode, Role, SessionKind};

#[derive(Clone, Debug)]
pub struct HookRequest {
    pub event: HookEvent,
    /// The host's id for the root session. From a host that [names no roots](super::HookAbilities::names_roots), a sub-agent's parent.
    pub session: String,
    pub sub_agent: Option<SubAgent>,
    /// Where a session that is new to Assent works.
    pub workspace: PathBuf,
    pub kind: SessionKind,
    pub reported_mode: Option<ReportedMode>,
    /// What the person has asked for. Only its title is kept.
    pub prompt: Option<String>,
    /// What the person should know about this payload.
    pub notice: Option<String>,
    pub context: ContextDelivery,
}

/// Whether the host shows its model the context that this call answers with. What it would not show waits for a later call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ContextDelivery {
    Always,
    UnlessDenied,
    Never,
}

impl ContextDelivery {
    pub(super) fn reaches_model(self, decision: Option<&CallDecision>) -> bool {
        match self {
            Self::Always => true,
            Self::UnlessDenied => !matches!(decision, Some(CallDecision::Deny(_))),
            Self::Never => false,
        }
    }
}

#[derive(Clone, Debug)]
pub enum HookEvent {
    Started,
    /// A new session with a copy of another's conversation.
    Forked,
    Resumed,
    /// The model has lost its earlier context.
    Compacted,
    Prompt,
    /// The host tells the model that a sub-agent or a background command has finished. The turn goes on.
    Notified,
    BeforeTool {
        call: HostToolCall,
        effect: ToolEffect,
    },
    AfterTool {
        call: HostToolCall,
        failed: bool,
    },
    TurnEnded,
    Ended,
}

/// A model's call of one of the host's tools.
#[derive(Clone, Debug)]
pub struct HostToolCall {
    pub tool: String,
    pub id: Option<CallId>,
}

/// What ties the hook after a call to the hook before it.
#[derive(Clone, Debug)]
pub enum CallId {
    /// The host's own id for the call.
    Given(String),
    /// For a host that gives none. The log gets only a keyed digest of them.
    Arguments(String),
}

#[derive(Clone, Debug)]
pub enum ToolEffect {
    Act(Action),
    /// An action, which its receipt names, and others that come with it.
    ActWith(Action, Vec<Action>),
    /// A shell command that the host hands to Assent to run confined.
    ActConfined(Action),
    /// It starts a sub-agent, which may be of no particular role.
    Spawn {
        /// The host's name for that kind of sub-agent.
        name: String,
        role: Option<Role>,
        /// What the host does for the sub-agent as it starts, with no call of its own.
        with: Vec<Action>,
    },
    /// It calls a tool of an MCP server.
    Mcp {
        server: String,
        tool: String,
        /// The host says that the server is a project's, or was registered under another name.
        is_foreign: bool,
    },
    /// Any other tool. The host's catalog says whether it is harmless.
    Other,
}

impl ToolEffect {
    /// The effect of a tool that takes all these actions.
    pub fn of_all(actions: impl IntoIterator<Item = Action>) -> Self {
        let mut actions = actions.into_iter();
        match actions.next() {
            Some(first) => Self::ActWith(first, actions.collect()),
            None => Self::Other,
        }
    }

    /// The same, with relative paths starting at `folder`.
    pub fn in_folder(self, folder: &str) -> Self {
        let moved = |action: Action| {
            let cwd = match &action.cwd {
                Some(cwd) if cwd.starts_with('~') => cwd.into(),
                Some(cwd) => Path::new(folder).join(cwd),
                None => folder.into(),
            };
            action.cwd(cwd.to_string_lossy())
        };
        match self {
            Self::Act(action) => Self::Act(moved(action)),
            Self::ActWith(action, others) => {
                Self::ActWith(moved(action), others.into_iter().map(moved).collect())
            }
            other => other,
        }
    }
}

#[derive(Clone, Debug)]
pub struct SubAgent {
    /// The host's id for it.
    pub id: String,
    /// With no particular role, its parent's limits are all that bind it.
    pub role: Option<Role>,
    /// The host's id for the sub-agent that spawned it, where the host says.
    pub parent: Option<String>,
}

/// A host's mode and sandbox, as it reports them.
#[derive(Clone, Debug)]
pub struct ReportedMode {
    /// The host's own word for its mode.
    pub said: String,
    pub mode: Mode,
    /// The built-in profile that its sandbox amounts to. Some modes say nothing of it.
    pub profile: Option<&'static str>,
    pub mode_evidence: ChoiceEvidence,
    pub profile_evidence: ChoiceEvidence,
}

impl ReportedMode {
    /// One of which nothing would show that a person chose it.
    pub fn new(said: String, mode: Mode, profile: Option<&'static str>) -> Self {
        let evidence = ChoiceEvidence::None;
        Self { said, mode, profile, mode_evidence: evidence, profile_evidence: evidence }
    }
}

/// What would show that a person chose what a host reports, where that may be just its default.
#[derive(Clone, Copy, Debug)]
pub enum ChoiceEvidence {
    None,
    /// The host never falls back to it here.
    Certain,
    /// It is no built-in default, so it was chosen unless a settings file has this word.
    Unusual(&'static str),
    /// The host's command line has this word.
    Argument(&'static str),
    /// It has this flag, followed by the word that the host reports.
    ValueOf(&'static str),
}
