//! Codex: its tools, its settings, and its trust in hooks.

mod transcript;

use std::io::Read;
use std::path::{Path, PathBuf};

use assent_core::base::Key;
use assent_core::decide::hooks::{HookAbilities, HookEvent, HookRequest, HookResponse, ToolEffect};
use assent_core::settings::{HOOKS, HostEntries, TargetFiles};
use assent_core::shell::patched_files;
use assent_core::{Action, Error, SessionKind};
use serde_json::{Value, json};

use super::adapter::payload::{self, BEFORE_TOOL, Payload, TURN_END};
use super::adapter::tools::{ToolInput, unreadable};
use super::adapter::{
    AssentCommands, AutomaticInstall, Checkup, Health, HookCall, HostAdapter, HostCaller,
    Installation, McpHabits, NextStep, OWN_SERVER, ShellPrefix, hook_entries,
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

pub(super) struct Codex;

impl HostAdapter for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn read_hook(&self, input: &mut dyn Read) -> Result<HookCall, Error> {
        payload::read(input, tool_effect, complete_request)
    }

    fn write_hook(&self, event: &str, response: HookResponse) -> Option<Value> {
        payload::write(event, response)
    }

    fn abilities(&self) -> HookAbilities {
        HookAbilities {
            can_ask: false,
            takes_long_context: true,
            reports_sub_agents: true,
            reports_prompts: true,
        }
    }

    fn plan_files(&self, _: &Path, _: &Path) -> Vec<String> {
        Vec::new()
    }

    fn note_files(&self, _: &Path, _: &str) -> Vec<String> {
        Vec::new()
    }

    fn default_settings(&self, folder: &Path, workspace: &Path) -> Vec<PathBuf> {
        let projects = workspace.ancestors().map(|above| above.join(".codex").join(CONFIG));
        projects.chain([folder.join(CONFIG)]).collect()
    }

    fn installation(&self, assent: &AssentCommands) -> Installation {
        Installation::Automatic(AutomaticInstall {
            entries: vec![hook_entries(HOOKS_FILE, EVENTS, assent), server_entries(assent)],
            has_server,
            next_step: NextStep { text: TRUST_THEM, command: None },
            after_uninstall: None,
        })
    }

    fn server_command(&self, assent: &AssentCommands) -> Vec<String> {
        assent.server_after(&["codex", "mcp", "add", OWN_SERVER, "--"])
    }

    fn check(&self, checkup: &mut Checkup<'_>) -> Result<(), Error> {
        let Some(installed) = checkup.check_hook_entries(HOOKS_FILE, EVENTS)? else {
            return Ok(());
        };
        checkup.check_switch(CONFIG, &["features", HOOKS], false);
        let mut groups = installed.as_object().into_iter().flatten();
        if !groups.all(|(event, group)| is_trusted(checkup, event, group)) {
            let hint = "start `codex`, and trust them when it asks or under /hooks";
            checkup.findings.add(
                Health::Problem,
                "Codex skips the hooks until you trust them",
                Some(hint),
            );
        }
        checkup.report_server(has_server(checkup.files));
        Ok(())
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

    fn shell_prefix(&self) -> Option<&'static ShellPrefix> {
        None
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
        "apply_patch" => match &patched_files(&input.text("command")?)[..] {
            [] => return Err(unreadable("the patch names no file")),
            paths => Action::patch(paths.iter().copied()),
        },
        "view_image" => Action::read(input.text("path")?),
        // A tool's name may start with its namespace.
        _ if tool.ends_with("spawn_agent") => return Ok(input.spawn("agent_type", "default")),
        _ if tool.contains("_mcp_resource") && input.optional("server").is_some() => {
            Action::mcp_resource(input.text("server")?)
        }
        _ => return Ok(ToolEffect::Other),
    }))
}

fn server_entries(assent: &AssentCommands) -> HostEntries {
    let own = json!({
        "command": assent.binary,
        "args": assent.server_arguments(),
        "env_vars": ["CODEX_HOME"],
        // The tool writes nothing, and its card is the approval.
        "default_tools_approval_mode": "approve",
    });
    HostEntries { file: CONFIG.into(), table: Key::new(["mcp_servers", OWN_SERVER]), own }
}

fn has_server(files: &TargetFiles) -> bool {
    let arguments = files.value(CONFIG, &Key::new(["mcp_servers", OWN_SERVER, "args"]));
    arguments.and_then(Value::as_array).is_some_and(|words| words.contains(&"mcp".into()))
}

/// Whether Codex has a hash on record for a hook. Only Codex can tell whether the hash is current.
fn is_trusted(checkup: &Checkup<'_>, event: &str, group: &Value) -> bool {
    let Ok(config) = checkup.files.parsed(CONFIG) else { return false };
    let groups = checkup.value(HOOKS_FILE, &[HOOKS, event]).and_then(Value::as_array);
    let index = groups.and_then(|groups| groups.iter().position(|other| other == group));
    let hook_id = format!("{HOOKS_FILE}:{}:{}:0", event.to_lowercase(), index.unwrap_or_default());
    let recorded = |field: &str| {
        let (_, leaf) = config.leaves.iter().find(|(key, _)| match key.segments() {
            [_, _, hook, name] => name == field && hook.replace('_', "").ends_with(&hook_id),
            _ => false,
        })?;
        Some(&leaf.value)
    };
    recorded("trusted_hash").is_some() && recorded("enabled") != Some(&Value::Bool(false))
}
