//! Assent's append-only, hash-chained SQLite log, and the content store and the index beside it.
//! It does not know what events or objects mean.
//!
//! This crate is a part of `assent-service`, which pins its exact version. Programs use that
//! crate's handles, or read the file as the manual's page on the log describes it.
#![doc(hidden)]

// The layers, lowest first. Each uses only those that come before it.
mod error;

mod chain;

mod log;

mod cache;

mod contents;

mod index;

pub use cache::{CacheEntry, Listing, Lookup};
pub use chain::{Head, Record};
pub use contents::{Compressed, Contents, ContentsError, ObjectId};
pub use error::Error;
pub use index::{Index, IndexError, SessionRow};
pub use log::{Filter, Log, subscribe};
