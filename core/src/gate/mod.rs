//! The gate: what an action needs, and whether a session's permissions meet those needs.

mod action;
mod answers;
mod gather;
mod judge;
mod need;
mod paths;
mod receipt;

pub use action::{Action, Asked};
pub use answers::{Ask, Remembered};
pub use gather::{Disk, Protected, Resolved, gather};
pub use judge::{Band, LEFT_TO_HOST, Ruling, judge};
pub use need::{Need, Place, Snag};
pub use paths::normalized;
pub use receipt::{Checked, Receipt, Verdict};

/// The host in a URL or an address, in the form that rules are matched against.
pub fn host_of(address: &str) -> Option<String> {
    let rest = address.trim().split_once("://").map_or(address.trim(), |(_, rest)| rest);
    let host = rest.split(['/', '?', '#', '\\']).next()?.rsplit('@').next()?;
    let host = match host.strip_prefix('[') {
        Some(bracketed) => bracketed.split(']').next()?,
        None if host.matches(':').count() == 1 => host.split(':').next()?,
        None => host,
    };
    let plain = host.chars().all(|c| c.is_alphanumeric() || "-._:".contains(c));
    Some(host.trim_end_matches('.').to_lowercase()).filter(|host| plain && !host.is_empty())
}
