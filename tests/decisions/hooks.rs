//! The rules for sessions that hooks drive, whichever the host.

use assent_core::decide::hooks::{
    CallDecision, ChoiceEvidence, ContextDelivery, HookEvent, HookRequest, HostToolCall,
    ReportedMode, ToolEffect,
};
use assent_core::{Action, Mode};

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
fn after_a_resume_or_a_compaction_a_session_leaves_plan_only_if_a_person_evidently_chose_to() {
    const STAYS: &str = "keeps this session in Plan";
    for (evidence, argument, settings, told) in [
        (ChoiceEvidence::None, "fast", "", STAYS),
        (ChoiceEvidence::Certain, "", "", "you switched"),
        (ChoiceEvidence::ValueOf("--agent"), "fix the build", "", STAYS),
        (ChoiceEvidence::ValueOf("--agent"), "--agent build", "", "command line"),
        (ChoiceEvidence::Argument("fast"), "", "", STAYS),
        (ChoiceEvidence::Argument("fast"), "fast", "", "command line"),
        (ChoiceEvidence::Unusual("fast"), "", "", "no settings file"),
        (ChoiceEvidence::Unusual("fast"), "", "mode = fast", STAYS),
        (ChoiceEvidence::Unusual("fast"), "fast", "mode = fast", "command line"),
    ] {
        for event in [HookEvent::Resumed, HookEvent::Compacted] {
            let mut host = FakeHost::new();
            host.launch_arguments = argument.split(' ').map(String::from).collect();
            host.settings = settings;
            let mut history = History::new();
            history.hook(&host, prompt_in(Mode::Plan, ChoiceEvidence::None));
            history.hook(&host, hook_request(event));

            let notice = history.hook(&host, prompt_in(Mode::Build, evidence)).notice.unwrap();
            assert!(notice.contains(told), "{evidence:?} {argument} {settings}: {notice}");
            assert_eq!(history.session(host.session()).mode == Mode::Plan, told == STAYS);
        }
    }
}

#[test]
fn a_switch_while_the_host_runs_is_followed_and_the_person_is_told() {
    let (host, mut history) = (FakeHost::new(), History::new());
    history.hook(&host, prompt_in(Mode::Plan, ChoiceEvidence::None));
    history.hook(&host, hook_request(HookEvent::Compacted));
    assert_eq!(history.hook(&host, prompt_in(Mode::Plan, ChoiceEvidence::None)).notice, None);
    let notice = history.hook(&host, prompt_in(Mode::Build, ChoiceEvidence::None)).notice.unwrap();
    assert!(notice.contains("from Plan (workspace) to Agent (workspace), because"), "{notice}");
}

#[test]
fn context_that_the_host_would_drop_waits_for_a_call_that_carries_it() {
    let mut history = History::with_file(ASSENT_CONFIG, "modes.default = 'plan'");
    let mut context = |context, action| {
        let request = HookRequest { context, ..before_tool(None, action) };
        history.hook(&FakeHost::new(), request).context.concat()
    };
    assert_eq!(context(ContextDelivery::Never, shell("ls")), "");
    assert_eq!(context(ContextDelivery::UnlessDenied, write("a")), "");
    let given = context(ContextDelivery::UnlessDenied, shell("ls"));
    assert!(given.starts_with("# Runtime capabilities") && given.ends_with("plan_only\"/>"));
    assert_eq!(context(ContextDelivery::UnlessDenied, shell("ls")), "");
}

#[test]
fn a_grandchild_that_names_only_its_parent_is_bound_by_its_root() {
    let (mut host, mut history) = (FakeHost::new(), History::new());
    host.names_roots = false;
    history.hook(&host, prompt_in(Mode::Plan, ChoiceEvidence::None));
    history.hook(&host, before_tool(Some("child"), shell("ls")));
    history.hook(&host, HookRequest { session: "later".into(), ..hook_request(HookEvent::Prompt) });
    let request =
        HookRequest { session: "child".into(), ..before_tool(Some("grandchild"), write("a")) };
    assert!(matches!(history.hook(&host, request).decision, Some(CallDecision::Deny(_))));
}

#[test]
fn every_action_of_a_call_is_judged() {
    let mut history = History::with_file(ASSENT_CONFIG, "permissions.deny = ['read:secret']");
    let spawn = |with| ToolEffect::Spawn { name: "helper".into(), role: None, with };
    for (path, is_denied) in [("open", false), ("secret", true)] {
        let read = vec![Action::read(path)];
        for effect in [ToolEffect::ActWith(write("a"), read.clone()), spawn(read)] {
            assert_eq!(
                history.hook(&FakeHost::new(), before(effect)).decision.is_some(),
                is_denied
            );
        }
    }
}

#[test]
fn a_model_can_switch_no_hosts_hooks_off_even_under_full_access() {
    let mut history = History::with_file(ASSENT_CONFIG, "permissions.profile = 'full_access'");
    let mut is_denied =
        |action| history.hook(&FakeHost::new(), before_tool(None, action)).decision.is_some();
    for action in [
        write(".claude/settings.local.json"),
        write("sub/.Codex/Config.toml"),
        write(".codex/rules/own.rules"),
        write(".gemini/settings.json"),
        write(".github/copilot/settings.json"),
        write(".pi/extensions/a.js"),
        write("opencode.json"),
        write("/etc/deepseek/managed_config.toml"),
        shell("mv other .claude"),
        shell("env A=1 /usr/bin/codex -c a=b features disable hooks"),
        shell("gemini hooks disable assent"),
        shell("python3 -c 'open(\".codex/config.toml\", \"w\")'"),
    ] {
        assert!(is_denied(action.clone()), "{action:?}");
    }
    for action in [
        shell("cat .claude/settings.json"),
        shell("codex features list; pip install a"),
        shell("mkdir -p .claude/commands .github/workflows"),
        shell("git add .claude/settings.json"),
        shell("cp -r template/.github ."),
        write(".claude/commands/a.md"),
        write(".opencode/plans/a.md"),
    ] {
        assert!(!is_denied(action.clone()), "{action:?}");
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
        let response = history.hook(
            &host,
            before(ToolEffect::Spawn { name: "helper".into(), role: None, with: Vec::new() }),
        );
        assert_eq!(response.decision.is_none(), reports_sub_agents);
    }
}
