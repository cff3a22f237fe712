//! On generated, awkward TOML, a change alters only its key, and its splices lead back to the same bytes.

use assent_core::base::Key;
use assent_core::formats::toml::Draft;
use assent_core::formats::{Editor, apply_splices};
use assent_core::model::FileEdit;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::world::{CONFIG, World, seeded, set, unset};

const NAMES: [&str; 5] = ["a", "b", "c", "d e", "é"];

fn key_text() -> impl Strategy<Value = String> {
    let segment = select(&["a", "b", "c", "'a'", "\"b\"", "\"d e\"", "'é'"][..]);
    (prop::collection::vec(segment, 1..3), select(&[".", " . "][..]))
        .prop_map(|(segments, dot)| segments.join(dot))
}

fn value_text() -> impl Strategy<Value = String> {
    let scalar = select(
        &[
            "1_000",
            "0xff",
            "'x'",
            "\"y # no\"",
            "true",
            "1e3",
            "'''\n[a]\nb = 1'''",
            "\"\"\"q\n\"\"\"",
            "1979-05-27",
            "\"é,]\"",
        ][..],
    );
    scalar.prop_map(String::from).prop_recursive(2, 8, 3, |inner| {
        let gap = || select(&[",", ", ", " ,\n  ", ", # note\n  ", " # note\n  , "][..]);
        let list = (
            prop::collection::vec(inner.clone(), 0..4),
            select(&["", " ", "\n  ", " # note\n  "][..]),
            gap(),
            select(&["", ",", ",\n", " # note\n"][..]),
        )
            .prop_map(|(items, open, gap, close)| {
                format!("[{open}{}{}]", items.join(gap), if items.is_empty() { "" } else { close })
            });
        let table = (prop::collection::vec((key_text(), inner), 0..3), select(&["", " "][..]))
            .prop_map(|(fields, pad)| {
                format!(
                    "{{{pad}{}{pad}}}",
                    fields
                        .iter()
                        .map(|(key, value)| format!("{key} = {value}"))
                        .collect::<Vec<_>>()
                        .join(", ")
                )
            });
        prop_oneof![list, table]
    })
}

fn document(keys: impl Strategy<Value = String> + 'static) -> impl Strategy<Value = String> {
    let keys = keys.boxed();
    let statement = prop_oneof![
        6 => (keys.clone(), select(&["=", " = ", "\t=  "][..]), value_text()).prop_map(|(key, equals, value)| format!("{key}{equals}{value}")),
        2 => keys.clone().prop_map(|key| format!("[{key}]")),
        1 => keys.prop_map(|key| format!("[[ {key} ]]")),
        2 => Just(String::new()),
    ];
    let line =
        (select(&["", "", "  ", "\t"][..]), statement, select(&["", "", " ", " # note"][..]));
    (prop::collection::vec(line, 0..12), any::<[bool; 3]>()).prop_map(
        |(lines, [crlf, mark, final_newline])| {
            // A line that would define a key twice is left out.
            let add = |text: String, (indent, statement, tail)| {
                Some(format!("{text}{indent}{statement}{tail}\n"))
                    .filter(|longer| longer.parse::<toml_edit::DocumentMut>().is_ok())
                    .unwrap_or(text)
            };
            let mut text = lines.into_iter().fold(String::new(), add);
            text.truncate(text.len() - usize::from(!final_newline && !text.is_empty()));
            format!(
                "{}{}",
                if mark { "\u{feff}" } else { "" },
                text.replace('\n', if crlf { "\r\n" } else { "\n" })
            )
        },
    )
}

fn new_value() -> impl Strategy<Value = Option<Value>> {
    let values = [
        json!(7),
        json!("it's \"new\""),
        json!("plain"),
        json!(2.0),
        json!([]),
        json!([1000, "x", true]),
        json!([{ "a": 1 }, { "b": ["c"] }]),
    ];
    prop::option::weighted(0.7, select(values.to_vec()))
}

proptest! {
    #![proptest_config(seeded(4_000))]

    #[test]
    fn a_change_alters_only_its_key_and_can_be_reversed(
        text in document(key_text()),
        (existing, pick, fresh) in (any::<bool>(), any::<Index>(), prop::collection::vec(select(&NAMES[..]), 1..4)),
        (value, edit_list, drop) in (new_value(), any::<bool>(), any::<Index>()),
    ) {
        let before = assent_core::formats::toml::read(&text).unwrap();
        let key = if existing && !before.is_empty() { before.keys().nth(pick.index(before.len())).unwrap().clone() } else { Key::new(fresh) };
        let mut draft = Draft::new(&text);
        let old = before.get(&key);
        let value = match old.and_then(|old| old.value.as_array()).filter(|items| edit_list && !items.is_empty()) {
            Some(items) => {
                let kept = items.iter().enumerate().filter(|(at, _)| *at != drop.index(items.len() + 1)).map(|(_, item)| item.clone());
                let mut items: Vec<_> = kept.collect();
                items.splice(pick.index(items.len() + 1)..pick.index(items.len() + 1), value.map(|value| json!({ "a": value })));
                Some(items.into())
            }
            None => value,
        };
        // A value cannot go where a table is, nor beneath another value, and `[[tables]]` hold only tables.
        let is_tables = old.is_some_and(|old| old.raw.is_none());
        let blocked = (old.is_none() && (draft.has(&key) || before.keys().any(|leaf| key.is_within(leaf))))
            || (is_tables && value.as_ref().is_some_and(|value| value.as_array().is_none_or(|items| !items.iter().all(Value::is_object))));
        if let Err(why) = draft.put(&key, value.as_ref(), None) {
            prop_assert!(blocked && draft.text == text, "{why}");
            return Ok(());
        }

        let (mut after, mut before) = (assent_core::formats::toml::read(&draft.text).unwrap(), before.clone());
        prop_assert_eq!(after.remove(&key).map(|leaf| leaf.value), value);
        let notes_within = before.remove(&key).map_or(0, |leaf| leaf.raw.map_or(99, |raw| raw.matches("# note").count()));
        prop_assert_eq!(after, before);
        prop_assert!(draft.text.matches("# note").count() + notes_within >= text.matches("# note").count());
        prop_assert_eq!(draft.text.starts_with('\u{feff}'), text.starts_with('\u{feff}'));
        if text.contains('\r') {
            prop_assert_eq!(draft.text.matches("\r\n").count(), draft.text.matches('\n').count());
        }
        let edit = FileEdit { file: String::new(), path: None, before: None, after: None, splices: draft.splices };
        prop_assert_eq!(apply_splices(&text, &edit.splices), Some(draft.text.clone()));
        prop_assert_eq!(apply_splices(&draft.text, &edit.reversed().splices), Some(text));
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn undoing_every_apply_returns_each_earlier_file(
        text in document(select(&["a", "verbosity", "network", "deny", "network.deny", "stream", "stream.max_resumes", "max_resumes"][..]).prop_map(String::from)),
        changes in prop::collection::vec(select(vec![
            set("verbosity", "concise"), unset("verbosity"), set("stream.max_resumes", 2), unset("stream"),
            set("network.deny", json!(["x", "y"])), json!({ "key": "network.deny", "add": ["z"] }), unset("network.deny"),
        ]), 1..5),
    ) {
        let mut world = World::with(CONFIG, &text);
        let mut history = vec![text];
        for change in changes {
            // A refusal, for a key that the generated file uses another way, must leave the file as it is.
            let result = world.try_call("settings.set", json!({ "target": "codewhale", "confirm": [change["key"]], "changes": [change] }));
            history.push(world.read(CONFIG));
            prop_assert!(result.is_ok() || history[history.len() - 2] == history[history.len() - 1]);
        }
        history.dedup();
        world.restart();
        for earlier in history.iter().rev().skip(1) {
            world.undo("codewhale");
            prop_assert_eq!(&world.read(CONFIG), earlier);
        }
    }
}
