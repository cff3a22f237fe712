//! What `replay`, `doctor` and what-if make of a log that other rules wrote.

use serde_json::{Value, json};

use crate::debugger::forge;
use crate::world::{World, each, shell};

/// Under rules version 1, a sub-agent used its parent's one-time approval three times.
fn written_under_version_1() -> World {
    let world = World::new();
    world.write("old/log.db", include_bytes!("../data/rules-1-reused-approval.db"));
    world
}

#[test]
fn a_difference_under_earlier_rules_is_listed_and_is_no_failure() {
    let world = written_under_version_1();
    let (status, output, _) = world.run("replay --home ../old");
    assert_eq!(status, 0);
    insta::assert_snapshot!("outdated", output);

    let replayed: Value = world.run("replay --json --home ../old").1.parse().unwrap();
    assert_eq!(replayed["difference"], Value::Null);
    assert_eq!(replayed["outdated_count"], 2);
    assert_eq!(each(&replayed["outdated"], "rules_version"), json!([1, 1]));

    let (status, output, _) = world.run("doctor --home ../old");
    assert!(status == 0 && output.contains("2 would be decided differently today"), "{output}");
}

#[test]
fn what_if_shows_only_what_the_supposition_changes() {
    let world = written_under_version_1();
    let what_if = |with: &str| world.run(&format!("replay --home ../old --with '{with}'")).1;
    assert_eq!(what_if("permissions.network=none"), "");
    insta::assert_snapshot!("what_if", what_if("permissions.read_only+=shell:make"));
}

#[test]
fn a_difference_under_todays_or_later_rules_is_a_failure() {
    for (version, status, says) in [
        (r#","rules_version":2"#, 1, "shows what it rests on"),
        (r#","rules_version":999"#, 1, "upgrade"),
        (r#","rules_version":1"#, 0, "would be decided differently today"),
        ("", 0, "would be decided differently today"),
    ] {
        let today = format!(r#","rules_version":{}"#, assent_core::model::RulesVersion::CURRENT);
        let version = version.replace(r#","rules_version":2"#, &today);
        for forged_tag in [false, true] {
            let world = World::new();
            let session = world.start(json!({}));
            let turn = world.turn(&session)["seq"].as_u64().unwrap();
            let receipt = world.check(&session, shell("make"))["seq"].as_u64().unwrap();
            let (seq, old, new) = if forged_tag {
                (turn, "foreground", "fleet_preferred")
            } else {
                (receipt, r#""verdict":"ask""#, r#""verdict":"allow""#)
            };
            forge(&world, seq, old, new);
            forge(&world, seq, &today, &version);
            let replayed = world.run("replay");
            assert!(replayed.0 == status && replayed.1.contains(says), "{version}: {replayed:?}");
            assert_eq!(world.run("doctor").0, status);
        }
    }
}
