//! Suggesting a key that is like a mistyped one.

use strsim::normalized_damerau_levenshtein as likeness;

use super::pattern::Pattern;
use super::{Catalog, Entry};
use crate::base::{Code, Error, Key, Layer, Target, comparable};

const LONGEST_QUOTED: usize = 200;

impl Catalog {
    /// The refusal for a key that this catalog lacks.
    pub fn unknown_key(&self, target: &Target, typed: &str) -> Error {
        let shown: String = typed.chars().take(LONGEST_QUOTED).collect();
        if let Some(layer @ (Layer::Company | Layer::Project)) = target.layer() {
            return self.not_for_layer(layer, &shown);
        }
        let nearest = self.nearest(&shown);
        let guess = match (&built_in_targets_with(typed)[..], &nearest) {
            ([], None) => String::new(),
            ([], Some(key)) => format!("; did you mean `{key}`?"),
            ([other], _) => format!(", but the target {other} has"),
            (others, _) => format!(", but the targets {} have", others.join(" and ")),
        };
        Error::new(Code::UnknownKey, format!("{target} has no setting `{shown}`{guess}"))
            .with_hint("search the settings for the key, and check the target")
            .with_problem(typed, nearest)
    }

    fn not_for_layer(&self, layer: Layer, typed: &str) -> Error {
        let keys = self.keys.keys().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        Error::new(
            Code::UnknownKey,
            format!("a {layer}'s file has no setting `{typed}`, only {keys}"),
        )
        .with_hint("any other setting is a person's own")
        .with_problem(typed, self.nearest(typed))
    }

    /// The key most like `typed`, to suggest and never to substitute.
    fn nearest(&self, typed: &str) -> Option<String> {
        let key: Key = typed.parse().unwrap_or_default();
        let typed = comparable(typed);
        let last_segment = key.segments().last().map(|last| comparable(last)).unwrap_or_default();
        let mut best = None;
        let mut best_score = f64::MIN;
        for (pattern, entry) in &self.keys {
            let written = pattern.to_string();
            let by_tail =
                0.7 * likeness(&last_segment, written.rsplit('.').next().unwrap_or_default());
            let by_aliases =
                entry.aliases.iter().map(|alias| 0.95 * likeness(&typed, &alias.to_string()));
            let by_entry = by_aliases.fold(by_tail, f64::max);
            // What a placeholder took over from the typed key is no evidence for it.
            let most_by_whole = 0.3 + likeness(&typed, &written);
            for candidate in self.candidates(pattern, entry, &key) {
                let score =
                    likeness(&typed, &comparable(&candidate)).min(most_by_whole).max(by_entry);
                if score > best_score {
                    best = Some(candidate);
                    best_score = score;
                }
            }
        }
        best
    }

    /// The spellings of an entry's key that could be suggested for `typed`.
    fn candidates(&self, pattern: &Pattern, entry: &Entry, typed: &Key) -> Vec<String> {
        if !entry.names().is_empty() {
            let filled = |name| pattern.filled(std::slice::from_ref(name)).to_string();
            return entry.names().iter().map(filled).collect();
        }
        let resembling = pattern.resembling(typed);
        let exists = resembling.parse().is_ok_and(|key| self.find(&key).is_some());
        vec![if exists { resembling } else { pattern.to_string() }]
    }
}

fn built_in_targets_with(typed: &str) -> Vec<&'static str> {
    let Ok(key) = typed.parse() else { return Vec::new() };
    let has_key = |name: &&str| {
        let catalog = name.parse().ok().and_then(|target| Catalog::built_in(&target)?.ok());
        catalog.is_some_and(|catalog| catalog.resolve(&key).is_some())
    };
    Catalog::built_in_names().filter(has_key).collect()
}
