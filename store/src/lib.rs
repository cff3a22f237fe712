//! Assent's append-only, hash-chained SQLite log. It does not know what events mean.
//!
//! This crate is a part of `assent-service`, which pins its exact version. Programs use that
//! crate's handles, or read the file as the manual's page on the log describes it.
#![doc(hidden)]

// The layers, lowest first. Each uses only those that come before it.
mod error;

mod chain;

mod log;

mod cache;

pub use chain::{Head, Record};
pub use error::Error;
pub use log::{Filter, Log, subscribe};
