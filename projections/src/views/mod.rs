//! What people read: an event in words, its causes, a position, a timeline, and replay's findings.
//! No decision rests on any of it.

mod activity;
mod blame;
mod card;
mod describe;
mod grounds;
mod key_filter;
mod origins;
mod outcomes;
mod replay;
mod snapshot;
mod stats;
mod suggestions;
mod summary;
mod suppositions;
mod timeline;
mod turns;
mod what_if;

pub use activity::{Activity, VIEWS_VERSION};
pub use blame::{Blame, BlameFold};
pub use card::CardFold;
pub use describe::{Cause, Description, Mark, Note, describe, how_confined};
pub use grounds::{RuleOrigins, grounds};
pub use key_filter::KeyFilter;
pub use origins::Origin;
pub use outcomes::{changing_call_in, ending_in, is_tried_by_hand, outcome_of};
pub use replay::{Mismatch, Replayed};
pub use snapshot::{Difference, RecordedFiles, Snapshot};
pub use stats::{Counts, NamedCounts, Stats, StatsFold};
pub use suggestions::{Approvals, Destination, Suggestion, Trial};
pub use summary::{Call, Summary, SummaryFold, TurnFile, TurnSummary};
pub use timeline::{Lane, LaneFold};
pub use turns::TurnFold;
pub use what_if::{VerdictChange, WhatIf};
