//! Reading Claude Code's permission lists: the changes for a card, and the rules left behind.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;

use super::{ParsedFile, TargetFiles};
use crate::base::{Key, Masker, is_unprintable, limits};
use crate::model::{Change, RuleList};
use crate::rules::{ClaudeSettings, from_claude};

const LISTS: [RuleList; 3] = [RuleList::Deny, RuleList::Ask, RuleList::Allow];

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
pub struct RuleImport<'a> {
    /// The file that is to get them.
    into: &'a TargetFiles,
    masker: &'a Masker,
    added: BTreeMap<RuleList, Vec<String>>,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) carried: usize,
    /// How many of the new rules go from a project's settings to the person's own.
    pub(crate) widened: usize,
    pub(crate) skipped: Vec<SkippedRule>,
}

fn key_of(list: RuleList) -> Key {
    Key::new(list.key().split('.'))
}

/// One item by itself counts as a list of one.
fn items_of(list: Option<&Value>) -> &[Value] {
    match list {
        Some(Value::Array(items)) => items,
        Some(one) => std::slice::from_ref(one),
        None => &[],
    }
}

impl<'a> RuleImport<'a> {
    pub fn new(into: &'a TargetFiles, masker: &'a Masker) -> Self {
        let (added, files, skipped) = Default::default();
        Self { into, masker, added, files, carried: 0, widened: 0, skipped }
    }

    pub fn add_file(&mut self, path: &Path, file: &ParsedFile, settings: ClaudeSettings<'_>) {
        self.files.push(path.to_owned());
        for list in LISTS {
            for item in items_of(file.leaves.get(&key_of(list)).map(|leaf| &leaf.value)) {
                match self.add_rule(list, item, settings) {
                    Ok(()) => self.carried += 1,
                    Err(reason) => {
                        let text = item.as_str().map_or_else(|| item.to_string(), str::to_owned);
                        let rule = self.masker.mask(&text).to_string();
                        self.skipped.push(SkippedRule {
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
        if text.trim().contains(is_unprintable) {
            return Err("has more than one line, or a control character".into());
        }
        let rules = from_claude(list, text, settings);
        if self.masker.finds(text) || rules.iter().flatten().any(|rule| self.masker.finds(rule)) {
            return Err("looks like it holds a credential".into());
        }
        let widens = settings == ClaudeSettings::Project && self.into.target.is_own();
        let there =
            self.into.catalog.files.first().and_then(|file| self.into.value(file, &key_of(list)));
        let there = items_of(there);
        let added = self.added.entry(list).or_default();
        for rule in rules? {
            if widens && rule.starts_with('!') {
                return Err("is the project's exemption, and would lift your own rules".into());
            }
            if added.contains(&rule) || there.iter().any(|other| *other == *rule) {
                continue;
            }
            if there.len() + added.len() >= limits::LIST_ITEMS {
                return Err(format!("is past the limit of {} rules in a list", limits::LIST_ITEMS));
            }
            added.push(rule);
            self.widened += usize::from(widens);
        }
        Ok(())
    }

    /// For the card.
    pub fn changes(&self) -> Vec<Change> {
        let lists = self.added.iter().filter(|(_, rules)| !rules.is_empty());
        lists.map(|(list, rules)| Change::add(list.key(), rules.clone())).collect()
    }
}
