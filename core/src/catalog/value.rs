//! Reading a value as a key's type: refused, never clamped.

use itertools::Itertools;
use serde_json::Value;

use super::entry::{Entry, Field, ValueType};
use crate::base::{comparable, is_unprintable, limits};
use crate::formats::toml;
use crate::model::RuleList;
use crate::rules::find_mistake;

/// Reads a list or table that was typed as text, in JSON or TOML.
pub(crate) fn structured(value: &Value) -> Value {
    let text = value.as_str().filter(|text| text.trim_start().starts_with(['[', '{']));
    text.and_then(|text| serde_json::from_str(text).ok().or_else(|| toml::read_value(text)))
        .unwrap_or_else(|| value.clone())
}

impl Entry {
    /// The value to write for what was given. Items that `current` already holds pass as they are.
    /// The error completes "the value ...", and quotes nothing but a rule.
    pub fn accept(&self, given: &Value, current: Option<&Value>) -> Result<Value, String> {
        let text = given.as_str().map(str::trim);
        let value = match self.kind {
            ValueType::Bool => given
                .as_bool()
                .or_else(|| flag(&text.map_or_else(|| given.to_string(), comparable)))
                .map(Value::from),
            ValueType::Integer => {
                let number = given.as_i64().or_else(|| toml::read_value(text?)?.as_i64());
                number.filter(|&number| self.in_range(number as f64)).map(Value::from)
            }
            ValueType::Float => {
                let number = given.as_f64().or_else(|| toml::read_value(text?)?.as_f64());
                number.filter(|&number| self.in_range(number)).map(Value::from)
            }
            ValueType::Text if self.may_be_empty && given == "" => Some(given.clone()),
            ValueType::Text => one_line(given).map(Value::from),
            ValueType::Url => one_line(given).filter(|url| is_url(url)).map(Value::from),
            ValueType::Variable => {
                one_line(given).filter(|name| is_variable(name)).map(Value::from)
            }
            ValueType::Choice => text
                .and_then(|text| self.choice(text))
                .filter(|word| self.values.iter().any(|v| v == word))
                .map(Value::from),
            ValueType::Table => return self.table(given),
            ValueType::List | ValueType::Rules | ValueType::Tables => {
                return self.list(given, current);
            }
            ValueType::Any => {
                let typed = text
                    .and_then(toml::read_value)
                    .filter(|value| value.is_boolean() || value.is_number());
                Some(typed.unwrap_or_else(|| structured(given))).filter(storable)
            }
        };
        value.ok_or_else(|| self.wrong_type())
    }

    fn wrong_type(&self) -> String {
        format!("must be {}", self.expects())
    }

    /// One item by itself counts as a list of one.
    fn list(&self, given: &Value, current: Option<&Value>) -> Result<Value, String> {
        let items = match structured(given) {
            Value::Array(items) => items,
            Value::String(text) if text.trim_start().starts_with('[') => {
                return Err(self.wrong_type());
            }
            one => vec![one],
        };
        if items.len() > limits::LIST_ITEMS {
            return Err(format!("is past the limit of {} items", limits::LIST_ITEMS));
        }
        let is_held_already = |item: &Value| {
            current.and_then(Value::as_array).is_some_and(|held| held.contains(item))
        };
        items
            .into_iter()
            .map(|item| if is_held_already(&item) { Ok(item) } else { self.item(&item) })
            .collect()
    }

    pub fn item(&self, given: &Value) -> Result<Value, String> {
        match (self.kind, one_line(given)) {
            (ValueType::Tables, _) => self.table(given),
            (ValueType::Rules, Some(text)) => {
                match find_mistake(self.list.unwrap_or(RuleList::Deny), text) {
                    Some(mistake) => Err(format!("holds {mistake}")),
                    None => Ok(given.clone()),
                }
            }
            (_, Some(_)) => Ok(given.clone()),
            (_, None) => Err(self.wrong_type()),
        }
    }

    fn table(&self, given: &Value) -> Result<Value, String> {
        let Value::Object(mut table) = structured(given) else { return Err(self.wrong_type()) };
        let alternatives_given =
            self.one_of.iter().filter(|name| table.contains_key(*name)).count();
        if !self.one_of.is_empty() && alternatives_given != 1 {
            return Err(format!("must have exactly one of the fields {}", self.one_of.join(", ")));
        }
        let lacks_field =
            self.fields.iter().any(|(name, field)| field.required && !table.contains_key(name));
        if lacks_field || table.is_empty() {
            return Err(self.wrong_type());
        }
        for (name, value) in &mut table {
            let accepted = self.fields.get(name).and_then(|field| field.accept(value));
            *value = accepted.ok_or_else(|| self.wrong_type())?;
        }
        Ok(table.into())
    }

    /// What a value in a file means, if anything. Unlike [`Entry::accept`] it takes words that are only read.
    pub(super) fn understood(&self, found: &Value) -> Option<Value> {
        let old_word = || Some(self.choice(found.as_str()?)?.into());
        self.accept(found, Some(found)).ok().or_else(old_word)
    }

    /// How Assent reads one of its own keys: a level that it cannot read counts as the tightest.
    pub fn reading(&self, found: &Value) -> Option<Value> {
        self.understood(found).or_else(|| self.loosens.and(self.order.first().cloned()))
    }

    fn choice(&self, typed: &str) -> Option<&str> {
        let typed = comparable(typed);
        let ranked = self
            .order
            .iter()
            .filter_map(Value::as_str)
            .filter(|word| *word != super::loosening::UNSET);
        let own = self
            .values
            .iter()
            .map(String::as_str)
            .chain(ranked)
            .find(|word| comparable(word) == typed);
        own.or_else(|| {
            self.synonyms
                .iter()
                .find(|(word, _)| comparable(word) == typed)
                .map(|(_, word)| word.as_str())
        })
    }

    fn in_range(&self, number: f64) -> bool {
        self.min.is_none_or(|min| number >= min) && self.max.is_none_or(|max| number <= max)
    }

    /// Whether a value in a file is of the right kind as it stands, whatever it says.
    pub fn has_type_of(&self, value: &Value) -> bool {
        match self.kind {
            ValueType::Bool => value.is_boolean(),
            ValueType::Integer | ValueType::Float => value.is_number(),
            ValueType::Text | ValueType::Url | ValueType::Variable | ValueType::Choice => {
                value.is_string()
            }
            ValueType::List | ValueType::Rules | ValueType::Tables => value.is_array(),
            ValueType::Table | ValueType::Any => true,
        }
    }

    /// Whether a choice that can loosen has a value that is not on its ladder. Other choices gain values too often to tell.
    pub fn is_unknown_rank(&self, value: &Value) -> bool {
        self.kind == ValueType::Choice
            && self.loosens.is_some()
            && !self.values.iter().any(|known| value == known)
            && self.place_in_order(value).is_none()
    }

    pub fn is_list(&self) -> bool {
        matches!(self.kind, ValueType::List | ValueType::Rules | ValueType::Tables)
    }

    /// What the key takes, in words.
    pub fn expects(&self) -> String {
        let range = match (self.min, self.max) {
            (Some(min), Some(max)) => format!(" from {min} to {max}"),
            (Some(min), None) => format!(" from {min}"),
            (None, Some(max)) => format!(" up to {max}"),
            (None, None) => String::new(),
        };
        let fields = self.fields.iter().map(|(name, field)| field.describe(name)).join(", ");
        match self.kind {
            ValueType::Bool => "true or false".into(),
            ValueType::Integer => format!("a whole number{range}"),
            ValueType::Float => format!("a number{range}"),
            ValueType::Text => "one line of text".into(),
            ValueType::Url => "an http or https URL".into(),
            ValueType::Variable => "the name of an environment variable, such as MODEL_KEY".into(),
            ValueType::Choice => format!("one of {}", self.values.join(", ")),
            ValueType::List => "a list of text".into(),
            ValueType::Rules => "a list of rules, such as `shell:cargo test *`".into(),
            ValueType::Table => format!("a table with the fields {fields}"),
            ValueType::Tables => format!("a list of tables with the fields {fields}"),
            ValueType::Any => "a TOML value with no control characters".into(),
        }
    }
}

impl Field {
    fn accept(&self, given: &Value) -> Option<Value> {
        if !self.values.is_empty() {
            let typed = comparable(given.as_str()?);
            return self
                .values
                .iter()
                .find(|word| comparable(word) == typed)
                .map(|word| word.as_str().into());
        }
        let fits = match given {
            Value::Array(items) => self.list && items.iter().all(|item| one_line(item).is_some()),
            text => !self.list && one_line(text).is_some(),
        };
        if fits { Some(given.clone()) } else { None }
    }

    fn describe(&self, name: &str) -> String {
        if self.required {
            format!("{name} (required)")
        } else if self.list {
            format!("{name} (a list)")
        } else if self.values.is_empty() {
            name.to_owned()
        } else {
            format!("{name} ({})", self.values.join(", "))
        }
    }
}

fn flag(word: &str) -> Option<bool> {
    match word {
        "true" | "on" | "yes" | "1" | "enabled" => Some(true),
        "false" | "off" | "no" | "0" | "disabled" => Some(false),
        _ => None,
    }
}

fn one_line(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.trim().is_empty() && !text.contains(is_unprintable))
}

fn is_url(text: &str) -> bool {
    let web = |scheme: &str| ["http", "https"].contains(&&*comparable(scheme));
    text.split_once("://").is_some_and(|(scheme, rest)| web(scheme) && !rest.is_empty())
        && !text.contains(' ')
}

/// Digits among small letters are more likely the key itself, pasted where its variable's name belongs.
fn is_variable(text: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let looks_pasted = text.contains(is_digit) && text.contains(|c: char| c.is_ascii_lowercase());
    let is_name = text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    is_name && !text.starts_with(is_digit) && !looks_pasted
}

/// TOML has no null and no integer past 64 signed bits, and a card must be able to show every character.
fn storable(value: &Value) -> bool {
    let printable = |text: &str| !text.contains(|c| is_unprintable(c) && c != '\n' && c != '\t');
    match value {
        Value::Null => false,
        Value::Bool(_) => true,
        Value::Number(number) => number.is_i64() || number.is_f64(),
        Value::String(text) => printable(text),
        Value::Array(items) => items.iter().all(storable),
        Value::Object(fields) => {
            fields.iter().all(|(name, field)| printable(name) && storable(field))
        }
    }
}
