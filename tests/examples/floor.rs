//! The floor for a hook, which the benchmark runs: a small process that opens a log and appends once.
#![allow(clippy::unwrap_used, dead_code)]

#[path = "../benches/speed/floor.rs"]
mod floor;

fn main() {
    floor::Floor::open(std::env::args_os().nth(1).unwrap().as_ref()).append(1);
}
