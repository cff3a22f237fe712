//! Suggesting a key that is like a mistyped one.

use strsim::normalized_damerau_levenshtein as likeness;

use super::Catalog;
use crate::key::Key;
use crate::words::fold;
use crate::{Code, Error, Target};

impl Catalog {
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
