//! A hook's call in a history, from a host that is only its abilities.

use std::path::Path;

use assent_core::base::Digest;
use assent_core::decide::hooks::{
    self, ContextDelivery, HookAbilities, HookEvent, HookLog, HookRequest, HookResponse, HostFacts,
    HostToolCall, SubAgent, ToolEffect,
};
use assent_core::decide::{Decision, Facts, Title};
use assent_core::model::{HostProcess, Lineage, LoggedEvent, Session, State, Workspace};
use assent_core::{Action, ActorKind, Error, SessionId, SessionKind, Target};

use super::commands::workspace;
use super::{History, WORKSPACE, codewhale};

const HOSTS_ID: &str = "one";

pub(crate) struct FakeHost {
    target: Target,
    pub(crate) can_ask: bool,
    pub(crate) reports_sub_agents: bool,
    pub(crate) reports_prompts: bool,
    pub(crate) names_roots: bool,
    pub(crate) plan_files: Vec<String>,
    pub(crate) launch_arguments: Vec<String>,
    /// What its own settings files say.
    pub(crate) settings: &'static str,
}

impl FakeHost {
    /// One that cannot ask the person.
    pub(crate) fn new() -> Self {
        Self {
            target: codewhale(),
            can_ask: false,
            reports_sub_agents: true,
            reports_prompts: true,
            names_roots: true,
            plan_files: Vec::new(),
            launch_arguments: Vec::new(),
            settings: "",
        }
    }

    /// The session that [`hook_request`] is about.
    pub(crate) fn session(&self) -> SessionId {
        hooks::session_id(&self.target, HOSTS_ID, None)
    }
}

/// A call from the root of an interactive session, with no reported mode.
pub(crate) fn hook_request(event: HookEvent) -> HookRequest {
    HookRequest {
        event,
        session: HOSTS_ID.into(),
        sub_agent: None,
        workspace: WORKSPACE.into(),
        kind: SessionKind::Interactive,
        reported_mode: None,
        prompt: None,
        notice: None,
        context: ContextDelivery::Always,
    }
}

/// The call before a tool runs, from the root or from a sub-agent of no particular role.
pub(crate) fn before_tool(sub_agent: Option<&str>, action: Action) -> HookRequest {
    let call = HostToolCall { tool: "Tool".into(), id: None };
    let request = hook_request(HookEvent::BeforeTool { call, effect: ToolEffect::Act(action) });
    let sub_agent = sub_agent.map(|id| SubAgent { id: id.into(), role: None, parent: None });
    HookRequest { sub_agent, ..request }
}

/// The same from the root, for a tool of that name and any effect.
pub(crate) fn before_named_tool(tool: &str, effect: ToolEffect) -> HookRequest {
    hook_request(HookEvent::BeforeTool {
        call: HostToolCall { tool: tool.into(), id: None },
        effect,
    })
}

impl History {
    #[track_caller]
    pub(crate) fn hook(&mut self, host: &FakeHost, request: HookRequest) -> HookResponse {
        self.observe();
        hooks::handle(self, host, &request).unwrap()
    }

    pub(crate) fn title_of(&self, prompt: &str) -> Option<Title> {
        Title::of_prompt(self.state(), &self.facts(ActorKind::Host), prompt)
    }

    /// The latest receipt, after its position.
    pub(crate) fn last_check(&self) -> super::Then {
        let last = self.events.iter().rfind(|logged| logged.event.kind() == "action_checked");
        super::Then(Ok(vec![last.unwrap().clone()]))
    }
}

impl HookLog for History {
    fn session(&mut self, id: SessionId) -> Result<Option<Lineage<'_>>, Error> {
        Ok(self.whole.sessions.find(id))
    }

    fn latest_root_in(
        &mut self,
        workspace: &Path,
        is_wanted: &dyn Fn(&Session) -> bool,
    ) -> Result<Option<SessionId>, Error> {
        let roots = self.whole.sessions.iter().filter(|one| one.parent.is_none() && one.is_open());
        let wanted = roots.filter(|root| root.workspace.path == workspace && is_wanted(root));
        Ok(wanted.max_by_key(|root| root.kind_since).map(|root| root.id))
    }

    fn keep_title(&mut self, prompt: &str) -> Option<Digest> {
        Some(self.title_of(prompt)?.digest)
    }

    fn record(
        &mut self,
        actor: ActorKind,
        session: SessionId,
        decide: impl Fn(&State, &Facts<'_>, Option<Lineage<'_>>) -> Result<Decision, Error>,
    ) -> Result<Vec<LoggedEvent>, Error> {
        let decision = decide(self.state(), &self.facts(actor), self.whole.sessions.find(session))?;
        History::record(self, actor, decision)
    }
}

impl HostFacts for FakeHost {
    fn target(&self) -> &Target {
        &self.target
    }

    fn abilities(&self) -> HookAbilities {
        HookAbilities {
            can_ask: self.can_ask,
            takes_long_context: true,
            reports_sub_agents: self.reports_sub_agents,
            reports_prompts: self.reports_prompts,
            names_roots: self.names_roots,
        }
    }

    fn resolve_workspace(&self, path: &Path) -> Result<Workspace, Error> {
        Ok(workspace(path))
    }

    fn plan_files(&self, _: &Workspace) -> Vec<String> {
        self.plan_files.clone()
    }

    fn note_files(&self, _: &str) -> Vec<String> {
        vec!["/user/host/memory/**".into()]
    }

    fn launch_arguments(&self) -> Vec<String> {
        self.launch_arguments.clone()
    }

    fn process(&self) -> Option<HostProcess> {
        None
    }

    fn settings_mention(&self, _: &Workspace, word: &str) -> bool {
        self.settings.contains(word)
    }
}
