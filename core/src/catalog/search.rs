//! Finding keys by the words of a wish.

use rust_stemmers::{Algorithm, Stemmer};
use strsim::normalized_damerau_levenshtein as likeness;

use super::{Catalog, Entry};
use crate::base::comparable;

const MOST_WORDS: usize = 64;

/// Words that say nothing of which key is meant.
const FILLER: &str = "a about am an and any anything are at be been but by can could d did do does doesn don dont \
    for from get give had has have how i if im in into is isn it its just keep let like ll m make me much my need no \
    not of off on or our please really s set should shouldn so some stop stuff t than that the their them then there \
    these they thing things this to too turn up us use ve want was way we what when where which while why will with won \
    would you your";

/// The stems of a text's words. `sub-agents` and `subAgents` count as `sub`, `agent` and `subagent`.
fn stems(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    for compound in text.split(|c: char| !c.is_alphanumeric() && c != '-') {
        let parted = with_dashes_for_capitals(compound);
        if parted.contains('-') {
            words.push(parted.replace('-', ""));
        }
        words.extend(parted.split('-').map(str::to_owned));
    }
    let stemmer = Stemmer::create(Algorithm::English);
    words.retain(|word| !word.is_empty() && !FILLER.split(' ').any(|filler| filler == word));
    words.iter().map(|word| stemmer.stem(word).into_owned()).collect()
}

/// `subAgents` as `sub-agents`.
fn with_dashes_for_capitals(compound: &str) -> String {
    let mut parted = String::new();
    for (at, c) in compound.char_indices() {
        if c.is_uppercase() && compound[..at].ends_with(char::is_lowercase) {
            parted.push('-');
        }
        parted.extend(c.to_lowercase());
    }
    parted
}

/// 1 for the same stem, less for a shared beginning or a slip of the hand.
fn closeness(wanted: &str, among: &[String]) -> f64 {
    let one = |word: &String| match word.len().min(wanted.len()) {
        _ if word == wanted => 1.0,
        4.. if word.starts_with(wanted) || wanted.starts_with(word.as_str()) => 0.5,
        5.. if word.len().abs_diff(wanted.len()) < 3 && likeness(word, wanted) >= 0.8 => 0.4,
        _ => 0.0,
    };
    among.iter().map(one).fold(0.0, f64::max)
}

/// How well each wanted stem fits an entry: best in its key, then in an alias, then in the rest.
fn fits(key: &str, entry: &Entry, wanted: &[String]) -> Vec<f64> {
    let aliases: Vec<_> = entry.aliases.iter().map(ToString::to_string).collect();
    let literal: Vec<_> = key.split('.').filter(|segment| !segment.starts_with('<')).collect();
    let fields = [
        (1.4, stems(&literal.join(" "))),
        (1.2, stems(&aliases.join(" "))),
        (1.0, stems(&entry.about)),
        (1.0, stems(&entry.words)),
        (0.8, stems(&[entry.values.join(" "), entry.names().join(" ")].join(" "))),
    ];
    let best = |word: &String| {
        fields.iter().map(|(weight, among)| weight * closeness(word, among)).fold(0.0, f64::max)
    };
    // Between equal hits, the key with fewer other words is the likelier one.
    let brevity = 1.0 - 0.02 * fields[0].1.len().min(10) as f64;
    wanted.iter().map(|word| best(word) * brevity).collect()
}

/// A key that is typed exactly comes before any that only fits, and before one with that alias.
fn naming_bonus(key: &str, entry: &Entry, typed: &str) -> f64 {
    let is_key = comparable(key) == typed;
    let is_alias = entry.aliases.iter().any(|alias| comparable(&alias.to_string()) == typed);
    2_000.0 * f64::from(is_key) + 1_000.0 * f64::from(is_alias)
}

fn distinct_stems(query: &str) -> Vec<String> {
    let mut stems = stems(&query[..query.floor_char_boundary(4_096)]);
    stems.truncate(MOST_WORDS);
    stems.sort();
    stems.dedup();
    stems
}

impl Catalog {
    /// The entries that fit, best first. A word counts for more the fewer entries it fits.
    /// An empty query gives them all.
    pub fn search(&self, query: &str) -> Vec<(String, &Entry)> {
        let typed = comparable(query);
        let wanted = distinct_stems(query);
        let all: Vec<_> =
            self.entries().map(|(key, entry)| (fits(&key, entry, &wanted), key, entry)).collect();
        let rarity = |index: usize| {
            let holders: f64 = all.iter().map(|(fits, ..)| fits[index].min(1.0)).sum();
            (1.0 + all.len() as f64 / (holders + 1.0)).ln()
        };
        let weights: Vec<_> = (0..wanted.len()).map(rarity).collect();

        let mut hits = Vec::new();
        for (fits, key, entry) in all {
            let by_words: f64 = fits.iter().zip(&weights).map(|(fit, weight)| fit * weight).sum();
            let score = naming_bonus(&key, entry, &typed) + by_words;
            if score > 0.0 || typed.is_empty() {
                hits.push((score, key, entry));
            }
        }
        hits.sort_by(|(a, ..), (b, ..)| b.total_cmp(a));
        hits.into_iter().map(|(_, key, entry)| (key, entry)).collect()
    }
}
