//! The shapes of credentials in free text.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use regex_lite::Regex;

/// Each pattern's one group is the secret. A `$REFERENCE` or `<placeholder>` is none.
/// Its cues are lower-case pieces of which a match holds at least one: most text needs no regex built.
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
        r"(?i)(?:(?:api|access|secret)[_-]?key|token|secret|passw(?:or)?d|cookie|authorization)(?:\s*:|\s+=)\s*(?:token\s+)?((?:[\w.+/=-]{6,}\d|[\w.+/=-]*\d[\w.+/=-]{6})[\w.+/=-]*)",
    ),
    (
        &["key", "token", "secret", "passw", "curl", "mysql", "sshpass"],
        r#"(?i)(?:--[\w-]*(?:api[_-]?key|token|secret|password)\s+["']?|\bcurl\b[^|;&]*\s(?:-u|--user)\s+["']?[^\s:]+:|\bmysql\w*\s(?:[^|;&]*\s)?(?-i:-p)["']?|\bsshpass\s+-p\s*["']?)([^\s"'&;$<*-][^\s"';]{5,})"#,
    ),
];

static COMPILED: [OnceLock<Option<Regex>>; PATTERNS.len()] =
    [const { OnceLock::new() }; PATTERNS.len()];

/// Finds every pattern's cues in one pass.
struct CueFinder {
    finder: AhoCorasick,
    /// For each cue, the index of its pattern.
    patterns: Vec<usize>,
}

static CUE_FINDER: LazyLock<Option<CueFinder>> = LazyLock::new(|| {
    let mut all_cues = Vec::new();
    let mut patterns = Vec::new();
    for (index, (cues, _)) in PATTERNS.iter().enumerate() {
        for cue in *cues {
            all_cues.push(cue);
            patterns.push(index);
        }
    }
    // The other kinds take longer to build than a short-lived process would save.
    let finder = AhoCorasick::builder()
        .ascii_case_insensitive(true)
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .build(all_cues);
    Some(CueFinder { finder: finder.ok()?, patterns })
});

/// For each pattern, whether `text` may match it.
fn suspected_patterns(text: &str) -> [bool; PATTERNS.len()] {
    let Some(CueFinder { finder, patterns }) = &*CUE_FINDER else {
        return [true; PATTERNS.len()];
    };
    let mut suspected = [false; PATTERNS.len()];
    for cue in finder.find_overlapping_iter(text) {
        suspected[patterns[cue.pattern().as_usize()]] = true;
    }
    suspected
}

/// Where `text` holds something that looks like a credential.
pub(super) fn find_credentials(text: &str) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    for (index, suspected) in suspected_patterns(text).into_iter().enumerate() {
        if !suspected {
            continue;
        }
        let (_, pattern) = PATTERNS[index];
        if let Some(regex) = COMPILED[index].get_or_init(|| Regex::new(pattern).ok()) {
            let secrets = regex.captures_iter(text).filter_map(|hit| hit.get(1));
            spans.extend(secrets.map(|secret| secret.range()));
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_compiles() {
        assert!(PATTERNS.iter().all(|(_, pattern)| Regex::new(pattern).is_ok()));
    }
}
