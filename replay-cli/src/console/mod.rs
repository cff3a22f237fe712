//! The parts of `assent console`.

pub(crate) mod complete;
pub(crate) mod slash;
