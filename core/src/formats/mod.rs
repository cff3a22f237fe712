//! TOML and JSON settings files: reading them into leaves, and changing one key without touching
//! any other byte. It does not know what a key means.

pub mod json;
mod leaves;
mod splice;
pub mod toml;

use std::path::Path;

use serde_json::Value;

pub use leaves::{Leaf, Leaves, nesting_of};
pub(crate) use leaves::{describe_fault, too_deep};
pub use splice::{Editor, Splice, apply_splices};

use crate::base::Key;

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Toml,
    Json,
}

impl Format {
    /// A file's name tells its format.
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
        }
    }

    /// Visits whatever looks like a key and its value in a text that does not parse.
    pub(crate) fn salvage(self, text: &str, visit: &mut impl FnMut(&Key, &Value)) {
        match self {
            Self::Toml => toml::salvage(text, visit),
            Self::Json => json::salvage(text, visit),
        }
    }

    pub(crate) fn editor(self, text: &str) -> Box<dyn Editor> {
        match self {
            Self::Toml => Box::new(toml::Draft::new(text)),
            Self::Json => Box::new(json::Draft::new(text)),
        }
    }
}
