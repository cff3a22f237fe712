//! TOML and JSON settings files: reading them into leaves, and changing one key without touching
//! any other byte. It does not know what a key means.

pub mod json;
mod leaves;
mod splice;
pub mod toml;
mod whole;

use std::path::Path;

use serde_json::Value;

pub use leaves::{Leaf, Leaves, nesting_of};
pub(crate) use leaves::{describe_fault, too_deep};
pub use splice::{Editor, Splice, apply_splices};
pub use whole::WHOLE_FILE;

use crate::base::Key;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Toml,
    Json,
    JsonWithComments,
    /// Any text, as one value.
    Whole,
}

impl Format {
    /// What a file's name tells of its format.
    pub(crate) fn of(file: impl AsRef<Path>) -> Self {
        match file.as_ref().extension() {
            Some(extension) if extension.eq_ignore_ascii_case("json") => Self::Json,
            _ => Self::Toml,
        }
    }

    pub(crate) fn read(self, text: &str) -> Result<Leaves, String> {
        match self {
            Self::Toml => toml::read(text),
            Self::Json => json::read(text),
            Self::JsonWithComments => json::read(&json::blank_comments(text)),
            Self::Whole => Ok(whole::read(text)),
        }
    }

    /// Visits whatever looks like a key and its value in a text that does not parse.
    pub(crate) fn salvage(self, text: &str, visit: &mut impl FnMut(&Key, &Value)) {
        match self {
            Self::Toml => toml::salvage(text, visit),
            Self::Json | Self::JsonWithComments => json::salvage(text, visit),
            Self::Whole => {}
        }
    }

    pub(crate) fn editor(self, text: &str) -> Box<dyn Editor> {
        match self {
            Self::Toml => Box::new(toml::Draft::new(text)),
            Self::Json | Self::JsonWithComments => Box::new(json::Draft::new(text)),
            Self::Whole => Box::new(whole::Draft::new(text)),
        }
    }
}
