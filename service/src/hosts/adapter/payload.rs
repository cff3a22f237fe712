//! The shared payload: the JSON that Claude Code gives a hook and takes back, which other hosts have adopted.

use std::io::Read;
use std::path::PathBuf;

use assent_core::base::{bytes_without_bom, limits};
use assent_core::decide::hooks::{
    CallDecision, HookEvent, HookRequest, HookResponse, HostToolCall, SubAgent, ToolEffect,
};
use assent_core::{Error, SessionKind};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::tools::{ToolInput, mcp_call, role_of, unreadable};
use super::{HookCall, OWN_SERVER};

pub(crate) const BEFORE_TOOL: &str = "PreToolUse";
pub(crate) const TURN_END: &str = "Stop";

/// How a host's own message starts, when it tells the model that something in the background has finished.
const NOTIFICATIONS: [&str; 2] = ["<task-notification>", "<subagent_notification>"];

/// The fields that are not named here, such as a tool's output, are never copied.
#[derive(Deserialize)]
pub(crate) struct Payload<'a> {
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

/// What one of a host's own tools does, given its name and arguments.
type OwnTools = fn(&str, &ToolInput<'_>) -> Result<ToolEffect, Error>;

/// Reads a call. Its request is that of a headless session with no reported mode, until `complete`
/// adds what only the host knows.
pub(crate) fn read(
    input: &mut dyn Read,
    own_tools: OwnTools,
    complete: fn(&Payload<'_>, &mut HookRequest),
) -> Result<HookCall, Error> {
    let mut bytes = Vec::new();
    input.take(limits::HOOK_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    limits::within("the hook's payload", bytes.len(), limits::HOOK_BYTES, "bytes")?;
    // The parser's own message may quote a file's contents.
    let payload: Payload<'_> =
        serde_json::from_slice(bytes_without_bom(&bytes)).map_err(|error| {
            unreadable(format!("it is not the JSON of a hook (column {})", error.column()))
        })?;
    let mut request = payload.request(own_tools);
    if let Ok(Some(request)) = &mut request {
        complete(&payload, request);
    }
    let event = payload.hook_event_name;
    Ok(HookCall { guards_a_tool: event == BEFORE_TOOL, event, request })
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
    if output.is_empty() { None } else { Some(output.into()) }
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
    fn request(&self, own_tools: OwnTools) -> Result<Option<HookRequest>, Error> {
        let prompt: Option<String> =
            self.prompt.and_then(|raw| serde_json::from_str(raw.get()).ok());
        let event = match (self.hook_event_name.as_str(), self.source.as_deref()) {
            ("SessionStart", Some("resume")) => HookEvent::Resumed,
            ("SessionStart", Some("fork")) => HookEvent::Forked,
            ("SessionStart", Some("compact")) => HookEvent::Compacted,
            ("SessionStart" | "SubagentStart", _) => HookEvent::Started,
            ("UserPromptSubmit", _) if prompt.as_deref().is_some_and(is_notification) => {
                HookEvent::Notified
            }
            ("UserPromptSubmit", _) => HookEvent::Prompt,
            (BEFORE_TOOL, _) => {
                HookEvent::BeforeTool { effect: self.effect(own_tools)?, call: self.call()? }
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
        }))
    }

    fn call(&self) -> Result<HostToolCall, Error> {
        let tool = self.tool_name.clone().ok_or_else(|| unreadable("it names no tool"))?;
        Ok(HostToolCall { tool, id: self.tool_use_id.clone() })
    }

    fn effect(&self, own_tools: OwnTools) -> Result<ToolEffect, Error> {
        let tool = self.tool_name.as_deref().unwrap_or_default();
        if let Some(effect) = mcp_call(tool, self.is_foreign_server()) {
            return Ok(effect);
        }
        let fields = self.tool_input.and_then(|input| serde_json::from_str(input.get()).ok());
        Ok(match own_tools(tool, &fields.map(ToolInput).unwrap_or_default())? {
            ToolEffect::Act(action) => ToolEffect::Act(action.cwd(&self.cwd)),
            other => other,
        })
    }

    fn is_foreign_server(&self) -> bool {
        let Some(McpServer { name, source }) = &self.mcp_server else { return false };
        source.as_deref() == Some("project") || name.as_ref().is_some_and(|name| name != OWN_SERVER)
    }
}

fn is_notification(prompt: &str) -> bool {
    NOTIFICATIONS.iter().any(|start| prompt.trim_start().starts_with(start))
}
