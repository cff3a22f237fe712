//! A workspace's files as trees of digests: what changed, whose change it was, and how to reverse it.
//!
//! It never touches a file. Contents and trees come and go through [`Objects`].
//!
//! ```text
//! a look gives a tree (`tree`) ▸ `compare` it with the last ▸ `attribution` says whose that was
//! the session's `history` ▸ a `selection` of it ▸ its `reversal` against the present ▸ a `plan`
//! ```

mod attribution;
mod compare;
mod git;
mod history;
mod merge;
mod notices;
mod patch;
mod plan;
mod retention;
mod reversal;
mod selection;
mod tree;

pub use attribution::{
    Occasion, attribute, last_open_call, may_change_files, may_have_unseen_changes, occasion_of,
};
pub use compare::{Comparison, PathChange, UncoveredPath, compare, join_runs, listed, sample};
pub(crate) use compare::{MOST_LISTED, listed_path};
pub use history::{FileHistory, Standing, Step};
pub use notices::{notice_for_model, notice_for_person, warning_of_gap};
pub use patch::{LineCounts, line_counts, write_patch};
pub use plan::{LeftChange, UndoPlan, plan_redo, plan_undo};
pub use retention::{Keep, Kept, Limits, is_pruning_due, retain};
pub use reversal::ConflictCause;
pub use selection::{Range, Selection};
pub use tree::{Entry, Files, Node, Objects, Tree, all_files, encode, store_files};
