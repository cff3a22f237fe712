//! Picking keys and strings out of JSON that does not parse, so that its secrets are still known.

use serde_json::Value;

use crate::base::Key;

/// Visits whatever looks like `"key": "value"`.
pub fn salvage(text: &str, visit: &mut impl FnMut(&Key, &Value)) {
    let mut open_objects = Vec::<String>::new();
    let mut name = String::new();
    let mut expects_value = false;
    // Lines are taken one by one, so that an open quote spoils only its own.
    for mut rest in text.lines() {
        while let Some(at) = rest.find(['"', ':', '{', '}']) {
            let mark = &rest[at..=at];
            let mut length = 1;
            match mark {
                "{" => open_objects.push(std::mem::take(&mut name)),
                "}" => drop(open_objects.pop()),
                ":" => {}
                _ => {
                    let string;
                    (string, length) = read_string(&rest[at..]);
                    if expects_value {
                        let table = Key::new(open_objects.iter().skip(1));
                        visit(&table.child(&name), &string.into());
                    } else {
                        name = string;
                    }
                }
            }
            rest = &rest[at + length..];
            // Past a number or a boolean, a key comes next.
            let string_follows = rest.trim().is_empty() || rest.trim_start().starts_with('"');
            expects_value = mark == ":" && string_follows;
        }
    }
}

/// The string that starts `text`, and its length there. One that is not closed takes the rest.
fn read_string(text: &str) -> (String, usize) {
    let mut strings = serde_json::Deserializer::from_str(text).into_iter();
    match strings.next() {
        Some(Ok(string)) => (string, strings.byte_offset()),
        _ => (text.trim_matches(['"', ',', ' ']).to_owned(), text.len()),
    }
}
