//! Sizes past which input is refused.

use super::{Code, Error};

pub const FILE_BYTES: usize = 4 << 20;
pub const REQUEST_BYTES: usize = 1 << 20;
pub const HOOK_BYTES: usize = 32 << 20;
pub const EXPORT_LINE_BYTES: usize = 128 << 20;
pub const ROWS: usize = 50;
pub const REASON_CHARS: usize = 4_000;
pub const PLAN_CHARS: usize = 100_000;
pub const NESTING: usize = 64;
pub const KEY_BYTES: usize = 4_096;
pub const LIST_ITEMS: usize = 1_000;

/// Refuses a `size` past `limit`, naming the limit in the given unit.
pub fn within(what: &str, size: usize, limit: usize, unit: &str) -> Result<(), Error> {
    if size <= limit {
        return Ok(());
    }
    let named = match unit {
        "bytes" if limit >= 1 << 20 => format!("{} MiB", limit >> 20),
        _ => format!("{limit} {unit}"),
    };
    Err(Error::new(Code::TooLarge, format!("{what} is past the limit of {named}"))
        .with_hint("make it smaller, or split it"))
}
