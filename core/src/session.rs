use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::event::{Posture, Started};
use crate::gate::Receipt;
use crate::hosted::{Heard, Hosting};
use crate::permissions::{Capabilities, Profile, effective};
use crate::secrets::Masked;
use crate::state::State;
use crate::words::words;
use crate::{Code, Error, PlanId, Remembered, Seq, SessionId, Target};

words! {
    /// A session's posture.
    #[non_exhaustive]
    Mode, "mode" { Plan = "plan", Build = "build", }
}

words! {
    /// Whether a person is present in a session.
    #[non_exhaustive]
    SessionKind, "kind of session" { Interactive = "interactive", Headless = "headless", Automation = "automation", }
}

words! {
    /// What a child session is for.
    #[non_exhaustive]
    Role, "role" {
        Code = "code",
        Worker = "worker",
        Documentor = "documentor",
        Explore = "explore",
        Review = "review",
        Research = "research",
    }
}

words! {
    /// How people see a mode and profile together. It is never shown to a model.
    #[non_exhaustive]
    Label, "label" { Plan = "Plan", Agent = "Agent", Yolo = "YOLO", }
}

impl Label {
    pub(crate) fn of(mode: Mode, profile: &Profile) -> Self {
        match mode {
            Mode::Plan => Self::Plan,
            Mode::Build if profile.name == Profile::FULL_ACCESS => Self::Yolo,
            Mode::Build => Self::Agent,
        }
    }
}

/// A session as the log has it. Each `_since` is the event that set the field.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub id: SessionId,
    pub parent: Option<SessionId>,
    pub role: Option<Role>,
    pub workspace: PathBuf,
    pub workspace_alias: Option<PathBuf>,
    pub user_home: Option<PathBuf>,
    pub target: Target,
    pub scope: Option<Vec<String>>,
    pub kind: SessionKind,
    pub kind_since: Seq,
    pub mode: Mode,
    pub mode_since: Seq,
    pub profile: Profile,
    pub profile_since: Seq,
    pub turn: u32,
    /// The newest tag that the model has been given.
    pub told: String,
    /// The asks that wait for an answer, by their receipts.
    pub asks: BTreeMap<Seq, Receipt>,
    pub remembered: Vec<Remembered>,
    /// The plan that waits for an answer.
    pub plan: Option<(Seq, Masked)>,
    pub host: Option<Hosting>,
    pub heard: Heard,
    pub started: Seq,
    pub ended_since: Seq,
    pub ended: bool,
}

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
}

impl SessionState {
    #[doc(hidden)]
    pub fn of(state: &State, id: SessionId) -> Result<Self, Error> {
        let session = state.session(id)?;
        let lineage = state.lineage(session)?;
        let root = lineage.last().copied().unwrap_or(session);
        let permissions = effective(state, session)?;
        Ok(Self {
            session: id,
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
            workspace: session.workspace.clone(),
            role: session.role,
            write_paths: permissions
                .write_paths()
                .iter()
                .map(|globs| globs.iter().map(|&g| g.into()).collect())
                .collect(),
            ended: lineage.iter().any(|member| member.ended),
            host_session: session.host.as_ref().map(|host| host.id.to_string()),
        })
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
}

impl Turn {
    #[doc(hidden)]
    pub fn new(turn: u32, seq: Seq, tag: String) -> Self {
        Self { turn, seq, tag }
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

impl Session {
    pub fn waiting_plan(&self) -> Option<Plan> {
        let (seq, text) = self.plan.as_ref()?;
        Some(Plan {
            plan: PlanId(*seq),
            session: self.id,
            text: text.to_string(),
            label: Label::of(Mode::Build, &self.profile),
        })
    }

    /// The start of a session that is like this one.
    pub(crate) fn copied(&self) -> Started {
        let Self {
            workspace,
            workspace_alias,
            user_home,
            target,
            kind,
            mode,
            profile,
            scope,
            parent,
            role,
            ..
        } = self.clone();
        Started {
            workspace,
            workspace_alias,
            user_home,
            target,
            kind,
            mode,
            profile,
            scope,
            parent,
            role,
            model: None,
            fork: None,
            imported: false,
            host: None,
        }
    }

    pub fn posture(&self) -> Posture {
        Posture { mode: self.mode, profile: self.profile.clone() }
    }
}

impl Mode {
    /// The refusal for a saved or stored mode that is neither `plan` nor `build`.
    #[doc(hidden)]
    pub fn cannot_load(why: impl std::fmt::Display) -> Error {
        Error::new(Code::UnknownMode, format!("load session failed: load session: {why}"))
    }
}
