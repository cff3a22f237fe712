//! Plainly worded wishes find their keys. The wishes are model-written and model-labelled.

use assent_core::Target;
use assent_core::catalog::Catalog;
use assent_core::model::Config;
use assent_core::settings::TargetFiles;
use assent_core::view::SettingsReader;

/// The keys that a search finds while the target has no files, best first.
fn search(target: &str, query: &str) -> Vec<String> {
    let target: Target = target.parse().unwrap();
    let catalog = Catalog::built_in(&target).unwrap().unwrap();
    let files = TargetFiles { target, catalog, folder: "/".into(), contents: Default::default() };
    let reader = SettingsReader { config: &Config::default(), files: &files, live: None };
    reader.search(query).into_iter().map(|setting| setting.key).collect()
}

#[test]
fn search_ranks_by_key_alias_and_description() {
    for (query, first) in [
        ("model", "default_text_model"),
        ("show me the thinking", "show_thinking"),
        ("a cheaper model for sub-agents", "subagents.default_model"),
        ("language", "locale"),
        ("dark colours", "theme"),
        ("telemtry", "telemetry"),
        ("dark", "theme"),
    ] {
        assert_eq!(search("codewhale", query)[0], first, "{query}");
    }
    assert!(search("assent", "zebra").is_empty());
}

#[test]
fn nine_wishes_in_ten_have_their_key_in_the_top_five() {
    for (half, wishes) in [
        ("tuning", include_str!("../data/wishes-tuning.tsv")),
        ("held out", include_str!("../data/wishes-held-out.tsv")),
    ] {
        let all = wishes.lines().count();
        let mut first = 0;
        let mut top = 0;
        for line in wishes.lines() {
            let [target, wish, keys] = line.split('\t').collect::<Vec<_>>()[..] else {
                panic!("{line}")
            };
            let rank =
                search(target, wish).iter().position(|hit| keys.split(' ').any(|key| hit == key));
            first += usize::from(rank == Some(0));
            match rank {
                Some(0..5) => top += 1,
                _ => println!("missed ({half}): {line}: {rank:?}"),
            }
        }
        println!("{half}: of {all} wishes, {top} in the top five and {first} first");
        assert!(all >= 30 && top * 10 >= all * 9, "{half}: {top} of {all}");
    }
}
