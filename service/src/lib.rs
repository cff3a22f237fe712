//! Assent records and governs what a coding agent may do. This crate is what a host embeds.
//!
//! A [`Person`] handle does what only a person may do. It gives out [`Agent`] handles, each bound to
//! one session, for what a model may do. [`Audit`] reads the log and never writes to it.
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

// The layers, lowest first. Each uses only those that come before it.
mod platform;

mod log;

mod workspace;

// Only the binary runs commands, and it has `hosts`. Every build asks what the machine could enforce.
#[cfg_attr(not(feature = "hosts"), allow(dead_code, unused_imports, unreachable_pub))]
mod sandbox;

mod engine;

mod api;

#[cfg(feature = "hosts")]
#[doc(hidden)]
pub mod hosts;

#[cfg(feature = "model")]
#[doc(hidden)]
pub mod assistant;

#[cfg(feature = "sync")]
#[doc(hidden)]
pub mod sync;

mod transport;

mod renamed;

pub use api::agent::{Agent, PreparedCommand, Spawned};
#[doc(hidden)]
pub use api::person::Latest;
pub use api::person::{Loosening, Person, Preset, Status, SuggestedRules};
pub use api::tokens::{Token, TokenInfo};
pub use assent_core::{
    Action, ActionDone, Actor, ActorKind, Answer, ApplyPreset, Approvals, Ask, CallOutcome,
    CallSummary, Capabilities, Card, CardStatus, Ceiling, Change, ChangeKind, ChangedFile,
    CheckOutFiles, CheckResult, CheckedOut, Class, Code, ConflictCause, CountCalls, Decide,
    DecideHeld, DecidePlan, Door, Effect, Error, Execution, FileChanges, FileConflict, ForkSession,
    HeldEdit, ImportRules, ImportSession, ImportedRules, Label, Layer, LeftFile, ListChanges,
    ListSessions, MessageFormat, Mode, Network, Omission, Outcome, Period, Plan, PlanId, Planning,
    PrepareCommand, Problem, Prompt, ProposalId, Propose, Pruned, RedoFiles, Remembered,
    RenameSession, RestoreSession, Reverse, Role, Row, RuleInForce, RuleList, Rules, Seq,
    SessionId, SessionKind, SessionOverview, SessionState, SetMode, SetSettings, Setting, Shell,
    SkippedRule, Spawn, StartSession, SuggestRules, Target, Turn, UncoveredFile, UndoFiles,
    UndoResult, Verdict, WriteResult, Writes, WrittenFile, place_tags,
};
#[doc(hidden)]
pub use assent_projections::views::{Note, describe, how_confined};
pub use assent_projections::{
    Blame, Call, Counts, Difference, Mismatch, NamedCounts, Origin, RecordedFiles, Replayed,
    Snapshot, Stats, Suggestion, Summary, TurnFile, TurnSummary, VerdictChange,
};
pub use log::{
    Audit, CauseTree, Checkpoint, Event, ProjectFile, Query, SessionSummary, Step, Verified,
};
#[doc(hidden)]
pub use log::{Outcomes, TracedCall};
pub use platform::options::Options;
pub use renamed::*;
#[cfg(feature = "mcp")]
#[doc(hidden)]
pub use transport::mcp;
#[cfg(feature = "rpc")]
pub use transport::rpc;
#[cfg(feature = "http")]
#[doc(hidden)]
pub use transport::{http, page};
