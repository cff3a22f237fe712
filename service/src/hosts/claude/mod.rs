//! Claude Code: its tools, modes, plan files and settings.

mod script;
mod settings;
mod tools;

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use assent_core::base::normalized;
use assent_core::decide::hooks::{
    ChoiceEvidence, HookAbilities, HookEvent, HookRequest, HookResponse, ReportedMode, ToolEffect,
};
use assent_core::model::{Profile, Workspace};
use assent_core::settings::{HOOKS, TargetFiles};
use assent_core::{Action, Error, Mode, SessionKind};
use serde_json::{Value, json};

use super::adapter::payload::{
    self, BEFORE_SKILL_COMMAND, BEFORE_TOOL, Dialect, Payload, TURN_END,
};
use super::adapter::{
    AssentCommands, Checkup, HookCall, HostAdapter, HostCaller, Installation, Launch, ManagedFile,
    McpHabits, NextStep, OWN_SERVER, ServerSetup, SettingsFile, ShellPrefix, globs_within,
    hook_entries, hook_group, last_that_sets,
};
use crate::platform::options::variable;

const SETTINGS: &str = "settings.json";
const EVENTS: &[&str] = &[
    "SessionStart",
    "UserPromptSubmit",
    BEFORE_TOOL,
    BEFORE_SKILL_COMMAND,
    "PostToolUse",
    "PostToolUseFailure",
    "SubagentStart",
    "SubagentStop",
    TURN_END,
    "SessionEnd",
];

const DIALECT: Dialect =
    Dialect { renamed_events: &[], tool_effect: tools::effect, complete: complete_request };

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
        payload::read(input, &DIALECT)
    }

    fn write_hook(&self, event: &str, response: HookResponse) -> Option<Value> {
        payload::write(event, response)
    }

    fn abilities(&self) -> HookAbilities {
        HookAbilities::ALL
    }

    fn plan_files(&self, folder: &Path, workspace: &Workspace) -> Vec<String> {
        const KEY: &[&str] = &["plansDirectory"];
        let layers = settings::Layers::read(folder, workspace);
        let named = last_that_sets(layers.all(), KEY).and_then(|file| file.get(KEY).as_str());
        let plans = match named.map(|named| normalized(&workspace.path.join(named))) {
            // Claude Code ignores a folder that is outside the project.
            Some(named) if named.starts_with(&workspace.path) => named,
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

    fn settings_mention(&self, launch: &Launch<'_>, word: &str) -> bool {
        settings::mention(launch, word)
    }

    fn installation(&self, assent: &AssentCommands) -> Installation {
        let hooks = hook_entries(SETTINGS, EVENTS, |event| hook_group(event, &assent.hook()));
        let server = ServerSetup::ByCommand {
            file: servers_file,
            tables: &["mcpServers"],
            add: assent.server_after(&["claude", "mcp", "add", "-s", "user", OWN_SERVER, "--"]),
            remove: ["claude", "mcp", "remove", "-s", "user", OWN_SERVER].map(String::from).into(),
        };
        let next_step = NextStep {
            text: "For a status line in Claude Code, set the command of `statusLine` to:",
            command: Some(assent.status_line()),
        };
        Installation { next_step: Some(next_step), ..Installation::new(hooks, server) }
    }

    /// A hook that has `args` is run with no shell, so a user's shell prefix cannot swallow it.
    fn managed_install(&self, assent: &AssentCommands) -> Option<ManagedFile> {
        let groups = |&event: &&'static str| {
            let mut group = hook_group(event, &assent.binary);
            group[HOOKS][0]["args"] = json!(["hook", self.name()]);
            (event, json!([group]))
        };
        let hooks: Value = EVENTS.iter().map(groups).collect();
        let path = settings::managed_drop_ins().join("assent.json");
        Some(ManagedFile { path, text: format!("{:#}\n", json!({ HOOKS: hooks })) })
    }

    fn managed_settings(&self) -> Vec<SettingsFile> {
        settings::managed()
    }

    fn check(&self, checkup: &mut Checkup<'_>) -> Result<(), Error> {
        settings::check(checkup)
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

fn complete_request(payload: &Payload<'_>, request: &mut HookRequest) {
    // A shell's `cd` moves the payload's folder.
    if let Some(project) = variable("CLAUDE_PROJECT_DIR") {
        request.workspace = project;
    }
    if std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|set| set == "1") {
        request.kind = SessionKind::Interactive;
    }
    request.reported_mode = payload.permission_mode.as_deref().map(reported_mode);
    // With no hook for them, the commands that a skill runs as it loads may be anything.
    if let HookEvent::BeforeTool { call, effect } = &mut request.event
        && let ToolEffect::Act(skill) = effect
        && call.tool == "Skill"
        && !payload.is_skill_command()
        && !settings::has_hook_for_skills()
    {
        *effect = ToolEffect::ActWith(skill.clone(), vec![Action::tool("Skill")]);
    }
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

fn servers_file(files: &TargetFiles) -> PathBuf {
    let older = files.path(".config.json");
    if older.exists() {
        return older;
    }
    variable("CLAUDE_CONFIG_DIR")
        .or_else(std::env::home_dir)
        .unwrap_or_default()
        .join(".claude.json")
}
