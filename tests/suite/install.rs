//! Installing into a host, and uninstalling.

use serde_json::{Value, json};

use crate::world::{CONFIG, World, each};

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
fn a_script_still_gets_codewhales_entries_and_an_install_replaces_them() {
    let world = World::new();
    let output = world.command("install codewhale --json").output().unwrap();
    let printed: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(world.files("codewhale").is_empty());
    world.write(CONFIG, printed["entries"].as_str().unwrap());
    assert!(printed["mcp_command"].is_string());
    assert_eq!(world.run("doctor codewhale").0, 0);

    let (binary, home) = (crate::world::binary(), world.path("home"));
    let command = format!("{} --home {} hook codewhale", binary.display(), home.display());
    let theirs = "[[hooks.hooks]]\nevent = 'turn_end'\ncommand = 'say done'\n";
    let released = format!(
        "[[hooks.hooks]]\nevent = 'tool_call_before'\ncommand = '{command}'\ncontinue_on_error = false\n"
    );
    world.write(CONFIG, format!("{theirs}{released}"));
    assert_eq!(world.run("doctor codewhale").0, 0);
    assert_eq!(world.run("install codewhale --yes").0, 0);
    assert_eq!(world.read(CONFIG).matches("hook codewhale").count(), 4);
    uninstall(&world, "codewhale");
    assert_eq!(world.read(CONFIG).trim_end(), theirs.trim_end());
}

#[test]
fn a_bare_install_takes_every_agent_that_is_there_and_a_bare_uninstall_leaves_nothing() {
    let world = World::with(".gemini/settings.json", "// Mine.\r\n{\r\n  \"ui\": {} // é\r\n}");
    let folders = [".codex", ".config/opencode", ".copilot", ".gemini", ".pi/agent", "codewhale"];
    for folder in folders {
        world.write(&format!("{folder}/mine.md"), "");
    }
    let files = || folders.map(|folder| world.files(folder)).concat();
    let before = files();
    assert_eq!((world.run("install").0, files()), (1, before.clone()));

    let (status, shown) = world.converse("install", &[("[y/N]", "g")]);
    assert!(status == 0 && shown.contains("until you trust them"), "{shown}");
    assert!(shown.contains("Not found on this machine: claude.") && shown.contains("is on."));
    assert!(world.read(".gemini/settings.json").contains("\"ui\": {}, // é\r\n  \"hooks\""));
    let again: Value = serde_json::from_str(&world.run("install --json").1).unwrap();
    assert_eq!(each(&again["hosts"], "seq"), json!([(); 6].to_vec()));

    assert_eq!(world.converse("uninstall", &[("[y/N]", "y")]).0, 0);
    let mut after = files();
    after.retain(|(path, _)| !path.ends_with("config.toml.lock"));
    assert_eq!(after, before);
    assert!(!world.path(".pi/agent/extensions").exists());
    assert_eq!(world.run("replay").0, 0);
}

#[test]
fn one_agents_broken_file_holds_up_no_other() {
    let world = World::with(CLAUDE, "{");
    let (status, shown, error) = world.run("install --yes");
    assert!(
        status == 1 && error.contains("Claude Code") && shown.contains("Installed in CodeWhale")
    );
}

#[test]
fn comments_that_were_added_after_the_install_survive_the_uninstall() {
    const SETTINGS: &str = ".gemini/settings.json";
    let world = World::with(SETTINGS, "{\n  \"ui\": {} // first\n}\n");
    world.run("install gemini --yes");
    world.write(
        SETTINGS,
        world.read(SETTINGS).replace("\"AfterTool\"", "/* second */ \"AfterTool\""),
    );
    uninstall(&world, "gemini");
    let left = world.read(SETTINGS);
    assert!(left.contains("// first") && left.contains("/* second */"), "{left}");
    assert!(!left.contains("assent") && !left.contains("hooks"), "{left}");
    assert_eq!(world.run("settings get --target gemini ui.theme").0, 0);
}

#[test]
fn a_plugin_is_undone_as_any_write_is_and_someone_elses_is_left_alone() {
    const PLUGIN: &str = ".pi/agent/extensions/assent.js";
    let world = World::with(PLUGIN, "export default () => 'my-own-code';");
    let (status, _, error) = world.run("install pi --yes");
    assert!(status == 1 && error.contains("is not Assent's"), "{error}");
    assert!(world.run("uninstall pi").1.contains("not installed"));
    assert!(!world.events().to_string().contains("my-own-code"));

    std::fs::remove_file(world.path(PLUGIN)).unwrap();
    world.run("install pi --yes");
    assert_eq!(world.converse("settings undo --target pi", &[("[y/N]", "y")]).0, 0);
    assert!(!world.path(PLUGIN).exists());
}

#[test]
fn codexs_trust_records_go_even_if_they_are_older_than_the_install() {
    let world = World::new();
    let record = format!("{}:stop:0:0", world.path(".codex/hooks.json").display());
    let config =
        format!("model = 'a'\n\n[hooks.state]\n\n[hooks.state.{record:?}]\ntrusted_hash = 'old'\n");
    world.write(".codex/config.toml", config);
    world.run("install codex --yes");
    uninstall(&world, "codex");
    assert_eq!(world.read(".codex/config.toml").trim_end(), "model = 'a'");
}

#[test]
fn a_users_own_catalog_of_a_newer_hosts_name_goes_on_working() {
    let catalog = "folders = ['~/.gemini']\nfiles = ['settings.json']\n\
        [keys.'ui.hideTips']\nclass = 'ordinary'\ntype = 'bool'\nabout = 'Tips.'";
    let world = World::with("home/catalogs/gemini.toml", catalog);
    assert_eq!(world.run("settings set --target gemini ui.hideTips true").0, 0);
    assert_eq!((world.run("install gemini --yes").0, world.run("doctor gemini").0), (0, 0));
}

#[test]
fn the_managed_files_name_no_home_and_nothing_is_written() {
    let world = World::new();
    let printed: Value = serde_json::from_str(&world.run("install --managed --json").1).unwrap();
    assert_eq!(printed["files"][0]["path"], "/etc/codex/requirements.toml");
    assert!(!printed.to_string().contains("--home") && !world.path(".codex").exists());
    let alone: Value = serde_json::from_str(&world.run("install --managed claude").1).unwrap();
    assert_eq!(alone["hooks"]["PreToolUse"][0]["hooks"][0]["args"], json!(["hook", "claude"]));
    assert_eq!(world.run("install --managed pi").0, 1);
}

#[test]
fn a_secret_in_the_servers_entry_keeps_only_that_in_and_is_said() {
    let world = World::new();
    world.run("install codex pi --yes");
    let config =
        world.read(".codex/config.toml") + "[mcp_servers.assent.env]\nTOK = 'hunter2plainvalue'\n";
    world.write(".codex/config.toml", &config);
    let (status, shown) = world.converse("uninstall", &[("[y/N]", "y")]);
    assert!(
        status == 1 && shown.contains("out of Codex yourself") && shown.contains("out of pi."),
        "{shown}"
    );
    assert_eq!(world.read(".codex/config.toml"), config);
    assert!(
        !world.path(".codex/hooks.json").exists()
            && !world.events().to_string().contains("hunter2")
    );
}
