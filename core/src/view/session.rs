//! A session, its turns and its plan, as the handles give them.

use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::base::{PlanId, Seq, SessionId, Target};
use crate::catalog::Catalog;
use crate::model::{Capabilities, Label, Lineage, Mode, Role, Session, SessionKind, State};
use crate::policy::effective;

/// A session at one position in the log.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SessionState {
    /// The session's id.
    pub session: SessionId,
    /// The session that spawned it.
    pub parent: Option<SessionId>,
    /// The program whose settings it may read and propose changes to.
    pub target: Target,
    /// Whether a person is present.
    pub kind: SessionKind,
    /// Plan or build.
    pub mode: Mode,
    /// The profile's name.
    pub profile: String,
    /// What to show a person.
    pub label: Label,
    /// What it may do.
    pub capabilities: Capabilities,
    /// What to show the model.
    pub tag: String,
    /// How many turns have begun.
    pub turn: u32,
    /// The position that this describes.
    pub seq: Seq,
    /// The folder that it works in.
    pub workspace: PathBuf,
    /// A child's role.
    pub role: Option<Role>,
    /// With scoped writes, lists of globs; a write must match one glob in each.
    pub write_paths: Vec<Vec<String>>,
    /// Whether it has ended. An ended session can be restored.
    pub ended: bool,
    /// If a host's hooks drive it, the host's own id for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host_session: Option<String>,
    /// What else the model is to be told with this turn's message: which files a person has put back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
    /// The repository that holds its workspace, if that is a folder above it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repository: Option<PathBuf>,
}

impl SessionState {
    /// The folder whose files are recorded for it.
    pub fn covered_root(&self) -> &Path {
        self.repository.as_ref().unwrap_or(&self.workspace)
    }

    /// The words of its host's own command that resumes it. A child has none.
    #[doc(hidden)]
    pub fn resume_command(&self) -> Option<Vec<String>> {
        if self.parent.is_some() {
            return None;
        }
        let id = self.host_session.as_ref()?;
        Catalog::built_in(&self.target)?.ok()?.resume_command(id)
    }

    #[doc(hidden)]
    pub fn of(state: &State, lineage: Lineage<'_>) -> Self {
        let session = lineage.session();
        let root = lineage.root();
        let permissions = effective(&state.config, lineage);
        let owned = |globs: Vec<&str>| globs.into_iter().map(String::from).collect();
        Self {
            session: session.id,
            parent: session.parent,
            target: session.target.clone(),
            kind: root.kind,
            mode: root.mode,
            profile: root.profile.name.clone(),
            label: Label::of(root.mode, &root.profile),
            capabilities: permissions.capabilities,
            tag: permissions.tag(),
            turn: session.turn,
            seq: state.seq,
            workspace: session.workspace.path.clone(),
            role: session.role,
            write_paths: permissions.write_paths().into_iter().map(owned).collect(),
            ended: !lineage.is_running(),
            host_session: session.host.as_ref().map(|host| host.id.to_string()),
            notice: session.turn_notice.clone(),
            repository: root.workspace.repository.clone(),
        }
    }
}

/// A session, and what went on in it and its children.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SessionOverview {
    /// How it stands now.
    #[serde(flatten)]
    pub state: SessionState,
    /// The one that a person gave it, else its first turn's.
    pub title: Option<String>,
    /// The git branch that it last worked on.
    pub branch: Option<String>,
    /// When it started.
    pub started: DateTime<Utc>,
    /// When it last did anything.
    pub last_active: DateTime<Utc>,
    /// How many files it changed, whether or not those changes stand.
    pub files_changed: usize,
    /// How many of its calls Assent denied.
    pub denied: u64,
    /// The host's own command that resumes it, to run in its workspace. No word of it needs quotes.
    pub resume: Option<String>,
}

impl SessionOverview {
    /// One with nothing counted yet.
    #[doc(hidden)]
    pub fn of(state: &State, lineage: Lineage<'_>, started: DateTime<Utc>) -> Self {
        let state = SessionState::of(state, lineage);
        Self {
            resume: state.resume_command().map(|words| words.join(" ")),
            state,
            title: None,
            branch: None,
            started,
            last_active: lineage.session().last_active,
            files_changed: 0,
            denied: 0,
        }
    }
}

/// A turn, and the exact tag that stays with its user message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Turn {
    /// Its number, from 1.
    pub turn: u32,
    /// The event that began it.
    pub seq: Seq,
    /// The tag's bytes.
    pub tag: String,
    /// What goes before the tag, if a person had put files back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub notice: Option<String>,
}

impl Turn {
    #[doc(hidden)]
    pub fn new(turn: u32, seq: Seq, tag: String) -> Self {
        Self { turn, seq, tag, notice: None }
    }
}

/// A plan that waits for the person's answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Plan {
    /// Its id.
    pub plan: PlanId,
    /// The session that submitted it.
    pub session: SessionId,
    /// The model's words, masked and harmless to print, but not to be trusted.
    pub text: String,
    /// The label that approving it results in.
    pub label: Label,
}

impl Plan {
    #[doc(hidden)]
    pub fn waiting_in(session: &Session) -> Option<Self> {
        let waiting = session.waiting_plan.as_ref()?;
        Some(Self {
            plan: PlanId(waiting.seq),
            session: session.id,
            text: waiting.text.to_string(),
            label: Label::of(Mode::Build, &session.profile),
        })
    }
}
