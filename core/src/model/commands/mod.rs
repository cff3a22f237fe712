//! The parameters of each changing method. They are built the same way in Rust and read from JSON-RPC.
//!
//! `new` takes the required ones, and each optional one has a setter of its own name.

mod files;
mod sessions;
mod settings;

pub use files::*;
pub use sessions::*;
pub use settings::*;
