//! Whatever Assent would write for a key, the host's own validator takes.

use assent_core::catalog::{Catalog, Entry, ValueType};
use assent_service::Class;
use serde_json::{Value, json};

use super::rig::{HOSTS, Rig};
use crate::world::set;

/// For a key whose type does not say what the host wants: changes that it takes.
fn particular(key: &str) -> Option<Vec<Value>> {
    let hook = json!([{ "hooks": [{ "type": "command", "command": "true" }] }]);
    Some(match key {
        "model_instructions_file" => vec![set(key, "/etc/passwd")],
        "model_provider" => vec![set(key, "openai"), set(key, "sample")],
        "permissions.<name>.**" => vec![set("permissions.sample.extends", ":workspace")],
        "hooks.<event>" => vec![set("hooks.Stop", hook)],
        "hooks.state.**" => vec![set("hooks.state.sample.trusted_hash", "sha256:00")],
        "mcp_servers.<name>.**" => vec![set("mcp_servers.sample.command", "serve")],
        "marketplaces.<name>.**" => vec![set("marketplaces.sample.source", "/tmp")],
        "extraKnownMarketplaces.<name>.**" => vec![set(
            "extraKnownMarketplaces.sample.source",
            json!({ "source": "github", "repo": "a/b" }),
        )],
        "autoCompactWindow" => vec![set(key, 200_000)],
        "desktop.**" => vec![set("desktop.sample", true)],
        "apps.<name>.**" => vec![set("apps.sample.enabled", false)],
        "plugins.<name>.mcp_servers.**" => {
            vec![set("plugins.sample.mcp_servers.one.enabled", false)]
        }
        "skills.config" => vec![set(key, json!([{ "name": "sample", "enabled": false }]))],
        "permissions.allow" | "permissions.ask" | "permissions.deny" => {
            vec![set(key, json!(["Bash(ls *)"])), set(key, json!([]))]
        }
        _ => return None,
    })
}

/// Keys that stand in the place of another, and so get a file of their own.
fn apart(key: &str) -> Option<Vec<Value>> {
    Some(match key {
        "otel.<name>.**" => vec![set("otel.exporter.otlp-grpc.endpoint", "http://127.0.0.1:1")],
        "agents.max_threads" => vec![set(key, 2)],
        "model_providers.<name>.auth.**" => vec![
            set("model_providers.sample.name", "sample"),
            set("model_providers.sample.auth", json!({ "command": "true" })),
        ],
        "mcp_servers.<name>" => vec![
            set("mcp_servers.one", json!({ "command": "true", "args": ["-y"] })),
            set("mcp_servers.two", json!({ "url": "http://127.0.0.1:1/mcp" })),
        ],
        _ => return None,
    })
}

/// For each key that a pattern stands for, a change to each kind of value.
fn samples(pattern: &str, entry: &Entry) -> Vec<Vec<Value>> {
    let values = match entry.kind {
        _ if particular(pattern).is_some() => return Vec::from_iter(particular(pattern)),
        ValueType::Bool => json!([true, false]),
        ValueType::Choice => json!(entry.values),
        ValueType::Integer => [0, 1, 1_000, i64::MAX]
            .into_iter()
            .filter(|&number| entry.accept(&number.into(), None).is_ok())
            .collect(),
        ValueType::Text => json!(["sample", "é [* \"x"]),
        ValueType::Url => json!(["http://127.0.0.1:1/v1"]),
        ValueType::Variable => json!(["SAMPLE"]),
        ValueType::List => json!([["sample"], ["~/a", "é"], []]),
        other => panic!("`{pattern}` of the type {other} needs a sample"),
    };
    let names = if entry.names().is_empty() { &["sample".to_owned()] } else { entry.names() };
    let key = |name: &str| {
        pattern
            .split('.')
            .map(|part| if part.starts_with('<') { name } else { part })
            .collect::<Vec<_>>()
            .join(".")
    };
    names
        .iter()
        .map(|name| {
            values.as_array().unwrap().iter().map(|value| set(&key(name), value.clone())).collect()
        })
        .collect()
}

fn accepts(rig: &Rig) -> Result<(), String> {
    let output = rig.output(if rig.host == "codex" {
        &["app-server", "--strict-config"]
    } else {
        &["doctor"]
    });
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    if output.status.success() && !text.contains("Invalid settings") { Ok(()) } else { Err(text) }
}

#[test]
#[ignore = "needs the real hosts"]
fn every_writable_key_and_preset_is_accepted_by_the_hosts_own_validator() {
    for host in HOSTS {
        let (rig, catalog) = (
            Rig::new(host, json!({})),
            Catalog::built_in(&host.parse().unwrap()).unwrap().unwrap(),
        );
        let file = format!(".{host}/{}", catalog.files[0]);
        rig.world.write(&file, if host == "codex" { "model = 1" } else { r#"{"model": 1}"# });
        assert!(accepts(&rig).is_err(), "{host}'s validator takes anything");

        let writable = || {
            catalog.entries().filter(|(key, entry)| {
                // That one must name a whole catalog of models.
                key != "model_catalog_json"
                    && entry.class != Class::Secret
                    && catalog.files.contains(&entry.file)
            })
        };
        let keys: Vec<_> = writable()
            .filter(|(key, _)| apart(key).is_none())
            .flat_map(|(key, entry)| samples(&key, entry))
            .collect();
        let round = |number: usize| {
            keys.iter().map(|changes| changes[number % changes.len()].clone()).collect()
        };
        let rounds = (0..keys.iter().map(Vec::len).max().unwrap()).map(round);
        let presets = catalog
            .presets
            .values()
            .map(|preset| preset.changes.iter().map(|change| json!(change)).collect());
        for changes in rounds.chain(writable().filter_map(|(key, _)| apart(&key))).chain(presets) {
            rig.world.write(&file, "");
            // Keys that go together are neighbours, and no such group straddles two of these.
            let mut changes: Vec<Value> = changes;
            changes.sort_by_key(|change| {
                !["statusLine", "model_providers", "fileSuggestion", "spinnerVerbs"]
                    .iter()
                    .any(|table| change["key"].as_str().unwrap().starts_with(table))
            });
            for changes in changes.chunks(40) {
                let confirm = crate::world::each(&json!(changes), "key");
                rig.world.call(
                    "settings.set",
                    json!({ "target": host, "changes": changes, "confirm": confirm }),
                );
            }
            assert_eq!(accepts(&rig), Ok(()), "{}", rig.world.read(&file));
        }
    }
}
