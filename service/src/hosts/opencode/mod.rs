//! opencode: its plugin, its tools and its agents.

use std::io::Read;
use std::path::Path;

use assent_core::decide::hooks::{
    ChoiceEvidence, HookAbilities, HookEvent, HookRequest, HookResponse, ReportedMode, ToolEffect,
};
use assent_core::model::{WEB_SEARCH, Workspace};
use assent_core::{Action, Error, Mode};
use serde::Deserialize;
use serde_json::Value;

use super::adapter::payload::{self, Dialect, Payload};
use super::adapter::tools::ToolInput;
use super::adapter::{
    AssentCommands, Checkup, HookCall, HostAdapter, Installation, ServerSetup, globs_within, plugin,
};

const PLUGIN: &str = "plugins/assent.js";
const DIALECT: Dialect = Dialect { renamed_events: &[], tool_effect, complete: complete_request };

pub(super) struct Opencode;

impl HostAdapter for Opencode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn title(&self) -> &'static str {
        "opencode"
    }

    fn read_hook(&self, input: &mut dyn Read) -> Result<HookCall, Error> {
        payload::read(input, &DIALECT)
    }

    fn write_hook(&self, _: &str, response: HookResponse) -> Option<Value> {
        plugin::write(response)
    }

    fn abilities(&self) -> HookAbilities {
        HookAbilities { can_ask: false, ..HookAbilities::ALL }
    }

    fn installation(&self, assent: &AssentCommands) -> Installation {
        let plugin = plugin::entries(PLUGIN, include_str!("plugin.js"), assent);
        Installation::new(plugin, ServerSetup::ByPlugin)
    }

    fn check(&self, checkup: &mut Checkup<'_>) -> Result<(), Error> {
        checkup.check_hooks()?;
        checkup.check_variable("OPENCODE_PURE");
        Ok(())
    }

    fn plan_files(&self, _: &Path, workspace: &Workspace) -> Vec<String> {
        globs_within(&workspace.covered_root().join(".opencode/plans"), "*.md")
    }
}

#[derive(Default, Deserialize)]
struct OwnFields {
    parent_agent_id: Option<String>,
    #[serde(default)]
    mcp_servers: Vec<String>,
}

fn complete_request(payload: &Payload<'_>, request: &mut HookRequest) {
    plugin::complete_request(payload, request);
    let OwnFields { parent_agent_id, mcp_servers } = payload.own_fields();
    if let Some(sub_agent) = &mut request.sub_agent {
        sub_agent.parent = parent_agent_id;
    }
    request.reported_mode = payload.permission_mode.clone().map(reported_mode);
    if let HookEvent::BeforeTool { call, effect: effect @ ToolEffect::Other } = &mut request.event
        && let Some(mcp_call) = mcp_call(&call.tool, &mcp_servers)
    {
        *effect = mcp_call;
    }
}

/// Its mode is the agent that a prompt goes to.
fn reported_mode(agent: String) -> ReportedMode {
    let mode = if agent == "plan" { Mode::Plan } else { Mode::Build };
    let mode_evidence = ChoiceEvidence::ValueOf("--agent");
    ReportedMode { mode_evidence, ..ReportedMode::new(agent, mode, None) }
}

/// The name is `SERVER_TOOL`, with `_` for any odd character.
fn mcp_call(name: &str, servers: &[String]) -> Option<ToolEffect> {
    let call_of = |server: &String| {
        let spelled = server.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
        let tool = name.strip_prefix(&spelled)?.strip_prefix('_')?;
        Some((spelled, tool))
    };
    let (server, tool) =
        servers.iter().filter_map(call_of).max_by_key(|(server, _)| server.len())?;
    Some(ToolEffect::Mcp { server, tool: tool.into(), is_foreign: false })
}

fn tool_effect(tool: &str, input: &ToolInput<'_>) -> Result<ToolEffect, Error> {
    Ok(ToolEffect::Act(match tool {
        "bash" => input.shell_in("workdir")?,
        "write" | "edit" => Action::write(input.text("filePath")?),
        "apply_patch" => input.patch("patchText")?,
        "read" | "lsp" => Action::read(input.text("filePath")?),
        "glob" => Action::list(input.place("path")),
        "grep" => input.search(searched_folder(input.place("path")), "include", "pattern"),
        "webfetch" => Action::network(input.text("url")?),
        "websearch" => Action::network(WEB_SEARCH),
        "skill" => Action::skill(input.text("name")?),
        "read_mcp_resource" | "list_mcp_resources" if input.optional("server").is_some() => {
            Action::mcp_resource(input.text("server")?)
        }
        "task" => return Ok(input.spawn_with("subagent_type", "general", done_for_task(input))),
        _ => return Ok(ToolEffect::Other),
    }))
}

/// Given anything but a folder, it searches the folder above.
fn searched_folder(path: String) -> String {
    if Path::new(&path).is_dir() { path } else { format!("{}/.", parent_of(&path)) }
}

fn parent_of(path: &str) -> &str {
    path.trim_end_matches('/').rsplit_once('/').map_or(".", |(parent, _)| parent)
}

/// It reads each `@path` of the prompt for the sub-agent. With `task_id` it goes on in any session that the model names.
fn done_for_task(input: &ToolInput<'_>) -> Vec<Action> {
    let prompt = input.optional("prompt").unwrap_or_default();
    let words = prompt.split(|c: char| c.is_whitespace() || c == '`' || c == ',');
    let mentions = words.flat_map(|word| word.match_indices('@').map(|(at, _)| &word[at + 1..]));
    let paths = mentions.map(|path| path.trim_end_matches('.')).filter(|path| !path.is_empty());
    let mut actions: Vec<_> = paths.map(Action::read).collect();
    if input.optional("task_id").is_some() {
        actions.push(Action::tool("task"));
    }
    actions
}
