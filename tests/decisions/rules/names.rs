//! Rules about MCP tools, skills, sub-agents and a host's own tools.

use assent_core::Verdict::{Allow, Deny};
use assent_core::decide::hooks::{CallDecision, ToolEffect};
use assent_core::{Action, Code, Role};

use super::Trial;
use crate::history::{ASSENT_CONFIG, FakeHost, History, before_named_tool, shell, spawn};

fn is_denied(config: &str, tool: &str, effect: ToolEffect) -> bool {
    let mut history = History::with_file(ASSENT_CONFIG, config);
    let response = history.hook(&FakeHost::new(), before_named_tool(tool, effect));
    matches!(response.decision, Some(CallDecision::Deny(_)))
}

fn mcp(server: &str, tool: &str) -> ToolEffect {
    ToolEffect::Mcp { server: server.into(), tool: tool.into(), is_foreign: false }
}

#[test]
fn an_mcp_rule_matches_the_names_that_hosts_rewrite() {
    for rule in ["mcp:my-db/run.query", "mcp:my-db/run*", "mcp:My.DB"] {
        let config = format!("permissions.deny = ['{rule}']");
        assert!(is_denied(&config, "mcp__my_db__run_query", mcp("my_db", "run_query")));
        assert!(is_denied(&config, "mcp_my_db_run_query", mcp("my", "db_run_query")));
        assert!(is_denied(
            &config,
            "mcp__plugin_a_my-db__run_query",
            mcp("plugin_a_my-db", "run_query")
        ));
        assert!(!is_denied(&config, "mcp__my_db_2__run_query", mcp("my_db_2", "run_query")));
    }
}

#[test]
fn an_mcp_rule_for_a_server_covers_its_resources() {
    let mut trial = Trial::with("deny", &["mcp:my-db", "mcp:notes/delete"]);
    trial.gives(Deny, [Action::mcp_resource("my_db")]);
    trial.gives(Allow, [Action::mcp_resource("notes")]);
    Trial::with("deny", &["mcp:github:merge"]).gives(Deny, [Action::mcp("github", "merge")]);
}

#[test]
fn a_skill_is_named_with_or_without_its_plugin() {
    let mut trial = Trial::with("deny", &["skill:deploy", "skill:ops:*"]);
    trial.gives(Deny, ["deploy", "/Deploy", "web:deploy", "ops:page"].map(Action::skill));
    trial.gives(Allow, ["deploy-notes", "review"].map(Action::skill));
}

#[test]
fn a_sub_agent_goes_by_its_hosts_name_for_it_or_else_by_its_role() {
    let config = "modes.default = 'plan'\npermissions.deny = ['agent:Explore', 'agent:db-*']";
    let named = |name: &str| ToolEffect::Spawn { name: name.into(), role: None, with: Vec::new() };
    assert!(is_denied(config, "Agent", named("db-admin")));
    assert!(!is_denied(config, "Agent", named("general-purpose")));

    let Trial { mut history, session } = Trial::with("deny", &["agent:explore"]);
    history.when(spawn(session, Role::Explore)).then_refused(Code::Denied);
    history.given(spawn(session, Role::Review));
}

#[test]
fn any_tool_can_be_named_whatever_else_is_known_of_it() {
    let config = "permissions.deny = ['tool:Bash', 'tool:update_plan', 'tool:cron*']";
    assert!(is_denied(config, "Bash", ToolEffect::Act(shell("ls"))));
    assert!(is_denied(config, "update_plan", ToolEffect::Other));
    assert!(is_denied(config, "CronCreate", ToolEffect::Other));
    assert!(!is_denied(config, "Sketch", ToolEffect::Other));
}

#[test]
fn the_web_tools_names_hold_in_every_host_and_stop_no_command() {
    let mut trial = Trial::with("deny", &["tool:WebFetch"]);
    trial.gives(Deny, [Action::network("https://a.test")]);
    trial.gives(Allow, [Action::network("web-search"), shell("git push")]);
}

#[test]
fn an_unknown_tool_is_unproven_in_plan_unless_it_is_listed_as_read_only() {
    let plan = "modes.default = 'plan'";
    assert!(is_denied(plan, "Sketch", ToolEffect::Other));
    assert!(!is_denied(plan, "update_plan", ToolEffect::Other));
    assert!(!is_denied(
        &format!("{plan}\npermissions.read_only = ['tool:Sketch']"),
        "Sketch",
        ToolEffect::Other
    ));

    let mut history = History::with_file(ASSENT_CONFIG, plan);
    let mut by_child = before_named_tool("Sketch", ToolEffect::Other);
    by_child.sub_agent = crate::history::before_tool(Some("a"), shell("ls")).sub_agent;
    assert!(history.hook(&FakeHost::new(), by_child).decision.is_some());
}
