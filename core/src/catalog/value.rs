//! Reading a value as a key's type: refused, never clamped.

use serde_json::Value;

use super::entry::{Entry, Type};
use crate::rule::Rule;
use crate::secrets::is_unprintable;
use crate::words::fold;
use crate::{limits, toml};

/// Reads a list or table that was typed as text, in JSON or TOML.
pub(crate) fn structured(value: &Value) -> Value {
    let text = value.as_str().filter(|text| text.trim_start().starts_with(['[', '{']));
    text.and_then(|text| serde_json::from_str(text).ok().or_else(|| toml::read_value(text)))
        .unwrap_or_else(|| value.clone())
}

impl Entry {
    /// The value to write for what was given. Items that `current` already holds pass as they are.
    /// The error completes "the value ...", and never quotes it.
    pub fn accept(&self, given: &Value, current: Option<&Value>) -> Result<Value, String> {
        let text = given.as_str().map(str::trim);
        let value = match self.kind {
            Type::Bool => given
                .as_bool()
                .or_else(|| flag(&text.map_or_else(|| given.to_string(), fold)))
                .map(Value::from),
            Type::Integer => {
                let number = given.as_i64().or_else(|| toml::read_value(text?)?.as_i64());
                number.filter(|&number| self.in_range(number as f64)).map(Value::from)
            }
            Type::Float => {
                let number = given.as_f64().or_else(|| toml::read_value(text?)?.as_f64());
                number.filter(|&number| self.in_range(number)).map(Value::from)
            }
            Type::Text if self.may_be_empty && given == "" => Some(given.clone()),
            Type::Text => one_line(given).map(Value::from),
            Type::Url => one_line(given).filter(|url| is_url(url)).map(Value::from),
            Type::Variable => one_line(given).filter(|name| is_variable(name)).map(Value::from),
            Type::Choice => text
                .and_then(|text| self.choice(text))
                .filter(|word| self.values.iter().any(|v| v == word))
                .map(Value::from),
            Type::Table => Some(self.table(&structured(given))?),
            Type::List | Type::Rules | Type::Tables => {
                let items = match structured(given) {
                    Value::Array(items) => items,
                    Value::String(text) if text.trim_start().starts_with('[') => {
                        return Err(format!("must be {}", self.expects()));
                    }
                    one => vec![one],
                };
                if items.len() > limits::LIST_ITEMS {
                    return Err(format!("is past the limit of {} items", limits::LIST_ITEMS));
                }
                let kept = |item: &Value| {
                    current.and_then(Value::as_array).is_some_and(|items| items.contains(item))
                };
                Some(
                    items
                        .iter()
                        .map(|item| if kept(item) { Ok(item.clone()) } else { self.item(item) })
                        .collect::<Result<_, _>>()?,
                )
            }
            Type::Any => {
                let typed = text
                    .and_then(toml::read_value)
                    .filter(|value| value.is_boolean() || value.is_number());
                Some(typed.unwrap_or_else(|| structured(given))).filter(storable)
            }
        };
        value.ok_or_else(|| format!("must be {}", self.expects()))
    }

    pub fn item(&self, given: &Value) -> Result<Value, String> {
        match (self.kind, one_line(given)) {
            (Type::Tables, _) => self.table(&structured(given)),
            (Type::Rules, Some(text)) => Rule::parse(text).map(|_| given.clone()),
            (_, Some(_)) => Ok(given.clone()),
            (_, None) => Err(format!("must be {}", self.expects())),
        }
    }

    fn table(&self, given: &Value) -> Result<Value, String> {
        let wrong = || format!("must be {}", self.expects());
        let mut table = given.as_object().cloned().ok_or_else(wrong)?;
        let complete =
            self.fields.iter().all(|(name, field)| !field.required || table.contains_key(name));
        if !self.one_of.is_empty()
            && self.one_of.iter().filter(|name| table.contains_key(*name)).count() != 1
        {
            return Err(format!("must have exactly one of the fields {}", self.one_of.join(", ")));
        }
        for (name, value) in &mut table {
            let field = self.fields.get(name).ok_or_else(wrong)?;
            let fits = match &*value {
                Value::Array(items) => {
                    field.list && items.iter().all(|item| one_line(item).is_some())
                }
                text => !field.list && one_line(text).is_some(),
            };
            let word =
                field.values.iter().find(|word| value.as_str().map(fold) == Some(fold(word)));
            match word {
                Some(word) => *value = word.as_str().into(),
                None if fits && field.values.is_empty() => {}
                None => return Err(wrong()),
            }
        }
        if complete && !table.is_empty() { Ok(table.into()) } else { Err(wrong()) }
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
        let typed = fold(typed);
        let ranked = self
            .order
            .iter()
            .filter_map(Value::as_str)
            .filter(|word| *word != super::loosen::UNSET);
        let own =
            self.values.iter().map(String::as_str).chain(ranked).find(|word| fold(word) == typed);
        own.or_else(|| {
            self.synonyms
                .iter()
                .find(|(word, _)| fold(word) == typed)
                .map(|(_, word)| word.as_str())
        })
    }

    fn in_range(&self, number: f64) -> bool {
        self.min.is_none_or(|min| number >= min) && self.max.is_none_or(|max| number <= max)
    }

    /// Whether a value in a file is of the right kind as it stands, whatever it says.
    pub fn has_type_of(&self, value: &Value) -> bool {
        match self.kind {
            Type::Bool => value.is_boolean(),
            Type::Integer | Type::Float => value.is_number(),
            Type::Text | Type::Url | Type::Variable | Type::Choice => value.is_string(),
            Type::List | Type::Rules | Type::Tables => value.is_array(),
            Type::Table | Type::Any => true,
        }
    }

    pub fn is_list(&self) -> bool {
        matches!(self.kind, Type::List | Type::Rules | Type::Tables)
    }

    /// What the key takes, in words.
    pub fn expects(&self) -> String {
        let range = match (self.min, self.max) {
            (Some(min), Some(max)) => format!(" from {min} to {max}"),
            (Some(min), None) => format!(" from {min}"),
            (None, Some(max)) => format!(" up to {max}"),
            (None, None) => String::new(),
        };
        let fields = self.fields.iter().map(|(name, field)| {
            match (field.required, field.list, &field.values[..]) {
                (true, ..) => format!("{name} (required)"),
                (_, true, _) => format!("{name} (a list)"),
                (.., []) => name.clone(),
                (.., values) => format!("{name} ({})", values.join(", ")),
            }
        });
        let fields = fields.collect::<Vec<_>>().join(", ");
        match self.kind {
            Type::Bool => "true or false".into(),
            Type::Integer => format!("a whole number{range}"),
            Type::Float => format!("a number{range}"),
            Type::Text => "one line of text".into(),
            Type::Url => "an http or https URL".into(),
            Type::Variable => "the name of an environment variable, such as MODEL_KEY".into(),
            Type::Choice => format!("one of {}", self.values.join(", ")),
            Type::List => "a list of text".into(),
            Type::Rules => "a list of rules, such as `shell:cargo test *`".into(),
            Type::Table => format!("a table with the fields {fields}"),
            Type::Tables => format!("a list of tables with the fields {fields}"),
            Type::Any => "a TOML value with no control characters".into(),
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
    let web = |scheme: &str| ["http", "https"].contains(&&*fold(scheme));
    text.split_once("://").is_some_and(|(scheme, rest)| web(scheme) && !rest.is_empty())
        && !text.contains(' ')
}

/// Digits among small letters are more likely the key itself, pasted where its variable's name belongs.
fn is_variable(text: &str) -> bool {
    let digit = |c: char| c.is_ascii_digit();
    !(text.starts_with(digit)
        || text.contains(digit) && text.contains(|c: char| c.is_ascii_lowercase()))
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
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
