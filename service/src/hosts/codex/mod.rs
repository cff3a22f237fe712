//! Codex: its tools, its settings, and its trust in hooks.

mod app_server;
mod settings;
mod transcript;
mod trust;

use std::io::Read;

use assent_core::decide::hooks::{HookAbilities, HookEvent, HookRequest, HookResponse, ToolEffect};
use assent_core::settings::{HostEntries, TargetFiles};
use assent_core::{Action, Error, SessionKind};
use serde_json::{Value, json};

use super::adapter::payload::{self, BEFORE_TOOL, Dialect, Payload, TURN_END};
use super::adapter::tools::ToolInput;
use super::adapter::{
    AssentCommands, Checkup, HookCall, HostAdapter, HostCaller, Installation, Launch, ManagedFile,
    McpHabits, NextStep, OWN_SERVER, ServerSetup, SettingsFile, hook_entries, hook_group,
};
use transcript::Transcript;

const CONFIG: &str = "config.toml";
const HOOKS_FILE: &str = "hooks.json";
const EVENTS: &[&str] = &[
    "SessionStart",
    "UserPromptSubmit",
    BEFORE_TOOL,
    "PostToolUse",
    "SubagentStart",
    "SubagentStop",
    TURN_END,
    "SessionEnd",
];
const TRUST_THEM: &str = "Codex skips hooks until you trust them: start `codex`, and trust Assent's\nwhen it asks, or under /hooks.";
const NO_MODE: &str =
    "Assent cannot tell Codex's mode from a transcript, so use `assent mode` to plan.";

const DIALECT: Dialect = Dialect { renamed_events: &[], tool_effect, complete: complete_request };

pub(super) struct Codex;

impl HostAdapter for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn read_hook(&self, input: &mut dyn Read) -> Result<HookCall, Error> {
        payload::read(input, &DIALECT)
    }

    fn write_hook(&self, event: &str, response: HookResponse) -> Option<Value> {
        payload::write(event, response)
    }

    fn abilities(&self) -> HookAbilities {
        HookAbilities { can_ask: false, ..HookAbilities::ALL }
    }

    fn settings_mention(&self, launch: &Launch<'_>, word: &str) -> bool {
        settings::mention(launch, word)
    }

    fn installation(&self, assent: &AssentCommands) -> Installation {
        let hooks = hook_entries(HOOKS_FILE, EVENTS, |event| hook_group(event, &assent.hook()));
        let fields = [
            ("env_vars", json!(["CODEX_HOME"])),
            // The tool writes nothing, and its card is the approval.
            ("default_tools_approval_mode", json!("approve")),
        ];
        let server = ServerSetup::ByEntries {
            entries: ServerSetup::entries(assent, CONFIG, "mcp_servers", &fields),
            add: assent.server_after(&["codex", "mcp", "add", OWN_SERVER, "--"]),
        };
        let next_step = Some(NextStep { text: TRUST_THEM, command: None });
        Installation { next_step, ..Installation::new(hooks, server) }
    }

    fn leftovers(&self, files: &TargetFiles) -> Vec<HostEntries> {
        trust::without_own_hooks(files)
    }

    fn managed_install(&self, assent: &AssentCommands) -> Option<ManagedFile> {
        Some(settings::managed_install(assent))
    }

    fn managed_settings(&self) -> Vec<SettingsFile> {
        vec![settings::requirements()]
    }

    fn check(&self, checkup: &mut Checkup<'_>) -> Result<(), Error> {
        settings::check(checkup)
    }

    fn mcp_habits(&self) -> McpHabits {
        McpHabits {
            client_name: "codex",
            call_id_field: Some("callId"),
            has_small_forms: false,
            cuts_prompt_argument: false,
        }
    }

    fn caller(&self) -> Option<HostCaller> {
        let thread = std::env::var("CODEX_THREAD_ID").ok()?;
        let session = std::env::var("CODEX_SESSION_ID").unwrap_or_else(|_| thread.clone());
        let sub_agent = Some(thread).filter(|thread| *thread != session);
        Some(HostCaller { session, sub_agent, may_be_sub_agent: false })
    }
}

fn complete_request(payload: &Payload<'_>, request: &mut HookRequest) {
    let transcript = payload.transcript_path.as_deref().and_then(Transcript::open);
    if let Some(sub_agent) = &mut request.sub_agent {
        sub_agent.parent = transcript.and_then(|transcript| transcript.parent_thread());
        return;
    }
    if let Some(transcript) = transcript {
        let was_typed = transcript.turn_was_typed();
        if was_typed.unwrap_or_else(|| transcript.began_with_a_person()) {
            request.kind = SessionKind::Interactive;
        }
        // As a session starts, the last context may still be that of its earlier run.
        if matches!(request.event, HookEvent::Prompt | HookEvent::BeforeTool { .. }) {
            request.reported_mode = transcript.reported_mode(was_typed == Some(true));
        }
    }
    if matches!(request.event, HookEvent::Prompt) && request.reported_mode.is_none() {
        request.notice = Some(NO_MODE.into());
    }
}

fn tool_effect(tool: &str, input: &ToolInput<'_>) -> Result<ToolEffect, Error> {
    Ok(ToolEffect::Act(match tool {
        "Bash" => Action::shell(input.text("command")?),
        "apply_patch" => input.patch("command")?,
        "view_image" => Action::read(input.text("path")?),
        // A tool's name may start with its namespace.
        _ if tool.ends_with("spawn_agent") => return Ok(input.spawn("agent_type", "default")),
        _ if tool.contains("_mcp_resource") && input.optional("server").is_some() => {
            Action::mcp_resource(input.text("server")?)
        }
        _ => return Ok(ToolEffect::Other),
    }))
}
