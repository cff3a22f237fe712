//! Generated garbage never panics a parser, and input past a limit is refused under a memory cap.

use std::io::Write;
use std::process::{Command, Stdio};

use assent_core::base::Key;
use assent_core::base::Masker;
use assent_core::catalog::Catalog;
use assent_core::formats::Editor;
use assent_core::formats::json;
use assent_core::formats::toml::{self, Draft};
use assent_core::model::Rule;
use assent_service::{Audit, Options};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::world::{CONFIG, World, seeded};

/// Text that is mostly punctuation of our formats.
fn noise() -> impl Strategy<Value = String> {
    prop_oneof![3 => "(shell:|write:|a|b|é|\u{feff}|\\PC|[ \t\r\n\\\\'\"=.,:#*{}<>\\[\\]0-9-]){0,30}", 1 => any::<String>()]
}

/// A good text with a few stretches replaced by noise.
fn spoiled(good: String) -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec((any::<Index>(), 0..6_usize, noise()), 1..3).prop_map(move |cuts| {
        let mut bytes = good.clone().into_bytes();
        for (at, length, noise) in cuts {
            let start = at.index(bytes.len());
            bytes.splice(start..bytes.len().min(start + length), noise.bytes().take(length + 1));
        }
        bytes
    })
}

fn any_json() -> impl Strategy<Value = Value> {
    let words = select(vec![
        "permissions.deny",
        "profiles.a",
        "rules",
        "hooks.a",
        "mcp_servers.a",
        "codewhale",
        "shell",
        "write",
        "p1",
        "plan-1",
        "code",
    ]);
    let leaf = prop_oneof![
        any::<bool>().prop_map(Value::from),
        any::<u64>().prop_map(Value::from),
        (-2..9).prop_map(Value::from),
        noise().prop_map(Value::from),
        words.prop_map(Value::from)
    ];
    leaf.prop_recursive(3, 12, 3, |inner| {
        let names = select(vec![
            "key", "value", "add", "remove", "unset", "kind", "path", "command", "cwd", "tool",
        ])
        .prop_map(String::from);
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::btree_map(names, inner, 0..3).prop_map(|map| json!(map))
        ]
    })
}

const CONFIG_SAMPLE: &str =
    "a = [1, 'x', # c\n  {b = 2}]\nb.c = { d = \"e\" }\n\n[[a2]]\nb = 1\n[t.u]\nv = '''w'''\n";

proptest! {
    #![proptest_config(seeded(3_000))]

    #[test]
    fn keys_rules_searches_and_the_masker_take_any_text(text in noise(), other in noise(), cut in 0..40_usize) {
        if let Ok(key) = text.parse::<Key>() {
            prop_assert_eq!(key.to_string().parse::<Key>().unwrap(), key);
        }
        prop_assert!(Rule::parse(&text).is_none() || text.contains(':'));
        let catalog = Catalog::own().unwrap();
        prop_assert!(catalog.unknown_key(&Default::default(), &text).problems()[0].nearest.is_some());
        prop_assert!(catalog.search(&text).len() <= catalog.entries().count());
        prop_assert!(!Masker::new([other]).excerpt(&text, cut).as_str().contains('\r'));
    }

    #[test]
    fn the_splicer_refuses_a_spoiled_file_or_changes_only_its_key(
        bytes in spoiled(CONFIG_SAMPLE.into()),
        key in select(vec!["a", "b.c.d", "b.c", "b.x", "a2", "t.v", "t.u.v", "z.y"]),
        value in prop::option::of(select(vec![json!(1), json!([1, { "b": 3 }]), json!([{ "b": 1, "c": 2 }]), json!([])])),
    ) {
        let (text, key): (_, Key) = (String::from_utf8_lossy(&bytes), key.parse().unwrap());
        toml::salvage(&text, &mut |_, _| {});
        let mut draft = Draft::new(&text);
        match draft.put(&key, value.as_ref(), None) {
            Ok(()) => prop_assert_eq!(toml::read(&draft.text).unwrap().remove(&key).map(|leaf| leaf.value), value),
            Err(_) => prop_assert_eq!(draft.text, text),
        }
    }

    #[test]
    fn a_spoiled_json_file_panics_nothing(
        bytes in spoiled(r#"{"a": [1, {"é": "\"}"}], "b": {"c": {}, "x": null}}"#.into()),
        key in select(vec!["a", "b.c.d", "b.c", "b.x", "a.b"]),
        value in prop::option::of(select(vec![json!(1), json!([{ "é": 3 }])])),
    ) {
        let (text, key): (_, Key) = (String::from_utf8_lossy(&bytes), key.parse().unwrap());
        json::salvage(&text, &mut |_, _| {});
        let mut draft = Box::new(json::Draft::new(&text));
        if draft.put(&key, value.as_ref(), None).is_ok() {
            prop_assert_eq!(json::read(&draft.finish().0).unwrap().remove(&key).map(|leaf| leaf.value), value);
        }
    }
}

#[test]
fn every_request_gets_one_reply_and_the_service_lives_on() {
    let world = World::new();
    let session = world.start(json!({}));
    let methods = select(vec![
        ("settings.propose", "changes"),
        ("settings.set", "changes"),
        ("settings.read", "key"),
        ("settings.search", "query"),
        ("settings.undo", "event"),
        ("action.check", "action"),
        ("session.spawn", "scope"),
        ("session.get", "at"),
        ("session.get", "turn"),
        ("session.fork", "at"),
        ("mode.set", "profile"),
        ("log.read", "after"),
    ]);
    let request = move |method: &str, params: Value| {
        json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }).to_string()
    };
    let good = request(
        "action.check",
        json!({ "session": session, "action": { "kind": "shell", "command": "ls" } }),
    );
    let shaped = (methods, any_json(), any_json()).prop_map(move |((method, field), first, second)| {
        let mut params = json!({ "session": session, field: if field == "changes" { json!([{ "key": first, "value": second }]) } else { first } });
        params.as_object_mut().unwrap().extend([("settings.propose", "reason", ""), ("session.spawn", "role", "code")].into_iter().filter(|(only, ..)| *only == method).map(|(_, name, value)| (name.into(), value.into())));
        request(method, params).into_bytes()
    });
    proptest!(seeded(2_000), |(line in prop_oneof![3 => shaped, 1 => spoiled(good)])| {
        let replies = world.serve(&line);
        prop_assert!(replies.len() == 1 || line.contains(&b'\n') || !String::from_utf8_lossy(&line).contains("\"id\""));
        prop_assert!(replies.iter().all(|reply| reply["error"]["data"]["code"] != "io"), "{replies:?}");
    });
    assert_eq!(world.audit().replay().unwrap().difference, None);
}

#[test]
fn a_spoiled_export_is_refused_or_gives_the_same_log() {
    let world = World::new();
    world.turn(&world.start(json!({})));
    let (mut export, whole) = (String::new(), world.audit().verify().unwrap());
    let keep = |line: &str| {
        export += &format!("{line}\n");
        Ok(())
    };
    world.audit().export(keep).unwrap();
    proptest!(seeded(150), |(bytes in spoiled(export))| {
        let home = tempfile::tempdir().unwrap();
        match Audit::import(&Options::new().home(home.path()), &bytes[..]) {
            Ok(imported) => prop_assert_eq!(&imported, &whole),
            Err(_) => prop_assert_eq!(home.path().read_dir().unwrap().count(), 0),
        }
    });
}

#[test]
fn input_far_past_a_limit_is_refused_within_a_memory_cap() {
    const HUGE: u64 = 1 << 30;
    let world = World::new();
    std::fs::File::create(world.path(CONFIG)).and_then(|file| file.set_len(HUGE)).unwrap();
    // The cap is on all the address space that can be written, the worker's unused stack included.
    let capped = |line: &str| {
        let plain = world.command(line);
        let mut shell = Command::new("sh");
        shell
            .args(["-c", "ulimit -d 400000; exec \"$0\" \"$@\""])
            .arg(plain.get_program())
            .args(plain.get_args());
        shell
            .env_clear()
            .envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .current_dir(world.path("project"));
        shell
    };
    for (line, limit) in [
        ("settings set --target codewhale verbosity concise", "4 MiB"),
        ("import ../codewhale/config.toml --home copy", "128 MiB"),
    ] {
        let output = capped(line).output().unwrap();
        assert!(
            output.status.code() == Some(1)
                && String::from_utf8_lossy(&output.stderr).contains(limit),
            "{output:?}"
        );
    }
    let mut server =
        capped("serve --stdio").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    (0..512).for_each(|_| input.write_all(&vec![b'['; 1 << 20]).unwrap());
    writeln!(input, "\n{}", json!({ "jsonrpc": "2.0", "id": 1, "method": "session.list" }))
        .unwrap();
    drop(input);
    let replies = String::from_utf8(server.wait_with_output().unwrap().stdout).unwrap();
    assert!(replies.contains("limit of 1 MiB") && replies.contains("\"sessions\""), "{replies}");
}
