//! A session, as its events leave it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use super::{Askable, HostInfo, HostReport, Profile, Receipt, RiskTier, SessionStart, UntoldUndo};
use crate::base::{Code, Error, Masked, Seq, SessionId, Target, words};

words! {
    /// Whether a session plans or builds. They compare in this order, the stricter first.
    #[non_exhaustive]
    Mode, "mode" { Plan = "plan", Build = "build", }
}

words! {
    /// Whether a person is present in a session.
    #[non_exhaustive]
    SessionKind, "kind of session" {
        Interactive = "interactive",
        Headless = "headless",
        Automation = "automation",
    }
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

/// A mode and a profile together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Posture {
    pub mode: Mode,
    pub profile: Profile,
}

/// Where a session works.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Workspace {
    /// Absolute, with its links resolved.
    pub path: PathBuf,
    /// As it was given, where that leads through a link.
    pub alias: Option<PathBuf>,
    /// The repository that held it when the session started, where that is a folder above it.
    pub repository: Option<PathBuf>,
    /// What `~` means here.
    pub user_home: Option<PathBuf>,
    /// The repository's own checkout, where the workspace is in a linked worktree of it.
    pub main_worktree: Option<PathBuf>,
    /// The system's folder for temporary files, with its links resolved.
    pub temporary: Option<PathBuf>,
}

impl Workspace {
    /// The project's root: the folder whose files are recorded, and where its rules start. It stays the same whatever becomes of `.git`.
    pub fn covered_root(&self) -> &Path {
        self.repository.as_ref().unwrap_or(&self.path)
    }

    /// The projects whose files bind here. A worktree of an older branch must not shed the rules.
    pub fn projects(&self) -> impl Iterator<Item = Target> {
        let roots = self.main_worktree.as_deref().into_iter().chain([self.covered_root()]);
        roots.map(Target::project)
    }
}

/// Each `_since` is the event that set the field. Of a child, only its root's kind, mode and profile count.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub id: SessionId,
    pub parent: Option<SessionId>,
    pub role: Option<Role>,
    pub workspace: Workspace,
    pub target: Target,
    pub scope: Option<Vec<String>>,
    pub kind: SessionKind,
    pub kind_since: Seq,
    pub mode: Mode,
    pub mode_since: Seq,
    pub profile: Profile,
    pub profile_since: Seq,
    pub turn: u32,
    /// The event that began the turn, until its end is reported.
    pub open_turn: Option<Seq>,
    /// What the model was told with this turn, beside the tag.
    pub turn_notice: Option<String>,
    /// The undos and redos of files since this turn began.
    pub untold_undos: Vec<UntoldUndo>,
    /// The last event that recorded a gap for this session.
    pub gap_told_at: Option<Seq>,
    /// The newest tag that the model has been given.
    pub last_tag: String,
    /// The asks that wait for an answer, by their receipts.
    pub open_asks: BTreeMap<Seq, Receipt>,
    pub remembered: Vec<Remembered>,
    pub waiting_plan: Option<WaitingPlan>,
    /// Set if a host's hooks drive it.
    pub host: Option<HostInfo>,
    pub host_state: HostState,
    /// Its static prompt explains `assent exec`.
    pub told_of_exec: bool,
    pub started_at: Seq,
    pub ended_at: Option<Seq>,
    /// When it or one of its children last did anything.
    pub last_active: DateTime<Utc>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WaitingPlan {
    pub seq: Seq,
    pub text: Masked,
}

/// What a host's hooks have told of a session since it started.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HostState {
    pub last_report: Option<HostReport>,
    /// The host has not reported since a resume or a compaction, after which it may be back in its default mode.
    pub may_fall_back: bool,
    /// The model holds the static prompt.
    pub has_prompt: bool,
    /// The host's ids for the calls that have not been seen to run, each with its receipt.
    pub open_calls: Vec<(Masked, Seq)>,
}

impl HostState {
    pub fn receipt_of(&self, call: &Masked) -> Option<Seq> {
        self.open_calls.iter().rfind(|(id, _)| id == call).map(|(_, seq)| *seq)
    }
}

/// An answer that holds for the same action, in a session and its children, until it is revoked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Remembered {
    /// The answer's position, by which it is revoked.
    pub seq: Seq,
    /// The session that it was given for.
    pub session: SessionId,
    /// The action, as its receipt has it.
    pub action: String,
    /// Whether the answer was yes.
    pub approved: bool,
    /// Whether it is spent by its first use, as a yes for a host that cannot wait for one is.
    #[serde(default)]
    pub once: bool,
    /// Whether an ask rule put the question. An earlier yes does not answer one that is added later.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) to_ask_rule: bool,
    #[serde(rename = "band")]
    pub(crate) tier: RiskTier,
    #[serde(rename = "id")]
    pub(crate) digest: String,
}

impl Remembered {
    /// The answer at `seq` to the question of a receipt. `None` if the receipt has none.
    #[doc(hidden)]
    pub fn new(seq: Seq, session: SessionId, receipt: &Receipt, approved: bool) -> Option<Self> {
        let Askable { tier, digest } = receipt.askable.clone()?;
        let action = receipt.action.to_string();
        let to_ask_rule = receipt.rule.is_ask_rule();
        Some(Self { seq, session, action, approved, once: false, to_ask_rule, tier, digest })
    }
}

impl Session {
    /// The session that the event at `seq` starts.
    pub fn new(id: SessionId, seq: Seq, at: DateTime<Utc>, start: SessionStart) -> Self {
        Self {
            id,
            parent: start.parent,
            role: start.role,
            workspace: Workspace {
                path: start.workspace,
                alias: start.workspace_alias,
                repository: start.repository,
                user_home: start.user_home,
                main_worktree: start.main_worktree,
                temporary: start.temporary,
            },
            target: start.target,
            scope: start.scope,
            kind: start.kind,
            kind_since: seq,
            mode: start.mode,
            mode_since: seq,
            profile: start.profile,
            profile_since: seq,
            turn: start.fork.map_or(0, |fork| fork.turn),
            open_turn: None,
            turn_notice: None,
            untold_undos: Vec::new(),
            gap_told_at: None,
            last_tag: String::new(),
            open_asks: BTreeMap::new(),
            remembered: Vec::new(),
            waiting_plan: None,
            host: start.host,
            host_state: HostState::default(),
            told_of_exec: start.told_of_exec,
            started_at: seq,
            ended_at: None,
            last_active: at,
        }
    }

    /// The start of a session that is like this one.
    pub(crate) fn start_of_copy(&self) -> SessionStart {
        let root = SessionStart::new(
            self.workspace.clone(),
            self.target.clone(),
            self.kind,
            self.posture(),
        );
        SessionStart { scope: self.scope.clone(), parent: self.parent, role: self.role, ..root }
    }

    pub fn posture(&self) -> Posture {
        Posture { mode: self.mode, profile: self.profile.clone() }
    }

    /// Where it may keep scratch files while it plans.
    pub fn temporary_folder(&self) -> Option<PathBuf> {
        Some(self.workspace.temporary.as_ref()?.join(format!("assent-{}", self.id.short())))
    }

    /// A host's session is only between runs when it has ended.
    pub fn is_open(&self) -> bool {
        !self.has_ended() || self.host.is_some()
    }

    pub fn has_ended(&self) -> bool {
        self.ended_at.is_some()
    }
}

impl Mode {
    /// The refusal for a saved or stored mode that is neither `plan` nor `build`.
    #[doc(hidden)]
    pub fn cannot_load(why: impl std::fmt::Display) -> Error {
        Error::new(Code::UnknownMode, format!("load session failed: load session: {why}"))
    }
}
