//! Working with paths by their text alone.

use std::path::{Component, Path, PathBuf};

/// `path` with `.` and `..` worked out.
pub fn normalized(path: &Path) -> PathBuf {
    if is_plainly_absolute(path) {
        return path.to_owned();
    }
    let mut normalized = PathBuf::new();
    for component in path.components() {
        if component == Component::ParentDir {
            normalized.pop();
        } else {
            normalized.push(component);
        }
    }
    normalized
}

/// Most paths are, and testing their bytes is much faster than taking them apart.
fn is_plainly_absolute(path: &Path) -> bool {
    let Some(names) = path.as_os_str().as_encoded_bytes().strip_prefix(b"/") else {
        return false;
    };
    names.split(|&byte| byte == b'/').all(|name| !matches!(name, b"" | b"." | b".."))
}

/// `Path::starts_with` for normalized paths, at a fraction of its cost.
pub(crate) fn is_beneath(path: &Path, folder: &Path) -> bool {
    let path = path.as_os_str().as_encoded_bytes();
    let folder = folder.as_os_str().as_encoded_bytes();
    path.strip_prefix(folder)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(b"/") || folder.ends_with(b"/"))
}

/// The same on a file system that ignores letter case.
pub(crate) fn is_beneath_in_any_case(path: &Path, folder: &Path) -> bool {
    let (path, folder) = (path.as_os_str(), folder.as_os_str());
    if folder.is_ascii() {
        let Some((start, rest)) = path.as_encoded_bytes().split_at_checked(folder.len()) else {
            return false;
        };
        return start.eq_ignore_ascii_case(folder.as_encoded_bytes())
            && (rest.is_empty() || rest.starts_with(b"/") || start.ends_with(b"/"));
    }
    let lower = |text: &std::ffi::OsStr| PathBuf::from(text.to_string_lossy().to_lowercase());
    is_beneath(&lower(path), &lower(folder))
}
