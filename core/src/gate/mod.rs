//! The gate: what an action requires, and whether a session's permissions meet that.
//!
//! [`gather`] looks at the disk and turns an action into requirements. [`judge`] sees only those and
//! the log's state, so a receipt can be judged again. A change of verdicts raises
//! [`RulesVersion::CURRENT`](crate::model::RulesVersion::CURRENT).

mod disk;
mod findings;
mod found_files;
mod gather;
mod judge;
mod name_rules;
mod path_rules;
mod paths;
mod protection;
mod reasons;
mod receipt;
mod rulebook;
mod shell_rules;
mod table;

pub use disk::{Disk, Protected, RealPath};
pub use gather::gather;
pub use judge::{Ruling, judge, judge_again};
pub(crate) use receipt::{action_digest, make_receipt};
pub use rulebook::ListedRule;
