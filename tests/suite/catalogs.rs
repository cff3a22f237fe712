//! A user's own catalog, read from the home.

use serde_json::json;

use crate::world::World;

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
