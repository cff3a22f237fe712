//! Assent records and governs what a coding agent may do. This crate is what a host embeds.
//!
//! A [`Person`] handle does what only a person may do. It gives out [`Agent`] handles, each bound to
//! one session, for what a model may do. [`Audit`] reads the log and never writes.
//!
//! ```
//! use assent_service::{Options, Person, Planning, StartSession};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let scratch = tempfile::tempdir()?;
//! # let (home, workspace) = (scratch.path().join("home"), scratch.path());
//! let person = Person::open(Options::new().home(home))?;
//! let session = person.start_session(StartSession::new(workspace).mode("plan")).await?;
//!
//! let turn = person.agent(session.session).begin_turn().await?;
//! assert_eq!(turn.capabilities.planning, Planning::PlanOnly);
//! // Send `turn.tag` to the model with the user's message.
//! # Ok(())
//! # }
//! ```
//!
//! The handles need a tokio runtime with time enabled. The feature `rpc` adds the JSON-RPC door.

mod agent;
mod audit;
mod disk;
mod engine;
mod fault;
mod home;
#[cfg(feature = "hosts")]
#[doc(hidden)]
pub mod hosts;
#[cfg(feature = "http")]
#[doc(hidden)]
pub mod http;
#[cfg(feature = "mcp")]
#[doc(hidden)]
pub mod mcp;
mod options;
#[cfg(feature = "http")]
#[doc(hidden)]
pub mod page;
mod person;
mod reply;
#[cfg(feature = "rpc")]
pub mod rpc;
mod stamps;
#[cfg(feature = "sync")]
#[doc(hidden)]
pub mod sync;
mod targets;
#[cfg(any(feature = "model", feature = "sync"))]
mod tls;
mod tokens;
#[cfg(feature = "model")]
#[doc(hidden)]
pub mod wish;
mod worker;

pub use agent::{Agent, Spawned};
pub use assent_core::{
    Action, Actor, Answer, ApplyPreset, Approvals, Ask, Capabilities, Card, CardStatus, Change,
    Checked, Class, Code, Decide, DecideHeld, DecidePlan, Door, Effect, Error, Execution,
    ForkSession, Held, ImportSession, Label, Mode, Network, Outcome, Plan, PlanId, Planning,
    Problem, Prompt, ProposalId, Propose, Remembered, RestoreSession, Reverse, Role, Row, Seq,
    SessionId, SessionKind, SessionState, SetMode, SetSettings, Setting, Shape, Shell, Spawn,
    StartSession, Target, Turn, Verdict, Who, Writes, Written, place_tags,
};
pub use assent_projections::{Altered, Blame, Difference, Mismatch, Origin, Replayed, Snapshot};
pub use audit::{Audit, Checkpoint, Event, Listed, Query, Step, Verified, Why};
pub use options::Options;
pub use person::{Person, Preset, Status};
pub use tokens::{Token, TokenInfo};
