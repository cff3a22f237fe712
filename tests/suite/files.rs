//! Writing settings files on a real disk: their bytes, links, modes and locks.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::json;

use crate::world::{CONFIG, OWN, SETTINGS, World, set, unset};

#[test]
fn only_the_changed_bytes_differ_and_undo_returns_them_after_a_restart() {
    let (effort, deny) = (
        || set("reasoning_effort", "max"),
        |verb: &str, item| json!({ "key": "network.deny", verb: [item] }),
    );
    for (before, change, after) in [
        (
            "\u{feff}# c\r\nodd = 1_000\r\nreasoning_effort  =  'low' # why",
            effort(),
            "\u{feff}# c\r\nodd = 1_000\r\nreasoning_effort  =  'max' # why",
        ),
        ("key = \"$TOKEN\"\r\n", effort(), "key = \"$TOKEN\"\r\nreasoning_effort = \"max\"\r\n"),
        (
            "# about tui\n[tui]\na = 1",
            effort(),
            "reasoning_effort = \"max\"\n\n# about tui\n[tui]\na = 1",
        ),
        ("#:schema x\n[tui]\n", effort(), "#:schema x\nreasoning_effort = \"max\"\n\n[tui]\n"),
        (
            "features.mcp = true\nb = 1\n[t]\n",
            set("features.web_search", false),
            "features.mcp = true\nfeatures.web_search = false\nb = 1\n[t]\n",
        ),
        (
            "features = { mcp = true }\n",
            set("features.web_search", false),
            "features = { mcp = true, web_search = false }\n",
        ),
        (
            "[subagents.models]\na = 'b'",
            set("subagents.enabled", false),
            "[subagents.models]\na = 'b'\n\n[subagents]\nenabled = false",
        ),
        (
            "[stream] # s\n\n[t]\n",
            set("stream.max_resumes", 1),
            "[stream] # s\nmax_resumes = 1\n\n[t]\n",
        ),
        (
            "# above\nverbosity = 'normal' # beside\nb = 1\n",
            unset("verbosity"),
            "# above\n# beside\nb = 1\n",
        ),
        ("a = 1\r\nverbosity = 'normal'", unset("verbosity"), "a = 1"),
        ("a = 1\n\n[stream]\n# kept\nmax_resumes = 1\n", unset("stream"), "a = 1\n# kept\n"),
        (
            "[network]\ndeny = [\n  'a', # first\n]\n",
            deny("add", "b"),
            "[network]\ndeny = [\n  'a', # first\n  'b',\n]\n",
        ),
        (
            "[network]\ndeny = [\n  'a', # first\n  'b'\n]\n",
            deny("remove", "b"),
            "[network]\ndeny = [\n  'a' # first\n]\n",
        ),
        (
            "network.deny = [\n  # A\n  'a',\n  'b', # B\n]",
            set("network.deny", json!(["z", "a", "b"])),
            "network.deny = [\n  'z',\n  # A\n  'a',\n  'b', # B\n]",
        ),
        ("network.deny = ['a', 'b', 'c']\n", deny("remove", "b"), "network.deny = ['a', 'c']\n"),
    ] {
        let mut world = World::with(CONFIG, before);
        world.apply("codewhale", change);
        assert_eq!(world.read(CONFIG), after);
        world.restart();
        world.undo("codewhale");
        assert_eq!(world.read(CONFIG), before);
        assert!(world.events_of("outside_edit_seen").is_empty());
    }
}

#[test]
fn rules_are_added_and_removed_as_tables() {
    let (file, first) =
        ("codewhale/permissions.toml", "# mine\n[[rules]]\ntool = 'a'\nfuture = 1\n");
    let world = World::with(file, first);
    let rule = json!({ "tool": "shell", "action": "deny" });
    world.apply("codewhale", json!({ "key": "rules", "add": [rule] }));
    assert_eq!(
        world.read(file),
        format!("{first}\n[[rules]]\ntool = \"shell\"\naction = \"deny\"\n")
    );
    world.apply("codewhale", json!({ "key": "rules", "remove": [rule] }));
    assert_eq!(world.read(file), first);

    world.write(file, "# one\n[[rules]]\ntool = 'a' # why\n\n# two\n[[rules]]\ntool = 'b'\n");
    world.apply(
        "codewhale",
        set("rules", json!([{ "tool": "a", "action": "deny" }, { "tool": "b" }])),
    );
    assert_eq!(
        world.read(file),
        "# one\n[[rules]]\ntool = 'a' # why\naction = \"deny\"\n\n# two\n[[rules]]\ntool = 'b'\n"
    );
}

#[test]
fn with_no_change_there_is_no_write() {
    let world = World::with(CONFIG, "verbosity = 'concise'\n");
    world.call(
        "settings.set",
        json!({ "target": "codewhale", "changes": [set("verbosity", "concise"), unset("theme")] }),
    );
    assert_eq!(world.files("codewhale").len(), 1);
    assert!(world.events_of("write_began").is_empty());
    world.refused("nothing_to_undo", "settings.undo", json!({ "target": "codewhale" }));
}

#[test]
fn links_and_the_files_mode_survive() {
    let world = World::with("dotfiles/real.toml", "verbosity = 'normal'\n");
    fs::set_permissions(world.path("dotfiles/real.toml"), Permissions::from_mode(0o640)).unwrap();
    symlink("real.toml", world.path("dotfiles/link.toml")).unwrap();
    symlink("../dotfiles/link.toml", world.path(CONFIG)).unwrap();
    world.apply("codewhale", set("verbosity", "concise"));
    assert_eq!(world.read("dotfiles/real.toml"), "verbosity = 'concise'\n");
    world.undo("codewhale");
    assert_eq!(world.read("dotfiles/real.toml"), "verbosity = 'normal'\n");
    assert!(world.path(CONFIG).is_symlink() && world.path("dotfiles/link.toml").is_symlink());
    assert_eq!(fs::metadata(world.path(CONFIG)).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_file_that_cannot_be_used_is_refused_clearly_and_left_alone() {
    type Spoil = fn(&World);
    let cases: [(Spoil, &str, &str); 7] = [
        (|world| symlink("config.toml", world.path(CONFIG)).unwrap(), "bad_file", "symbolic links"),
        (
            |world| {
                fs::set_permissions(world.path("codewhale"), Permissions::from_mode(0o555)).unwrap()
            },
            "io",
            "is read-only",
        ),
        (|world| world.write(CONFIG, "a = 1\r\nb = = 2\r\n"), "bad_file", "line 2, column 5"),
        (|world| world.write(CONFIG, b"\xff\xfea\0"), "bad_file", "not UTF-8"),
        (|world| world.write(CONFIG, "#".repeat((4 << 20) + 1)), "too_large", "4 MiB"),
        (
            |world| world.write(CONFIG, format!("a = {}{}", "[".repeat(70), "]".repeat(70))),
            "bad_file",
            "64 levels",
        ),
        (|world| world.write(CONFIG, "stream = 5"), "bad_file", "`stream` is a value"),
    ];
    for (spoil, code, cause) in cases {
        let world = World::new();
        spoil(&world);
        let before = world.files("codewhale");
        let message = world.refused(
            code,
            "settings.set",
            json!({ "target": "codewhale", "changes": [set("stream.max_resumes", 1)] }),
        );
        assert!(message.contains(cause), "{message}");
        assert!(world.files("codewhale") == before && world.events_of("write_began").is_empty());
        world.apply("assent", set("subagents.max_depth", 1));
    }
}

#[test]
fn a_card_whose_file_broke_is_refused_and_stays_open() {
    let world = World::with(SETTINGS, "theme = 'a'\n");
    let answer = json!({ "proposal": world.propose(&world.start(json!({})), json!([set("theme", "b")]))["proposal"], "apply_all": true });
    world.write(SETTINGS, "theme = 'a'\n[oops\n");
    assert!(
        world.refused("bad_file", "proposal.decide", answer.clone()).contains("line 2, column 6")
    );
    assert_eq!(world.read(SETTINGS), "theme = 'a'\n[oops\n");
    world.write(SETTINGS, "theme = 'a'\n");
    assert_eq!(world.call("proposal.decide", answer)["rows"][0]["outcome"], "applied");
}

#[test]
fn two_processes_apply_while_a_reader_always_finds_a_whole_file() {
    let world = World::with(CONFIG, "# mine\n");
    std::thread::scope(|scope| {
        let world = &world;
        let writers = ["a", "b"].map(|name| {
            scope.spawn(move || {
                (0..15).for_each(|n| {
                    assert_eq!(
                        world
                            .run(&format!(
                                "settings set --target codewhale providers.{name}{n}.model m"
                            ))
                            .0,
                        0
                    )
                })
            })
        });
        while writers.iter().any(|writer| !writer.is_finished()) {
            let text = world.read(CONFIG);
            assert!(text.starts_with("# mine\n") && text.parse::<toml_edit::DocumentMut>().is_ok());
        }
    });
    assert_eq!(world.read(CONFIG).matches("model = \"m\"").count(), 30);
    assert!(world.events_of("outside_edit_seen").is_empty());
}

#[test]
fn the_home_is_private() {
    let world = World::new();
    world.apply("assent", set("subagents.max_depth", 1));
    let mode = |file| fs::metadata(world.path(file)).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode("home"), 0o700);
    assert_eq!(
        [OWN, "home/log.db", "home/log.db-wal", "home/digest.key", "home/lock"].map(mode),
        [0o600; 5]
    );
}

#[test]
fn absence_is_restored_as_absence() {
    let world = World::new();
    world.call("settings.set", json!({ "target": "codewhale", "changes": [set("theme", "A"), set("verbosity", "concise")] }));
    world.undo("codewhale");
    assert!(!world.path(SETTINGS).exists() && !world.path(CONFIG).exists());
    world.call("settings.redo", json!({ "target": "codewhale" }));
    assert_eq!(world.read(SETTINGS), "theme = \"A\"\n");
}
