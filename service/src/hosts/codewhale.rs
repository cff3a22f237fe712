//! CodeWhale: its one hook, which gets variables and no payload, and its tools.

use std::io::Read;
use std::path::{Path, PathBuf};

use assent_core::base::quoted;
use assent_core::decide::hooks::{
    ChoiceEvidence, HookAbilities, HookEvent, HookRequest, HookResponse, HostToolCall,
    ReportedMode, ToolEffect,
};
use assent_core::model::Profile;
use assent_core::settings::HOOKS;
use assent_core::{Action, Error, Mode, SessionKind};
use serde::Deserializer as _;
use serde::de::{MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;

use super::adapter::payload::response_fields;
use super::adapter::tools::{ToolInput, patched_files, unreadable};
use super::adapter::{
    AssentCommands, Checkup, Health, HookCall, HostAdapter, Installation, ManualInstall, McpHabits,
    OWN_SERVER,
};

const CONFIG: &str = "config.toml";
const EVENT: &str = "tool_call_before";
const REMOVAL: &str = "Take the hook that runs `assent … hook codewhale` out of CodeWhale's config.toml,\nand run: codewhale mcp remove assent";

pub(super) struct CodeWhale;

impl HostAdapter for CodeWhale {
    fn name(&self) -> &'static str {
        "codewhale"
    }

    fn title(&self) -> &'static str {
        "CodeWhale"
    }

    fn read_hook(&self, _: &mut dyn Read) -> Result<HookCall, Error> {
        Ok(HookCall { event: EVENT.into(), guards_a_tool: true, request: request().map(Some) })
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

    fn default_settings(&self, folder: &Path, _: &Path) -> Vec<PathBuf> {
        vec![folder.join(CONFIG)]
    }

    fn installation(&self, assent: &AssentCommands) -> Installation {
        let command = quoted(&assent.hook());
        let entries = format!(
            "[[hooks.hooks]]\nevent = \"{EVENT}\"\ncommand = {command}\ncontinue_on_error = false"
        );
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
        let is_assents = |hook: &&Value| {
            hook["command"].as_str().is_some_and(|line| line.ends_with("hook codewhale"))
        };
        match hooks.into_iter().flatten().find(is_assents) {
            None => checkup.not_installed(),
            Some(hook) if hook["continue_on_error"] != false => checkup
                .advise_install(Health::Problem, "its hook lets a call through if Assent fails"),
            Some(_) => checkup.findings.add(Health::Good, "its hook is in place", None),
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
}

fn request() -> Result<HookRequest, Error> {
    let given = |name: &str| std::env::var(name).ok().filter(|text| !text.is_empty());
    let needed = |name| given(name).ok_or_else(|| unreadable(format!("{name} is not set")));
    let tool = needed("DEEPSEEK_TOOL_NAME")?;
    let effect = effect_of_call(&tool, &given("DEEPSEEK_TOOL_ARGS").unwrap_or_default())?;
    Ok(HookRequest {
        event: HookEvent::BeforeTool { call: HostToolCall { tool, id: None }, effect },
        session: needed("DEEPSEEK_SESSION_ID")?,
        sub_agent: None,
        workspace: needed("DEEPSEEK_WORKSPACE")?.into(),
        kind: SessionKind::Interactive,
        reported_mode: given("DEEPSEEK_MODE").map(|word| reported_mode(word.trim().to_lowercase())),
        notice: None,
    })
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
    if let Some(rest) = tool.strip_prefix("mcp_")
        && let Some((server, name)) = rest.trim_start_matches('_').split_once('_')
    {
        let tool = name.trim_start_matches('_').into();
        return Ok(ToolEffect::Mcp { server: server.into(), tool, is_foreign: false });
    }
    let mut paths: Vec<_> =
        ["path", "file_path", "filePath"].iter().filter_map(|name| input.optional(name)).collect();
    let tool = if tool == "File" { input.text("action")? } else { tool.to_lowercase() };
    let action = match tool.as_str() {
        "bash" | "exec_shell" => Action::shell(input.text("command")?),
        "read" | "read_file" | "list" | "list_dir" | "file_search" | "grep_files"
        | "search_name" | "search_content" => {
            Action::read(paths.pop().unwrap_or_else(|| ".".into()))
        }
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
            Action::network(input.optional("url").unwrap_or_else(|| "web-search".into()))
        }
        "agent" | "agent_spawn" if input.has("prompt") || is_cut => {
            return Ok(ToolEffect::Spawn(input.role("type")));
        }
        _ => return Ok(ToolEffect::Unjudged),
    };
    Ok(ToolEffect::Act(match input.optional("cwd") {
        Some(cwd) => action.cwd(cwd),
        None => action,
    }))
}

/// The files of a unified diff, or of a list of replacements.
fn files_of_patch(input: &ToolInput<'_>) -> Vec<String> {
    let patch = input.optional("patch").unwrap_or_default();
    let headers =
        patch.lines().filter_map(|line| line.strip_prefix("--- ").or(line.strip_prefix("+++ ")));
    let named =
        headers.filter_map(|header| header.split('\t').next()).filter(|path| *path != "/dev/null");
    let named =
        named.map(|path| path.strip_prefix("a/").or(path.strip_prefix("b/")).unwrap_or(path));
    let lists = ["changes", "replace"].iter().filter_map(|name| input.0.get(*name));
    let items =
        lists.flat_map(|list| serde_json::from_str::<Vec<Value>>(list.get()).unwrap_or_default());
    let listed = items.filter_map(|item| item["path"].as_str().map(str::to_owned));
    named.chain(patched_files(&patch)).map(str::to_owned).chain(listed).collect()
}
