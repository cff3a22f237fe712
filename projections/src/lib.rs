//! Every fold from Assent's events to state. The live service and replay call the same functions.
//!
//! This crate is a part of `assent-service`, which pins its exact version.
#![doc(hidden)]

mod asks;
mod card;
mod config;
mod decode;
mod fold;
mod history;
mod summary;
mod turns;

pub use card::CardFold;
pub use decode::{Stored, decode};
pub use fold::{STATE_VERSION, fold};
pub use summary::summary;
pub use turns::TurnFold;
