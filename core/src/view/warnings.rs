//! What a person should mend in a target's files.

use crate::model::Config;
use crate::settings::TargetFiles;

/// Each file that is broken, and in Assent's own, each key that has no effect.
pub fn warnings(config: &Config, files: &TargetFiles) -> Vec<String> {
    let Some(config) = config.targets.get(&files.target) else { return Vec::new() };
    let broken = config.files.values().filter_map(|file| file.broken.as_ref());
    let mut warnings: Vec<_> = broken.map(ToString::to_string).collect();
    if !files.target.is_own() {
        return warnings;
    }
    for (file, key, known) in config.keys() {
        let Some(recorded) = &known.in_file else { continue };
        let mistake = match (files.entry(file, key), recorded.true_value()) {
            (None, _) => files.unknown_key(&key.to_string()).to_string(),
            (Some(found), Some(value)) => match found.entry.accept(value, None) {
                Err(why) => format!("the value of `{key}` {why}"),
                Ok(_) => continue,
            },
            (Some(_), None) => continue,
        };
        warnings.push(format!("{}: {mistake}", files.path(file).display()));
    }
    warnings
}
