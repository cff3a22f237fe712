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
pub mod catalog;

#[doc(hidden)]
pub mod policy;

#[doc(hidden)]
pub mod gate;

#[doc(hidden)]
pub mod settings;

#[doc(hidden)]
pub mod decide;

#[doc(hidden)]
pub mod view;

mod renamed;

pub use base::{
    Actor, ActorKind, Class, Code, Door, Effect, Error, Outcome, PlanId, Problem, ProposalId, Row,
    Seq, SessionId, Target,
};
pub use model::{
    Action, Answer, ApplyPreset, Approvals, Capabilities, Change, Decide, DecideHeld, DecidePlan,
    Execution, ForkSession, ImportSession, Label, Mode, Network, Planning, Propose, Remembered,
    RestoreSession, Reverse, Role, SessionKind, SetMode, SetSettings, Shell, Spawn, StartSession,
    Verdict, Writes,
};
pub use policy::Prompt;
pub use renamed::*;
pub use view::{
    Ask, Card, CardStatus, CheckResult, HeldEdit, MessageFormat, Plan, SessionState, Setting, Turn,
    WriteResult, place_tags,
};
