//! One call of a hook: the adapter reads it, the rules handle it in one transaction, and the adapter answers.

use std::io::Read;
use std::path::{Path, PathBuf};

use assent_core::base::{Digest, Masker};
use assent_core::catalog::Catalog;
use assent_core::decide::hooks::{
    self, HookAbilities, HookEvent, HookLog, HookRequest, HookResponse, HostFacts, ToolEffect,
};
use assent_core::decide::{Decision, Facts};
use assent_core::model::{HostProcess, Lineage, LoggedEvent, Session, State, Workspace};
use assent_core::{ActorKind, Door, Error, SessionId, Target, shell};
use assent_store::Lookup;

use super::Host;
use super::adapter::{HookExit, Launch, launch_arguments};
use crate::engine::{Engine, run_once};
use crate::platform::options::Options;
use crate::platform::process;
use crate::platform::workspace::resolve_workspace;

/// Runs one call of a hook.
pub fn hook(options: Options, host: Host, mut input: impl Read) -> HookExit {
    let refuse = |error| host.0.refusal(way_out(host, error, "refused this call"));
    let call = match host.0.read_hook(&mut input) {
        Ok(call) => call,
        Err(error) => return refuse(error),
    };
    let handled = match call.request {
        Ok(Some(request)) => handle(options, host, request),
        Ok(None) => return HookExit::Print(None),
        Err(error) => Err(error),
    };
    let response = match handled {
        Ok(response) => response,
        Err(error) if call.guards_a_tool => return refuse(error),
        // The gate will stop the next tool call, so the person can still talk to the host.
        Err(error) => HookResponse {
            notice: Some(way_out(host, error, "recorded nothing")),
            ..HookResponse::default()
        },
    };
    HookExit::Print(host.0.write_hook(&call.event, response))
}

fn handle(options: Options, host: Host, mut request: HookRequest) -> Result<HookResponse, Error> {
    load_tables_meanwhile(host, &request);
    note_shell_prefix(host, &options.home_path()?, &mut request);
    let request = &request;
    let more_to_come = !matches!(request.event, HookEvent::Ended);
    run_once(options.door(Door::Hook), more_to_come, |engine| {
        let target = host.target();
        engine.observe(&target)?;
        let (_, _, root) =
            engine.find_session(Some(hooks::session_id(&target, &request.session, None)))?;
        let workspace = match root {
            Some(root) => root.session().workspace.clone(),
            None => resolve_workspace(&request.workspace)?,
        };
        engine.observe_projects(&workspace)?;
        let folder = engine.facts().files(&target)?.folder.clone();
        let mut response = hooks::handle(engine, &RunningHost { host, target, folder }, request)?;
        let notices = response.notice.take().into_iter().chain(engine.notices.drain(..));
        response.notice = notices.reduce(|earlier, later| format!("{earlier}\n{later}"));
        Ok(response)
    })
}

/// Parsing the built-in tables takes as long as opening the log, so another core does that.
/// Each is parsed once, by whichever thread wants it first.
fn load_tables_meanwhile(host: Host, request: &HookRequest) {
    let has_call = matches!(request.event, HookEvent::BeforeTool { .. });
    let _ = std::thread::Builder::new().spawn(move || {
        let _ = (Catalog::own(), Catalog::built_in(&host.target()));
        if has_call {
            shell::load_tables();
            // The first masking builds the search for secrets.
            let _ = Masker::default().mask("any text");
        }
    });
}

/// Marks a command that the host will hand to Assent's shell prefix.
fn note_shell_prefix(host: Host, home: &Path, request: &mut HookRequest) {
    if let Some(prefix) = host.0.shell_prefix()
        && let HookEvent::BeforeTool { call, effect } = &mut request.event
        && let ToolEffect::Act(action) = effect
        && call.tool == prefix.tool
        && prefix.is_in_force(home)
    {
        *effect = ToolEffect::ActConfined(action.clone());
    }
}

fn way_out(host: Host, error: Error, what: &str) -> String {
    let error = error.masked(&Masker::default());
    let host = host.name();
    format!(
        "Assent {what}: {error}. If this goes on, the person can run `assent doctor` at a terminal to find the cause, or `assent uninstall {host}` to work without Assent."
    )
}

impl HookLog for Engine {
    fn session(&mut self, id: SessionId) -> Result<Option<Lineage<'_>>, Error> {
        let (_, _, lineage) = self.find_session(Some(id))?;
        Ok(lineage)
    }

    fn latest_root_in(
        &mut self,
        workspace: &Path,
        is_wanted: &dyn Fn(&Session) -> bool,
    ) -> Result<Option<SessionId>, Error> {
        self.first_found(Lookup::OpenInWorkspace(&workspace.to_string_lossy()), is_wanted)
    }

    fn keep_title(&mut self, prompt: &str) -> Option<Digest> {
        self.store_title_of(prompt)
    }

    fn record(
        &mut self,
        actor: ActorKind,
        session: SessionId,
        decide: impl Fn(&State, &Facts<'_>, Option<Lineage<'_>>) -> Result<Decision, Error>,
    ) -> Result<Vec<LoggedEvent>, Error> {
        let decide = |engine: &mut Self| {
            let (state, facts, lineage) = engine.find_session(Some(session))?;
            decide(state, &facts, lineage)
        };
        self.acting_as(actor, |engine| engine.change(None, decide))
    }
}

/// The host whose hook this process is.
struct RunningHost {
    host: Host,
    target: Target,
    folder: PathBuf,
}

impl HostFacts for RunningHost {
    fn target(&self) -> &Target {
        &self.target
    }

    fn abilities(&self) -> HookAbilities {
        self.host.0.abilities()
    }

    fn resolve_workspace(&self, path: &Path) -> Result<Workspace, Error> {
        resolve_workspace(path)
    }

    fn plan_files(&self, workspace: &Workspace) -> Vec<String> {
        self.host.0.plan_files(&self.folder, workspace)
    }

    fn note_files(&self, session: &str) -> Vec<String> {
        self.host.0.note_files(&self.folder, session)
    }

    fn launch_arguments(&self) -> Vec<String> {
        launch_arguments(self.host.name())
    }

    fn process(&self) -> Option<HostProcess> {
        process::identify(process::find_ancestor(self.host.name())?.0)
    }

    fn settings_mention(&self, workspace: &Workspace, word: &str) -> bool {
        let launch =
            Launch { folder: &self.folder, workspace, arguments: &self.launch_arguments() };
        self.host.0.settings_mention(&launch, word)
    }
}
