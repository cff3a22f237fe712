//! Claude Code's tools, modes and plan files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use assent_core::gate::normalized;
use assent_core::permissions::Profile;
use assent_core::{Action, Error, Mode, SessionKind};
use serde_json::Value;

use super::launch::Sign;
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
    let chosen = ["acceptEdits", "bypassPermissions"].into_iter().find(|word| *word == said);
    let chosen = chosen.map(Sign::Unusual).unwrap_or_default();
    Stance { said: said.into(), mode, profile, mode_chosen: chosen, profile_chosen: chosen }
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

/// Null if the file is missing or broken.
pub(super) fn read(path: &Path) -> Value {
    let text = read_file(path).ok().flatten().unwrap_or_default();
    serde_json::from_slice(text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&text)).unwrap_or_default()
}

/// Globs for the plan files: a write must pass both as written and after links.
pub(super) fn plans(folder: &Path, workspace: &Path) -> Vec<String> {
    let named =
        |path: &PathBuf| Some(normalized(&workspace.join(read(path)["plansDirectory"].as_str()?)));
    // Claude Code ignores a folder that is outside the project.
    let own =
        settings(folder, workspace).iter().find_map(named).filter(|own| own.starts_with(workspace));
    let plans = own.unwrap_or_else(|| folder.join("plans"));
    let forms: BTreeSet<_> =
        soft_canonicalize::soft_canonicalize(&plans).into_iter().chain([plans]).collect();
    forms
        .iter()
        .map(|form| format!("{}/*.md", glob::Pattern::escape(&form.to_string_lossy())))
        .collect()
}
