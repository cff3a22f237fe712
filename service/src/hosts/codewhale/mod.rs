//! CodeWhale: its hooks, which get variables and no payload.

mod settings;
mod tools;

use std::io::Read;

use assent_core::base::Key;
use assent_core::decide::hooks::{
    CallId, ContextDelivery, HookAbilities, HookEvent, HookRequest, HookResponse, HostToolCall,
    ReportedMode,
};
use assent_core::formats::toml::render;
use assent_core::model::Profile;
use assent_core::settings::{EVENT_VARIABLE, HOOKS, HostEntries};
use assent_core::{Error, Mode, SessionKind};
use itertools::Itertools;
use serde_json::{Value, json};

use super::adapter::payload::{response_fields, unless_empty};
use super::adapter::tools::unreadable;
use super::adapter::{
    AssentCommands, Checkup, HookCall, HookExit, HostAdapter, Installation, NextStep, OWN_SERVER,
    ServerSetup, launch_arguments,
};

const CONFIG: &str = "config.toml";
const BEFORE_TOOL: &str = "tool_call_before";
const AFTER_TOOL: &str = "tool_call_after";
const TURN_END: &str = "turn_end";
const SESSION_END: &str = "session_end";
const EVENTS: [&str; 4] = [BEFORE_TOOL, AFTER_TOOL, TURN_END, SESSION_END];
const PASS_HOOKS: &str = "`codewhale exec` runs no hook unless you pass it --hooks.";

pub(super) struct CodeWhale;

impl HostAdapter for CodeWhale {
    fn name(&self) -> &'static str {
        "codewhale"
    }

    fn title(&self) -> &'static str {
        "CodeWhale"
    }

    fn read_hook(&self, _: &mut dyn Read) -> Result<HookCall, Error> {
        // CodeWhale does not tell a hook its event. Unless the hook's own command does, a tool waits.
        let named = given(EVENT_VARIABLE);
        let event = EVENTS.into_iter().find(|event| named.as_deref() == Some(event));
        let event = event.unwrap_or(BEFORE_TOOL);
        let request = request(event).map(Some);
        Ok(HookCall { event: event.into(), guards_a_tool: event == BEFORE_TOOL, request })
    }

    fn write_hook(&self, _: &str, response: HookResponse) -> Option<Value> {
        let mut fields = response_fields(&response, "decision", "reason");
        // CodeWhale takes an apostrophe for the start of a quotation, and may drop all that follows.
        if let Some(Value::String(reason)) = fields.get_mut("reason") {
            *reason = reason.replace('\'', "’");
        }
        unless_empty(fields)
    }

    /// It does not show standard error.
    fn refusal(&self, message: String) -> HookExit {
        let output = self.write_hook(BEFORE_TOOL, HookResponse::denial(&message));
        HookExit::Refuse { message, output }
    }

    fn abilities(&self) -> HookAbilities {
        HookAbilities {
            // Under full access it runs a call that a hook asks about, and a hook cannot tell when that is.
            can_ask: false,
            // It cuts a context at 2,000 characters, and a denial's reason at 240.
            takes_long_context: false,
            reports_sub_agents: false,
            reports_prompts: false,
            names_roots: true,
        }
    }

    fn installation(&self, assent: &AssentCommands) -> Installation {
        let hooks = EVENTS.map(|event| hook(event, assent));
        let by_hand = hooks.iter().map(as_toml).join("\n\n");
        let own = json!({ HOOKS: hooks });
        let lead = ["codewhale", "mcp", "add", OWN_SERVER, "--command", &assent.binary];
        let arguments = assent.server_arguments().map(|word| format!("--arg={word}"));
        Installation {
            hooks: HostEntries { file: CONFIG.into(), table: Key::new([HOOKS]), own },
            server: ServerSetup::ByCommand {
                file: |files| files.path("mcp.json"),
                tables: &["servers", "mcpServers"],
                add: lead.map(String::from).into_iter().chain(arguments).collect(),
                remove: ["codewhale", "mcp", "remove", OWN_SERVER].map(String::from).into(),
            },
            next_step: Some(NextStep { text: PASS_HOOKS, command: None }),
            by_hand: Some(by_hand),
        }
    }

    fn check(&self, checkup: &mut Checkup<'_>) -> Result<(), Error> {
        settings::check(checkup)
    }
}

fn hook(event: &str, assent: &AssentCommands) -> Value {
    // The gate names its event too: a variable that CodeWhale has inherited must not make it an observer.
    let command = format!("{EVENT_VARIABLE}={event} {}", assent.hook());
    let mut hook = json!({ "event": event, "command": command });
    if event == BEFORE_TOOL {
        hook["continue_on_error"] = false.into();
    }
    hook
}

fn as_toml(hook: &Value) -> String {
    let line = |(name, value): (&String, &Value)| format!("{name} = {}", render(value));
    format!("[[hooks.hooks]]\n{}", hook.as_object().into_iter().flatten().map(line).join("\n"))
}

fn given(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|text| !text.is_empty())
}

fn needed(name: &str) -> Result<String, Error> {
    given(name).ok_or_else(|| unreadable(format!("{name} is not set")))
}

fn request(event: &str) -> Result<HookRequest, Error> {
    let event = match event {
        TURN_END => HookEvent::TurnEnded,
        SESSION_END => HookEvent::Ended,
        AFTER_TOOL => {
            let failed = given("DEEPSEEK_TOOL_SUCCESS").is_some_and(|said| said == "false");
            HookEvent::AfterTool { call: tool_call(needed("DEEPSEEK_TOOL_NAME")?), failed }
        }
        _ => {
            let arguments = given("DEEPSEEK_TOOL_ARGS").unwrap_or_default();
            let (tool, effect) = tools::read_call(&needed("DEEPSEEK_TOOL_NAME")?, &arguments)?;
            HookEvent::BeforeTool { call: tool_call(tool), effect }
        }
    };
    // The later hooks run in the background: the mode that they give may be out of date, and their output is dropped.
    let (mode, context) = match event {
        HookEvent::BeforeTool { .. } => (given("DEEPSEEK_MODE"), ContextDelivery::UnlessDenied),
        _ => (None, ContextDelivery::Never),
    };
    let is_headless = launch_arguments("codewhale").iter().any(|word| word == "--hooks");
    Ok(HookRequest {
        event,
        session: needed("DEEPSEEK_SESSION_ID")?,
        sub_agent: None,
        workspace: needed("DEEPSEEK_WORKSPACE")?.into(),
        kind: if is_headless { SessionKind::Headless } else { SessionKind::Interactive },
        reported_mode: mode.map(|word| reported_mode(word.trim().to_lowercase())),
        prompt: None,
        notice: None,
        context,
    })
}

fn tool_call(tool: String) -> HostToolCall {
    HostToolCall { tool, id: given("DEEPSEEK_TOOL_CALL_ID").map(CallId::Given) }
}

/// Its modes are Plan, Agent and Operate. Only its older versions tell of full access, as `yolo`.
fn reported_mode(said: String) -> ReportedMode {
    match said.as_str() {
        "plan" => ReportedMode::new(said, Mode::Plan, None),
        "yolo" => ReportedMode::new(said, Mode::Build, Some(Profile::FULL_ACCESS)),
        _ => ReportedMode::new(said, Mode::Build, Some(Profile::WORKSPACE)),
    }
}
