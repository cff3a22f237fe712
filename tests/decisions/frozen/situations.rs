//! The kinds of session in which each frozen action is judged.

use assent_core::decide::hooks::{ChoiceEvidence, HookEvent, HookRequest, ReportedMode, SubAgent};
use assent_core::model::Receipt;
use assent_core::{
    Action, Answer, ApplyPreset, Mode, Role, SessionId, SessionKind, StartSession, Verdict,
};

use crate::history::{
    ASSENT_CONFIG, BeginTurn, COMPANY_POLICY, Check, FakeHost, History, PROJECT_CONFIG, Then,
    WORKSPACE, before_tool, hook_request, keys, spawn, start,
};

const PLAN: &str = "modes.default = 'plan'";
const RULES: &str = "[permissions]
    allow = ['shell:cargo *', 'shell:git commit *', 'write:/srv/**', 'network:*.example.com', 'mcp:github']
    deny = ['shell:git push *', 'shell:rm *', 'read:**/.env', 'write:docs/**', 'mcp:github/delete_*']
    read_only = ['shell:cargo check *', 'shell:make -n *', 'mcp:github/get_*']
    trusted_paths = ['/tmp']";
const CEILINGS: &str = "execution.preference = 'background_preferred'
    subagents.max_depth = 0
    permissions = { writes = 'workspace', shell = 'read_only', network = 'none', approvals = 'available' }";
const COMPANY: &str =
    "permissions = { writes = 'workspace', network = 'ask', ask = ['shell:cargo *'] }";
const PROJECT: &str = "permissions = { deny = ['write:*.md', '!read:.env'], allow = ['shell:*'] }";
const CUSTOM: &str =
    "profiles.custom = { writes = 'scoped', plan_shell = 'none', approvals = 'not_needed' }";

pub(super) fn all() -> Vec<(&'static str, Situation)> {
    let asking_host = || {
        let mut host = FakeHost::new();
        host.can_ask = true;
        host.plan_files = keys(["/user/host/plans/*.md"]);
        host
    };
    vec![
        ("plan", root("", start().mode("plan"))),
        ("build", root("", start())),
        ("read_only", root("", start().profile("read_only"))),
        ("yolo", root("", start().mode("yolo"))),
        ("headless", root("", start().kind(SessionKind::Headless))),
        ("yolo with a scope", root("", start().mode("yolo").scope(keys(["src/**"])))),
        ("plan with listed rules", root(RULES, start().mode("plan"))),
        ("build with listed rules", root(RULES, start())),
        ("a documentor", child(Role::Documentor)),
        ("a researcher", child(Role::Research)),
        ("build in a host", hosted("", FakeHost::new(), Caller::Root)),
        ("plan in a host", hosted(PLAN, FakeHost::new(), Caller::Root)),
        ("a sub-agent after one approval", hosted(PLAN, FakeHost::new(), Caller::AfterOneApproval)),
        ("yolo under ceilings", root(CEILINGS, start().mode("yolo"))),
        ("a custom profile", root(CUSTOM, start().profile("custom"))),
        ("a custom profile in plan", root(CUSTOM, start().profile("custom").mode("plan"))),
        ("after a remembered yes", remembering(true)),
        ("after a remembered no", remembering(false)),
        ("plan in a host that can ask", hosted(PLAN, asking_host(), Caller::Root)),
        ("a host's explorer", hosted("", FakeHost::new(), Caller::Explorer)),
        ("a host's read-only sandbox", in_read_only_sandbox()),
        ("yolo with the preset guarded", guarded()),
        ("under a company and a project", layered()),
    ]
}

pub(super) struct Situation {
    history: History,
    session: SessionId,
    way: Way,
}

/// How an action comes to be judged.
enum Way {
    Handles,
    /// If it asks, that is answered and remembered, and it comes again.
    Remembered {
        approve: bool,
    },
    Hook(FakeHost, Caller),
}

#[derive(Clone, Copy)]
enum Caller {
    Root,
    Explorer,
    /// The root's question is approved once, and a sub-agent then makes the call twice.
    AfterOneApproval,
}

impl Situation {
    pub(super) fn tag(&self) -> String {
        self.history.session(self.session).tag
    }

    pub(super) fn may_spawn(&mut self, role: Role) -> bool {
        self.history.when(spawn(self.session, role)).is_accepted()
    }

    pub(super) fn judge(&mut self, action: &Action) -> Receipt {
        let Self { history, session, way } = self;
        let check = || Check(*session, action.clone());
        match way {
            Way::Handles => history.given(check()).receipt(),
            Way::Remembered { approve } => {
                let asked = history.given(check());
                if waits(&asked) {
                    history.given(Answer::new(asked.seq(), *approve).remember(true));
                }
                history.given(check()).receipt()
            }
            Way::Hook(host, caller) => {
                call_hook(history, host, *caller, action);
                history.last_check().receipt()
            }
        }
    }
}

fn call_hook(history: &mut History, host: &FakeHost, caller: Caller, action: &Action) {
    let by_root = before_tool(None, action.clone());
    match caller {
        Caller::Root => _ = history.hook(host, by_root),
        Caller::Explorer => {
            let explorer = SubAgent { id: "a".into(), role: Some(Role::Explore), parent: None };
            history.hook(host, HookRequest { sub_agent: Some(explorer), ..by_root });
        }
        Caller::AfterOneApproval => {
            history.hook(host, by_root);
            let asked = history.last_check();
            if waits(&asked) {
                history.given(Answer::new(asked.seq(), true));
            }
            history.hook(host, before_tool(Some("a"), action.clone()));
            history.hook(host, before_tool(Some("a"), action.clone()));
        }
    }
}

fn waits(checked: &Then) -> bool {
    let receipt = checked.receipt();
    receipt.verdict == Verdict::Ask && !receipt.host_decides
}

fn history_with(config: &str) -> History {
    let mut history = History::with_file(ASSENT_CONFIG, config);
    for file in ["README.md", "Cargo.toml", ".env", "src/main.rs", "docs/guide.md", ".git/config"] {
        history.edit(&format!("{WORKSPACE}/{file}"), "");
    }
    history
}

fn root(config: &str, command: StartSession) -> Situation {
    let mut history = history_with(config);
    let session = history.given(command).session();
    Situation { history, session, way: Way::Handles }
}

fn guarded() -> Situation {
    let mut situation = root("", start().mode("yolo"));
    situation.history.given(ApplyPreset::new("guarded"));
    situation
}

fn layered() -> Situation {
    let mut situation = root(RULES, start());
    situation.history.edit(COMPANY_POLICY, COMPANY);
    situation.history.edit(PROJECT_CONFIG, PROJECT);
    situation.history.given(BeginTurn(situation.session));
    situation
}

fn child(role: Role) -> Situation {
    let mut situation = root("", start());
    situation.session = situation.history.given(spawn(situation.session, role)).session();
    situation
}

fn remembering(approve: bool) -> Situation {
    Situation { way: Way::Remembered { approve }, ..root("", start()) }
}

fn hosted(config: &str, host: FakeHost, caller: Caller) -> Situation {
    let mut history = history_with(config);
    history.hook(&host, hook_request(HookEvent::Prompt));
    Situation { history, session: host.session(), way: Way::Hook(host, caller) }
}

fn in_read_only_sandbox() -> Situation {
    let reported = ReportedMode {
        said: "default".into(),
        mode: Mode::Build,
        profile: Some("read_only"),
        mode_evidence: ChoiceEvidence::None,
        profile_evidence: ChoiceEvidence::None,
    };
    let mut situation = hosted("", FakeHost::new(), Caller::Root);
    let request = HookRequest { reported_mode: Some(reported), ..hook_request(HookEvent::Prompt) };
    situation.history.hook(&FakeHost::new(), request);
    situation
}
