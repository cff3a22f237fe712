//! The rules that are in force in a folder, and where each comes from.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use super::HeldEdit;
use crate::base::{Layer, Target};
use crate::model::{RuleList, SourcedValue};
use crate::policy::OwnSettings;
use crate::settings::TargetFiles;

/// What binds the sessions in a folder, the company's first.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Rules {
    /// The listed rules, each list in its own order.
    pub rules: Vec<RuleInForce>,
    /// The ceilings on every session's levels.
    pub ceilings: Vec<Ceiling>,
    /// What the files say that is looser, and waits for the person.
    pub held: Vec<HeldEdit>,
    /// Files that are broken, and keys and rules that have no effect.
    pub warnings: Vec<String>,
}

/// One listed rule.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct RuleInForce {
    /// The list that it is in.
    pub list: RuleList,
    /// As it is written.
    pub rule: String,
    /// Whose rule it is.
    pub layer: Layer,
    /// The file that gave it.
    pub file: PathBuf,
}

/// A cap on one level of every session.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Ceiling {
    /// The setting, such as `permissions.network`.
    pub key: String,
    /// The highest level that it leaves.
    pub level: String,
    /// Whose ceiling it is.
    pub layer: Layer,
    /// The file that gave it.
    pub file: PathBuf,
}

impl Rules {
    #[doc(hidden)]
    pub fn of(
        settings: OwnSettings<'_>,
        targets: &BTreeMap<Target, TargetFiles>,
        held: Vec<HeldEdit>,
        mut warnings: Vec<String>,
    ) -> Self {
        let origin = |sourced: &SourcedValue| {
            let files = targets.get(&sourced.target)?;
            Some((sourced.target.layer()?, files.path(files.catalog.files.first()?)))
        };
        let mut rules = Vec::new();
        for &list in RuleList::ALL {
            for (sourced, texts) in settings.rule_lists(list) {
                let Some((layer, file)) = origin(sourced) else { continue };
                let rule =
                    |text: &str| RuleInForce { list, rule: text.into(), layer, file: file.clone() };
                rules.extend(texts.into_iter().flatten().map(rule));
            }
        }
        let mut ceilings = Vec::new();
        for (sourced, _) in settings.ceilings() {
            // A file that cannot be read has only stand-ins, and the warnings tell of it.
            if settings.unreadable_file().map(|file| file.layer) != sourced.target.layer()
                && let (Some((layer, file)), Some(level)) =
                    (origin(sourced), sourced.value.as_str())
            {
                ceilings.push(Ceiling {
                    key: sourced.key.clone(),
                    level: level.into(),
                    layer,
                    file,
                });
            }
        }
        // The company's own warning says so already.
        if settings.unreadable_file().is_some_and(|file| file.layer == Layer::Project) {
            warnings.push("every action here is denied until the project's file is mended".into());
        }
        rules.sort_by_key(|rule| rule.layer);
        ceilings.sort_by_key(|ceiling| ceiling.layer);
        Self { rules, ceilings, held, warnings }
    }
}
