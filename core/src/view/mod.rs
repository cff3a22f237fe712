//! The state as people and programs read it. These types are the handles' results, and no decision reads one.

mod card;
mod file_changes;
mod file_results;
mod imported_rules;
mod place_tags;
mod rules;
mod session;
mod setting;
mod verdict;
mod warnings;

pub use card::{Card, CardStatus, HeldEdit, WriteResult, held_edits, pending_cards};
pub use file_changes::{CallSummary, ChangedFile, ChangesReader, FileChanges};
pub use file_results::{
    CheckedOut, FileConflict, LeftFile, Pruned, UncoveredFile, UndoResult, WrittenFile,
};
pub use imported_rules::ImportedRules;
pub use place_tags::{MessageFormat, place_tags};
pub use rules::{Ceiling, RuleInForce, Rules};
pub use session::{Plan, SessionOverview, SessionState, Turn};
pub use setting::{Setting, SettingsReader};
pub use verdict::{Ask, CheckResult, open_asks};
pub use warnings::warnings;
