//! What a path in a rule means by a leading `/`.

/// The folders at the top of a Linux or macOS disk. A path that starts with another is the project's.
const SYSTEM_FOLDERS: &str = "Applications Library System Users Volumes bin boot dev etc home lib lib64 \
    media mnt nix opt private proc root run sbin snap srv sys tmp usr var";

/// Whether `/secrets` is likely meant as gitignore means it: at the top of the project.
pub(crate) fn starts_at_project(pattern: &str) -> bool {
    let Some(rest) = pattern.strip_prefix('/') else { return false };
    let first = rest.split('/').next().unwrap_or_default();
    first.chars().any(|c| c != '*') && !SYSTEM_FOLDERS.split(' ').any(|name| name == first)
}
