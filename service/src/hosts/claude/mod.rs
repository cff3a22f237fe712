//! Claude Code: its tools, modes, plan files and settings.

mod script;

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use assent_core::base::{bytes_without_bom, normalized};
use assent_core::decide::hooks::{
    ChoiceEvidence, HookAbilities, HookRequest, HookResponse, ReportedMode, ToolEffect,
};
use assent_core::model::{Profile, WEB_SEARCH};
use assent_core::{Action, Error, Mode, SessionKind};
use serde_json::Value;

use super::adapter::payload::{self, BEFORE_TOOL, Payload, TURN_END};
use super::adapter::tools::ToolInput;
use super::adapter::{
    AssentCommands, AutomaticInstall, Checkup, Health, HookCall, HostAdapter, HostCaller,
    Installation, McpHabits, NextStep, OWN_SERVER, ShellPrefix, hook_entries,
};
use crate::platform::options::variable;
use crate::platform::targets::read_file;

const SETTINGS: &str = "settings.json";
const EVENTS: &[&str] = &[
    "SessionStart",
    "UserPromptSubmit",
    BEFORE_TOOL,
    "PostToolUse",
    "PostToolUseFailure",
    "SubagentStart",
    "SubagentStop",
    TURN_END,
    "SessionEnd",
];

static SHELL_PREFIX: ShellPrefix = ShellPrefix {
    variable: "CLAUDE_CODE_SHELL_PREFIX",
    file: SETTINGS,
    tool: "Bash",
    read_script: script::read,
};

pub(super) struct Claude;

impl HostAdapter for Claude {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn read_hook(&self, input: &mut dyn Read) -> Result<HookCall, Error> {
        payload::read(input, tool_effect, complete_request)
    }

    fn write_hook(&self, event: &str, response: HookResponse) -> Option<Value> {
        payload::write(event, response)
    }

    fn abilities(&self) -> HookAbilities {
        HookAbilities {
            can_ask: true,
            takes_long_context: true,
            reports_sub_agents: true,
            reports_prompts: true,
        }
    }

    fn plan_files(&self, folder: &Path, workspace: &Path) -> Vec<String> {
        let named_in = |settings: &PathBuf| {
            Some(normalized(&workspace.join(read_json(settings)["plansDirectory"].as_str()?)))
        };
        let plans = match self.default_settings(folder, workspace).iter().find_map(named_in) {
            // Claude Code ignores a folder that is outside the project.
            Some(named) if named.starts_with(workspace) => named,
            _ => folder.join("plans"),
        };
        globs_within(&plans, "*.md")
    }

    fn note_files(&self, folder: &Path, session: &str) -> Vec<String> {
        let temporary = variable("CLAUDE_CODE_TMPDIR").unwrap_or_else(std::env::temp_dir);
        let scratch = format!("claude*/*/{}/scratchpad/**", glob::Pattern::escape(session));
        let mut globs = globs_within(&folder.join("projects"), "*/memory/**");
        for temporary in BTreeSet::from([temporary, "/tmp".into()]) {
            globs.extend(globs_within(&temporary, &scratch));
        }
        globs
    }

    /// The one that wins comes first.
    fn default_settings(&self, folder: &Path, workspace: &Path) -> Vec<PathBuf> {
        let project = workspace.join(".claude");
        vec![project.join("settings.local.json"), project.join(SETTINGS), folder.join(SETTINGS)]
    }

    fn installation(&self, assent: &AssentCommands) -> Installation {
        Installation::Automatic(AutomaticInstall {
            entries: vec![hook_entries(SETTINGS, EVENTS, assent)],
            has_server: |_| has_server(),
            next_step: NextStep {
                text: "For a status line, set the command of `statusLine` to:",
                command: Some(assent.status_line()),
            },
            after_uninstall: Some(
                "If you registered the settings tool: claude mcp remove -s user assent",
            ),
        })
    }

    fn server_command(&self, assent: &AssentCommands) -> Vec<String> {
        assent.server_after(&["claude", "mcp", "add", "-s", "user", OWN_SERVER, "--"])
    }

    fn check(&self, checkup: &mut Checkup<'_>) -> Result<(), Error> {
        if checkup.check_hook_entries(SETTINGS, EVENTS)?.is_some() {
            checkup.check_switch(SETTINGS, &["disableAllHooks"], true);
            check_project_switches(checkup);
            check_types(checkup)?;
            checkup.check_shell_prefix(&SHELL_PREFIX)?;
            checkup.report_server(has_server());
        }
        Ok(())
    }

    fn mcp_habits(&self) -> McpHabits {
        McpHabits {
            client_name: "claude",
            call_id_field: Some("claudecode/toolUseId"),
            has_small_forms: true,
            cuts_prompt_argument: true,
        }
    }

    fn caller(&self) -> Option<HostCaller> {
        let session = std::env::var("CLAUDE_CODE_SESSION_ID").ok()?;
        Some(HostCaller { session, sub_agent: None, may_be_sub_agent: true })
    }

    fn shell_prefix(&self) -> Option<&'static ShellPrefix> {
        Some(&SHELL_PREFIX)
    }
}

/// A write must pass both as written and after links, so there is a glob for each.
fn globs_within(folder: &Path, glob: &str) -> Vec<String> {
    let real = soft_canonicalize::soft_canonicalize(folder);
    let forms: BTreeSet<_> = real.into_iter().chain([folder.to_owned()]).collect();
    let within =
        |form: &PathBuf| format!("{}/{glob}", glob::Pattern::escape(&form.to_string_lossy()));
    forms.iter().map(within).collect()
}

fn complete_request(payload: &Payload<'_>, request: &mut HookRequest) {
    // A shell's `cd` moves the payload's folder.
    if let Some(project) = variable("CLAUDE_PROJECT_DIR") {
        request.workspace = project;
    }
    if std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|set| set == "1") {
        request.kind = SessionKind::Interactive;
    }
    request.reported_mode = payload.permission_mode.as_deref().map(reported_mode);
}

fn reported_mode(said: &str) -> ReportedMode {
    let (mode, profile) = match said {
        "plan" => (Mode::Plan, None),
        "bypassPermissions" => (Mode::Build, Some(Profile::FULL_ACCESS)),
        _ => (Mode::Build, Some(Profile::WORKSPACE)),
    };
    let evidence = match said {
        "acceptEdits" => ChoiceEvidence::Unusual("acceptEdits"),
        "bypassPermissions" => ChoiceEvidence::Unusual("bypassPermissions"),
        _ => ChoiceEvidence::None,
    };
    ReportedMode {
        said: said.into(),
        mode,
        profile,
        mode_evidence: evidence,
        profile_evidence: evidence,
    }
}

fn tool_effect(tool: &str, input: &ToolInput<'_>) -> Result<ToolEffect, Error> {
    let folder = || input.optional("path").unwrap_or_else(|| ".".into());
    Ok(ToolEffect::Act(match tool {
        "Bash" => Action::shell(input.text("command")?),
        "PowerShell" => Action::powershell(input.text("command")?),
        "Monitor" if input.has("command") => Action::shell(input.text("command")?),
        "Read" => Action::read(input.text("file_path")?),
        "Glob" | "LS" => Action::list(folder()),
        "Grep" => match input.optional("type") {
            Some(kind) => input.search(folder(), "glob", "pattern").file_type(kind),
            None => input.search(folder(), "glob", "pattern"),
        },
        "Write" | "Edit" | "MultiEdit" => Action::write(input.text("file_path")?),
        "NotebookEdit" => Action::write(input.text("notebook_path")?),
        "WebFetch" => Action::network(input.text("url")?),
        "WebSearch" => Action::network(WEB_SEARCH),
        "Skill" => Action::skill(input.text("skill")?),
        "ReadMcpResourceTool" => Action::mcp_resource(input.text("server")?),
        "ListMcpResourcesTool" if input.optional("server").is_some() => {
            Action::mcp_resource(input.text("server")?)
        }
        "Agent" | "Task" => return Ok(input.spawn("subagent_type", "general-purpose")),
        _ => return Ok(ToolEffect::Other),
    }))
}

/// Null if the file is missing or broken.
fn read_json(path: &Path) -> Value {
    let bytes = read_file(path).ok().flatten().unwrap_or_default();
    serde_json::from_slice(bytes_without_bom(&bytes)).unwrap_or_default()
}

fn has_server() -> bool {
    let folder = variable("CLAUDE_CONFIG_DIR").or_else(std::env::home_dir).unwrap_or_default();
    read_json(&folder.join(".claude.json"))["mcpServers"][OWN_SERVER].is_object()
}

fn check_project_switches(checkup: &mut Checkup<'_>) {
    let here = std::env::current_dir().unwrap_or_default();
    for path in Claude.default_settings(&checkup.files.folder, &here) {
        if path != checkup.files.path(SETTINGS) && read_json(&path)["disableAllHooks"] == true {
            let message = format!("{} turns every hook off", path.display());
            checkup.findings.add(Health::Problem, message, None);
        }
    }
}

fn check_types(checkup: &mut Checkup<'_>) -> Result<(), Error> {
    for (key, leaf) in &checkup.files.parsed(SETTINGS)?.leaves {
        if let Some(known) = checkup.files.entry(SETTINGS, key)
            && !known.entry.has_type_of(&leaf.value)
        {
            let expected = known.entry.expects();
            let message = format!("`{key}` is not {expected}, so it may ignore the whole file");
            checkup.findings.add(
                Health::Problem,
                message,
                Some("`claude doctor` names every bad value"),
            );
        }
    }
    Ok(())
}
