//! What each of Claude Code's tools does.

use assent_core::decide::hooks::ToolEffect;
use assent_core::model::WEB_SEARCH;
use assent_core::{Action, Error};

use crate::hosts::adapter::tools::{ToolInput, unreadable};

const WORKTREES: &str = ".claude/worktrees";
const SCHEDULE: &str = ".claude/scheduled_tasks.json";

pub(super) fn effect(tool: &str, input: &ToolInput<'_>) -> Result<ToolEffect, Error> {
    Ok(ToolEffect::Act(match tool {
        "Bash" => Action::shell(input.text("command")?),
        "PowerShell" => Action::powershell(input.text("command")?),
        "Monitor" => return monitor(input),
        "Read" => Action::read(input.text("file_path")?),
        "Glob" | "LS" => Action::list(input.place("path")),
        "Grep" => input.ripgrep(input.place("path")),
        "Write" | "Edit" | "MultiEdit" => Action::write(input.text("file_path")?),
        "NotebookEdit" => Action::write(input.text("notebook_path")?),
        "EnterWorktree" if !input.has("path") => new_worktree(input.optional("name")),
        "ExitWorktree" if input.value("action") == "remove" => Action::write(WORKTREES),
        "CronCreate" if input.value("durable") == true => Action::write(SCHEDULE),
        "WebFetch" => Action::network(input.text("url")?),
        "WebSearch" => Action::network(WEB_SEARCH),
        "Skill" => Action::skill(input.text("skill")?),
        "ReadMcpResourceTool" | "ReadMcpResourceDirTool" => {
            Action::mcp_resource(input.text("server")?)
        }
        "ListMcpResourcesTool" if input.optional("server").is_some() => {
            Action::mcp_resource(input.text("server")?)
        }
        "Agent" | "Task" if input.value("isolation") == "worktree" => {
            return Ok(input.spawn_with(
                "subagent_type",
                "general-purpose",
                vec![new_worktree(None)],
            ));
        }
        "Agent" | "Task" => return Ok(input.spawn("subagent_type", "general-purpose")),
        _ => return Ok(ToolEffect::Other),
    }))
}

fn new_worktree(name: Option<String>) -> Action {
    Action::write(format!("{WORKTREES}/{}", name.unwrap_or_default()))
}

/// It watches a command's output, or a WebSocket.
fn monitor(input: &ToolInput<'_>) -> Result<ToolEffect, Error> {
    let mut actions = Vec::new();
    if input.has("command") {
        actions.push(Action::shell(input.text("command")?));
    }
    if input.has("ws") {
        let socket = input.value("ws");
        let url = socket["url"].as_str().ok_or_else(|| unreadable("the tool has no `ws.url`"))?;
        actions.push(Action::network(url));
    }
    Ok(ToolEffect::of_all(actions))
}
