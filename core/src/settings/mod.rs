//! Changes to settings: how they are asked for, checked, shown, recorded and written.

mod card;
mod change;
mod company;
mod format;
mod governed;
mod plan;
mod read;
mod record;
mod resolve;

pub use card::{Card, CardStatus, Class, Effect, Held, Outcome, Row, Written};
pub use change::Change;
pub use format::Editor;
pub use governed::{Content, Governed, Text};
pub(crate) use plan::all_or_problems;
pub use plan::{Plan, Planner, Wanted, WantedLeaf};
pub use read::{Reader, Setting, held, warnings};
pub use record::{
    FileEdit, FileOutcome, FileResult, Hold, Part, Recorded, Splice, WITHHELD, replay,
};
