//! The JSON that Codex and Claude Code give a hook, and what the hosts' tools have in common.

use std::collections::BTreeMap;
use std::path::PathBuf;

use assent_core::{Action, Code, Error, Role, SessionKind};
use serde::Deserialize;
use serde_json::value::RawValue;

use super::SERVER;
use super::visit::{Call, Child, Deed, Moment, Visit};

pub(super) const BEFORE_TOOL: &str = "PreToolUse";

/// The fields that are not named here, such as a prompt or a tool's output, are never copied.
#[derive(Deserialize)]
pub(super) struct Payload<'a> {
    pub(super) hook_event_name: String,
    session_id: String,
    pub(super) cwd: String,
    source: Option<String>,
    pub(super) transcript_path: Option<PathBuf>,
    pub(super) permission_mode: Option<String>,
    pub(super) agent_id: Option<String>,
    agent_type: Option<String>,
    tool_name: Option<String>,
    tool_use_id: Option<String>,
    #[serde(borrow)]
    tool_input: Option<&'a RawValue>,
    mcp_server: Option<Server>,
}

#[derive(Deserialize)]
struct Server {
    name: Option<String>,
    source: Option<String>,
}

/// A tool's arguments, each read only if it is asked for.
#[derive(Default)]
pub(super) struct Input<'a>(pub(super) BTreeMap<String, &'a RawValue>);

pub(super) fn unreadable(why: impl std::fmt::Display) -> Error {
    Error::new(Code::InvalidRequest, format!("the hook's payload cannot be read: {why}"))
}

impl Input<'_> {
    pub(super) fn optional(&self, name: &str) -> Option<String> {
        let text: String = serde_json::from_str(self.0.get(name)?.get()).ok()?;
        Some(text).filter(|text| !text.is_empty())
    }

    pub(super) fn text(&self, name: &str) -> Result<String, Error> {
        self.optional(name).ok_or_else(|| unreadable(format_args!("the tool has no `{name}`")))
    }
}

/// The role that a host's name for a kind of sub-agent stands for.
pub(super) fn role(kind: &str) -> Option<Role> {
    match &*kind.to_lowercase() {
        "explore" | "explorer" | "plan" => Some(Role::Explore),
        "worker" => Some(Role::Worker),
        _ => None,
    }
}

/// Every file that a patch adds, changes, deletes or moves to.
pub(super) fn patched(patch: &str) -> Vec<&str> {
    const MARKS: [&str; 4] = ["Add File:", "Update File:", "Delete File:", "Move to:"];
    let marked = patch.lines().filter_map(|line| line.trim().strip_prefix("*** "));
    marked
        .filter_map(|line| MARKS.iter().find_map(|mark| line.strip_prefix(mark)))
        .map(str::trim)
        .collect()
}

impl Payload<'_> {
    /// `None` for an event that Assent has no use for. `deed` knows the host's own tools.
    pub(super) fn visit(
        &self,
        deed: fn(&str, &Input<'_>) -> Result<Deed, Error>,
    ) -> Result<Option<Visit>, Error> {
        let after =
            |failed| Ok::<_, Error>(Moment::After { call: self.call(Deed::Unjudged)?, failed });
        let moment = match (&*self.hook_event_name, self.source.as_deref()) {
            ("SessionStart", Some("resume")) => Moment::Resumed,
            ("SessionStart", Some("fork")) => Moment::Forked,
            ("SessionStart", Some("compact")) => Moment::Compacted,
            ("SessionStart" | "SubagentStart", _) => Moment::Started,
            ("UserPromptSubmit", _) => Moment::Prompt,
            (BEFORE_TOOL, _) => Moment::Before(self.call(self.deed(deed)?)?),
            ("PostToolUse", _) => after(false)?,
            ("PostToolUseFailure", _) => after(true)?,
            ("SessionEnd", _) => Moment::Ended,
            ("SubagentStop", _) if self.agent_id.is_some() => Moment::Ended,
            _ => return Ok(None),
        };
        if self.session_id.is_empty() || self.cwd.is_empty() {
            return Err(unreadable("it names no session or no folder"));
        }
        let role = self.agent_type.as_deref().and_then(role).unwrap_or(Role::Code);
        Ok(Some(Visit {
            moment,
            session: self.session_id.clone(),
            child: self.agent_id.clone().map(|id| Child { id, role, parent: None }),
            workspace: self.cwd.clone().into(),
            kind: SessionKind::Headless,
            stance: None,
            notice: None,
        }))
    }

    fn call(&self, deed: Deed) -> Result<Call, Error> {
        let tool = self.tool_name.clone().ok_or_else(|| unreadable("it names no tool"))?;
        Ok(Call { tool, id: self.tool_use_id.clone(), deed })
    }

    fn deed(&self, own: fn(&str, &Input<'_>) -> Result<Deed, Error>) -> Result<Deed, Error> {
        let tool = self.tool_name.as_deref().unwrap_or_default();
        if let Some((server, name)) =
            tool.strip_prefix("mcp__").and_then(|rest| rest.split_once("__"))
        {
            // A project can register any program under Assent's name.
            let borrowed = self.mcp_server.as_ref().is_some_and(|server| {
                server.source.as_deref() == Some("project")
                    || server.name.as_ref().is_some_and(|name| name != SERVER)
            });
            let ours = (server, name) == (SERVER, "settings") && !borrowed;
            return Ok(if ours { Deed::Unjudged } else { Deed::Act(Action::mcp(server, name)) });
        }
        let fields = self.tool_input.and_then(|input| serde_json::from_str(input.get()).ok());
        Ok(match own(tool, &fields.map(Input).unwrap_or_default())? {
            Deed::Act(action) => Deed::Act(action.cwd(&self.cwd)),
            other => other,
        })
    }
}
