//! The gate: what an action requires, and whether a session's permissions meet that.
//!
//! [`gather`] looks at the disk and turns an action into requirements. [`judge`] sees only those and
//! the log's state, so a receipt can be judged again. A change of verdicts raises
//! [`RulesVersion::CURRENT`](crate::model::RulesVersion::CURRENT).
//!
//! A [`Confinement`] has the same permissions and rules as paths, for the kernel to enforce.

mod candidates;
mod confinement;
mod denied_files;
mod disk;
mod exec_context;
mod findings;
mod found_files;
mod gather;
mod judge;
mod judged_action;
mod machine;
mod name_rules;
mod path_rules;
mod paths;
mod protection;
mod reasons;
mod receipt;
mod rulebook;
mod shell_rules;
mod table;

pub use candidates::{Candidate, GuardedPreset, is_covered};
pub(crate) use confinement::Bounds;
pub use confinement::Confinement;
pub use disk::{Disk, Entry, Protected, RealPath};
pub use exec_context::ExecContext;
pub use gather::{Gathered, gather};
pub use judge::{Ruling, judge, judge_again};
pub(crate) use judged_action::JudgedAction;
pub use machine::{Enforcement, Machine};
pub(crate) use reasons::confinement_advice;
pub(crate) use receipt::{action_digest, make_receipt};
pub use rulebook::ListedRule;
