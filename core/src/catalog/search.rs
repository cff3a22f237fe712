//! Finding keys: by words, and by likeness to a mistyped one.

use strsim::normalized_damerau_levenshtein as likeness;

use super::{Catalog, Entry};
use crate::key::Key;
use crate::words::fold;
use crate::{Code, Error, Target};

const FILLER: [&str; 24] = [
    "a", "an", "and", "be", "do", "for", "how", "i", "in", "is", "it", "make", "me", "my", "of",
    "on", "or", "please", "set", "the", "to", "use", "want", "with",
];

/// Lower-case words with a plural's `s` taken off. `sub-agents` counts as `sub`, `agent` and `subagent`.
fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase();
    let joined = text
        .split_whitespace()
        .filter(|word| word.contains('-'))
        .map(|word| word.replace('-', ""))
        .collect::<Vec<_>>()
        .join(" ");
    let all =
        [&text, &joined].into_iter().flat_map(|text| text.split(|c: char| !c.is_alphanumeric()));
    let meaningful = all.filter(|word| !word.is_empty() && !FILLER.contains(word));
    meaningful
        .map(|word| word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(word).to_owned())
        .collect()
}

/// 1 for the same word, less for a shared beginning or a slip of the hand.
fn closeness(wanted: &str, among: &[String]) -> f64 {
    let one = |word: &String| match word.len().min(wanted.len()) {
        _ if word == wanted => 1.0,
        4.. if word.len().abs_diff(wanted.len()) > 1
            && (word.starts_with(wanted) || wanted.starts_with(word.as_str())) =>
        {
            0.7
        }
        5.. if word.len().abs_diff(wanted.len()) < 3 && likeness(word, wanted) >= 0.8 => 0.6,
        _ => 0.0,
    };
    among.iter().map(one).fold(0.0, f64::max)
}

impl Catalog {
    /// The entries that fit, best first: a hit in the key counts most, then in an alias, then in the description.
    /// An empty query gives them all.
    pub fn search(&self, query: &str) -> Vec<(String, &Entry)> {
        let (exact, wanted) = (fold(query), words(query));
        let score = |key: &str, entry: &Entry| {
            let aliases: Vec<_> =
                entry.aliases.iter().map(|alias| fold(&alias.to_string())).collect();
            let fields = [
                (10.0, words(key)),
                (8.0, words(&aliases.join(" "))),
                (4.0, words(&entry.about)),
                (3.0, words(&entry.values.join(" "))),
            ];
            let best = |word: &String| {
                fields
                    .iter()
                    .map(|(weight, among)| weight * closeness(word, among))
                    .fold(0.0, f64::max)
            };
            let whole = if fold(key) == exact {
                200.0
            } else {
                100.0 * f64::from(aliases.contains(&exact))
            };
            // Between equal hits, the key with fewer other words is the likelier one.
            (whole + wanted.iter().take(64).map(best).sum::<f64>())
                * (1.0 - 0.01 * fields[0].1.len() as f64)
        };
        let scored = self.entries().map(|(key, entry)| (score(&key, entry), key, entry));
        let mut hits: Vec<_> =
            scored.filter(|(score, ..)| *score > 0.0 || exact.is_empty()).collect();
        hits.sort_by(|a, b| b.0.total_cmp(&a.0));
        hits.into_iter().map(|(_, key, entry)| (key, entry)).collect()
    }

    /// The refusal for a key that this catalog lacks.
    pub fn unknown_key(&self, target: &Target, typed: &str) -> Error {
        let nearest = self.nearest(typed);
        let shown: String = typed.chars().take(200).collect();
        let has_it = |name: &&str| {
            let catalog = name.parse().ok().and_then(|other| Catalog::built_in(&other)?.ok());
            catalog
                .zip(typed.parse().ok())
                .is_some_and(|(catalog, key)| catalog.resolve(&key).is_some())
        };
        let others: Vec<_> = Catalog::built_in_names().filter(has_it).collect();
        let guess = match &others[..] {
            [] => {
                nearest.as_ref().map(|key| format!("; did you mean `{key}`?")).unwrap_or_default()
            }
            [other] => format!(", but the target {other} has"),
            _ => format!(", but the targets {} have", others.join(" and ")),
        };
        Error::new(Code::UnknownKey, format!("{target} has no setting `{shown}`{guess}"))
            .with_hint("search the settings for the key, and check the target")
            .with_problem(typed, nearest)
    }

    /// The key most like `typed`, to suggest and never to substitute.
    pub fn nearest(&self, typed: &str) -> Option<String> {
        let typed: String = typed.chars().take(200).collect();
        let key: Key = typed.parse().unwrap_or_default();
        let (typed, last) =
            (fold(&typed), key.segments().last().map(|last| fold(last)).unwrap_or_default());
        let mut best = (f64::MIN, None);
        for (pattern, entry) in &self.keys {
            let named = entry
                .names()
                .iter()
                .map(|name| pattern.filled(&vec![("", name.clone())]).to_string());
            let own = pattern.resembling(&key);
            let valid = own.parse().is_ok_and(|key| self.find(&key).is_some());
            let spelled = if valid { own } else { pattern.to_string() };
            for candidate in named.chain(entry.names().is_empty().then_some(spelled)) {
                // What a wildcard took over from the typed key is no evidence for it.
                let tail =
                    likeness(&last, pattern.to_string().rsplit('.').next().unwrap_or_default());
                let whole = likeness(&typed, &fold(&candidate))
                    .min(0.3 + likeness(&typed, &pattern.to_string()));
                let aliases =
                    entry.aliases.iter().map(|alias| 0.95 * likeness(&typed, &alias.to_string()));
                let score = aliases.fold(whole.max(0.7 * tail), f64::max);
                if score > best.0 {
                    best = (score, Some(candidate));
                }
            }
        }
        best.1
    }
}
