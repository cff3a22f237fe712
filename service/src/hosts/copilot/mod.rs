//! Copilot CLI: its file of hooks, its tools and its settings.

use std::io::Read;
use std::path::Path;

use assent_core::decide::hooks::{
    ChoiceEvidence, ContextDelivery, HookAbilities, HookEvent, HookRequest, HookResponse,
    ReportedMode, ToolEffect,
};
use assent_core::model::WEB_SEARCH;
use assent_core::settings::HOOKS;
use assent_core::{Action, Error, Mode, SessionKind};
use serde::Deserialize;
use serde_json::{Value, json};

use super::adapter::payload::{self, BEFORE_TOOL, Dialect, Payload, TURN_END};
use super::adapter::tools::{ToolInput, texts_in};
use super::adapter::{
    AssentCommands, Checkup, GATE_TIMEOUT_SECS, HOOK_TIMEOUT_SECS, Health, HookCall, HookExit,
    HostAdapter, Installation, OWN_SERVER, ServerSetup, SettingsFile, globs_within, kind_by_launch,
    last_that_sets, plugin,
};

const HOOKS_FILE: &str = "hooks/assent.json";
const MANAGED: &str = "/etc/github-copilot/managed-settings.json";
/// Its SubagentStart has another payload, so a sub-agent is first heard of with its prompt.
const EVENTS: &[&str] = &[
    "SessionStart",
    "UserPromptSubmit",
    BEFORE_TOOL,
    "PostToolUse",
    "PostToolUseFailure",
    "SubagentStop",
    TURN_END,
    "SessionEnd",
];
/// At a repository's root, the weakest first.
const PROJECT_LAYERS: [&str; 4] = [
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".github/copilot/settings.json",
    ".github/copilot/settings.local.json",
];
/// How a prompt starts in plan mode.
const PLAN_MARK: &str = "[[PLAN]]";
const ALL_OFF: &[&str] = &["disableAllHooks"];
const DIALECT: Dialect = Dialect { renamed_events: &[], tool_effect, complete: complete_request };

pub(super) struct Copilot;

impl HostAdapter for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn title(&self) -> &'static str {
        "Copilot CLI"
    }

    fn read_hook(&self, input: &mut dyn Read) -> Result<HookCall, Error> {
        payload::read(input, &DIALECT)
    }

    /// It shows no notice.
    fn write_hook(&self, event: &str, response: HookResponse) -> Option<Value> {
        if event == BEFORE_TOOL {
            return payload::write(event, HookResponse { notice: None, ..response });
        }
        payload::unless_empty(payload::response_fields(&response, "decision", "reason"))
    }

    /// With a status of 2 it drops the message.
    fn refusal(&self, message: String) -> HookExit {
        HookExit::Print(self.write_hook(BEFORE_TOOL, HookResponse::denial(&message)))
    }

    fn abilities(&self) -> HookAbilities {
        HookAbilities { names_roots: false, ..HookAbilities::ALL }
    }

    fn installation(&self, assent: &AssentCommands) -> Installation {
        let groups = |&event: &&'static str| {
            let timeout = if event == BEFORE_TOOL { GATE_TIMEOUT_SECS } else { HOOK_TIMEOUT_SECS };
            let hook = json!({ "type": "command", "command": assent.hook(), "timeout": timeout });
            (event, json!([{ HOOKS: [hook] }]))
        };
        let hooks: Value = EVENTS.iter().map(groups).collect();
        let file = json!({ "description": plugin::heading(assent), "version": 1, HOOKS: hooks });
        let server = ServerSetup::ByEntries {
            entries: ServerSetup::entries(assent, "mcp-config.json", "mcpServers", &[]),
            add: assent.server_after(&["copilot", "mcp", "add", OWN_SERVER, "--"]),
        };
        Installation::new(plugin::whole_file(HOOKS_FILE, format!("{file:#}\n")), server)
    }

    fn check(&self, checkup: &mut Checkup<'_>) -> Result<(), Error> {
        checkup.check_hooks()?;
        let user = SettingsFile::read(checkup.files.path("settings.json"));
        let project =
            PROJECT_LAYERS.map(|file| SettingsFile::read(checkup.here.covered_root().join(file)));
        checkup.check_readable(&project, Health::Note);
        checkup.check_switch(last_that_sets(&project, ALL_OFF), ALL_OFF, true);
        if *user.get(ALL_OFF) == true {
            let message = "`disableAllHooks` is on in your settings. Version 1.0.102 runs the hooks all the same, but its help says otherwise";
            checkup.findings.add(Health::Note, message, Some("take it out"));
        }
        let managed = SettingsFile::read(MANAGED);
        if *managed.get(&["allowManagedHooksOnly"]) == true {
            let effect = "lets only an administrator's hooks run";
            checkup.report_switch(&managed, &["allowManagedHooksOnly"], effect);
        }
        if !texts_in(user.get(&["disabledHooks"])).is_empty() {
            let message = "`disabledHooks` switches some hooks off, and Assent cannot tell which";
            checkup.findings.add(
                Health::Problem,
                message,
                Some("switch them on again in Copilot CLI"),
            );
        }
        Ok(())
    }

    fn note_files(&self, folder: &Path, session: &str) -> Vec<String> {
        let own = folder.join("session-state").join(session);
        [globs_within(&own, "*.md"), globs_within(&own, "files/**")].concat()
    }
}

#[derive(Default, Deserialize)]
struct OwnFields {
    parent_agent_id: Option<String>,
}

#[derive(Default, Deserialize)]
struct ToolResult {
    tool_result: Value,
}

fn complete_request(payload: &Payload<'_>, request: &mut HookRequest) {
    request.kind = kind_by_launch("copilot", &["-p", "--prompt"]);
    if !matches!(
        request.event,
        HookEvent::Prompt | HookEvent::Notified | HookEvent::AfterTool { failed: false, .. }
    ) {
        request.context = ContextDelivery::Never;
    }
    if let OwnFields { parent_agent_id: Some(parent) } = payload.own_fields() {
        request.session = parent;
        return;
    }
    // Its terminal resumes in plan, so there it has left plan only if the person did.
    let is_attended = request.kind == SessionKind::Interactive;
    let mode_evidence = if is_attended { ChoiceEvidence::Certain } else { ChoiceEvidence::None };
    let building = ReportedMode {
        mode_evidence,
        ..ReportedMode::new("interactive".into(), Mode::Build, None)
    };
    match &request.event {
        HookEvent::Prompt => match request.prompt.as_deref().and_then(typed_in_plan) {
            Some(typed) => {
                request.prompt = Some(typed);
                request.reported_mode = Some(ReportedMode::new("plan".into(), Mode::Plan, None));
            }
            None => request.reported_mode = Some(building),
        },
        HookEvent::AfterTool { call, .. }
            if call.tool == "exit_plan_mode" && is_attended && is_plan_approved(payload) =>
        {
            request.reported_mode = Some(building);
        }
        _ => {}
    }
}

/// What the person typed, if the prompt is one of plan mode's.
fn typed_in_plan(prompt: &str) -> Option<String> {
    let rest = prompt.strip_prefix(PLAN_MARK)?;
    Some(rest.split_once("My request:").map_or(rest, |(_, typed)| typed).trim().into())
}

fn is_plan_approved(payload: &Payload<'_>) -> bool {
    let ToolResult { tool_result } = payload.own_fields();
    tool_result["text_result_for_llm"]
        .as_str()
        .is_some_and(|text| text.starts_with("Plan approved"))
}

fn tool_effect(tool: &str, input: &ToolInput<'_>) -> Result<ToolEffect, Error> {
    let mut folders = [texts_in(&input.value("paths")), texts_in(&input.value("path"))].concat();
    if folders.is_empty() {
        folders.push(".".into());
    }
    Ok(ToolEffect::Act(match tool {
        "Bash" => Action::shell(input.text("command")?),
        "powershell" => Action::powershell(input.text("command")?),
        "Edit" | "apply_patch" if input.has(ToolInput::WHOLE) => input.patch(ToolInput::WHOLE)?,
        "Edit" | "apply_patch" if input.has("input") => input.patch("input")?,
        "Write" | "Edit" => Action::write(input.text("path")?),
        "Read" => Action::read(input.text("path")?),
        "Glob" => return Ok(ToolEffect::of_all(folders.into_iter().map(Action::list))),
        "Grep" => {
            let searches = folders.into_iter().map(|path| input.ripgrep(path));
            return Ok(ToolEffect::of_all(searches));
        }
        "WebFetch" | "web_fetch" => Action::network(input.text("url")?),
        "WebSearch" | "web_search" => Action::network(WEB_SEARCH),
        "skill" => Action::skill(input.text("skill")?),
        "Agent" => return Ok(input.spawn("agent_type", "general-purpose")),
        // Only an MCP tool has a hyphen in its name, which is `SERVER-TOOL`.
        _ => {
            let call = |(server, tool): (&str, &str)| ToolEffect::Mcp {
                server: server.into(),
                tool: tool.into(),
                is_foreign: false,
            };
            return Ok(tool.split_once('-').map_or(ToolEffect::Other, call));
        }
    }))
}
