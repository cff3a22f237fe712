//! The gate: what an action requires, and whether a session's permissions meet that.
//!
//! [`gather`] looks at the disk and turns an action into requirements. [`judge`] sees only those and
//! the log's state, so a receipt can be judged again. A change of verdicts raises
//! [`RulesVersion::CURRENT`](crate::model::RulesVersion::CURRENT).

mod disk;
mod gather;
mod judge;
mod listed;
mod paths;
mod receipt;
mod table;

pub use disk::{Disk, Protected, RealPath};
pub use gather::gather;
pub use judge::{Ruling, judge, judge_again};
pub use listed::ListedRule;
pub(crate) use receipt::{action_digest, make_receipt};
