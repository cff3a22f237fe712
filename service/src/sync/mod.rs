//! Copying logs to a PostgreSQL server, which stands witness to them. No decision waits for it.

mod address;
mod fetch;
mod schema;
mod send;
mod server;
mod trust;

pub use address::Address;
pub use fetch::RemoteLog;
pub use send::{Sender, Sent};
pub use server::Server;
