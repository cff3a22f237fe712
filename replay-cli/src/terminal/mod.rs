//! The terminal itself: safe text, progress bars and signals. It knows no command.

pub(crate) mod interrupt;
pub(crate) mod progress;
pub(crate) mod screen;
