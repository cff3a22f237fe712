//! CodeWhale: its hooks, which get variables and no payload, and its tools.

use std::io::Read;
use std::path::{Path, PathBuf};

use assent_core::base::quoted;
use assent_core::decide::hooks::{
    ChoiceEvidence, HookAbilities, HookEvent, HookRequest, HookResponse, HostToolCall,
    ReportedMode, ToolEffect,
};
use assent_core::model::{Profile, WEB_SEARCH};
use assent_core::settings::HOOKS;
use assent_core::shell::patched_files;
use assent_core::{Action, Error, Mode, SessionKind};
use serde::Deserializer as _;
use serde::de::{MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::adapter::payload::response_fields;
use super::adapter::tools::{ToolInput, mcp_call, unreadable};
use super::adapter::{
    AssentCommands, Checkup, Health, HookCall, HostAdapter, HostCaller, Installation,
    ManualInstall, McpHabits, OWN_SERVER, ShellPrefix,
};

const CONFIG: &str = "config.toml";
const BEFORE_TOOL: &str = "tool_call_before";
const AFTER_TOOL: &str = "tool_call_after";
const TURN_END: &str = "turn_end";
/// CodeWhale does not tell a hook its event, so the hook's own command does. With none, a tool waits.
const EVENT_VARIABLE: &str = "ASSENT_HOOK_EVENT";
const WITH_LATER_HOOKS: &str = "installing again would add hooks for the end of a call and of a turn. \
    Without them, undo takes your own edits after a call for that call's";
const REMOVAL: &str = "Take the hooks that run `assent … hook codewhale` out of CodeWhale's config.toml,\nand run: codewhale mcp remove assent";

pub(super) struct CodeWhale;

impl HostAdapter for CodeWhale {
    fn name(&self) -> &'static str {
        "codewhale"
    }

    fn title(&self) -> &'static str {
        "CodeWhale"
    }

    fn read_hook(&self, _: &mut dyn Read) -> Result<HookCall, Error> {
        let event = match given(EVENT_VARIABLE).as_deref() {
            Some(AFTER_TOOL) => AFTER_TOOL,
            Some(TURN_END) => TURN_END,
            _ => BEFORE_TOOL,
        };
        let request = request(event).map(Some);
        Ok(HookCall { event: event.into(), guards_a_tool: event == BEFORE_TOOL, request })
    }

    fn write_hook(&self, _: &str, response: HookResponse) -> Option<Value> {
        let fields = response_fields(&response, "decision", "reason");
        if fields.is_empty() { None } else { Some(fields.into()) }
    }

    fn abilities(&self) -> HookAbilities {
        // It cuts a hook's context at 2,000 characters.
        HookAbilities {
            can_ask: true,
            takes_long_context: false,
            reports_sub_agents: false,
            reports_prompts: false,
        }
    }

    fn plan_files(&self, _: &Path, _: &Path) -> Vec<String> {
        Vec::new()
    }

    fn note_files(&self, _: &Path, _: &str) -> Vec<String> {
        Vec::new()
    }

    fn default_settings(&self, folder: &Path, _: &Path) -> Vec<PathBuf> {
        vec![folder.join(CONFIG)]
    }

    fn installation(&self, assent: &AssentCommands) -> Installation {
        let entry = |event: &str, command: String| {
            format!("[[hooks.hooks]]\nevent = \"{event}\"\ncommand = {}", quoted(&command))
        };
        // A variable that CodeWhale has inherited must not turn the gate into an observer.
        let named = |event| entry(event, format!("{EVENT_VARIABLE}={event} {}", assent.hook()));
        let gate = named(BEFORE_TOOL) + "\ncontinue_on_error = false";
        let entries = [gate, named(AFTER_TOOL), named(TURN_END)].join("\n\n");
        Installation::Manual(ManualInstall { file: CONFIG, entries, removal: REMOVAL })
    }

    fn server_command(&self, assent: &AssentCommands) -> Vec<String> {
        let lead =
            ["codewhale", "mcp", "add", OWN_SERVER, "--command", &assent.binary].map(String::from);
        lead.into_iter()
            .chain(assent.server_arguments().map(|word| format!("--arg={word}")))
            .collect()
    }

    fn check(&self, checkup: &mut Checkup<'_>) -> Result<(), Error> {
        let hooks = checkup.value(CONFIG, &[HOOKS, HOOKS]).and_then(Value::as_array);
        let own_hook = |event: &str| {
            hooks.into_iter().flatten().find(|hook| {
                hook["event"] == event
                    && hook["command"].as_str().is_some_and(|line| line.ends_with("hook codewhale"))
            })
        };
        let Some(gate) = own_hook(BEFORE_TOOL) else {
            checkup.not_installed();
            return Ok(());
        };
        if gate["continue_on_error"] == false {
            checkup.findings.add(Health::Good, "its hook is in place", None);
        } else {
            checkup.advise_install(Health::Problem, "its hook lets a call through if Assent fails");
        }
        if own_hook(AFTER_TOOL).is_none() || own_hook(TURN_END).is_none() {
            checkup.advise_install(Health::Note, WITH_LATER_HOOKS);
        }
        Ok(())
    }

    fn mcp_habits(&self) -> McpHabits {
        McpHabits {
            client_name: "codewhale",
            call_id_field: None,
            has_small_forms: false,
            cuts_prompt_argument: false,
        }
    }

    fn caller(&self) -> Option<HostCaller> {
        None
    }

    fn shell_prefix(&self) -> Option<&'static ShellPrefix> {
        None
    }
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
        AFTER_TOOL => {
            let failed = given("DEEPSEEK_TOOL_SUCCESS").is_some_and(|said| said == "false");
            HookEvent::AfterTool { call: tool_call()?, failed }
        }
        _ => {
            let call = tool_call()?;
            let arguments = given("DEEPSEEK_TOOL_ARGS").unwrap_or_default();
            HookEvent::BeforeTool { effect: effect_of_call(&call.tool, &arguments)?, call }
        }
    };
    // The later hooks run in the background, so the mode that they give may be out of date.
    let mode =
        if matches!(event, HookEvent::BeforeTool { .. }) { given("DEEPSEEK_MODE") } else { None };
    Ok(HookRequest {
        event,
        session: needed("DEEPSEEK_SESSION_ID")?,
        sub_agent: None,
        workspace: needed("DEEPSEEK_WORKSPACE")?.into(),
        kind: SessionKind::Interactive,
        reported_mode: mode.map(|word| reported_mode(word.trim().to_lowercase())),
        prompt: None,
        notice: None,
    })
}

fn tool_call() -> Result<HostToolCall, Error> {
    Ok(HostToolCall { tool: needed("DEEPSEEK_TOOL_NAME")?, id: given("DEEPSEEK_TOOL_CALL_ID") })
}

fn reported_mode(said: String) -> ReportedMode {
    let (mode, profile) = match said.as_str() {
        "plan" => (Mode::Plan, None),
        "yolo" => (Mode::Build, Some(Profile::FULL_ACCESS)),
        _ => (Mode::Build, Some(Profile::WORKSPACE)),
    };
    let evidence = ChoiceEvidence::None;
    ReportedMode { said, mode, profile, mode_evidence: evidence, profile_evidence: evidence }
}

/// The arguments are cut at 10,000 bytes, so the fields before the cut are all that there is.
fn effect_of_call(tool: &str, arguments: &str) -> Result<ToolEffect, Error> {
    let mut input = ToolInput::default();
    let is_cut = serde_json::Deserializer::from_str(arguments).deserialize_map(&mut input).is_err();
    match tool_effect(tool, &input, is_cut) {
        Err(_) if is_cut => {
            Err(unreadable("the tool's arguments were cut short; make the change in smaller steps"))
        }
        effect => effect,
    }
}

/// This keeps the fields that came before an error.
impl<'de> Visitor<'de> for &mut ToolInput<'de> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a tool's arguments")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some((name, value)) = fields.next_entry::<String, &RawValue>()? {
            self.0.insert(name, value);
        }
        Ok(())
    }
}

fn tool_effect(tool: &str, input: &ToolInput<'_>, is_cut: bool) -> Result<ToolEffect, Error> {
    if ["read_mcp_resource", "mcp_read_resource", "list_mcp_resources"].contains(&tool)
        && let Some(server) = input.optional("server")
    {
        return Ok(ToolEffect::Act(Action::mcp_resource(server)));
    }
    if let Some(effect) = mcp_call(tool, false) {
        return Ok(effect);
    }
    let mut paths: Vec<_> =
        ["path", "file_path", "filePath"].iter().filter_map(|name| input.optional(name)).collect();
    let tool = if tool == "File" { input.text("action")? } else { tool.to_lowercase() };
    let action = match tool.as_str() {
        "bash" | "exec_shell" => Action::shell(input.text("command")?),
        "read" | "read_file" => Action::read(paths.pop().unwrap_or_else(|| ".".into())),
        "list" | "list_dir" | "file_search" | "search_name" => {
            Action::list(paths.pop().unwrap_or_else(|| ".".into()))
        }
        "grep_files" | "search_content" => {
            input.search(paths.pop().unwrap_or_else(|| ".".into()), "include", "pattern")
        }
        "load_skill" if input.optional("name").is_some() => Action::skill(input.text("name")?),
        "write" | "write_file" | "edit" | "edit_file" if paths.len() == 1 => {
            Action::write(paths.concat())
        }
        "write" | "write_file" | "edit" | "edit_file" | "patch" | "apply_patch" => {
            paths.extend(files_of_patch(input));
            if paths.is_empty() || is_cut {
                return Err(unreadable("the tool names no file"));
            }
            Action::patch(paths)
        }
        "web" | "fetch_url" | "web_search" => {
            Action::network(input.optional("url").unwrap_or_else(|| WEB_SEARCH.into()))
        }
        "agent" | "agent_spawn" if input.has("prompt") || is_cut => {
            return Ok(input.spawn("type", "general"));
        }
        _ => return Ok(ToolEffect::Other),
    };
    Ok(ToolEffect::Act(match input.optional("cwd") {
        Some(cwd) => action.cwd(cwd),
        None => action,
    }))
}

/// The files of a unified diff, or of a list of replacements.
fn files_of_patch(input: &ToolInput<'_>) -> Vec<String> {
    let patch = input.optional("patch").unwrap_or_default();
    let lists = ["changes", "replace"].iter().filter_map(|name| input.0.get(*name));
    let items =
        lists.flat_map(|list| serde_json::from_str::<Vec<Value>>(list.get()).unwrap_or_default());
    let listed = items.filter_map(|item| item["path"].as_str().map(str::to_owned));
    patched_files(&patch).into_iter().map(str::to_owned).chain(listed).collect()
}
