//! What the catalogs say of a change: its class, its value, and where it is made.

use assent_core::Class::{Elevating, Handoff, Ordinary};
use assent_core::{
    ApplyPreset, Approvals, Change, Code, Label, Network, SetSettings, Shell, Target,
};
use serde_json::{Value, json};

use crate::history::{
    self, ASSENT_CONFIG, CODEWHALE_CONFIG, CODEWHALE_SETTINGS, History, codewhale, keys, propose,
    start,
};

const RULES: &str = "/user/codewhale/permissions.toml";

fn set(key: &str, value: impl Into<Value>) -> Change {
    Change::set(key, value)
}

#[test]
fn class_belongs_to_the_change() {
    let unset = Change::unset;
    let add = |key, item: Value| Change::add(key, [item]);
    let remove = |key, item: Value| Change::remove(key, [item]);
    let deny_rule = "[[rules]]\ntool = 'shell'\naction = 'deny'\n";
    for (file, text, change, class) in [
        (CODEWHALE_CONFIG, "", set("allow_shell", false), Ordinary),
        (CODEWHALE_CONFIG, "", set("allow_shell", true), Elevating),
        (CODEWHALE_CONFIG, "allow_shell = false", unset("allow_shell"), Elevating),
        (CODEWHALE_CONFIG, "telemetry = false", unset("telemetry"), Elevating),
        (CODEWHALE_CONFIG, "", set("approval_policy", "never"), Ordinary),
        (CODEWHALE_CONFIG, "approval_policy = 'never'", set("approval_policy", "ask"), Elevating),
        (CODEWHALE_CONFIG, "approval_policy = 'never'", unset("approval_policy"), Elevating),
        (CODEWHALE_CONFIG, "approval_policy = 'auto'", unset("approval_policy"), Ordinary),
        (
            CODEWHALE_CONFIG,
            "approval_policy = 'untrusted'",
            set("approval_policy", "on-request"),
            Ordinary,
        ),
        (
            CODEWHALE_CONFIG,
            "approval_policy = 'newer'",
            set("approval_policy", "on-request"),
            Elevating,
        ),
        (
            CODEWHALE_CONFIG,
            "sandbox_mode = 'external-sandbox'",
            set("sandbox", "danger-full-access"),
            Ordinary,
        ),
        (CODEWHALE_CONFIG, "approval_policy = 'on-request'", unset("approval_policy"), Elevating),
        (CODEWHALE_CONFIG, "sandbox_mode = 'workspace-write'", unset("sandbox_mode"), Elevating),
        (CODEWHALE_CONFIG, "", set("features.exec_policy", false), Elevating),
        (CODEWHALE_CONFIG, "", set("notes_path", "notes.md"), Elevating),
        (CODEWHALE_CONFIG, "", add("network.allow", json!("a.test")), Elevating),
        (CODEWHALE_CONFIG, "", add("network.deny", json!("a.test")), Ordinary),
        (
            CODEWHALE_CONFIG,
            "network.deny = ['a.test']",
            remove("network.deny", json!("a.test")),
            Elevating,
        ),
        (CODEWHALE_CONFIG, "network.deny = ['a.test']", unset("network"), Elevating),
        (CODEWHALE_CONFIG, "", set("network", json!({ "default": "deny" })), Ordinary),
        (
            CODEWHALE_CONFIG,
            "",
            set("providers.x", json!({ "model": "m", "base_url": "https://a.test" })),
            Handoff,
        ),
        (CODEWHALE_CONFIG, "[projects.a]\ntrust_level = 'trusted'", unset("projects"), Handoff),
        (CODEWHALE_CONFIG, "", set("hooks.enabled", false), Elevating),
        (CODEWHALE_CONFIG, "", set("profiles.work.allow_shell", true), Elevating),
        (CODEWHALE_CONFIG, "", set("profiles.work.verbosity", "concise"), Ordinary),
        (
            CODEWHALE_CONFIG,
            "sandbox_mode = 'read-only'",
            set("profiles.work.sandbox_mode", "workspace-write"),
            Elevating,
        ),
        (CODEWHALE_CONFIG, "", set("subagents.models.review", "small"), Ordinary),
        (CODEWHALE_SETTINGS, "default_mode = 'plan'", set("default_mode", "Act"), Elevating),
        (CODEWHALE_SETTINGS, "default_mode = 'yolo'", set("default_mode", "agent"), Ordinary),
        (CODEWHALE_SETTINGS, "", set("permissions", "bypass"), Elevating),
        (
            CODEWHALE_SETTINGS,
            "permission_posture = 'full-access'",
            set("approval_policy", "auto"),
            Elevating,
        ),
        (RULES, "", add("rules", json!({ "tool": "shell" })), Ordinary),
        (RULES, "", add("rules", json!({ "tool": "shell", "action": "allow" })), Elevating),
        (RULES, deny_rule, set("rules", json!([{ "tool": "shell", "action": "ask" }])), Elevating),
        (
            RULES,
            "[[rules]]\ntool = 'shell'\n",
            set("rules", json!([{ "tool": "shell", "action": "deny" }])),
            Ordinary,
        ),
        (ASSENT_CONFIG, "", set("permissions.profile", "read_only"), Ordinary),
        (ASSENT_CONFIG, "", set("permissions.profile", "full_access"), Elevating),
        (
            ASSENT_CONFIG,
            "profiles.mine.network = 'allowed'",
            set("permissions.profile", "mine"),
            Elevating,
        ),
        (ASSENT_CONFIG, "", set("profiles.unused.shell", "all"), Elevating),
        (ASSENT_CONFIG, "", set("permissions.shell", "all"), Ordinary),
        (ASSENT_CONFIG, "permissions.shell = 'none'", unset("permissions.shell"), Elevating),
        (ASSENT_CONFIG, "", add("modes.plan_dirs", json!("src")), Elevating),
        (ASSENT_CONFIG, "modes.plan_dirs = []", unset("modes.plan_dirs"), Elevating),
        (ASSENT_CONFIG, "", add("permissions.read_only", json!("mcp:a/b")), Elevating),
        (ASSENT_CONFIG, "", add("permissions.trusted_paths", json!("/srv")), Handoff),
    ] {
        let mut history = History::with_file(file, text);
        let target = if file == ASSENT_CONFIG { Target::own() } else { codewhale() };
        let session = history.given(start().target(target)).session();
        let rows = history.when(propose(session, [change.clone()])).rows();
        assert_eq!(rows[0].class, class, "{change:?} on {text:?}");
    }
}

#[test]
fn a_value_is_read_as_its_type() {
    let mut history = History::new();
    for (key, typed, stored) in [
        ("show_thinking", json!("Enabled"), json!(true)),
        ("Calm-Mode", json!(0), json!(false)),
        ("language", json!("ZH-hans"), json!("zh-Hans")),
        ("max_history", json!("1_000"), json!(1000)),
        ("auto_compact_threshold_percent", json!(75), json!(75.0)),
        ("network.deny", json!("['a', \"b\"]"), json!(["a", "b"])),
    ] {
        assert_eq!(
            history.when(history::set_confirmed(codewhale(), key, typed)).rows()[0].new,
            stored
        );
    }
    let written = history.file(CODEWHALE_SETTINGS).unwrap();
    assert!(written.ends_with("max_input_history = 1000\nauto_compact_threshold_percent = 75.0\n"));
}

#[test]
fn a_value_that_does_not_fit_is_refused_and_never_clamped() {
    let no_value = serde_json::from_value(json!({ "key": "theme" })).unwrap();
    for (target, change) in [
        (codewhale(), set("subagents.max_concurrent", 129)),
        (codewhale(), set("subagents.max_depth", 1.5)),
        (codewhale(), set("default_mode", "yolo")),
        (codewhale(), set("approval_policy", "full-access")),
        (codewhale(), set("theme", "a\nb = 1")),
        (codewhale(), set("theme", 5)),
        (codewhale(), set("base_url", "example.com")),
        (codewhale(), set("rules", json!([{ "action": "deny" }]))),
        (codewhale(), Change::add("theme", ["x"])),
        (codewhale(), no_value),
        (codewhale(), set("mcp_servers.x", json!({ "args": ["a"] }))),
        (Target::own(), set("permissions.profile", "missing")),
        (Target::own(), set("permissions.deny", json!(["rm -rf"]))),
    ] {
        History::new()
            .when(SetSettings::new([change]).target(target))
            .then_refused(Code::InvalidValue);
    }
}

#[test]
fn an_unknown_key_gets_the_nearest_one() {
    for (target, typed, nearest) in [
        (codewhale(), "alow_shell", "allow_shell"),
        (codewhale(), "providers.acme.modle", "providers.acme.model"),
        (codewhale(), "max_depth", "subagents.max_depth"),
        (codewhale(), "subagents.explore_model", "subagents.reviewer_model"),
        (Target::own(), "subagents.models.explorer", "subagents.models.explore"),
        (Target::own(), "profiles.workspace.shell", "permissions.shell"),
    ] {
        let refusal = History::new().read_setting(&target, typed).unwrap_err();
        assert_eq!(refusal.problems()[0].nearest.as_deref(), Some(nearest));
    }
}

#[test]
fn an_mcp_server_is_handed_to_the_programs_own_command() {
    let mut history = History::new();
    let session = history.given(start()).session();
    let server = json!({ "command": "npx", "args": ["-y", "a b"] });
    let rows = history.when(propose(session, [set("mcp_servers.docs", server.clone())])).rows();
    assert_eq!(
        rows[0].command.as_deref(),
        Some("codewhale mcp add docs --command npx '--arg=-y' --arg 'a b'")
    );
    history
        .when(history::set_confirmed(codewhale(), "mcp_servers.docs", server))
        .then_refused(Code::Denied);
}

#[test]
fn the_presets_tighten_freely_and_loosen_row_by_row() {
    let mut history = History::new();
    history.given(ApplyPreset::new("Locked_Down"));
    let locked = history.state_after(start());
    assert_eq!((locked.label, locked.capabilities.network), (Label::Plan, Network::None));

    let one_confirmed = ApplyPreset::new("autonomous").confirm(keys(["modes.default"]));
    let refusal = history.when(one_confirmed).then_refused(Code::NeedsConfirmation);
    assert_eq!(refusal.problems().len(), 5);
    let every_key: Vec<_> = refusal.rows().iter().map(|row| row.key.clone()).collect();
    history.given(ApplyPreset::new("autonomous").confirm(every_key));
    let loose = history.state_after(start());
    assert_eq!((loose.label, loose.capabilities.approvals), (Label::Yolo, Approvals::NotNeeded));
}

#[test]
fn the_default_profile_cannot_be_removed_or_shadowed_by_a_like_name() {
    let mut history = History::with_file(
        ASSENT_CONFIG,
        "permissions.profile = 'locked-in'\nprofiles.locked-in.shell = 'none'\n",
    );
    let remove = SetSettings::new([Change::unset("profiles.locked-in")])
        .confirm(keys(["profiles.locked-in"]));
    history.when(remove).then_refused(Code::InvalidValue);
    assert_eq!(history.state_after(start().profile("Locked_In")).profile, "locked-in");
    history.given(history::set_confirmed(Target::own(), "profiles.locked_in.network", "none"));
    assert_eq!(history.state_after(start()).capabilities.shell, Shell::None);
}

#[test]
fn a_copy_of_a_built_in_catalog_is_told_which_field_to_delete() {
    let text = "files = ['a.toml']\nproject_settings = ['.a/a.toml']\n[keys]";
    let refusal = assent_core::catalog::Catalog::parse("mine", text).unwrap_err().to_string();
    assert!(refusal.contains("only a built-in catalog may have `project_settings`"), "{refusal}");
}
