//! The names that this crate's types were released under. `assent-service` lists them with its own.

// These two are re-exports because `use Who::Person` cannot see through a type alias.
// The compiler does not warn of a deprecated re-export; only the documentation shows it.
#[deprecated = "renamed to `ActorKind`"]
pub use crate::ActorKind as Who;
#[deprecated = "renamed to `MessageFormat`"]
pub use crate::MessageFormat as Shape;

/// The earlier name of [`CheckResult`](crate::CheckResult).
#[deprecated = "renamed to `CheckResult`"]
pub type Checked = crate::CheckResult;

/// The earlier name of [`HeldEdit`](crate::HeldEdit).
#[deprecated = "renamed to `HeldEdit`"]
pub type Held = crate::HeldEdit;

/// The earlier name of [`WriteResult`](crate::WriteResult).
#[deprecated = "renamed to `WriteResult`"]
pub type Written = crate::WriteResult;
