use serde_json::{Value, json};

use crate::world::{CONFIG, OWN, SETTINGS, World, each, set, unset};

const RULES: &str = "codewhale/permissions.toml";

#[test]
fn class_belongs_to_the_change() {
    let add = |key, item: Value| json!({ "key": key, "add": [item] });
    let remove = |key, item: Value| json!({ "key": key, "remove": [item] });
    let deny_rule = "[[rules]]\ntool = 'shell'\naction = 'deny'\n";
    let (ordinary, elevating, handoff) = ("ordinary", "elevating", "handoff");
    for (file, text, change, class) in [
        (CONFIG, "", set("allow_shell", false), ordinary),
        (CONFIG, "", set("allow_shell", true), elevating),
        (CONFIG, "allow_shell = false", unset("allow_shell"), elevating),
        (CONFIG, "telemetry = false", unset("telemetry"), elevating),
        (CONFIG, "", set("approval_policy", "never"), ordinary),
        (CONFIG, "approval_policy = 'never'", set("approval_policy", "ask"), elevating),
        (CONFIG, "approval_policy = 'never'", unset("approval_policy"), elevating),
        (CONFIG, "approval_policy = 'auto'", unset("approval_policy"), ordinary),
        (CONFIG, "approval_policy = 'untrusted'", set("approval_policy", "on-request"), ordinary),
        (CONFIG, "approval_policy = 'newer'", set("approval_policy", "on-request"), elevating),
        (
            CONFIG,
            "sandbox_mode = 'external-sandbox'",
            set("sandbox", "danger-full-access"),
            ordinary,
        ),
        (CONFIG, "approval_policy = 'on-request'", unset("approval_policy"), elevating),
        (CONFIG, "sandbox_mode = 'workspace-write'", unset("sandbox_mode"), elevating),
        (CONFIG, "", set("features.exec_policy", false), elevating),
        (CONFIG, "", set("notes_path", "notes.md"), elevating),
        (CONFIG, "", add("network.allow", json!("a.test")), elevating),
        (CONFIG, "", add("network.deny", json!("a.test")), ordinary),
        (CONFIG, "network.deny = ['a.test']", remove("network.deny", json!("a.test")), elevating),
        (CONFIG, "network.deny = ['a.test']", unset("network"), elevating),
        (CONFIG, "", set("network", json!({ "default": "deny" })), ordinary),
        (
            CONFIG,
            "",
            set("providers.x", json!({ "model": "m", "base_url": "https://a.test" })),
            handoff,
        ),
        (CONFIG, "[projects.a]\ntrust_level = 'trusted'", unset("projects"), handoff),
        (CONFIG, "", set("hooks.enabled", true), handoff),
        (CONFIG, "", set("profiles.work.allow_shell", true), elevating),
        (CONFIG, "", set("profiles.work.verbosity", "concise"), ordinary),
        (
            CONFIG,
            "sandbox_mode = 'read-only'",
            set("profiles.work.sandbox_mode", "workspace-write"),
            elevating,
        ),
        (CONFIG, "", set("subagents.models.review", "small"), ordinary),
        (SETTINGS, "default_mode = 'plan'", set("default_mode", "Act"), elevating),
        (SETTINGS, "default_mode = 'yolo'", set("default_mode", "agent"), ordinary),
        (SETTINGS, "", set("permissions", "bypass"), elevating),
        (SETTINGS, "permission_posture = 'full-access'", set("approval_policy", "auto"), elevating),
        (RULES, "", add("rules", json!({ "tool": "shell" })), ordinary),
        (RULES, "", add("rules", json!({ "tool": "shell", "action": "allow" })), elevating),
        (RULES, deny_rule, set("rules", json!([{ "tool": "shell", "action": "ask" }])), elevating),
        (
            RULES,
            "[[rules]]\ntool = 'shell'\n",
            set("rules", json!([{ "tool": "shell", "action": "deny" }])),
            ordinary,
        ),
        (OWN, "", set("permissions.profile", "read_only"), ordinary),
        (OWN, "", set("permissions.profile", "full_access"), elevating),
        (OWN, "profiles.mine.network = 'allowed'", set("permissions.profile", "mine"), elevating),
        (OWN, "", set("profiles.unused.shell", "all"), elevating),
        (OWN, "", set("permissions.shell", "all"), ordinary),
        (OWN, "permissions.shell = 'none'", unset("permissions.shell"), elevating),
        (OWN, "", add("modes.plan_dirs", json!("src")), elevating),
        (OWN, "modes.plan_dirs = []", unset("modes.plan_dirs"), elevating),
        (OWN, "", add("permissions.read_only", json!("mcp:a/b")), elevating),
        (OWN, "", add("permissions.trusted_paths", json!("/srv")), handoff),
    ] {
        let world = World::with(file, text);
        let session =
            world.start(json!({ "target": if file == OWN { "assent" } else { "codewhale" } }));
        assert_eq!(
            world.propose(&session, json!([change]))["rows"][0]["class"],
            class,
            "{change} on {text:?}"
        );
    }
}

#[test]
fn a_value_is_read_as_its_type_or_refused_and_never_clamped() {
    let world = World::new();
    for (key, typed, stored) in [
        ("show_thinking", json!("Enabled"), json!(true)),
        ("Calm-Mode", json!(0), json!(false)),
        ("language", json!("ZH-hans"), json!("zh-Hans")),
        ("max_history", json!("1_000"), json!(1000)),
        ("auto_compact_threshold_percent", json!(75), json!(75.0)),
        ("network.deny", json!("['a', \"b\"]"), json!(["a", "b"])),
    ] {
        assert_eq!(world.apply("codewhale", set(key, typed))["rows"][0]["new"], stored);
    }
    assert!(
        world
            .read(SETTINGS)
            .ends_with("max_input_history = 1000\nauto_compact_threshold_percent = 75.0\n")
    );
    for (target, change) in [
        ("codewhale", set("subagents.max_concurrent", 129)),
        ("codewhale", set("subagents.max_depth", 1.5)),
        ("codewhale", set("default_mode", "yolo")),
        ("codewhale", set("approval_policy", "full-access")),
        ("codewhale", set("theme", "a\nb = 1")),
        ("codewhale", set("theme", 5)),
        ("codewhale", set("base_url", "example.com")),
        ("codewhale", set("rules", json!([{ "action": "deny" }]))),
        ("codewhale", json!({ "key": "theme", "add": ["x"] })),
        ("codewhale", json!({ "key": "theme" })),
        ("codewhale", set("mcp_servers.x", json!({ "args": ["a"] }))),
        ("assent", set("permissions.profile", "missing")),
        ("assent", set("permissions.deny", json!(["rm -rf"]))),
    ] {
        world.refused(
            "invalid_value",
            "settings.set",
            json!({ "target": target, "changes": [change] }),
        );
    }
}

#[test]
fn search_ranks_by_key_alias_and_description() {
    let world = World::new();
    for (query, first) in [
        ("model", "default_text_model"),
        ("show me the thinking", "show_thinking"),
        ("a cheaper model for sub-agents", "subagents.default_model"),
        ("language", "locale"),
        ("dark colours", "theme"),
        ("telemtry", "telemetry"),
        ("dark", "theme"),
    ] {
        assert_eq!(
            world.call("settings.search", json!({ "target": "codewhale", "query": query }))["settings"]
                [0]["key"],
            first,
            "{query}"
        );
    }
    assert_eq!(world.call("settings.search", json!({ "query": "zebra" }))["settings"], json!([]));
}

#[test]
fn an_unknown_key_gets_the_nearest_one() {
    let world = World::new();
    for (target, typed, nearest) in [
        ("codewhale", "alow_shell", "allow_shell"),
        ("codewhale", "providers.acme.modle", "providers.acme.model"),
        ("codewhale", "max_depth", "subagents.max_depth"),
        ("codewhale", "subagents.explore_model", "subagents.reviewer_model"),
        ("assent", "subagents.models.explorer", "subagents.models.explore"),
        ("assent", "profiles.workspace.shell", "permissions.shell"),
    ] {
        let error =
            world.try_call("settings.read", json!({ "target": target, "key": typed })).unwrap_err();
        assert_eq!(error["data"]["problems"][0]["nearest"], nearest);
    }
}

#[test]
fn an_mcp_server_is_handed_to_the_programs_own_command() {
    let world = World::new();
    let change = set("mcp_servers.docs", json!({ "command": "npx", "args": ["-y", "a b"] }));
    let card = world.propose(&world.start(json!({})), json!([change]));
    assert_eq!(
        card["rows"][0]["command"],
        "codewhale mcp add docs --command npx '--arg=-y' --arg 'a b'"
    );
    world.refused(
        "denied",
        "settings.set",
        json!({ "target": "codewhale", "changes": [change], "confirm": ["mcp_servers.docs"] }),
    );
}

#[test]
fn the_presets_tighten_freely_and_loosen_row_by_row() {
    let world = World::new();
    world.call("settings.preset", json!({ "name": "Locked_Down" }));
    let start = || world.state(&world.start(json!({})));
    assert_eq!([&start()["label"], &start()["capabilities"]["network"]], ["Plan", "none"]);
    let error = world
        .try_call("settings.preset", json!({ "name": "autonomous", "confirm": ["modes.default"] }))
        .unwrap_err();
    assert_eq!(error["data"]["problems"].as_array().unwrap().len(), 5);
    world.call(
        "settings.preset",
        json!({ "name": "autonomous", "confirm": each(&error["data"]["rows"], "key") }),
    );
    assert_eq!([&start()["label"], &start()["capabilities"]["approvals"]], ["YOLO", "not_needed"]);
}

#[test]
fn the_manuals_own_catalog_works_however_it_was_saved() {
    let page = include_str!("../../docs/catalogs.md");
    let catalog = page
        .split("```toml\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap()
        .replace("~/.config/", "../");
    for (name, text) in [
        ("acme.toml", catalog.clone()),
        ("Acme.TOML", format!("\u{feff}{}", catalog.replace('\n', "\r\n"))),
    ] {
        let world = World::with(&format!("home/catalogs/{name}"), text);
        let session = world.start(json!({ "target": "acme" }));
        world.call("settings.preset", json!({ "target": "acme", "name": "careful" }));
        assert_eq!(world.read("acme/acme.toml"), "[tools]\nshell = false\n");
        assert_eq!(world.state(&session)["capabilities"]["shell"], "none");
    }
}

#[test]
fn a_faulty_catalog_is_refused_with_its_cause() {
    let head = "folders = ['x']\nfiles = ['a.toml']\n[keys.k]\nabout = ''\n";
    for (rest, cause) in [
        ("class = 'ordinary'\nlosens = 'up'", "line 6, column 1: unknown field `losens`"),
        ("", "missing field `class`"),
        ("class = 'ordinary'\nloosens = 'up'", "cannot be ordinary"),
        ("class = 'ordinary'\nimplies = [{ key = 'permissions.allow' }]", "cannot imply"),
    ] {
        let world = World::with("home/catalogs/acme.toml", format!("{head}{rest}"));
        let message =
            world.refused("bad_file", "settings.read", json!({ "target": "acme", "key": "k" }));
        assert!(message.contains(cause), "{message}");
    }
    World::new().refused(
        "unknown_target",
        "settings.read",
        json!({ "target": "../x", "key": "k" }),
    );
}

#[test]
fn the_default_profile_cannot_be_removed_or_shadowed_by_a_like_name() {
    let world =
        World::with(OWN, "permissions.profile = 'locked-in'\nprofiles.locked-in.shell = 'none'\n");
    world.refused(
        "invalid_value",
        "settings.set",
        json!({ "changes": [unset("profiles.locked-in")], "confirm": ["profiles.locked-in"] }),
    );
    assert_eq!(
        world.state(&world.start(json!({ "profile": "Locked_In" })))["profile"],
        "locked-in"
    );
    world.apply("assent", set("profiles.locked_in.network", "none"));
    assert_eq!(world.state(&world.start(json!({})))["capabilities"]["shell"], "none");
}
