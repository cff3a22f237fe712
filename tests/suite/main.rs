//! Assent from the outside: through its handles, its JSON-RPC door and its binary.
#![allow(clippy::unwrap_used, clippy::panic)]

mod catalogs;
mod children;
mod cli;
mod crashes;
mod crowds;
mod debugger;
mod files;
mod garbage;
mod gate;
mod gate_property;
mod handoff;
mod history;
mod log;
mod outside_edits;
mod proposals;
mod receipts;
mod replay_property;
mod rpc;
mod secrets;
mod sessions;
mod shell;
mod simulation;
mod toml_property;
mod undo;
mod world;
