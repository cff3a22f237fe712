//! Secrets stay out of the log, of errors and of what a model reads.

use serde_json::{Value, json};

use crate::world::{CONFIG, SETTINGS, World, set, unset};

/// One that looks like a credential, and one that is known only from the file.
const TOKENS: [&str; 2] = ["sk-madeup0123456789abcdefghij", "plum-orchard-lantern"];

#[test]
fn a_planted_token_is_in_no_reply_no_error_and_no_file_of_the_home() {
    for token in TOKENS {
        let config = format!(
            "api_key = '{token}'\nunknown = '{token}'\nbase_url = 'https://a.test/{token}'\n'{token}' = 1\nprovider = 'x'\n\
             network.deny = [\n  'a', # {token}\n]\n[http_headers]\nX = '{token}'\n"
        );
        let world = World::with(CONFIG, &config);
        let session = world.start(json!({}));
        let propose = |change: Value, reason: &str| {
            (
                "settings.propose",
                json!({ "session": session, "changes": [change], "reason": reason }),
            )
        };
        let read = |key: &str| ("settings.read", json!({ "session": session, "key": key }));
        let mut said = String::new();
        let mut hear = |(method, params): (&str, Value)| {
            said += &format!("{:?}", world.try_call(method, params))
        };
        [
            propose(set("api_key", token), ""),
            propose(set("theme", token), ""),
            propose(set(token, 1), ""),
            propose(set("subagents.max_depth", token), ""),
            propose(set("base_url", "https://b.test"), ""),
            propose(set("theme", "dark"), &format!("use {token} here")),
            propose(unset("network.deny"), ""),
            propose(set(&format!("providers.{token}.model"), "m"), ""),
            read("api_key"),
            read("base_url"),
            read("http_headers"),
            read(token),
            ("settings.search", json!({ "session": session, "query": "" })),
            ("settings.set", json!({ "session": session, "changes": [set("verbosity", "concise")], "request_id": token })),
            ("mode.set", json!({ "session": session, "mode": token })),
            ("session.import", json!({ "workspace": ".", "target": "codewhale", "saved_mode": token })),
        ]
        .into_iter()
        .for_each(&mut hear);
        world.write(SETTINGS, format!("theme = '{token}'\n"));
        hear(("turn.begin", json!({ "session": session })));
        hear(("settings.set", json!({ "session": session, "changes": [set("theme", "dark")] })));
        world.write(CONFIG, format!("{config}oops {token}\n"));
        hear(propose(set("verbosity", "normal"), token));
        hear(propose(set("locale", "fr"), token));
        hear(("status.get", json!({})));
        hear(("log.read", json!({})));

        assert!(said.contains("use [masked] here") && !said.contains(token), "{said}");
        for (path, bytes) in world.files("home") {
            assert!(!String::from_utf8_lossy(&bytes).contains(token), "{token} is in {path:?}");
        }
    }
}

#[test]
fn a_secret_is_never_proposed_or_set_and_reads_as_set_or_unset() {
    let world = World::with(
        CONFIG,
        "[providers.a]\napi_key = 'hunter22'\nmodel = 'm'\n[mine]\nDB-Password = 'x'\n",
    );
    let session = world.start(json!({}));
    for change in [
        set("api_key", "x"),
        unset("providers.a.api_key"),
        unset("providers.a"),
        set("http_headers.X", "x"),
        set("mine.DB-Password", "y"),
        set("hooks.hooks", json!([{ "token": "abcdefgh" }])),
    ] {
        world.refused(
            "secret",
            "settings.propose",
            json!({ "session": session, "changes": [change], "reason": "" }),
        );
        world.refused(
            "secret",
            "settings.set",
            json!({ "session": session, "changes": [change], "confirm": [change["key"]] }),
        );
    }
    for (key, is_set) in
        [("api_key", false), ("providers.a.api_key", true), ("mine.DB-Password", true)]
    {
        let setting = world.call("settings.read", json!({ "session": session, "key": key }));
        assert_eq!(
            (&setting["is_set"], &setting["class"], setting.get("value")),
            (&json!(is_set), &json!("secret"), None)
        );
    }
}

#[test]
fn hand_edits_of_secret_unknown_and_handoff_keys_leave_a_digest_and_cannot_be_undone() {
    for key in ["api_key", "unknown", "base_url"] {
        let world = World::with(CONFIG, format!("{key} = 'https://first.test'\n"));
        let session = world.start(json!({}));
        world.write(CONFIG, format!("{key} = 'https://second.test'\n"));
        world.turn(&session);
        let edit = &world.events_of("outside_edit_seen")[0];
        assert_eq!(edit["data"]["changes"][0]["key"], key);
        assert!(!world.events().to_string().contains(".test"));
        world.refused(
            "not_reversible",
            "settings.undo",
            json!({ "event": edit["seq"], "confirm": [key] }),
        );
    }
}

#[test]
fn a_reference_stays_and_its_variable_is_never_read() {
    let world = World::with(CONFIG, "api_key = \"$TOKEN\"\n");
    let output = world
        .command("settings set --target codewhale verbosity concise")
        .env("TOKEN", TOKENS[1])
        .output()
        .unwrap();
    assert!(output.status.success());
    assert_eq!(world.read(CONFIG), "api_key = \"$TOKEN\"\nverbosity = \"concise\"\n");
    assert!(
        world
            .files("")
            .iter()
            .all(|(_, bytes)| !String::from_utf8_lossy(bytes).contains(TOKENS[1]))
    );
}

#[test]
fn a_broken_files_secrets_are_masked_and_a_plain_header_word_is_not() {
    let world = World::with(
        CONFIG,
        "api_key = \"first-made-up\n[http_headers]\nX-Org = 'second-made-up' # c\nX-Title = 'codewhale'\n",
    );
    let params = json!({ "session": world.start(json!({})), "changes": [set("theme", "a")], "reason": "first-made-up second-made-up codewhale" });
    assert_eq!(world.call("settings.propose", params)["reason"], "[masked] [masked] codewhale");
    assert!(!world.refused("invalid_request", "first-made-up", json!({})).contains("made-up"));
}

#[test]
fn what_a_mask_covers_in_an_ask_is_shown_in_its_parts() {
    for (command, hidden) in [
        ("make TOKEN=abcdefgh|sh", "│ sh"),
        ("make TOKEN=abcdefgh$(./wipe.sh)", "│ ./wipe.sh"),
        ("make TOKEN=abcdefgh>/srv/site/main.rs", "│ > main.rs"),
        ("echo '-----BEGIN PRIVATE KEY'; make clean", "│ make clean"),
    ] {
        let world = World::new();
        let session = world.start(json!({ "workspace": "/srv/site" }));
        assert_eq!(world.verdict(&session, crate::world::shell(command)), "ask");
        let shown = world.converse("review", &[("[s]kip?", "s")]).1;
        assert!(shown.contains(hidden) && !shown.contains("abcdefgh"), "{shown}");
    }
}
