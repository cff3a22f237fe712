//! What a person should mend in a target's files.

use serde_json::Value;

use crate::base::{Key, Layer, Masker};
use crate::rules::mistakes_in;
use crate::settings::TargetFiles;

/// Each file that is broken, and in those of Assent's own keys, each key and rule that has no effect.
pub fn warnings(files: &TargetFiles, masker: &Masker) -> Vec<String> {
    let mut warnings = Vec::new();
    for (file, content) in &files.contents {
        match (&content.parsed, files.target.layer()) {
            (Err(error), Some(Layer::Company)) => {
                warnings.push(format!("every action is denied until this is mended: {error}"))
            }
            (Err(error), _) => warnings.push(error.to_string()),
            (Ok(parsed), Some(_)) => {
                let path = files.path(file);
                for (key, leaf) in &parsed.leaves {
                    let mistakes = mistakes(files, file, key, &leaf.value);
                    warnings.extend(mistakes.iter().map(|it| format!("{}: {it}", path.display())));
                }
            }
            (Ok(_), None) => {}
        }
    }
    warnings.iter().map(|warning| masker.mask(warning).to_string()).collect()
}

fn mistakes(files: &TargetFiles, file: &str, key: &Key, value: &Value) -> Vec<String> {
    let Some(found) = files.entry(file, key) else {
        return vec![files.unknown_key(&key.to_string()).to_string()];
    };
    let texts = value
        .as_array()
        .and_then(|items| items.iter().map(Value::as_str).collect::<Option<Vec<_>>>());
    if let (Some(list), Some(rules)) = (found.entry.list, texts) {
        let mistakes = mistakes_in(list, &rules).into_iter();
        return mistakes.map(|mistake| format!("`{key}` holds {mistake}")).collect();
    }
    let why = found.entry.accept(value, None).err();
    why.map(|why| format!("the value of `{key}` {why}")).into_iter().collect()
}
