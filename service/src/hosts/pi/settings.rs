//! What keeps pi from loading an extension that is in its folder.

use std::path::Path;

use ignore::gitignore::Gitignore;

use super::EXTENSION;
use crate::hosts::adapter::tools::texts_in;
use crate::hosts::adapter::{Checkup, Health, SettingsFile};

const LIST: &[&str] = &["extensions"];
const LEAVES_IT_OUT: &str = "leaves Assent's extension out";

pub(super) fn check(checkup: &mut Checkup<'_>) {
    let extension = checkup.files.path(EXTENSION);
    let user = SettingsFile::read(checkup.files.path("settings.json"));
    if excludes(&user, &extension) {
        checkup.report_switch(&user, LIST, LEAVES_IT_OUT);
    }
    // A project's patterns reach only what its own list names.
    let project = SettingsFile::read(checkup.here.path.join(".pi/settings.json"));
    let entries = texts_in(project.get(LIST));
    let names_it = |entry: &String| {
        let named = checkup.here.in_user_home(entry.trim());
        let named = named.unwrap_or_else(|| checkup.here.path.join(".pi").join(entry.trim()));
        named
            .canonicalize()
            .is_ok_and(|named| extension.canonicalize().is_ok_and(|it| it.starts_with(named)))
    };
    let is_pattern = |entry: &String| entry.starts_with(['!', '-']) || entry.contains(['*', '?']);
    if entries.iter().any(names_it) && entries.iter().any(is_pattern) {
        checkup.report_switch(&project, LIST, LEAVES_IT_OUT);
    }
    if let Some(folder) = extension.parent() {
        check_folder(checkup, folder, &extension);
    }
}

/// `-PATH` wins over `+PATH`, and that over `!GLOB`.
fn excludes(file: &SettingsFile, extension: &Path) -> bool {
    let mut is_excluded = false;
    let mut is_forced_in = false;
    for entry in texts_in(file.get(LIST)) {
        match entry.split_at_checked(1) {
            Some(("-", path)) if is_path_of(extension, path) => return true,
            Some(("+", path)) => is_forced_in |= is_path_of(extension, path),
            Some(("!", glob)) => is_excluded |= fits(extension, glob),
            _ => {}
        }
    }
    is_excluded && !is_forced_in
}

fn is_path_of(extension: &Path, path: &str) -> bool {
    path.trim_start_matches("./") == EXTENSION || extension == path
}

/// A glob may be about its name, its full path, or its path within pi's folder.
fn fits(extension: &Path, glob: &str) -> bool {
    let name = Path::new(extension.file_name().unwrap_or_default());
    let spellings = [name, extension, Path::new(EXTENSION)];
    glob::Pattern::new(glob).is_ok_and(|glob| spellings.iter().any(|it| glob.matches_path(it)))
}

fn check_folder(checkup: &mut Checkup<'_>, folder: &Path, extension: &Path) {
    let manifest = SettingsFile::read(folder.join("package.json"));
    if !manifest.get(&["pi", "extensions"]).is_null() {
        checkup.report_switch(&manifest, &["pi", "extensions"], LEAVES_IT_OUT);
    }
    for index in ["index.js", "index.ts"].map(|name| folder.join(name)) {
        if index.exists() {
            let message = format!("pi loads only {} from that folder", index.display());
            checkup.findings.add(Health::Problem, message, Some("rename that file"));
        }
    }
    for list in [".gitignore", ".ignore", ".fdignore"].map(|name| folder.join(name)) {
        if Gitignore::new(&list).0.matched(extension, false).is_ignore() {
            let message = format!("{} {LEAVES_IT_OUT}", list.display());
            checkup.findings.add(Health::Problem, message, Some("add the line `!assent.js` to it"));
        }
    }
}
