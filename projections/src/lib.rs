//! Every fold from Assent's events to state. The live service and replay call the same functions.
//!
//! This crate is a part of `assent-service`, which pins its exact version and re-exports the types that are kept.
#![doc(hidden)]

mod asks;
mod card;
mod causes;
mod config;
mod decode;
mod fold;
mod history;
mod hosts;
mod keys;
mod rederive;
mod snapshot;
mod summary;
mod timeline;
mod turns;
mod what_if;

pub use card::CardFold;
pub use causes::{Link, RuleOrigins, grounds, links};
pub use decode::{Stored, decode};
pub use fold::{STATE_VERSION, fold};
pub use keys::{Blame, BlameFold, KeyFilter};
pub use rederive::{Mismatch, Replayed};
pub use snapshot::{Difference, Origin, Snapshot};
pub use summary::summary;
pub use timeline::{Lane, LaneFold, mark};
pub use turns::TurnFold;
pub use what_if::{Altered, WhatIf};
