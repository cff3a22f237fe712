//! What a catalog says of one key. The manual's page on catalogs lists the same fields.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::pattern::{Names, Pattern};
use crate::base::{Class, Effect, Key, Layer, comparable, words};
use crate::model::RuleList;

words! {
    /// What a key holds.
    ValueType, "type" {
        Bool = "bool",
        Integer = "integer",
        Float = "float",
        Text = "text",
        Url = "url",
        /// The name of an environment variable.
        Variable = "variable",
        /// One of `values`.
        Choice = "choice",
        /// A list of text.
        List = "list",
        /// A list of the gate's rules.
        Rules = "rules",
        /// A table with the given `fields`, taken as one value.
        Table = "table",
        /// A list of such tables.
        Tables = "tables",
        Any = "any",
    }
}

words! {
    /// Which changes of a key loosen.
    Loosens, "direction" {
        /// Those to a later value in `order`, or to a higher number.
        Up = "up",
        /// Those to an earlier value in `order`, or to a lower number.
        Down = "down",
        Add = "add",
        Remove = "remove",
        /// For tables ranked by a field: adding one of the last rank, or dropping or raising any other.
        Ranked = "ranked",
        /// For the name of one of Assent's profiles: those that raise any of its fields.
        Profile = "profile",
        Any = "any",
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub class: Class,
    #[serde(rename = "type", default = "any")]
    pub kind: ValueType,
    pub about: String,
    /// Other words that a person may use for it, which only a search reads.
    #[serde(default)]
    pub(super) words: String,
    #[serde(default)]
    pub file: String,
    #[serde(default = "next_session")]
    pub effect: Effect,
    #[serde(default)]
    pub default: Option<Value>,
    #[serde(default)]
    pub(super) aliases: Vec<Pattern>,
    /// The values that may be written.
    #[serde(default)]
    pub values: Vec<String>,
    /// Other words for those values.
    #[serde(default)]
    pub(super) synonyms: BTreeMap<String, String>,
    #[serde(default)]
    pub(super) min: Option<f64>,
    #[serde(default)]
    pub(super) max: Option<f64>,
    #[serde(default)]
    pub(super) fields: BTreeMap<String, Field>,
    /// Fields of which a table has exactly one.
    #[serde(default)]
    pub(super) one_of: Vec<String>,
    /// Whether text may be empty.
    #[serde(default)]
    pub(super) may_be_empty: bool,
    /// The keys of the same table without which the program refuses a file that has this one.
    #[serde(default)]
    pub needs: Vec<String>,
    /// Those that it refuses beside this one.
    #[serde(default)]
    pub(crate) excludes: Vec<String>,
    /// The only segments that may stand for the key's `<name>`.
    #[serde(default)]
    names: Vec<String>,
    /// Segments that may not.
    #[serde(default)]
    reserved: Vec<String>,
    #[serde(default)]
    pub loosens: Option<Loosens>,
    /// Values, tightest first. A list within it is a tie, and `"(unset)"` places the missing key.
    #[serde(default)]
    pub(super) order: Vec<Value>,
    #[serde(default)]
    pub(super) follows: Option<Follows>,
    #[serde(default)]
    pub(super) implies: Vec<Implied>,
    /// In Assent's own catalog: whether another target may imply this key.
    #[serde(default)]
    pub(super) can_be_implied: bool,
    /// In Assent's own catalog: the layers besides the person's that may set this key.
    #[serde(default)]
    pub(super) also_in: Vec<Layer>,
    /// In Assent's own catalog: which list of rules this is.
    #[serde(default)]
    pub(crate) list: Option<RuleList>,
    #[serde(default)]
    pub(super) command: Vec<CommandWord>,
    #[serde(default)]
    pub(super) unset_command: Vec<CommandWord>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Field {
    #[serde(default)]
    pub(super) required: bool,
    #[serde(default)]
    pub(super) list: bool,
    /// Tightest first. The field that has these ranks the tables.
    #[serde(default)]
    pub(super) values: Vec<String>,
    #[serde(default)]
    pub(super) default: Option<String>,
}

/// While the key is unset, it takes its value from another key's.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Follows {
    pub(super) key: Key,
    pub(super) values: BTreeMap<String, Value>,
}

/// `when` the key has that value (or any), Assent's own `key` has `value` (or the same).
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Implied {
    #[serde(default)]
    pub(super) when: Option<Value>,
    pub(super) key: String,
    #[serde(default)]
    pub(super) value: Option<Value>,
}

/// A word of a handoff command, or a flag with a `{field}` that is repeated for each of its values.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub(super) enum CommandWord {
    Plain(String),
    Flag(String, String),
}

fn any() -> ValueType {
    ValueType::Any
}

fn next_session() -> Effect {
    Effect::NextSession
}

impl Entry {
    /// Fills in what the catalog left out, and checks what is there.
    pub(super) fn complete(&mut self, first: &str, files: &[String]) -> Result<(), String> {
        if self.file.is_empty() {
            self.file = first.to_owned();
        }
        if self.order.is_empty() {
            self.order = match self.kind {
                ValueType::Bool => vec![false.into(), true.into()],
                _ => self.values.iter().map(|value| value.as_str().into()).collect(),
            };
        }
        if self.class == Class::Elevating {
            self.loosens.get_or_insert(Loosens::Any);
        }
        if self.class == Class::Ordinary && self.loosens.is_some() {
            return Err("a key that `loosens` cannot be ordinary".into());
        }
        if (self.kind == ValueType::Choice) == self.values.is_empty() {
            return Err("`values` and the type `choice` go together".into());
        }
        if !files.contains(&self.file) && (self.class != Class::Handoff || self.command.is_empty())
        {
            return Err(format!(
                "{} is not in `files`, so the key needs the class `handoff` and a `command`",
                self.file
            ));
        }
        match self.default.as_ref().map(|default| self.accept(default, None)) {
            Some(Err(why)) => Err(format!("its default {why}")),
            _ => Ok(()),
        }
    }

    pub(super) fn allows_names(&self, names: &Names<'_>) -> bool {
        let allowed = |name: &String| self.names.is_empty() || self.names.contains(name);
        names.iter().all(|(_, name)| allowed(name) && !self.reserved.contains(&comparable(name)))
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }
}
