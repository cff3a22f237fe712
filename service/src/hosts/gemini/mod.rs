//! Gemini CLI: its hooks, which have other names than the shared payload's, and its modes, which it does not report.

mod settings;
mod tools;

use std::io::Read;
use std::path::Path;

use assent_core::decide::hooks::{
    CallDecision, ChoiceEvidence, ContextDelivery, HookAbilities, HookEvent, HookRequest,
    HookResponse, ReportedMode, ToolEffect,
};
use assent_core::model::{Profile, Workspace};
use assent_core::settings::HOOKS;
use assent_core::{Error, Mode, SessionKind};
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::adapter::payload::{self, BEFORE_TOOL, Dialect, Payload, TURN_END, unless_empty};
use super::adapter::{
    AssentCommands, Checkup, GATE_TIMEOUT_SECS, HOOK_TIMEOUT_SECS, HookCall, HostAdapter,
    Installation, OWN_SERVER, ServerSetup, globs_within, hook_entries, kind_by_launch,
    launch_arguments,
};
use crate::platform::options::variable;

const SETTINGS: &str = "settings.json";
/// What it shows for a hook, and what `hooksConfig.disabled` lists.
const HOOK_NAME: &str = "assent";
const GATE: &str = "BeforeTool";
const EVENTS: &[&str] =
    &["SessionStart", "BeforeAgent", GATE, "AfterTool", "AfterAgent", "SessionEnd"];
/// It runs the call after a crash, and after a status of 2 with no message.
const OR_REFUSE: &str = "|| { echo 'Assent did not pass this call.' >&2; exit 2; }";
const PLAN_IS_KEPT: &str = "Assent holds this session in Plan until you approve a plan. \
    If you leave plan mode another way, also run: assent mode build";
const DIALECT: Dialect = Dialect {
    renamed_events: &[
        ("BeforeAgent", "UserPromptSubmit"),
        (GATE, BEFORE_TOOL),
        ("AfterTool", "PostToolUse"),
        ("AfterAgent", TURN_END),
    ],
    tool_effect: tools::effect,
    complete: complete_request,
};

pub(super) struct Gemini;

impl HostAdapter for Gemini {
    fn name(&self) -> &'static str {
        "gemini"
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn read_hook(&self, input: &mut dyn Read) -> Result<HookCall, Error> {
        payload::read(input, &DIALECT)
    }

    fn write_hook(&self, event: &str, response: HookResponse) -> Option<Value> {
        let mut output = payload::response_fields(&response, "decision", "reason");
        if let Some(context) = output.remove("additionalContext") {
            let specific = json!({ "hookEventName": event, "additionalContext": context });
            output.insert("hookSpecificOutput".into(), specific);
        }
        // Its question shows this message, and not the reason.
        let question = match response.decision {
            Some(CallDecision::Ask(reason)) => Some(reason),
            _ => None,
        };
        let message = response.notice.into_iter().chain(question).join("\n");
        if !message.is_empty() {
            output.insert("systemMessage".into(), message.into());
        }
        unless_empty(output)
    }

    fn abilities(&self) -> HookAbilities {
        HookAbilities::ALL
    }

    fn installation(&self, assent: &AssentCommands) -> Installation {
        let server = ServerSetup::ByEntries {
            entries: ServerSetup::entries(assent, SETTINGS, "mcpServers", &[]),
            add: assent.server_after(&["gemini", "mcp", "add", "-s", "user", OWN_SERVER]),
        };
        Installation::new(hook_entries(SETTINGS, EVENTS, |event| group(event, assent)), server)
    }

    fn check(&self, checkup: &mut Checkup<'_>) -> Result<(), Error> {
        checkup.check_hooks()?;
        settings::check(checkup);
        Ok(())
    }

    fn plan_files(&self, _: &Path, _: &Workspace) -> Vec<String> {
        variable("GEMINI_PLANS_DIR").map(|plans| globs_within(&plans, "*.md")).unwrap_or_default()
    }
}

fn group(event: &str, assent: &AssentCommands) -> Value {
    let (command, seconds) = match event {
        GATE => (format!("{} {OR_REFUSE}", assent.hook()), GATE_TIMEOUT_SECS),
        _ => (assent.hook(), HOOK_TIMEOUT_SECS),
    };
    let timeout = seconds * 1_000;
    json!({ HOOKS: [{ "name": HOOK_NAME, "type": "command", "command": command, "timeout": timeout }] })
}

#[derive(Default, Deserialize)]
struct OwnFields {
    mcp_context: Option<McpContext>,
    #[serde(default)]
    tool_response: Map<String, Value>,
}

#[derive(Deserialize)]
struct McpContext {
    server_name: String,
    tool_name: String,
}

fn complete_request(payload: &Payload<'_>, request: &mut HookRequest) {
    request.kind = kind_by_launch("gemini", &["-p", "--prompt"]);
    let OwnFields { mcp_context, tool_response } = payload.own_fields();
    match &mut request.event {
        // A headless resume drops the message that has this event's context, and its prompt with it.
        HookEvent::Started | HookEvent::Resumed => {
            request.context = ContextDelivery::Never;
            request.reported_mode = Some(mode_at_launch(&launch_arguments("gemini")));
        }
        HookEvent::BeforeTool { effect, .. } => {
            request.context = ContextDelivery::Never;
            // A long name is cut in the middle.
            if let Some(McpContext { server_name: server, tool_name: tool }) = mcp_context {
                *effect = ToolEffect::Mcp { server, tool, is_foreign: false };
            }
        }
        HookEvent::AfterTool { call, failed } => {
            *failed = tool_response.get("error").is_some_and(|error| !error.is_null());
            let shown = tool_response.get("returnDisplay").and_then(Value::as_str);
            if !*failed {
                request.reported_mode =
                    mode_after(&call.tool, shown.unwrap_or_default(), request.kind);
            }
        }
        _ => {}
    }
    let is_planning = request.reported_mode.as_ref().is_some_and(|it| it.mode == Mode::Plan);
    if is_planning && request.kind == SessionKind::Interactive {
        request.notice = Some(PLAN_IS_KEPT.into());
    }
}

fn mode_at_launch(arguments: &[String]) -> ReportedMode {
    let named = arguments.iter().tuple_windows().find(|(flag, _)| *flag == "--approval-mode");
    let yolo_flag = ["--yolo", "-y"].into_iter().find(|flag| arguments.iter().any(|it| it == flag));
    let (said, evidence) = match (named, yolo_flag) {
        (Some((_, mode)), _) => (mode.as_str(), ChoiceEvidence::ValueOf("--approval-mode")),
        (None, Some(flag)) => ("yolo", ChoiceEvidence::Argument(flag)),
        (None, None) => {
            return ReportedMode::new("default".into(), Mode::Build, Some(Profile::WORKSPACE));
        }
    };
    let (mode, profile) = match said {
        "plan" => (Mode::Plan, None),
        "yolo" => (Mode::Build, Some(Profile::FULL_ACCESS)),
        _ => (Mode::Build, Some(Profile::WORKSPACE)),
    };
    ReportedMode {
        said: said.into(),
        mode,
        profile,
        mode_evidence: evidence,
        profile_evidence: evidence,
    }
}

/// Headless, Gemini CLI approves the model's plan by itself, and that is no word of the person's.
fn mode_after(tool: &str, shown: &str, kind: SessionKind) -> Option<ReportedMode> {
    match tool {
        "enter_plan_mode" => Some(ReportedMode::new("plan".into(), Mode::Plan, None)),
        "exit_plan_mode"
            if kind == SessionKind::Interactive && shown.starts_with("Plan approved") =>
        {
            let approved = ReportedMode::new("plan approved".into(), Mode::Build, None);
            Some(ReportedMode { mode_evidence: ChoiceEvidence::Certain, ..approved })
        }
        _ => None,
    }
}
