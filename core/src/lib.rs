//! Assent's events, state, catalogs and rules. Everything here is pure: no clock, file or randomness.
//!
//! The documented types are re-exported by `assent-service`, and are kept from release to release.
//! The hidden modules join Assent's own crates, which pin each other's exact version.

mod command;
mod error;
mod ids;
mod prompt;
mod rules_version;
mod tags;
mod words;

#[doc(hidden)]
pub mod catalog;
#[doc(hidden)]
pub mod config;
#[doc(hidden)]
pub mod decide;
#[doc(hidden)]
pub mod event;
#[doc(hidden)]
pub mod gate;
#[doc(hidden)]
pub mod hosted;
#[doc(hidden)]
pub mod json;
#[doc(hidden)]
pub mod key;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod permissions;
#[doc(hidden)]
pub mod rule;
#[doc(hidden)]
pub mod secrets;
#[doc(hidden)]
pub mod session;
#[doc(hidden)]
pub mod settings;
#[doc(hidden)]
pub mod shell;
#[doc(hidden)]
pub mod state;
#[doc(hidden)]
pub mod toml;

pub use command::{
    Answer, ApplyPreset, Decide, DecideHeld, DecidePlan, ForkSession, ImportSession, Propose,
    RestoreSession, Reverse, SetMode, SetSettings, Spawn, StartSession,
};
pub use error::{Code, Error, Problem};
pub use gate::{Action, Ask, Checked, Remembered, Verdict};
pub use ids::{Actor, Door, PlanId, ProposalId, Seq, SessionId, Target, Who};
#[doc(hidden)]
pub use ids::{unknown_proposal, unknown_session};
pub use permissions::{Approvals, Capabilities, Execution, Network, Planning, Shell, Writes};
pub use prompt::Prompt;
#[doc(hidden)]
pub use rules_version::RulesVersion;
pub use session::{Label, Mode, Plan, Role, SessionKind, SessionState, Turn};
pub use settings::{Card, CardStatus, Change, Class, Effect, Held, Outcome, Row, Setting, Written};
pub use tags::{Shape, place_tags};
