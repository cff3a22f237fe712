//! What people read: an event in words, its causes, a position, a timeline, and replay's findings.
//! No decision rests on any of it.

mod blame;
mod card;
mod describe;
mod grounds;
mod key_filter;
mod origins;
mod replay;
mod snapshot;
mod suppositions;
mod timeline;
mod turns;
mod what_if;

pub use blame::{Blame, BlameFold};
pub use card::CardFold;
pub use describe::{Cause, Description, Mark, Note, describe};
pub use grounds::{RuleOrigins, grounds};
pub use key_filter::KeyFilter;
pub use origins::Origin;
pub use replay::{Mismatch, Replayed};
pub use snapshot::{Difference, RecordedFiles, Snapshot};
pub use timeline::{Lane, LaneFold};
pub use turns::TurnFold;
pub use what_if::{VerdictChange, WhatIf};
