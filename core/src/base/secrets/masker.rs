//! Putting a mask over the secrets in a text or a value.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::names::is_secret_name;
use super::patterns::find_credentials;
use crate::base::{comparable, harmless};

// These two marks are part of the log's format: they are all that it keeps of a mask or a cut.
pub const MASK: &str = "[masked]";
const CUT: char = '…';

/// Whether a text from the log was cut short.
pub fn is_cut(text: &str) -> bool {
    text.ends_with(CUT)
}

/// Whether a text from the log lacks anything, by a cut or by a mask.
pub fn is_abridged(text: &str) -> bool {
    is_cut(text) || text.contains(MASK)
}

/// Shorter values of secret keys (`"1"`, `"no"`) would mask ordinary words.
const SHORTEST_MASKED: usize = 4;
/// Local servers take placeholders such as `"ollama"` for a key, and that may be another key's true value.
const SHORTEST_REFUSED: usize = 8;

const LONGEST_SECRET: usize = 4_096;

/// Free text that is fit for the log and for a screen: secrets masked, control characters spelled out.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Masked(String);

impl Masked {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Masked {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Masked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Finds credential patterns and the values of the governed files' secret keys.
#[derive(Clone, Default)]
pub struct Masker {
    known: Vec<String>,
}

impl Masker {
    pub fn new(secrets: impl IntoIterator<Item = String>) -> Self {
        let mut known = Vec::new();
        for secret in secrets {
            // A header's token is as secret without its scheme.
            if let Some((scheme, token)) = secret.split_once(' ')
                && ["bearer", "basic", "token"].contains(&comparable(scheme).as_str())
            {
                known.push(token.to_owned());
            }
            known.push(secret);
        }
        known.retain(|secret| secret.len() >= SHORTEST_MASKED && !is_reference(secret));
        Self { known }
    }

    pub(crate) fn with_secrets(&self, secrets: Vec<String>) -> Self {
        let mut known = [self.known.clone(), Self::new(secrets).known].concat();
        known.sort();
        known.dedup();
        Self { known }
    }

    pub fn mask(&self, text: &str) -> Masked {
        Masked(harmless(&self.cover(text, SHORTEST_MASKED)))
    }

    /// The masked start of a text that may be long, ending in `…` if it was cut.
    pub fn excerpt(&self, text: &str, most_bytes: usize) -> Masked {
        let cut = text.floor_char_boundary(most_bytes);
        // The search goes on beyond the cut, to catch a secret that straddles it.
        let searched = &text[..text.floor_char_boundary(most_bytes + LONGEST_SECRET)];
        let spans = self.secret_spans(searched, SHORTEST_MASKED).into_iter();
        let kept_spans =
            spans.filter(|span| span.start < cut).map(|span| span.start..span.end.min(cut));
        let kept = harmless(&cover_spans(&text[..cut], kept_spans));
        Masked(if cut < text.len() { format!("{kept}{CUT}") } else { kept })
    }

    /// A file's text with its secrets masked. It keeps its lines, and every other byte.
    pub fn mask_file(&self, text: &str) -> String {
        let mut masked = String::with_capacity(text.len());
        let mut done = 0;
        for span in self.secret_spans(text, SHORTEST_REFUSED) {
            if span.end <= done {
                continue;
            }
            masked += &text[done..span.start.max(done)];
            for line in text[span.start.max(done)..span.end].split_inclusive('\n') {
                masked += MASK;
                masked += &line[line.trim_end_matches(['\r', '\n']).len()..];
            }
            done = span.end;
        }
        masked + &text[done..]
    }

    /// Whether a setting's text holds a credential.
    pub fn finds(&self, text: &str) -> bool {
        !self.secret_spans(text, SHORTEST_REFUSED).is_empty()
    }

    /// A setting's value with its credentials masked, or `None` if it holds none.
    pub fn mask_value(&self, value: &Value) -> Option<Value> {
        let masked = self.cover_value(value, false);
        if masked == *value { None } else { Some(masked) }
    }

    fn cover_value(&self, value: &Value, is_secret: bool) -> Value {
        match value {
            Value::String(text) if is_secret && is_reference(text) => value.clone(),
            Value::String(_) | Value::Number(_) if is_secret => MASK.into(),
            Value::String(text) => self.cover(text, SHORTEST_REFUSED).into(),
            Value::Array(items) => {
                items.iter().map(|item| self.cover_value(item, is_secret)).collect()
            }
            Value::Object(fields) => {
                let cover_field = |(name, field): (&String, &Value)| {
                    let field = self.cover_value(field, is_secret || is_secret_name(name));
                    (self.cover(name, SHORTEST_REFUSED), field)
                };
                fields.iter().map(cover_field).collect()
            }
            _ => value.clone(),
        }
    }

    fn cover(&self, text: &str, shortest: usize) -> String {
        cover_spans(text, self.secret_spans(text, shortest))
    }

    /// Where the secrets are, in order. A known one counts only if it is at least `shortest` long.
    fn secret_spans(&self, text: &str, shortest: usize) -> Vec<Range<usize>> {
        let mut spans = find_credentials(text);
        for secret in &self.known {
            if (shortest..=text.len()).contains(&secret.len()) {
                let hits = text.match_indices(secret.as_str());
                spans.extend(hits.map(|(start, hit)| start..start + hit.len()));
            }
        }
        spans.sort_unstable_by_key(|span| (span.start, span.end));
        spans
    }
}

/// Puts the mask over sorted spans, which may overlap.
fn cover_spans(text: &str, spans: impl IntoIterator<Item = Range<usize>>) -> String {
    let mut covered = String::with_capacity(text.len());
    let mut done = 0;
    for span in spans {
        if span.start >= done {
            covered += &text[done..span.start];
            covered += MASK;
        }
        done = done.max(span.end);
    }
    covered + &text[done..]
}

/// `$TOKEN` or `${TOKEN}`: the name of a secret, not the secret.
fn is_reference(text: &str) -> bool {
    let name = text.strip_prefix('$').map(|name| name.trim_matches(['{', '}']));
    name.is_some_and(|name| {
        name.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'_')
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_are_masked_wherever_they_stand() {
        let masker = Masker::new(["plainword".to_owned(), "Bearer abcd1234".to_owned()]);
        for (text, masked) in [
            ("use sk-madeup0123456789abcdef now", "use [masked] now"),
            ("KEY_ghp_0123456789abcdefghijklmnop", "KEY_[masked]"),
            ("https://me:hunter22@example.com/x", "https://me:[masked]@example.com/x"),
            ("https://example.com/?key=0123456789&a=b", "https://example.com/?key=[masked]&a=b"),
            ("-H 'Authorization: Bearer abcdefgh12345678'", "-H 'Authorization: Bearer [masked]'"),
            ("DB_PASSWORD=correct-horse make", "DB_PASSWORD=[masked] make"),
            (r#"api_key = "made-up-value""#, r#"api_key = "[masked]""#),
            ("-H 'X-Api-Key: 12ab34cd56'", "-H 'X-Api-Key: [masked]'"),
            ("aws_secret_access_key = madeup/K7abc", "aws_secret_access_key = [masked]"),
            ("mysql -uroot -phunter22 db", "mysql -uroot -p[masked] db"),
            ("sshpass -p hunter22 ssh h", "sshpass -p [masked] ssh h"),
            ("tool --token abc123def go", "tool --token [masked] go"),
            ("curl -u me:hunter22 example.com", "curl -u me:[masked] example.com"),
            ("a plainword, and abcd1234", "a [masked], and [masked]"),
            ("-----BEGIN RSA PRIVATE KEY-----\nabc", "[masked]"),
        ] {
            assert_eq!(masker.mask(text).as_str(), masked);
        }
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        let masker = Masker::new(["$TOKEN".to_owned(), "no".to_owned()]);
        for text in [
            "raise token_budget to 100000000",
            "TOKEN=$TOKEN make, or no",
            "task-runner-configuration-file.md",
            "let token = parse_next_token(input);",
            "this is a secret: something else holds it",
            "ssh://git@example.com:22/repo",
        ] {
            assert_eq!(masker.mask(text).as_str(), text);
        }
    }
}
