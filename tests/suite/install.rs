//! Installing into a host, uninstalling, and `doctor`.

use serde_json::{Value, json};

use crate::world::World;

const CLAUDE: &str = ".claude/settings.json";
const THEIRS: &str =
    r#"{"hooks": [{"type": "command", "command": "notify --token 0123456789abcdef my-own-hook"}]}"#;

fn uninstall(world: &World, host: &str) -> String {
    let (status, shown) = world.converse(&format!("uninstall {host}"), &[("[y/N]", "y")]);
    assert_eq!(status, 0, "{shown}");
    shown
}

#[test]
fn twice_is_once_and_uninstall_gives_the_bytes_back_whatever_state_the_log_is_in() {
    let spread = format!(
        "\u{feff}{{\r\n\t\"hooks\": {{\r\n\t\t\"PreToolUse\": [\r\n\t\t\t{THEIRS}\r\n\t\t]\r\n\t}},\r\n\t\"model\":\"a\"\r\n}}"
    );
    let compact = format!(r#"{{"hooks":{{"Stop":[{THEIRS}],"SessionEnd":[{THEIRS},{THEIRS}]}}}}"#);
    for (host, file, text) in [
        ("claude", CLAUDE, &*spread),
        ("claude", CLAUDE, "{}"),
        ("codex", ".codex/hooks.json", &compact),
        ("codex", ".codex/config.toml", "# mine\r\nmodel = 'a'"),
    ] {
        for damage in ["none", "event", "file"] {
            let world = World::with(file, text);
            let install = || world.run(&format!("install {host} --yes"));
            let folder = format!(".{host}");
            let before = world.files(&folder);
            assert!(install().1.contains("\"onFailure\":"));
            let (once, events) = (world.files(&folder), world.events());
            assert!(
                install().1.contains("Already")
                    && (world.files(&folder), world.events()) == (once, events.clone())
            );
            assert!(!events.to_string().contains("my-own-hook"));
            match damage {
                "event" => world.tamper(
                    "UPDATE events SET data = '{}' WHERE seq = 1; DROP TABLE IF EXISTS cache",
                ),
                "file" => {
                    std::fs::remove_dir_all(world.path("home")).unwrap();
                    world.write("home/log.db", "garbage".repeat(999));
                }
                _ => {}
            }
            assert_eq!(uninstall(&world, host).contains("will not be recorded"), damage != "none");
            assert_eq!(world.read(file), text, "{damage}");
            assert!(damage == "file" || world.files(&folder) == before);
        }
    }
}

#[test]
fn what_was_changed_after_the_install_survives_the_uninstall() {
    let world = World::with(CLAUDE, "{\n  \"hooks\": {\n    \"SessionEnd\": []\n  }\n}\n");
    world.run("install claude --yes");
    let mut settings: Value = serde_json::from_str(&world.read(CLAUDE)).unwrap();
    let theirs: Value = serde_json::from_str(THEIRS).unwrap();
    settings["model"] = "b".into();
    settings["hooks"]["PreToolUse"][0]["hooks"]
        .as_array_mut()
        .unwrap()
        .push(theirs["hooks"][0].clone());
    world.write(CLAUDE, format!("{settings:#}"));
    uninstall(&world, "claude");
    assert_eq!(
        world.read(CLAUDE),
        format!(
            "{:#}",
            json!({ "hooks": { "SessionEnd": [], "PreToolUse": [theirs] }, "model": "b" })
        )
    );
    assert!(!world.events().to_string().contains("my-own-hook"));
}

#[test]
fn a_person_is_asked_and_only_a_person_takes_the_hooks_out() {
    let world = World::with(CLAUDE, "{}\n");
    assert_eq!(
        (world.run("install claude").0, world.converse("install claude", &[("[y/N]", "")]).0),
        (1, 1)
    );
    assert_eq!(world.read(CLAUDE), "{}\n");
    assert_eq!(world.converse("install Claude-Code", &[("[y/N]", "y")]).0, 0);
    let installed = world.read(CLAUDE);
    for line in ["uninstall claude --yes", "settings undo --target claude"] {
        assert_eq!((world.run(line).0, world.read(CLAUDE)), (1, installed.clone()), "{line}");
    }
    world.undo("claude");
    assert_eq!(world.read(CLAUDE), "{}\n");
    world.reverse("settings.redo", json!({ "target": "claude" })).unwrap();
    assert_eq!(world.read(CLAUDE), installed);
}

#[test]
fn a_broken_file_and_a_server_of_the_persons_own_are_left_alone() {
    for text in ["{\n  \"model\": \"a\",\n}", r#"{"hooks": []}"#, r#"{"hooks": {"PreToolUse": 1}}"#]
    {
        let world = World::with(CLAUDE, text);
        assert_eq!((world.run("install claude --yes").0, world.read(CLAUDE)), (1, text.into()));
    }
    let theirs = "[mcp_servers.assent]\ncommand = 'other'\n";
    let world = World::with(".codex/config.toml", theirs);
    assert!(world.run("install codex --yes").1.contains("codex mcp add"));
    uninstall(&world, "codex");
    assert_eq!(world.read(".codex/config.toml"), theirs);
}

#[test]
fn doctor_names_each_fault_of_the_wiring_and_the_log() {
    let world = World::new();
    assert_eq!((world.run("doctor").0, world.run("doctor claude").0), (0, 1));
    world.run("install claude --yes");
    let good = world.read(CLAUDE);
    assert_eq!(world.run("doctor").0, 0);
    for (text, fault) in [
        (good.replace("\"block\"", "\"continue\""), "missing or changed: PreToolUse"),
        (good.replace("/assent --home", "/gone --home"), "not there"),
        (good.replacen('{', "{\"disableAllHooks\": true,", 1), "every hook off"),
        (good.replace("]", ""), "cannot be read"),
        (good.replacen('{', "{\"cleanupPeriodDays\": \"90\",", 1), "may ignore the whole file"),
        ("{}".into(), "not installed"),
    ] {
        world.write(CLAUDE, text);
        let (status, shown, _) = world.run("doctor");
        assert!(
            status == 1 && shown.split_whitespace().collect::<Vec<_>>().join(" ").contains(fault),
            "{shown}"
        );
    }
    world.write(CLAUDE, good);
    world.write("project/.claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    assert_eq!(world.run("doctor").0, 1);
    world.run("install codex --yes");
    assert!(world.run("doctor codex").1.contains("until you trust them"));
    world.tamper("UPDATE events SET actor = 'person:cli' WHERE seq = 1");
    assert!(world.run("doctor").1.contains("damaged at event 1"));
}

#[test]
fn codewhales_entries_are_printed_and_doctor_knows_them() {
    let world = World::new();
    let printed: Value = serde_json::from_str(&world.run("install codewhale --json").1).unwrap();
    assert!(world.files("codewhale").is_empty());
    world.write(crate::world::CONFIG, printed["entries"].as_str().unwrap());
    assert_eq!(world.run("doctor codewhale").0, 0);
}
