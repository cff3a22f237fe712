//! The rules for sessions that hooks drive, whichever the host.

use assent_core::Mode;
use assent_core::decide::hooks::{
    CallDecision, ChoiceEvidence, HookEvent, HookRequest, HostToolCall, ReportedMode, ToolEffect,
};

use crate::history::{ASSENT_CONFIG, FakeHost, History, before_tool, hook_request, shell, write};

fn prompt_in(mode: Mode, evidence: ChoiceEvidence) -> HookRequest {
    let reported = ReportedMode {
        said: mode.to_string(),
        mode,
        profile: None,
        mode_evidence: evidence,
        profile_evidence: ChoiceEvidence::None,
    };
    HookRequest { reported_mode: Some(reported), ..hook_request(HookEvent::Prompt) }
}

#[test]
fn a_first_report_tightens_and_never_loosens() {
    let host = FakeHost::new();
    for (default, reported) in [("build", Mode::Plan), ("plan", Mode::Build)] {
        let mut history = History::with_file(ASSENT_CONFIG, format!("modes.default = '{default}'"));
        history.hook(&host, prompt_in(reported, ChoiceEvidence::Certain));
        assert_eq!(history.session(host.session()).mode, Mode::Plan);
    }
}

#[test]
fn after_a_resume_a_session_leaves_plan_only_if_a_person_evidently_chose_to() {
    for (evidence, argument, settings, expected) in [
        (ChoiceEvidence::None, "fast", "", Mode::Plan),
        (ChoiceEvidence::Certain, "", "", Mode::Build),
        (ChoiceEvidence::Argument("fast"), "", "", Mode::Plan),
        (ChoiceEvidence::Argument("fast"), "fast", "", Mode::Build),
        (ChoiceEvidence::Unusual("fast"), "", "", Mode::Build),
        (ChoiceEvidence::Unusual("fast"), "", "mode = fast", Mode::Plan),
        (ChoiceEvidence::Unusual("fast"), "fast", "mode = fast", Mode::Build),
    ] {
        let mut host = FakeHost::new();
        host.launch_arguments = vec![argument.into()];
        host.settings = settings;
        let mut history = History::new();
        history.hook(&host, prompt_in(Mode::Plan, ChoiceEvidence::None));
        history.hook(&host, hook_request(HookEvent::Resumed));

        let response = history.hook(&host, prompt_in(Mode::Build, evidence));
        assert_eq!(
            history.session(host.session()).mode,
            expected,
            "{evidence:?} {argument} {settings}"
        );
        assert_eq!(
            response.notice.is_some(),
            expected == Mode::Plan,
            "the person is told why it stays"
        );
    }
}

#[test]
fn a_hook_denies_or_asks_and_otherwise_leaves_the_call_to_the_host() {
    let mut host = FakeHost::new();
    host.can_ask = true;
    let mut history = History::new();
    assert_eq!(history.hook(&host, before_tool(None, shell("make"))).decision, None);
    history.hook(&host, prompt_in(Mode::Plan, ChoiceEvidence::None));
    let mut decision = |action| history.hook(&host, before_tool(None, action)).decision;
    assert_eq!(decision(shell("ls")), None);
    assert!(matches!(decision(shell("make")), Some(CallDecision::Ask(_))));
    assert!(matches!(decision(write("a")), Some(CallDecision::Deny(_))));
}

#[test]
fn a_question_that_the_host_cannot_ask_is_a_denial_that_says_how_to_go_on() {
    let mut history = History::with_file(ASSENT_CONFIG, "modes.default = 'plan'");
    for (caller, advice) in [(None, "`assent review`"), (Some("a"), "your parent")] {
        let response = history.hook(&FakeHost::new(), before_tool(caller, shell("make")));
        assert!(matches!(response.decision, Some(CallDecision::Deny(why)) if why.contains(advice)));
    }
}

fn before(effect: ToolEffect) -> HookRequest {
    let call = HostToolCall { tool: "Tool".into(), id: None };
    hook_request(HookEvent::BeforeTool { call, effect })
}

#[test]
fn only_the_settings_tool_of_assents_own_server_goes_unjudged() {
    for (server, tool, is_foreign, is_judged) in [
        ("assent", "settings", false, false),
        ("assent", "settings", true, true),
        ("assent", "other", false, true),
        ("other", "settings", false, true),
    ] {
        let mut history = History::with_file(ASSENT_CONFIG, "modes.default = 'plan'");
        let effect = ToolEffect::Mcp { server: server.into(), tool: tool.into(), is_foreign };
        let response = history.hook(&FakeHost::new(), before(effect));
        assert_eq!(response.decision.is_some(), is_judged, "{server} {tool} {is_foreign}");
    }
}

#[test]
fn a_sub_agent_of_no_role_starts_in_plan_only_if_its_calls_will_be_judged() {
    for reports_sub_agents in [true, false] {
        let mut host = FakeHost::new();
        host.reports_sub_agents = reports_sub_agents;
        let mut history = History::with_file(ASSENT_CONFIG, "modes.default = 'plan'");
        let response =
            history.hook(&host, before(ToolEffect::Spawn { name: "helper".into(), role: None }));
        assert_eq!(response.decision.is_none(), reports_sub_agents);
    }
}
