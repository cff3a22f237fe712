//! The rules that are about a name: of an MCP tool, a host on the network, a skill, a sub-agent or a tool.

use itertools::Itertools;

use crate::base::fits_wildcard;
use crate::model::{Requirement, Subject, WEB_SEARCH};
use crate::shell::Comparison;

/// What an MCP rule calls the reading of a resource.
const RESOURCE_TOOL: &str = "read_resource";
/// Claude Code puts these, and a plugin's name, before a server's own name.
const SERVER_PREFIXES: [&str; 2] = ["plugin_", "claude_ai_"];

/// Whether a rule fits one of an action's requirements.
pub(super) fn fits_name<T: AsRef<str>>(
    subject: Subject,
    pattern: &str,
    comparison: Comparison,
    requirements: &[Requirement<T>],
    position: usize,
) -> bool {
    let has = |is_meant: fn(&Requirement<T>) -> bool| requirements.iter().any(is_meant);
    match (subject, &requirements[position]) {
        (Subject::Mcp, Requirement::Mcp(name)) => {
            let (server, tool) = name.as_ref().split_once('/').unwrap_or((name.as_ref(), ""));
            fits_mcp(pattern, server, tool, comparison)
                || has(has_unparted_name) && fits_unparted(pattern, name.as_ref(), comparison)
        }
        (Subject::Mcp, Requirement::McpResource(server)) => {
            fits_mcp(pattern, server.as_ref(), RESOURCE_TOOL, comparison)
        }
        (Subject::Network, Requirement::Network(host)) => {
            fits_wildcard(pattern.to_lowercase().trim_end_matches('.'), host.as_ref())
        }
        (Subject::Skill, Requirement::Skill(name)) => {
            fits_skill(pattern, name.as_ref(), comparison)
        }
        (Subject::Agent, Requirement::Agent(name))
        | (Subject::Tool, Requirement::Tool(name) | Requirement::UnknownTool(name)) => {
            fits_in_any_case(pattern, name.as_ref())
        }
        // A host's sub-agent has a role for the gate, and goes by its own name in rules.
        (Subject::Agent, Requirement::Child { role, .. }) => {
            !has(|other| matches!(other, Requirement::Agent(_)))
                && fits_in_any_case(pattern, role.as_str())
        }
        // These two names stand for any host's tools for the web.
        (Subject::Tool, Requirement::Network(host)) if !has(Requirement::is_command) => {
            fits_in_any_case(
                pattern,
                if host.as_ref() == WEB_SEARCH { "WebSearch" } else { "WebFetch" },
            )
        }
        _ => false,
    }
}

fn fits_in_any_case(pattern: &str, name: &str) -> bool {
    fits_wildcard(&pattern.to_lowercase(), &name.to_lowercase())
}

/// `review` is also about a plugin's `plugin:review`. `review:*` is Claude Code's spelling of both.
fn fits_skill(pattern: &str, name: &str, comparison: Comparison) -> bool {
    let pattern = pattern.trim_start_matches('/');
    let name = name.trim_start_matches('/');
    let own_name = name.rsplit(':').next().unwrap_or(name);
    fits_in_any_case(pattern, name)
        || pattern.strip_suffix(":*").is_some_and(|alone| fits_in_any_case(alone, name))
        || comparison == Comparison::Wide && fits_in_any_case(pattern, own_name)
}

/// Hosts turn a name's punctuation into `_`, each in its own way.
fn as_hosts_spell(name: &str, comparison: Comparison) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '*');
    let name = words.filter(|word| !word.is_empty()).join("_");
    if comparison == Comparison::Wide { name.to_lowercase() } else { name }
}

/// A rule that names only a server is about all its tools.
fn fits_mcp(pattern: &str, server: &str, tool: &str, comparison: Comparison) -> bool {
    let spelled = |name| as_hosts_spell(name, comparison);
    let (server_pattern, tool_pattern) = pattern.split_once('/').unwrap_or((pattern, "*"));
    let (server_pattern, server) = (spelled(server_pattern), spelled(server));
    let has_prefix = SERVER_PREFIXES.iter().any(|prefix| server.starts_with(prefix));
    let fits_server = fits_wildcard(&server_pattern, &server)
        || comparison == Comparison::Wide
            && has_prefix
            && fits_wildcard(&format!("*_{server_pattern}"), &server);
    // `github.merge` and `github:merge` are meant as `github/merge`.
    let is_whole_name =
        !pattern.contains('/') && server_pattern == format!("{server}_{}", spelled(tool));
    (fits_server && fits_wildcard(&spelled(tool_pattern), &spelled(tool)))
        || (comparison == Comparison::Wide && is_whole_name)
}

/// In `mcp_my_db_run_query`, nothing shows where the server's name ends.
fn has_unparted_name<T: AsRef<str>>(requirement: &Requirement<T>) -> bool {
    matches!(requirement, Requirement::Tool(name) if !name.as_ref().contains("__"))
}

/// Read narrowly, the rule must name a tool, or it would take in other servers whose names start alike.
fn fits_unparted(pattern: &str, name: &str, comparison: Comparison) -> bool {
    let (server, tool) = pattern.split_once('/').unwrap_or((pattern, "*"));
    let whole = as_hosts_spell(&format!("{server}/{tool}"), comparison);
    (comparison == Comparison::Wide || !tool.starts_with('*'))
        && fits_wildcard(&whole, &as_hosts_spell(name, comparison))
}
