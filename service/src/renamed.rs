//! The names that types were released under. They stay, so that older programs keep compiling.

// These two are re-exports because `use Who::Person` cannot see through a type alias.
// The compiler does not warn of a deprecated re-export; only the documentation shows it.
#[deprecated = "renamed to `ActorKind`"]
pub use assent_core::ActorKind as Who;
#[deprecated = "renamed to `MessageFormat`"]
pub use assent_core::MessageFormat as Shape;
#[allow(deprecated)]
pub use assent_core::{Checked, Held, Written};

/// The earlier name of [`VerdictChange`](crate::VerdictChange).
#[deprecated = "renamed to `VerdictChange`"]
pub type Altered = crate::VerdictChange;

/// The earlier name of [`SessionSummary`](crate::SessionSummary).
#[deprecated = "renamed to `SessionSummary`"]
pub type Listed = crate::SessionSummary;

/// The earlier name of [`CauseTree`](crate::CauseTree).
#[deprecated = "renamed to `CauseTree`"]
pub type Why = crate::CauseTree;
