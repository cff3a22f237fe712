//! The command that a person runs to make a handoff change.

use std::path::Path;

use serde_json::Value;

use super::KeyMatch;
use super::entry::CommandWord;
use crate::base::Target;

impl KeyMatch<'_> {
    /// The program's own command for this change, if the catalog has one.
    pub fn own_command(&self, new: Option<&Value>) -> Option<String> {
        let template = if new.is_some() { &self.entry.command } else { &self.entry.unset_command };
        let mut words = Vec::new();
        for word in template {
            match word {
                CommandWord::Plain(word) if word == "{value}" => words.extend(new.map(argument)),
                CommandWord::Plain(word) => words.push(self.fill(word)),
                CommandWord::Flag(flag, field) => {
                    for value in values_of_field(new, field) {
                        words.extend(flag_with_value(flag, argument(value)));
                    }
                }
            }
        }
        if words.is_empty() { None } else { Some(join(&words)) }
    }
}

/// The items of the table's field that `{field}` names, or its one value.
fn values_of_field<'a>(table: Option<&'a Value>, field: &str) -> &'a [Value] {
    match table.and_then(|table| table.get(field.trim_matches(['{', '}']))) {
        Some(Value::Array(items)) => items,
        Some(value) => std::slice::from_ref(value),
        None => &[],
    }
}

fn flag_with_value(flag: &str, value: String) -> Vec<String> {
    if flag.is_empty() {
        vec![value]
    } else if value.starts_with('-') && flag != "--" {
        // By itself, it would be read as another flag.
        vec![format!("{flag}={value}")]
    } else {
        vec![flag.to_owned(), value]
    }
}

/// `assent settings set` or `unset`. `home` is given where the environment would not lead to it.
pub(crate) fn assent_command(
    target: &Target,
    home: Option<&Path>,
    key: &str,
    new: Option<&Value>,
) -> String {
    let verb = if new.is_some() { "set" } else { "unset" };
    let mut words = Vec::from(["assent", "settings", verb].map(String::from));
    if let Some(home) = home {
        words.extend(["--home".into(), home.display().to_string()]);
    }
    words.extend(["--target".into(), target.to_string()]);
    let operands: Vec<String> = [key.to_owned()].into_iter().chain(new.map(argument)).collect();
    if operands.iter().any(|operand| operand.starts_with('-')) {
        words.push("--".into());
    }
    words.extend(operands);
    join(&words)
}

fn argument(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn join(words: &[String]) -> String {
    // Quoting fails only on NUL, which no accepted key or value holds.
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}
