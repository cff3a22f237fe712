//! The shared payload: the JSON that Claude Code gives a hook and takes back, which other hosts have adopted.

use std::io::Read;
use std::path::PathBuf;

use assent_core::base::{bytes_without_bom, limits};
use assent_core::decide::hooks::{
    CallDecision, CallId, ContextDelivery, HookEvent, HookRequest, HookResponse, HostToolCall,
    SubAgent, ToolEffect,
};
use assent_core::{Error, SessionKind};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::tools::{ToolInput, mcp_call, role_of, unreadable};
use super::{HookCall, OWN_SERVER};

pub(crate) const BEFORE_TOOL: &str = "PreToolUse";
/// A skill's own shell command is about to run. Its payload is that of a call of the shell tool.
pub(crate) const BEFORE_SKILL_COMMAND: &str = "PreSkillShellCommand";
pub(crate) const TURN_END: &str = "Stop";

/// How a host's own message starts, when it tells the model that something in the background has finished.
const NOTIFICATIONS: [&str; 3] =
    ["<task-notification>", "<system_notification>", "<subagent_notification>"];

/// The fields that are not named here, such as a tool's output, are never copied.
#[derive(Deserialize)]
pub(crate) struct Payload<'a> {
    #[serde(skip)]
    whole: &'a [u8],
    hook_event_name: String,
    session_id: String,
    cwd: String,
    source: Option<String>,
    pub(crate) transcript_path: Option<PathBuf>,
    pub(crate) permission_mode: Option<String>,
    agent_id: Option<String>,
    agent_type: Option<String>,
    tool_name: Option<String>,
    tool_use_id: Option<String>,
    #[serde(borrow)]
    tool_input: Option<&'a RawValue>,
    mcp_server: Option<McpServer>,
    /// One that cannot be read as text costs the turn its title, and no more.
    #[serde(borrow)]
    prompt: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct McpServer {
    name: Option<String>,
    source: Option<String>,
}

/// What a host makes of the shared payload.
pub(crate) struct Dialect {
    /// Its own name for each event that it has renamed, then the shared one.
    pub(crate) renamed_events: &'static [(&'static str, &'static str)],
    /// What one of its own tools does, given its name and arguments.
    pub(crate) tool_effect: fn(&str, &ToolInput<'_>) -> Result<ToolEffect, Error>,
    /// Adds what only it knows. Until then a request is that of a headless session with no reported mode.
    pub(crate) complete: fn(&Payload<'_>, &mut HookRequest),
}

pub(crate) fn read(input: &mut dyn Read, dialect: &Dialect) -> Result<HookCall, Error> {
    let mut bytes = Vec::new();
    input.take(limits::HOOK_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    limits::within("the hook's payload", bytes.len(), limits::HOOK_BYTES, "bytes")?;
    // The parser's own message may quote a file's contents.
    let whole = bytes_without_bom(&bytes);
    let payload = serde_json::from_slice(whole).map_err(|error| {
        unreadable(format!("it is not the JSON of a hook (column {})", error.column()))
    })?;
    let payload = Payload { whole, ..payload };
    let event = payload.hook_event_name.clone();
    let renamed = dialect.renamed_events.iter().find(|(own, _)| *own == event);
    let shared_event = renamed.map_or(event.as_str(), |(_, shared)| shared);
    let mut request = payload.request(shared_event, dialect);
    if let Ok(Some(request)) = &mut request {
        (dialect.complete)(&payload, request);
    }
    let guards_a_tool = [BEFORE_TOOL, BEFORE_SKILL_COMMAND].contains(&shared_event);
    Ok(HookCall { guards_a_tool, event, request })
}

pub(crate) fn write(event: &str, response: HookResponse) -> Option<Value> {
    let mut specific = response_fields(&response, "permissionDecision", "permissionDecisionReason");
    let mut output = Map::new();
    if !specific.is_empty() {
        specific.insert("hookEventName".into(), event.into());
        output.insert("hookSpecificOutput".into(), specific.into());
    }
    if let Some(notice) = response.notice {
        output.insert("systemMessage".into(), notice.into());
    }
    unless_empty(output)
}

pub(crate) fn unless_empty(fields: Map<String, Value>) -> Option<Value> {
    if fields.is_empty() { None } else { Some(fields.into()) }
}

/// The decision and its reason under a host's names for them, and `additionalContext`.
pub(crate) fn response_fields(
    response: &HookResponse,
    decision_field: &str,
    reason_field: &str,
) -> Map<String, Value> {
    let mut fields = Map::new();
    if let Some(decision) = &response.decision {
        let (word, reason) = match decision {
            CallDecision::Deny(reason) => ("deny", reason),
            CallDecision::Ask(reason) => ("ask", reason),
        };
        fields.insert(decision_field.into(), word.into());
        fields.insert(reason_field.into(), reason.as_str().into());
    }
    if !response.context.is_empty() {
        fields.insert("additionalContext".into(), response.context.join("\n").into());
    }
    fields
}

impl Payload<'_> {
    /// The fields that only one host sends.
    pub(crate) fn own_fields<T: DeserializeOwned + Default>(&self) -> T {
        serde_json::from_slice(self.whole).unwrap_or_default()
    }

    fn request(&self, event: &str, dialect: &Dialect) -> Result<Option<HookRequest>, Error> {
        let prompt: Option<String> =
            self.prompt.and_then(|raw| serde_json::from_str(raw.get()).ok());
        let event = match (event, self.source.as_deref()) {
            ("SessionStart", Some("resume")) => HookEvent::Resumed,
            ("SessionStart", Some("fork")) => HookEvent::Forked,
            ("SessionStart", Some("compact")) => HookEvent::Compacted,
            ("SessionStart" | "SubagentStart", _) => HookEvent::Started,
            ("UserPromptSubmit", _) if prompt.as_deref().is_some_and(is_notification) => {
                HookEvent::Notified
            }
            ("UserPromptSubmit", _) => HookEvent::Prompt,
            (BEFORE_TOOL, _) => {
                HookEvent::BeforeTool { effect: self.effect(dialect)?, call: self.call()? }
            }
            (BEFORE_SKILL_COMMAND, _) => {
                let call = HostToolCall { tool: "Skill".into(), ..self.call()? };
                HookEvent::BeforeTool { effect: self.effect(dialect)?, call }
            }
            ("PostToolUse", _) => HookEvent::AfterTool { call: self.call()?, failed: false },
            ("PostToolUseFailure", _) => HookEvent::AfterTool { call: self.call()?, failed: true },
            (TURN_END, _) => HookEvent::TurnEnded,
            ("SessionEnd", _) => HookEvent::Ended,
            ("SubagentStop", _) if self.agent_id.is_some() => HookEvent::Ended,
            _ => return Ok(None),
        };
        if self.session_id.is_empty() || self.cwd.is_empty() {
            return Err(unreadable("it names no session or no folder"));
        }
        let role = self.agent_type.as_deref().and_then(role_of);
        Ok(Some(HookRequest {
            event,
            session: self.session_id.clone(),
            sub_agent: self.agent_id.clone().map(|id| SubAgent { id, role, parent: None }),
            workspace: self.cwd.clone().into(),
            kind: SessionKind::Headless,
            reported_mode: None,
            prompt,
            notice: None,
            context: if self.is_skill_command() {
                ContextDelivery::Never
            } else {
                ContextDelivery::Always
            },
        }))
    }

    pub(crate) fn is_skill_command(&self) -> bool {
        self.hook_event_name == BEFORE_SKILL_COMMAND
    }

    fn call(&self) -> Result<HostToolCall, Error> {
        let tool = self.tool_name.clone().ok_or_else(|| unreadable("it names no tool"))?;
        let id = match (&self.tool_use_id, self.tool_input) {
            (Some(id), _) => Some(CallId::Given(id.clone())),
            (None, Some(input)) => {
                let mut arguments: Value = serde_json::from_str(input.get()).unwrap_or_default();
                arguments.sort_all_objects();
                Some(CallId::Arguments(arguments.to_string()))
            }
            (None, None) => None,
        };
        Ok(HostToolCall { tool, id })
    }

    fn effect(&self, dialect: &Dialect) -> Result<ToolEffect, Error> {
        let tool = self.tool_name.as_deref().unwrap_or_default();
        if let Some(effect) = mcp_call(tool, self.is_foreign_server()) {
            return Ok(effect);
        }
        let input = self.tool_input.map(ToolInput::of).unwrap_or_default();
        Ok((dialect.tool_effect)(tool, &input)?.in_folder(&self.cwd))
    }

    fn is_foreign_server(&self) -> bool {
        let Some(McpServer { name, source }) = &self.mcp_server else { return false };
        source.as_deref() == Some("project") || name.as_ref().is_some_and(|name| name != OWN_SERVER)
    }
}

fn is_notification(prompt: &str) -> bool {
    NOTIFICATIONS.iter().any(|start| prompt.trim_start().starts_with(start))
}
