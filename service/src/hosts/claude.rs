//! Claude Code's tools, modes and plan files.

use std::path::{Path, PathBuf};

use assent_core::gate::normalized;
use assent_core::permissions::Profile;
use assent_core::{Action, Error, Mode, SessionKind};
use serde_json::Value;

use super::payload::{Input, Payload, role};
use super::visit::{Deed, Stance, Visit};
use crate::options::variable;
use crate::targets::read_file;

pub(super) fn visit(payload: &Payload<'_>) -> Result<Option<Visit>, Error> {
    let attended = std::env::var_os("CLAUDE_CODE_SESSION_ATTENDED").is_some_and(|set| set == "1");
    Ok(payload.visit(deed)?.map(|visit| Visit {
        // A shell's `cd` moves the payload's folder.
        workspace: variable("CLAUDE_PROJECT_DIR").unwrap_or(visit.workspace),
        kind: if attended { SessionKind::Interactive } else { SessionKind::Headless },
        stance: payload.permission_mode.as_deref().map(stance),
        ..visit
    }))
}

fn stance(said: &str) -> Stance {
    let (mode, profile) = match said {
        "plan" => (Mode::Plan, None),
        "bypassPermissions" => (Mode::Build, Some(Profile::FULL_ACCESS)),
        _ => (Mode::Build, Some(Profile::WORKSPACE)),
    };
    let unusual = ["acceptEdits", "bypassPermissions"].contains(&said).then(|| said.to_owned());
    Stance { said: said.into(), mode, profile, unusual }
}

fn deed(tool: &str, input: &Input<'_>) -> Result<Deed, Error> {
    Ok(Deed::Act(match tool {
        "Bash" | "PowerShell" => Action::shell(input.text("command")?),
        "Monitor" if input.0.contains_key("command") => Action::shell(input.text("command")?),
        "Read" => Action::read(input.text("file_path")?),
        "Glob" | "Grep" => Action::read(input.optional("path").unwrap_or_else(|| ".".into())),
        "Write" | "Edit" | "MultiEdit" => Action::write(input.text("file_path")?),
        "NotebookEdit" => Action::write(input.text("notebook_path")?),
        "WebFetch" => Action::network(input.text("url")?),
        "WebSearch" => Action::network("web-search"),
        "Agent" | "Task" => {
            return Ok(Deed::Spawn(input.optional("subagent_type").as_deref().and_then(role)));
        }
        _ => return Ok(Deed::Unjudged),
    }))
}

/// The files that may give a session its defaults, the one that wins first.
pub(super) fn settings(folder: &Path, workspace: &Path) -> Vec<PathBuf> {
    let project = workspace.join(".claude");
    vec![
        project.join("settings.local.json"),
        project.join("settings.json"),
        folder.join("settings.json"),
    ]
}

/// A glob for the plan files.
pub(super) fn plans(folder: &Path, workspace: &Path) -> String {
    let named = |path: &PathBuf| {
        let text = String::from_utf8(read_file(path).ok()??).ok()?;
        let settings: Value = serde_json::from_str(text.trim_start_matches('\u{feff}')).ok()?;
        Some(normalized(&workspace.join(settings["plansDirectory"].as_str()?)))
    };
    // Claude Code ignores a folder that is outside the project.
    let own =
        settings(folder, workspace).iter().find_map(named).filter(|own| own.starts_with(workspace));
    let plans = own.unwrap_or_else(|| folder.join("plans"));
    format!("{}/*.md", glob::Pattern::escape(&plans.to_string_lossy()))
}
