//! Listed rules as people write them: their mistakes, their order, and Claude Code's spelling of them.
//! Whether one fits an action is for the gate to say.

mod claude;
mod mistakes;
mod order;

pub use claude::{ClaudeSettings, from_claude};
pub use mistakes::{Mistake, find_mistake, mistakes_in};
pub(crate) use order::{lifts_a_rule, stricter_list};

/// The folders at the top of a Linux or macOS disk. A path that starts with another is the project's.
const SYSTEM_FOLDERS: &str = "Applications Library System Users Volumes bin boot dev etc home lib lib64 \
    media mnt nix opt private proc root run sbin snap srv sys tmp usr var";

/// Whether `/secrets` is likely meant as gitignore means it: at the top of the project.
pub(crate) fn starts_at_project(pattern: &str) -> bool {
    let Some(rest) = pattern.strip_prefix('/') else { return false };
    let first = rest.split('/').next().unwrap_or_default();
    first.chars().any(|c| c != '*') && !SYSTEM_FOLDERS.split(' ').any(|name| name == first)
}
