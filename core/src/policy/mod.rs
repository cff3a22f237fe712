//! What a session may do, and what its model is told of that. It knows no action and no file.

mod own_settings;
mod permissions;
mod posture;
mod prompt;
mod tag;
mod write_area;

pub use own_settings::{OwnSettings, UnreadableFile};
pub use permissions::{Limit, LimitSource, Permissions, effective};
pub use posture::{MODE_WORDS, choose_posture};
pub use prompt::{Audience, Prompt};
pub use write_area::WriteArea;
