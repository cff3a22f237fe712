//! What the kernel enforces, tried with real programs, as root and as an ordinary user. `tests/real/run` runs these.
//!
//! Each attempt is also made unconfined, to show that it works there.

mod codex;
mod files;
mod network;
mod process;
mod stage;
mod tools;
mod wiring;
