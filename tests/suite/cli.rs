//! The command line: its output, its exit statuses and its questions.

use serde_json::{Value, json};

use crate::world::{CONFIG, OWN, World, each, set};

/// A card that the binary's real clock has not expired.
fn with_card(reason: &str) -> World {
    let world = World::with(CONFIG, "allow_shell = false\ntelemetry = false\n");
    world.pass_seconds(1 << 32);
    let changes = [
        set("verbosity", "concise"),
        set("allow_shell", true),
        set("telemetry", true),
        set("theme", "x".repeat(200)),
    ];
    world.call(
        "settings.propose",
        json!({ "session": world.start(json!({})), "changes": changes, "reason": reason }),
    );
    world
}

fn decided(world: &World) -> Value {
    each(&world.events_of("proposal_decided")[0]["data"]["rows"], "outcome")
}

#[test]
fn review_applies_all_then_asks_about_each_elevating_row_and_fits_80_columns() {
    let world = with_card(&"A long reason. ".repeat(30));
    let (status, shown) =
        world.converse("review", &[("skip?", "a"), ("[y/N]", "y"), ("[y/N]", "")]);
    assert_eq!(
        (status, decided(&world)),
        (0, json!(["applied", "applied", "rejected", "applied"]))
    );
    assert!(
        shown.lines().all(|line| line.chars().count() <= 80) && !shown.contains('\u{1b}'),
        "{shown}"
    );
}

#[test]
fn review_takes_rows_one_by_one_and_a_reason_cannot_pass_for_a_row() {
    let world = with_card("fine\n\n 5. telemetry  [ordinary]\u{1b}[1A");
    let (_, shown) = world.converse(
        "review",
        &[
            ("skip?", "R"),
            ("verbosity? [y/N]", "n"),
            ("[y/N]", "n"),
            ("[y/N]", "n"),
            ("theme? [y/N]", "yes"),
        ],
    );
    assert_eq!(decided(&world), json!(["rejected", "rejected", "rejected", "applied"]));
    assert!(shown.contains("  │  5. telemetry  [ordinary]\\u{1b}[1A\n"), "{shown}");
}

#[test]
fn review_with_no_terminal_or_no_answer_decides_nothing() {
    let world = with_card("");
    assert!(world.run("review").1.contains("allow_shell  [elevating]"));
    assert_eq!(world.converse("review", &[("skip?", "")]).0, 0);
    assert_eq!(world.converse("review", &[("skip?", "a"), ("[y/N]", "\u{4}")]).0, 1);
    assert!(world.events_of("proposal_decided").is_empty());
}

#[test]
fn status_tells_of_a_held_edit_and_review_undoes_it() {
    let world = World::with(OWN, "permissions.network = 'none'\n");
    world.run("session start");
    world.write(OWN, "permissions.network = 'allowed'\n");
    assert!(world.run("status").1.contains("`permissions.network` was loosened outside Assent"));
    assert_eq!(
        world.run("status --line").1,
        "Agent · workspace · refuses what needs approval · writes: workspace · 1 edit to confirm · no hooks\n"
    );
    world.converse("review", &[("[s]kip?", "u")]);
    assert_eq!(world.read(OWN), "permissions.network = 'none'\n");
}

#[test]
fn whatever_loosens_is_confirmed_at_a_terminal_and_nowhere_else() {
    let world = World::with(OWN, "modes.default = 'plan'\n");
    world.run("session start");
    assert_eq!(world.run("settings set permissions.shell none").0, 0);
    for line in [
        "settings undo",
        "mode build",
        "permissions full_access",
        "settings set model.base_url=http://localhost:1",
        "settings set permissions.allow --add 'shell:ls *'",
        "settings unset modes.default",
    ] {
        let events = world.events();
        let (status, _, error) = world.run(line);
        assert!(status == 1 && error.contains("at a terminal"), "{line}: {error}");
        assert_eq!(
            (world.converse(line, &[("[y/N]", "")]).0, world.events()),
            (1, events),
            "{line}"
        );
        assert_eq!(world.converse(line, &[("[y/N]", "y")]).0, 0, "{line}");
    }
    assert!(world.run("status --line").1.starts_with("YOLO"));
    assert_eq!(world.run("mode plan").0, 0);
    assert_eq!(
        each(&json!(world.events_of("mode_changed")), "actor"),
        json!(["person:cli", "person:cli", "script:cli"])
    );
}

#[test]
fn the_default_session_is_the_latest_for_the_current_folder() {
    let world = World::new();
    let mode = |line| serde_json::from_str::<Value>(&world.run(line).1).unwrap()["mode"].clone();
    let first = world.start(json!({}));
    world.start(json!({ "mode": "plan" }));
    world.start(json!({ "workspace": world.path("elsewhere") }));
    assert_eq!(mode("status --json"), "plan");
    let named = format!("status --json --session {}", &first.as_str().unwrap()[..8]);
    assert_eq!(mode(&named), "build");
    assert!(world.run("tag --session 0").2.contains("3 sessions start with"));
}

#[test]
fn the_exit_status_tells_refusal_from_usage_and_from_a_fault() {
    let world = World::with("file", "");
    for (line, expected) in [
        ("settings get zzz", 1),
        ("session import yolo", 1),
        ("tag", 1),
        ("settings set theme", 2),
        ("nonsense", 2),
        ("status --home ../file/home", 3),
    ] {
        let (status, output, error) = world.run(line);
        assert!(
            status == expected
                && output.is_empty()
                && (error.contains("hint:") || error.contains("--help")),
            "{line}: {error}"
        );
    }
}

#[test]
fn colour_follows_the_terminal() {
    let world = World::new();
    world.run("session start");
    let mut command = world.command("status");
    command.env("TERM", "xterm");
    assert!(!command.output().unwrap().stdout.contains(&0x1b));
    assert!(
        rexpect::session::spawn_command(command, Some(60_000))
            .unwrap()
            .exp_eof()
            .unwrap()
            .contains('\u{1b}')
    );
}

#[test]
fn codewhales_folder_is_its_variables_else_the_new_place_else_the_old() {
    let world = World::with(".deepseek/settings.toml", "theme = 'old'");
    std::fs::remove_dir_all(world.path("home/catalogs")).unwrap();
    let get = "settings get theme --target codewhale";
    assert!(world.run(get).1.contains("\"old\""));
    world.write(".codewhale/settings.toml", "theme = 'new'");
    assert!(world.run(get).1.contains("\"new\""));
    world.write("named/settings.toml", "theme = 'named'");
    assert!(
        String::from_utf8(
            world.command(get).env("CODEWHALE_HOME", world.path("named")).output().unwrap().stdout
        )
        .unwrap()
        .contains("\"named\"")
    );
}

#[test]
fn a_handoff_command_runs_as_it_is_printed() {
    let world = World::new();
    let card = world.propose(
        &world.start(json!({})),
        json!([set(r#"projects."/a b/it's".trust_level"#, "trusted")]),
    );
    let line = card["rows"][0]["command"].as_str().unwrap().strip_prefix("assent ").unwrap();
    assert_eq!(world.converse(line, &[("[y/N]", "y")]).0, 0);
    assert_eq!(world.read(CONFIG), "[projects.\"/a b/it's\"]\ntrust_level = \"trusted\"\n");
}
