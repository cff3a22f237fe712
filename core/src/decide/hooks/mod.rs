//! Sessions that a host's hooks drive. Every rule for hosts is here; a host's own module only translates.
//!
//! One call of a hook is several decisions, each on the state that the one before it left:
//!
//! ```text
//! start or restore the root ▸ adopt a sub-agent, or follow the host's mode ▸ give the prompt
//!   ▸ begin a turn, judge a call, or note that one ran ▸ renew the tag
//! ```

mod calls;
mod handler;
mod reports;
mod request;
mod response;
mod sessions;

pub use handler::handle;
pub use request::{
    CallId, ChoiceEvidence, ContextDelivery, HookEvent, HookRequest, HostToolCall, ReportedMode,
    SubAgent, ToolEffect,
};
pub use response::{CallDecision, HookResponse};
pub use sessions::session_id;

use std::path::Path;

use super::{Decision, Facts};
use crate::base::{ActorKind, Digest, Error, Masked, Masker, SessionId, Target};
use crate::model::{HostProcess, Lineage, LoggedEvent, Session, State, Workspace};

/// The name under which a host knows Assent's MCP server.
pub const OWN_SERVER: &str = "assent";
const OWN_TOOL: &str = "settings";

const LONGEST_NAME: usize = 200;

/// A host's id or a tool's name, as the log keeps it.
pub fn logged_name(masker: &Masker, text: &str) -> Masked {
    masker.excerpt(text, LONGEST_NAME)
}

/// What a host's hooks can do.
#[derive(Clone, Copy, Debug)]
pub struct HookAbilities {
    /// It can put one of Assent's questions to the person.
    pub can_ask: bool,
    /// It passes on long texts whole. If not, the model gets a child's prompt, and a denial starts with what to do.
    pub takes_long_context: bool,
    /// Its sub-agents' tool calls come to the hook too, if only as their parent's.
    pub reports_sub_agents: bool,
    /// It tells of the person's messages. If not, a turn begins with its first tool call.
    pub reports_prompts: bool,
    /// A sub-agent's calls name its root session, however deep it is.
    pub names_roots: bool,
}

impl HookAbilities {
    pub const ALL: Self = Self {
        can_ask: true,
        takes_long_context: true,
        reports_sub_agents: true,
        reports_prompts: true,
        names_roots: true,
    };
}

/// What the rules may ask about the host that runs a hook. Each look costs time, so it is taken only when needed.
pub trait HostFacts {
    fn target(&self) -> &Target;
    fn abilities(&self) -> HookAbilities;
    fn resolve_workspace(&self, path: &Path) -> Result<Workspace, Error>;
    /// Globs for the host's own plan files, which a planner may write.
    fn plan_files(&self, workspace: &Workspace) -> Vec<String>;
    /// The same for its memory files, and for the scratch files of the session that it calls `session`.
    fn note_files(&self, session: &str) -> Vec<String>;
    /// The host's command line, where that can be seen.
    fn launch_arguments(&self) -> Vec<String>;
    /// Its process, where that can be seen.
    fn process(&self) -> Option<HostProcess>;
    /// Whether a file that may give a session its defaults has this word in it.
    fn settings_mention(&self, workspace: &Workspace, word: &str) -> bool;
}

/// The log, as one call of a hook reads and extends it.
pub trait HookLog {
    fn session(&mut self, id: SessionId) -> Result<Option<Lineage<'_>>, Error>;

    /// Of the [open](Session::is_open) roots in a workspace that are wanted, the last to start or be restored.
    fn latest_root_in(
        &mut self,
        workspace: &Path,
        is_wanted: &dyn Fn(&Session) -> bool,
    ) -> Result<Option<SessionId>, Error>;

    /// Stores a prompt's [title](super::Title), if it has one. A failure here must not stop the turn.
    fn keep_title(&mut self, prompt: &str) -> Option<Digest>;

    /// Records in `actor`'s name what is decided about a session, which may not exist yet.
    fn record(
        &mut self,
        actor: ActorKind,
        session: SessionId,
        decide: impl Fn(&State, &Facts<'_>, Option<Lineage<'_>>) -> Result<Decision, Error>,
    ) -> Result<Vec<LoggedEvent>, Error>;
}
