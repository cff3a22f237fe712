//! Every fold from Assent's events to state. The live service and replay call the same functions.
//!
//! This crate is a part of `assent-service`, which pins its exact version and re-exports the types that are kept.

// The layers, lowest first. Each uses only those that come before it.
#[doc(hidden)]
pub mod state;

#[doc(hidden)]
pub mod views;

pub use views::{
    Blame, Call, Counts, Difference, Mismatch, NamedCounts, Origin, RecordedFiles, Replayed,
    Snapshot, Stats, Suggestion, Summary, TurnFile, TurnSummary, VerdictChange,
};
