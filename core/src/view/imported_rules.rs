//! The result of importing a host's rules.

use std::path::PathBuf;

use serde::Serialize;

use super::Card;
use crate::settings::{RuleImport, SkippedRule};

/// The result of an import of rules.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ImportedRules {
    /// The card that would add them, unless none is new.
    pub card: Option<Card>,
    /// The settings files that were read.
    pub files: Vec<PathBuf>,
    /// How many of their rules have a form in Assent, new or not.
    pub carried: usize,
    /// How many of the new ones are the project's, and would bind in every project.
    pub widened: usize,
    /// The rules that have no form in Assent.
    pub skipped: Vec<SkippedRule>,
}

impl ImportedRules {
    /// With no card yet.
    #[doc(hidden)]
    pub fn of(import: RuleImport<'_>) -> Self {
        let RuleImport { files, carried, widened, skipped, .. } = import;
        Self { card: None, files, carried, widened, skipped }
    }
}
