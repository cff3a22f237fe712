//! Every fold from Assent's events to state. The live service and replay call the same functions.
//!
//! This crate is a part of `assent-service`, which pins its exact version and re-exports the types that are kept.
#![doc(hidden)]

// The layers, lowest first. Each uses only those above it in this list.
pub mod state;

pub mod views;
