//! The data: commands, events, and the state that they add up to. It decides nothing.

mod action;
mod call_outcome;
mod capabilities;
mod change;
mod commands;
mod config;
mod confined_calls;
mod deciding_rule;
mod event;
mod files;
mod operation;
mod posture_scales;
mod profiles;
mod receipt;
mod recorded;
mod requirement;
mod rule;
mod rules_version;
mod session;
mod sessions;
mod state;

pub use action::{Action, WEB_SEARCH};
pub use call_outcome::CallOutcome;
pub use capabilities::{
    Approvals, Capabilities, Execution, Levels, Network, Planning, Profile, Shell, Writes,
};
pub use change::Change;
pub use commands::*;
pub use config::{Config, FileConfig, KeyState, SourcedValue, TargetConfig, Values};
pub use confined_calls::{CallStage, CommandDigests, ConfinedCall, ConfinedRun};
pub use deciding_rule::{DecidingRule, RiskTier};
pub use event::*;
pub use files::{
    Author, ChangeKind, CoveredRoot, FilesState, Gap, GitHead, Omission, OpenCall, OpenUndo,
    Period, UntoldUndo,
};
pub use operation::Operation;
pub use posture_scales::{SCALES, Scale};
pub use profiles::profile_names;
pub(crate) use profiles::{find_profile, read_level};
pub use receipt::{Askable, Receipt, Verdict};
pub use recorded::{FileEdit, FileOutcome, FileResult, Hold, LeafChange, RecordedValue, WITHHELD};
pub use requirement::{PathProblem, Requirement, ResolvedPath, WriteKind};
pub use rule::{Rule, RuleList, Subject, with_plain_ending};
pub use rules_version::RulesVersion;
pub use session::{
    HostState, Label, Mode, Posture, Remembered, Role, Session, SessionKind, WaitingPlan, Workspace,
};
pub use sessions::{Lineage, Sessions};
pub use state::{OpenCard, OpenWrite, State, UndoStep, WholeState};
