//! A workspace's files as trees of digests: what changed, whose change it was, and how to reverse it.
//!
//! It never touches a file. Contents and trees come and go through [`Objects`].
//!
//! ```text
//! a look gives a tree (`tree`) ▸ `compare` it with the last ▸ `attribution` says whose that was
//! the session's `history` and the person's `selection` ▸ a `choice` of changes
//!   ▸ their `reversal` against the present ▸ a `plan`
//! ```

mod attribution;
mod choice;
mod compare;
mod git;
mod history;
mod merge;
mod notices;
mod patch;
mod plan;
mod retention;
mod reversal;
mod secret_files;
mod selection;
mod tree;

pub use attribution::{
    Occasion, attribute, is_running, last_open_call, may_change_files, may_have_unseen_changes,
    occasion_of, share_files,
};
pub use compare::{
    Comparison, PathChange, UncoveredChange, UncoveredPath, compare, join_runs, sample,
    without_implied_folders,
};
pub(crate) use compare::{MOST_LISTED, listed_path};
pub use history::{FileHistory, Standing, Step};
pub use notices::{notice_for_model, notice_for_person, warning_of_gap};
pub use patch::{LineCounts, line_counts, write_patch};
pub use plan::{LeftChange, UndoPlan, plan_redo, plan_undo};
pub use retention::{Keep, Kept, Limits, choose_what_to_keep, is_pruning_due};
pub use reversal::ConflictCause;
pub use secret_files::masker_for_patch;
pub use selection::{Range, Selection};
pub use tree::{Entry, Files, Node, Objects, Tree, all_files, encode, store_files};
