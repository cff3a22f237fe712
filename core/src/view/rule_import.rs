//! What comes of reading Claude Code's permission lists: the changes for a card, and the rules left behind.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use super::Card;
use crate::base::{Key, Masker, is_unprintable, limits};
use crate::model::{Change, RuleList};
use crate::rules::{ClaudeSettings, from_claude};
use crate::settings::{ParsedFile, TargetFiles};

const LISTS: [RuleList; 3] = [RuleList::Deny, RuleList::Ask, RuleList::Allow];

/// The result of an import of rules.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ImportedRules {
    /// The card that would add them, unless none is new.
    pub card: Option<Card>,
    /// The settings files that were read.
    pub files: Vec<PathBuf>,
    /// How many of their rules have a form in Assent, new or not.
    pub carried: usize,
    /// Those that have none.
    pub skipped: Vec<SkippedRule>,
}

/// A host's rule that could not be carried over.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct SkippedRule {
    /// The file that holds it.
    pub file: PathBuf,
    /// The list that it is in.
    pub list: RuleList,
    /// As it is written there, masked.
    pub rule: String,
    /// Why. It completes "the rule ...".
    pub reason: String,
}

/// Gathers the rules of one file after another.
#[doc(hidden)]
pub struct RuleImport<'a> {
    /// The file that is to get them.
    into: &'a TargetFiles,
    masker: &'a Masker,
    added: BTreeMap<RuleList, Vec<String>>,
    result: ImportedRules,
}

fn key_of(list: RuleList) -> Key {
    Key::new(list.key().split('.'))
}

impl<'a> RuleImport<'a> {
    pub fn new(into: &'a TargetFiles, masker: &'a Masker) -> Self {
        Self { into, masker, added: BTreeMap::new(), result: ImportedRules::default() }
    }

    pub fn add_file(&mut self, path: &Path, file: &ParsedFile, settings: ClaudeSettings<'_>) {
        self.result.files.push(path.to_owned());
        for list in LISTS {
            let Some(leaf) = file.leaves.get(&key_of(list)) else { continue };
            for item in
                leaf.value.as_array().map_or(std::slice::from_ref(&leaf.value), Vec::as_slice)
            {
                match self.add_rule(list, item, settings) {
                    Ok(()) => self.result.carried += 1,
                    Err(reason) => {
                        let text = item.as_str().map_or_else(|| item.to_string(), str::to_owned);
                        let rule = self.masker.mask(&text).to_string();
                        self.result.skipped.push(SkippedRule {
                            file: path.to_owned(),
                            list,
                            rule,
                            reason,
                        });
                    }
                }
            }
        }
    }

    fn add_rule(
        &mut self,
        list: RuleList,
        item: &Value,
        settings: ClaudeSettings<'_>,
    ) -> Result<(), String> {
        let text = item.as_str().ok_or("is not text")?;
        if self.masker.finds(text) {
            return Err("looks like it holds a credential".into());
        }
        if text.trim().contains(is_unprintable) {
            return Err("has more than one line, or a control character".into());
        }
        let there =
            self.into.catalog.files.first().and_then(|file| self.into.value(file, &key_of(list)));
        let there = there.and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        let added = self.added.entry(list).or_default();
        for rule in from_claude(list, text, settings)? {
            if added.contains(&rule) || there.iter().any(|other| *other == *rule) {
                continue;
            }
            if self.masker.finds(&rule) {
                return Err("looks like it holds a credential".into());
            }
            if there.len() + added.len() >= limits::LIST_ITEMS {
                return Err(format!("is past the limit of {} rules in a list", limits::LIST_ITEMS));
            }
            added.push(rule);
        }
        Ok(())
    }

    /// The changes for the card, and the result without it.
    pub fn finish(self) -> (Vec<Change>, ImportedRules) {
        let lists = self.added.into_iter().filter(|(_, rules)| !rules.is_empty());
        (lists.map(|(list, rules)| Change::add(list.key(), rules)).collect(), self.result)
    }
}
