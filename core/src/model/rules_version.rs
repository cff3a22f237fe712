//! The version of the rules, which the log records with each verdict and tag.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Names the rules that gave a verdict or a tag, so that replay can tell a changed rule from a changed log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct RulesVersion(pub u32);

impl RulesVersion {
    /// Raise this whenever the same history could get another verdict or tag, and say what
    /// changed in the manual's page on replay.
    pub const CURRENT: Self = Self(7);
}

/// An event that records no version is of the first.
impl Default for RulesVersion {
    fn default() -> Self {
        Self(1)
    }
}

impl fmt::Display for RulesVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
