//! One call of a hook, in the terms that every host's payload comes down to.

use std::path::PathBuf;

use crate::model::{Action, Mode, Role, SessionKind};

#[derive(Clone, Debug)]
pub struct HookRequest {
    pub event: HookEvent,
    /// The host's id for the root session.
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
    /// The host's id for the call.
    pub id: Option<String>,
}

#[derive(Clone, Debug)]
pub enum ToolEffect {
    Act(Action),
    /// A shell command that the host hands to Assent to run confined.
    ActConfined(Action),
    /// It starts a sub-agent, which may be of no particular role.
    Spawn {
        /// The host's name for that kind of sub-agent.
        name: String,
        role: Option<Role>,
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

/// What would show that a person chose what a resumed host reports, and that it is not just a default.
#[derive(Clone, Copy, Debug)]
pub enum ChoiceEvidence {
    None,
    /// The host never falls back to it here.
    Certain,
    /// It is no built-in default, so it was chosen unless a settings file has this word.
    Unusual(&'static str),
    /// The host's command line has this word.
    Argument(&'static str),
}
