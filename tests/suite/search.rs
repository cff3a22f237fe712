//! Plainly worded wishes find their keys. The wishes are model-written and model-labelled.

use serde_json::json;

use crate::world::World;

#[test]
fn nine_wishes_in_ten_have_their_key_in_the_top_five() {
    let world = World::new();
    for (half, wishes) in [
        ("tuning", include_str!("../data/wishes-tuning.tsv")),
        ("held out", include_str!("../data/wishes-held-out.tsv")),
    ] {
        let (mut first, mut top, all) = (0, 0, wishes.lines().count());
        for line in wishes.lines() {
            let [target, wish, keys] = line.split('\t').collect::<Vec<_>>()[..] else {
                panic!("{line}")
            };
            let found = world.call("settings.search", json!({ "target": target, "query": wish }))["settings"].clone();
            let rank = found
                .as_array()
                .unwrap()
                .iter()
                .position(|hit| keys.split(' ').any(|key| hit["key"] == key));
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
