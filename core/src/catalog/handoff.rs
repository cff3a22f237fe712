//! The command that a person runs to make a handoff change.

use std::path::Path;

use serde_json::Value;

use super::Match;
use super::entry::Word;
use crate::Target;

impl Match<'_> {
    /// The program's own command for this change, if the catalog has one.
    pub fn own_command(&self, new: Option<&Value>) -> Option<String> {
        let template = if new.is_some() { &self.entry.command } else { &self.entry.unset_command };
        let mut words = Vec::new();
        for word in template {
            match word {
                Word::Plain(word) if word == "{value}" => words.extend(new.map(argument)),
                Word::Plain(word) => words.push(self.fill(word)),
                Word::Flag(flag, field) => {
                    let given = new.and_then(|table| table.get(field.trim_matches(['{', '}'])));
                    let values = given.map_or(&[][..], |value| {
                        value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
                    });
                    for value in values.iter().map(argument) {
                        // By itself, a value that starts with a dash would be read as another flag.
                        words.extend(if flag.is_empty() {
                            vec![value]
                        } else if value.starts_with('-') && flag != "--" {
                            vec![format!("{flag}={value}")]
                        } else {
                            vec![flag.clone(), value]
                        });
                    }
                }
            }
        }
        (!words.is_empty()).then(|| join(&words))
    }
}

/// `assent settings set` or `unset`. `home` is given where the environment would not lead to it.
pub(crate) fn assent_command(
    target: &Target,
    home: Option<&Path>,
    key: &str,
    new: Option<&Value>,
) -> String {
    let mut words: Vec<String> =
        ["assent", "settings", if new.is_some() { "set" } else { "unset" }]
            .map(String::from)
            .into();
    words.extend(home.into_iter().flat_map(|home| ["--home".into(), home.display().to_string()]));
    words.extend(["--target".into(), target.to_string()]);
    let operands: Vec<String> = [key.to_owned()].into_iter().chain(new.map(argument)).collect();
    words.extend(operands.iter().any(|operand| operand.starts_with('-')).then(|| "--".into()));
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
