//! Which keys are secret by their names.

use serde_json::Value;

use crate::base::{Key, comparable};

const SECRET_ENDINGS: [&str; 11] = [
    "api_key",
    "apikey",
    "token",
    "secret",
    "password",
    "passwd",
    "credential",
    "credentials",
    "authorization",
    "bearer",
    "cookie",
];

pub(super) fn is_secret_name(name: &str) -> bool {
    let name = comparable(name);
    SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// The rule for every target: a key is secret by its own name or by that of a table above it.
pub fn is_secret_key(key: &Key) -> bool {
    key.segments().iter().any(|segment| is_secret_name(segment))
}

/// Adds to `found` the secret strings in `value`: all if it `is_secret`, else those beneath a secret's name.
pub fn collect_secrets(value: &Value, is_secret: bool, found: &mut Vec<String>) {
    match value {
        Value::String(text) if is_secret => found.push(text.clone()),
        Value::Number(number) if is_secret => found.push(number.to_string()),
        Value::Array(items) => {
            for item in items {
                collect_secrets(item, is_secret, found);
            }
        }
        Value::Object(fields) => {
            for (name, field) in fields {
                collect_secrets(field, is_secret || is_secret_name(name), found);
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_secret_by_the_end_of_any_segment() {
        let secret = |key: &str| is_secret_key(&key.parse().unwrap());
        assert!(
            ["api_key", "a.X-Api-Key", "env.GITHUB_TOKEN", "credentials.user"]
                .into_iter()
                .all(secret)
        );
        assert!(
            !["token_budget", "tool_output_token_limit", "model.api_key_env"]
                .into_iter()
                .any(secret)
        );
    }
}
