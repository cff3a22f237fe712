//! Assent's append-only, hash-chained SQLite log. It does not know what events mean.
//!
//! This crate is a part of `assent-service`, which pins its exact version. Programs use that
//! crate's handles, or read the file as the manual's page on the log describes it.
#![doc(hidden)]

mod cache;
mod error;
mod log;
mod record;
mod schema;
mod subscribe;

pub use error::Error;
pub use log::{Filter, Log};
pub use record::{Head, Record};
pub use subscribe::subscribe;
