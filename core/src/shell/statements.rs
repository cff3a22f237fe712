//! What a database is told to change by a pipe or a here-document.

use itertools::Itertools;

/// In SQL.
const VERBS: [&str; 9] =
    ["alter", "create", "delete", "drop", "grant", "insert", "revoke", "truncate", "update"];
const REDIS_COMMANDS: [&str; 2] = ["flushall", "flushdb"];

/// How each such statement begins, as `DROP TABLE users` or `db.users.drop(`. The rest may be
/// anyone's data, and stays out of the log. Comments and strings are not told apart from code.
pub(super) fn beginnings_of_statements(text: &str) -> Vec<String> {
    let mut beginnings = Vec::new();
    for statement in text.split(';') {
        let words: Vec<_> = statement.split_whitespace().collect();
        beginnings.extend((0..words.len()).filter_map(|at| beginning(&words[at..])));
    }
    beginnings.into_iter().unique().collect()
}

fn beginning(words: &[&str]) -> Option<String> {
    let first = *words.first()?;
    let is_among = |names: &[&str]| names.iter().any(|name| name.eq_ignore_ascii_case(first));
    if is_among(&VERBS) {
        Some(words.iter().take(3).take_while(|word| is_name(word)).join(" "))
    } else if is_among(&REDIS_COMMANDS) {
        Some(first.to_owned())
    } else if first.starts_with("db.") {
        first.split_once('(').map(|(method, _)| format!("{method}("))
    } else {
        None
    }
}

fn is_name(word: &str) -> bool {
    word.chars().all(|c| c.is_alphanumeric() || "_.,\"`[]".contains(c))
}
