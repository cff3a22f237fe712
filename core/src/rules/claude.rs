//! Claude Code's permission rules, as Assent's.

use super::{find_mistake, starts_at_project};
use crate::model::{RuleList, Subject, WEB_SEARCH};

/// Whose settings file a rule is in. That decides where a path with one leading `/` starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClaudeSettings<'a> {
    /// With the folder that holds the file.
    User(&'a str),
    Project,
}

/// The rules that say the same, or why there are none. The error completes "the rule ...".
pub fn from_claude(
    list: RuleList,
    text: &str,
    settings: ClaudeSettings<'_>,
) -> Result<Vec<String>, String> {
    let rules = translate(list, text.trim(), settings)?;
    match rules.iter().find_map(|rule| find_mistake(list, rule)) {
        Some(mistake) => Err(mistake.why),
        None => Ok(rules),
    }
}

/// The other way, for a suggested rule. `None` for a kind that none is suggested of.
pub fn to_claude(subject: Subject, pattern: &str) -> Option<String> {
    match subject {
        Subject::Shell => Some(format!("Bash({pattern})")),
        Subject::Mcp => Some(format!("mcp__{}", pattern.replacen('/', "__", 1))),
        Subject::Network if pattern == WEB_SEARCH => Some("WebSearch".into()),
        Subject::Network => Some(format!("WebFetch(domain:{pattern})")),
        _ => None,
    }
}

pub(super) fn translate(
    list: RuleList,
    text: &str,
    settings: ClaudeSettings<'_>,
) -> Result<Vec<String>, String> {
    let (tool, content) = tool_and_content(text).ok_or("is not `Tool` or `Tool(pattern)`")?;
    let one = |subject: Subject, pattern: &str| Ok(vec![format!("{subject}:{pattern}")]);
    if let Some(name) = tool.strip_prefix("mcp__") {
        return match content {
            None => one(Subject::Mcp, &name.replacen("__", "/", 1)),
            Some(_) => Err("is about an MCP tool's arguments, which Assent does not see".into()),
        };
    }
    match (tool, content.as_deref()) {
        ("Bash", None) => one(Subject::Shell, "*"),
        ("Bash" | "PowerShell", Some(command)) => one(Subject::Shell, command),
        ("Read", None) => one(Subject::Read, "/**"),
        ("Edit" | "Write", None) if list.restricts() => one(Subject::Write, "/**"),
        ("Edit" | "Write", None) => one(Subject::Write, "**"),
        ("Read" | "Grep" | "Glob" | "LS" | "NotebookRead", Some(path)) => {
            Ok(path_rules(list, Subject::Read, path, settings))
        }
        ("Edit" | "Write" | "MultiEdit" | "NotebookEdit", Some(path)) => {
            Ok(path_rules(list, Subject::Write, path, settings))
        }
        ("WebFetch", Some("domain:*")) => one(Subject::Tool, tool),
        ("WebFetch", Some(domain)) => one(Subject::Network, domain.trim_start_matches("domain:")),
        ("Skill", name) => one(Subject::Skill, without_arguments(name.unwrap_or("*"))),
        ("SlashCommand", Some(name)) => one(Subject::Skill, without_arguments(name)),
        ("Agent" | "Task", name) => one(Subject::Agent, name.unwrap_or("*")),
        (_, None) => one(Subject::Tool, tool),
        (_, Some(_)) => Err(format!("is about the arguments of {tool}, which Assent does not see")),
    }
}

/// `Tool(*)` and `Tool()` are the whole tool.
fn tool_and_content(text: &str) -> Option<(&str, Option<String>)> {
    let (tool, content) = match text.split_once('(') {
        Some((tool, rest)) => (tool, rest.strip_suffix(')')?.trim()),
        None => (text, ""),
    };
    let is_name =
        (tool.starts_with(char::is_uppercase) || tool.starts_with("mcp__") || tool == "*")
            && tool.chars().all(|c| c.is_alphanumeric() || "_-.*".contains(c));
    if !is_name {
        return None;
    }
    if ["", "*", ":*", "*:*"].contains(&content) {
        return Some((tool, None));
    }
    Some((tool, Some(content.replace(r"\(", "(").replace(r"\)", ")"))))
}

fn without_arguments(skill: &str) -> &str {
    skill.trim_start_matches('/').trim_end_matches(" *")
}

/// In Claude Code, `//a` is absolute and `/a` starts at the settings' own root. People often write
/// `/a` for the first, so a rule that restricts is carried in both senses.
fn path_rules(
    list: RuleList,
    subject: Subject,
    path: &str,
    settings: ClaudeSettings<'_>,
) -> Vec<String> {
    let (mark, path) = match path.strip_prefix('!') {
        Some(path) => ("!", path),
        None => ("", path),
    };
    let mut patterns = Vec::new();
    if path.starts_with("//") {
        patterns.push(path[1..].to_owned());
    } else if !path.starts_with('/') {
        patterns.push(path.trim_start_matches("./").to_owned());
    } else if list.restricts() && starts_at_project(path) {
        patterns.push(path.to_owned());
    } else {
        patterns.push(match settings {
            ClaudeSettings::User(folder) => format!("{folder}{path}"),
            ClaudeSettings::Project => format!(".{path}"),
        });
        if list.restricts() {
            patterns.push(path.to_owned());
        }
    }
    let rule = |pattern: &String| {
        format!("{mark}{subject}:{}", if pattern.is_empty() { "." } else { pattern })
    };
    patterns.iter().flat_map(|pattern| without_braces(pattern)).map(|it| rule(&it)).collect()
}

/// `*.{pem,key}` as two patterns.
fn without_braces(pattern: &str) -> Vec<String> {
    match pattern.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?))) {
        Some((start, (choices, end))) if choices.contains(',') => {
            choices.split(',').map(|choice| format!("{start}{choice}{end}")).collect()
        }
        _ => vec![pattern.to_owned()],
    }
}
