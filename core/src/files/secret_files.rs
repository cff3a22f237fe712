//! Files in which any value may be a secret, whatever its name or shape.

use std::sync::LazyLock;

use itertools::Itertools;
use regex_lite::Regex;

use super::compare::PathChange;
use super::tree::{Files, Node, Objects};
use crate::base::{Error, FilePath, MASK, Masker};

const CREDENTIAL_FILES: [&str; 9] = [
    ".dev.vars",
    ".git-credentials",
    ".htpasswd",
    ".my.cnf",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".pypirc",
    "credentials",
];
const LINE_ENDS: [char; 2] = ['\r', '\n'];
const EXAMPLE_ENDINGS: [&str; 3] = [".example", ".sample", ".template"];
/// A name is a secret's if one of its words ends in one of these.
const SECRET_WORDS: [&str; 10] =
    ["auth", "dsn", "key", "pass", "passwd", "password", "pin", "pwd", "secret", "token"];

/// A shorter value, such as a port or `true`, is shown unless its name is a secret's.
const SHORTEST_MASKED: usize = 8;
/// A shorter password of letters alone, such as `postgres`, is as likely a word of the code.
const SHORTEST_UNUSUAL_WORD: usize = 12;
/// From this length, a run of letters and digits is taken for a secret whatever its name.
const SHORTEST_RANDOM: usize = 16;

/// `NAME=value` or `NAME: value`, also after `export` or `#`.
static VARIABLE: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r"^\x{feff}?[\s#]*(?:export\s+)?([A-Za-z_][\w.-]*)\s*(?:=|:\s)\s*(.*)$").ok()
});

pub(super) fn is_secret_file(path: &FilePath) -> bool {
    let name = path.split().1.to_string().to_lowercase();
    let is_example = EXAMPLE_ENDINGS.iter().any(|ending| name.ends_with(ending));
    let is_env = name.starts_with(".env") || name.ends_with(".env");
    CREDENTIAL_FILES.contains(&name.as_str()) || is_env && !is_example
}

/// It keeps the lines, the variables' names, short values, and the comments that hold no variable.
pub(super) fn mask_secret_file(text: &str) -> String {
    let mut masked = String::with_capacity(text.len());
    for line in text.split_inclusive(LINE_ENDS) {
        let content = line.trim_end();
        match Variable::of(content) {
            Some(variable) if variable.is_harmless() => masked += content,
            Some(variable) => masked += &format!("{}{MASK}", variable.lead),
            None if content.is_empty() || is_plain_comment(content) => masked += content,
            None => masked += MASK,
        }
        masked += &line[content.len()..];
    }
    masked
}

fn is_plain_comment(line: &str) -> bool {
    line.trim_start().starts_with('#') && !line.contains('=')
}

/// One that also knows the secrets in such files, as they are now or were in these changes.
/// An agent may have copied them anywhere.
pub fn masker_for_patch<'a>(
    masker: &Masker,
    objects: &dyn Objects,
    present: &Files,
    changes: impl Iterator<Item = &'a PathChange>,
) -> Result<Masker, Error> {
    let mut versions: Vec<Node> = Vec::new();
    versions.extend(present.iter().filter(|(path, _)| is_secret_file(path)).map(|(_, node)| node));
    for change in changes.filter(|change| is_secret_file(&change.path)) {
        versions.extend(change.before.into_iter().chain(change.after));
    }
    let mut secrets = Vec::new();
    for object in versions.into_iter().filter_map(Node::object).unique() {
        let bytes = objects.get(object)?.unwrap_or_default();
        secrets.extend(secrets_in(&String::from_utf8_lossy(&bytes)).map(str::to_owned));
    }
    Ok(masker.with_secrets(secrets))
}

/// `development` and `http://localhost:3000` are none, and may well be in the code too.
fn secrets_in(text: &str) -> impl Iterator<Item = &str> {
    let variables = text.split(LINE_ENDS).filter_map(|line| Variable::of(line.trim_end()));
    let named = variables.filter(Variable::has_secret_name).map(|variable| variable.value());
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric());
    named.filter(|value| is_unusual(value)).chain(runs.filter(|run| looks_random(run)))
}

fn is_unusual(value: &str) -> bool {
    let is_word = value.len() < SHORTEST_UNUSUAL_WORD && value.chars().all(char::is_alphabetic);
    !is_word && !value.contains("://")
}

fn looks_random(run: &str) -> bool {
    run.len() >= SHORTEST_RANDOM
        && run.contains(|c: char| c.is_ascii_digit())
        && run.contains(|c: char| c.is_ascii_alphabetic())
}

struct Variable<'a> {
    /// Its line, up to the value.
    lead: &'a str,
    name: &'a str,
    /// The rest of its line.
    rest: &'a str,
}

impl<'a> Variable<'a> {
    fn of(line: &'a str) -> Option<Self> {
        let found = VARIABLE.as_ref()?.captures(line)?;
        let (name, rest) = (found.get(1)?.as_str(), found.get(2)?);
        // The last line of a long value in base64 ends in `=` too.
        if rest.as_str().trim_matches(['=', '"', '\'']).is_empty() && name != name.to_uppercase() {
            return None;
        }
        Some(Self { lead: &line[..rest.start()], name, rest: rest.as_str() })
    }

    /// Without its quotes or a comment.
    fn value(&self) -> &'a str {
        let value = match self.rest.chars().next() {
            Some(quote @ ('"' | '\'')) => self.rest[1..].split(quote).next(),
            _ => self.rest.split(" #").next(),
        };
        value.unwrap_or_default().trim_end()
    }

    fn has_secret_name(&self) -> bool {
        let name = self.name.to_lowercase();
        let mut words = name.split(['_', '.', '-']);
        words.any(|word| SECRET_WORDS.iter().any(|ending| word.ends_with(ending)))
    }

    fn is_harmless(&self) -> bool {
        self.rest.is_empty() || self.rest.len() < SHORTEST_MASKED && !self.has_secret_name()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_that_code_may_well_hold_too_is_not_masked_elsewhere() {
        let text = "DB_PASSWORD=postgres\nAUTH_URL=http://localhost:3000\nMODEL=large-2024-08-06\n\
                    PGPASSWORD='madeupwordonly'\nmachine h password madeup1Value99999\n";
        assert_eq!(secrets_in(text).collect::<Vec<_>>(), ["madeupwordonly", "madeup1Value99999"]);
    }

    #[test]
    fn only_names_short_values_and_comments_are_shown() {
        for (text, masked) in [
            ("DATABASE=madeup-value\r\nPORT=80\r\n", "DATABASE=[masked]\r\nPORT=80\r\n"),
            ("\u{feff}export DB_PASS='abc'\nEMPTY=", "\u{feff}export DB_PASS=[masked]\nEMPTY="),
            ("host: madeup-value\n\n# A note\n", "host: [masked]\n\n# A note\n"),
            ("# A note\rOLD=madeup-value\r", "# A note\rOLD=[masked]\r"),
            ("A=\"me\" B=madeup\nC=dev # was madeup\n", "A=[masked]\nC=[masked]\n"),
            ("# in production A=madeup\nAPIKEY=abc", "[masked]\nAPIKEY=[masked]"),
            ("# OLD=madeup-value\n", "# OLD=[masked]\n"),
            ("CERT=\"madeup-start\nmiddle\nEnd0==\n", "CERT=[masked]\n[masked]\n[masked]\n"),
            ("machine h login me password abc\n", "[masked]\n"),
            ("h:5432:db:me:abc\n", "[masked]\n"),
        ] {
            assert_eq!(mask_secret_file(text), masked);
        }
    }
}
