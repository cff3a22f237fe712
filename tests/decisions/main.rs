//! The rules, each tested as a history: given some commands, when one more comes, then this is decided.
//! Only `core` and the fold run here: no binary, no log and no disk.
#![allow(clippy::unwrap_used, clippy::panic)]

mod history;

mod answers;
mod cards;
mod catalogs;
mod children;
mod confinement;
mod files;
mod frozen;
mod gate;
mod hooks;
mod layers;
mod outside_edits;
mod planning;
mod plans;
mod rules;
mod search;
mod sessions;
mod suggestions;
mod tags;
mod titles;
mod undo;
