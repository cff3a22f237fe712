//! What counts as a secret, and the only ways in which text or a trace of one enters the log.

use std::fmt;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use hmac::{Hmac, KeyInit, Mac};
use regex_lite::Regex;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::Sha256;

use crate::key::Key;
use crate::words::fold;

pub const MASK: &str = "[masked]";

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

/// Shorter values of secret keys (`"1"`, `"no"`) would mask ordinary words.
const SHORTEST_MASKED: usize = 4;
/// Local servers take placeholders such as `"ollama"` for a key, and that may be another key's true value.
const SHORTEST_REFUSED: usize = 8;

const LONGEST_SECRET: usize = 4_096;

/// Each pattern's one group is the secret. A `$REFERENCE` or `<placeholder>` is none.
/// The literals are lower-case pieces of which a match holds at least one: most text needs no regex built.
const PATTERNS: [(&[&str], &str); 8] = [
    (&["-----begin"], r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY.*?(?:-----END [A-Z ]*-----|$))"),
    (
        &[
            "sk-",
            "k_live_",
            "k_test_",
            "ghp_",
            "gho_",
            "ghu_",
            "ghs_",
            "ghr_",
            "github_pat_",
            "glpat-",
            "xox",
            "xai-",
            "tvly-",
            "nvapi-",
            "pypi-",
        ],
        r"(?:^|[^A-Za-z0-9])((?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|xai-|tvly-|nvapi-|pypi-Ag)[\w-]{16,})",
    ),
    (
        &["akia", "asia", "aiza", "hf_", "npm_", "gsk_", "eyj", "assent_"],
        r"((?:AKIA|ASIA)[A-Z0-9]{16}|assent_[0-9a-f]{16}_[0-9a-f]{16,}|AIza[\w-]{30,}|(?:hf|npm|gsk)_[A-Za-z0-9]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)",
    ),
    (&["://"], r"://[^\s/:@]*:([^\s/@$][^\s/@]*)@"),
    (&["bearer", "basic"], r"(?i)(?:\bbearer\s+|authorization\W+basic\s+)([\w.~+/=-]{12,})"),
    (
        &["key", "token", "secret", "passw", "credential", "cookie", "authorization"],
        r#"(?i)(?:(?:api|access|secret|private)[_-]?key|[?&]key|token|secret|passw(?:or)?d|credentials?|cookie|authorization)(?:["']?\s*[=:]\s*["']|=)([^\s"'&;$<*=(\[{`][^\s"'&;`]{7,})"#,
    ),
    // After a colon or a spaced `=` comes prose or code as often as a secret, so this one wants a digit.
    (
        &["key", "token", "secret", "passw", "cookie", "authorization"],
        r"(?i)(?:api[_-]?key|token|secret|passw(?:or)?d|cookie|authorization)(?:\s*:|\s+=)\s*(?:token\s+)?((?:[\w.+/=-]{6,}\d|[\w.+/=-]*\d[\w.+/=-]{6})[\w.+/=-]*)",
    ),
    (
        &["key", "token", "secret", "passw", "curl", "mysql", "sshpass"],
        r#"(?i)(?:--[\w-]*(?:api[_-]?key|token|secret|password)\s+["']?|\bcurl\b[^|;&]*\s(?:-u|--user)\s+["']?[^\s:]+:|\bmysql\w*\s(?:[^|;&]*\s)?(?-i:-p)["']?|\bsshpass\s+-p\s*["']?)([^\s"'&;$<*-][^\s"';]{5,})"#,
    ),
];

static COMPILED: [OnceLock<Option<Regex>>; PATTERNS.len()] =
    [const { OnceLock::new() }; PATTERNS.len()];

/// Finds every pattern's literals in one pass, and knows whose each is.
static CUES: LazyLock<Option<(AhoCorasick, Vec<usize>)>> = LazyLock::new(|| {
    let cues = PATTERNS
        .iter()
        .enumerate()
        .flat_map(|(owner, (literals, _))| literals.iter().map(move |literal| (*literal, owner)));
    let (literals, owners): (Vec<_>, _) = cues.unzip();
    // The other kinds take longer to build than a short-lived process would save.
    let finder = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .build(literals);
    Some((finder.ok()?, owners))
});

fn is_secret_name(name: &str) -> bool {
    let name = fold(name);
    SECRET_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

/// The rule for every target: a key is secret by its own name or by that of a table above it.
pub fn is_secret_key(key: &Key) -> bool {
    key.segments().iter().any(|segment| is_secret_name(segment))
}

/// The strings in `value` that are secret: all of them, or those beneath a field with a secret's name.
pub fn secret_strings(value: &Value, all: bool, found: &mut Vec<String>) {
    match value {
        Value::String(text) if all => found.push(text.clone()),
        Value::Number(number) if all => found.push(number.to_string()),
        Value::Array(items) => items.iter().for_each(|item| secret_strings(item, all, found)),
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| {
                secret_strings(field, all || is_secret_name(name), found)
            });
        }
        _ => {}
    }
}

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
#[derive(Default)]
pub struct Masker {
    known: Vec<String>,
}

impl Masker {
    pub fn new(values: impl IntoIterator<Item = String>) -> Self {
        // A header's token is as secret without its scheme.
        let with_token = |value: String| {
            let token = value
                .split_once(' ')
                .filter(|(scheme, _)| ["bearer", "basic", "token"].contains(&&*fold(scheme)));
            token.map(|(_, token)| token.to_owned()).into_iter().chain([value])
        };
        let real = |value: &String| value.len() >= SHORTEST_MASKED && !is_reference(value);
        Self { known: values.into_iter().flat_map(with_token).filter(real).collect() }
    }

    pub fn mask(&self, text: &str) -> Masked {
        Masked(harmless(&self.cover(text, SHORTEST_MASKED)))
    }

    /// The masked start of a text that may be long, ending in `…` if it was cut.
    pub fn excerpt(&self, text: &str, most: usize) -> Masked {
        // Enough is masked beyond the cut to catch a secret that straddles it, and none of that is kept.
        let (cut, seen) =
            (text.floor_char_boundary(most), text.floor_char_boundary(most + LONGEST_SECRET));
        let spans = self
            .spans(&text[..seen], SHORTEST_MASKED)
            .into_iter()
            .filter(|(start, _)| *start < cut);
        let kept = harmless(&cover(&text[..cut], spans.map(|(start, end)| (start, end.min(cut)))));
        Masked(if cut < text.len() { kept + "…" } else { kept })
    }

    /// Whether a setting's text holds a credential.
    pub fn finds(&self, text: &str) -> bool {
        !self.spans(text, SHORTEST_REFUSED).is_empty()
    }

    /// A setting's value with its credentials masked, or `None` if it holds none.
    pub fn mask_value(&self, value: &Value) -> Option<Value> {
        let masked = self.cover_value(value, false);
        (masked != *value).then_some(masked)
    }

    fn cover_value(&self, value: &Value, secret: bool) -> Value {
        match value {
            Value::String(text) if secret && is_reference(text) => value.clone(),
            Value::String(_) | Value::Number(_) if secret => MASK.into(),
            Value::String(text) => self.cover(text, SHORTEST_REFUSED).into(),
            Value::Array(items) => {
                items.iter().map(|item| self.cover_value(item, secret)).collect()
            }
            Value::Object(fields) => fields
                .iter()
                .map(|(name, v)| {
                    (
                        self.cover(name, SHORTEST_REFUSED),
                        self.cover_value(v, secret || is_secret_name(name)),
                    )
                })
                .collect(),
            _ => value.clone(),
        }
    }

    fn cover(&self, text: &str, shortest: usize) -> String {
        cover(text, self.spans(text, shortest))
    }

    fn spans(&self, text: &str, shortest: usize) -> Vec<(usize, usize)> {
        let known = self.known.iter().filter(|secret| secret.len() >= shortest);
        let mut spans: Vec<_> = known
            .filter(|secret| secret.len() <= text.len())
            .flat_map(|secret| text.match_indices(secret.as_str()))
            .map(|(at, hit)| (at, at + hit.len()))
            .collect();
        let mut suspected = [CUES.is_none(); PATTERNS.len()];
        if let Some((cues, owners)) = &*CUES {
            cues.find_overlapping_iter(text)
                .for_each(|cue| suspected[owners[cue.pattern().as_usize()]] = true);
        }
        for (((_, pattern), compiled), suspected) in PATTERNS.iter().zip(&COMPILED).zip(suspected) {
            if suspected {
                let regex = compiled.get_or_init(|| Regex::new(pattern).ok());
                let hits = regex.iter().flat_map(|regex| regex.captures_iter(text));
                spans.extend(
                    hits.filter_map(|hit| hit.get(1)).map(|secret| (secret.start(), secret.end())),
                );
            }
        }
        spans.sort_unstable();
        spans
    }
}

/// Puts the mask over sorted spans, which may overlap.
fn cover(text: &str, spans: impl IntoIterator<Item = (usize, usize)>) -> String {
    let (mut out, mut done) = (String::with_capacity(text.len()), 0);
    for (start, end) in spans {
        if start >= done {
            out += &text[done..start];
            out += MASK;
        }
        done = done.max(end);
    }
    out + &text[done..]
}

/// `$TOKEN` or `${TOKEN}`: the name of a secret, not the secret.
fn is_reference(text: &str) -> bool {
    let name = text.strip_prefix('$').map(|name| name.trim_matches(['{', '}']));
    name.is_some_and(|name| {
        name.bytes().all(|b| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b'_')
    })
}

/// Control characters, and the invisible ones that reorder or hide text.
pub fn is_unprintable(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// `text` with everything that could steer a terminal spelled out. Line feeds and tabs stay.
pub fn harmless(text: &str) -> String {
    if !text.contains(is_unprintable) {
        return text.to_owned();
    }
    let mut out = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_unprintable(c) && c != '\n' && c != '\t' {
            out.extend(c.escape_unicode());
        } else {
            out.push(c);
        }
    }
    out
}

/// Makes digests that tell whether a value changed, and that nobody without the key can test guesses against.
#[derive(Clone)]
pub struct Digester(Hmac<Sha256>);

impl Digester {
    pub fn new(key: &[u8; 32]) -> Self {
        let mut block = [0; 64];
        block[..32].copy_from_slice(key);
        Self(Hmac::new(&block.into()))
    }

    pub fn digest(&self, bytes: impl AsRef<[u8]>) -> String {
        hex::encode(&self.0.clone().chain_update(bytes).finalize().into_bytes()[..16])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        assert!(PATTERNS.iter().all(|(_, pattern)| Regex::new(pattern).is_ok()));
    }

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

    #[test]
    fn escape_codes_and_direction_marks_are_spelled_out() {
        assert_eq!(harmless("a\x1b[2J\u{202e}b\rc\r\n"), "a\\u{1b}[2J\\u{202e}b\\u{d}c\n");
    }
}
