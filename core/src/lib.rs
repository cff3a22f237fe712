//! Assent's events, state, catalogs and rules. Everything here is pure: no clock, file or randomness.
//!
//! The documented types are re-exported by `assent-service`, and are kept from release to release.
//! The hidden modules join Assent's own crates, which pin each other's exact version.

// The layers, lowest first. Each uses only those that come before it.
#[doc(hidden)]
pub mod base;

#[doc(hidden)]
pub mod formats;

#[doc(hidden)]
pub mod shell;

#[doc(hidden)]
pub mod model;

#[doc(hidden)]
pub mod rules;

#[doc(hidden)]
pub mod catalog;

#[doc(hidden)]
pub mod policy;

#[doc(hidden)]
pub mod gate;

#[doc(hidden)]
pub mod settings;

#[doc(hidden)]
pub mod files;

#[doc(hidden)]
pub mod decide;

#[doc(hidden)]
pub mod view;

mod renamed;

pub use base::{
    Actor, ActorKind, Class, Code, Door, Effect, Error, Layer, Outcome, PlanId, Problem,
    ProposalId, Row, Seq, SessionId, Target,
};
pub use files::ConflictCause;
pub use model::{
    Action, ActionDone, Answer, ApplyPreset, Approvals, CallOutcome, Capabilities, Change,
    ChangeKind, CheckOutFiles, CountCalls, Decide, DecideHeld, DecidePlan, Execution, ForkSession,
    ImportRules, ImportSession, Label, ListChanges, ListSessions, Mode, Network, Omission, Period,
    Planning, PrepareCommand, Propose, RedoFiles, Remembered, RenameSession, RestoreSession,
    Reverse, Role, RuleList, SessionKind, SetMode, SetSettings, Shell, Spawn, StartSession,
    SuggestRules, UndoFiles, Verdict, Writes,
};
pub use policy::Prompt;
pub use renamed::*;
pub use settings::SkippedRule;
pub use view::{
    Ask, CallSummary, Card, CardStatus, Ceiling, ChangedFile, CheckResult, CheckedOut, FileChanges,
    FileConflict, HeldEdit, ImportedRules, LeftFile, MessageFormat, Plan, Pruned, RuleInForce,
    Rules, SessionOverview, SessionState, Setting, Turn, UncoveredFile, UndoResult, WriteResult,
    WrittenFile, place_tags,
};
