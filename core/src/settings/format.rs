//! The formats of settings files, told apart by their names.

use std::path::Path;

use serde_json::Value;

use super::Splice;
use crate::key::Key;
use crate::toml::Leaves;
use crate::{json, toml};

#[derive(Clone, Copy)]
pub(super) enum Format {
    Toml,
    Json,
}

/// Changes a file's text by splices.
pub trait Editor {
    /// Gives a leaf a value, spelled as `raw` if that is given, or removes it.
    /// The result is parsed again, and refused unless that key alone differs.
    fn put(&mut self, key: &Key, value: Option<&Value>, raw: Option<&str>) -> Result<(), String>;

    /// The tables that giving `key` a value would write out, deepest first.
    fn tables_to_add(&self, key: &Key) -> Vec<Key>;

    /// Removes a table's header or braces, if no leaf is left beneath it.
    fn drop_empty(&mut self, table: &Key) -> Result<(), String>;

    /// The text, and the splices that made it from the original.
    fn finish(self: Box<Self>) -> (String, Vec<Splice>);
}

impl Format {
    pub(super) fn of(file: impl AsRef<Path>) -> Self {
        let json = file.as_ref().extension().is_some_and(|end| end.eq_ignore_ascii_case("json"));
        if json { Self::Json } else { Self::Toml }
    }

    pub(super) fn read(self, text: &str) -> Result<Leaves, String> {
        match self {
            Self::Toml => toml::read(text),
            Self::Json => json::read(text),
        }
    }

    pub(super) fn salvage(self, text: &str, visit: &mut impl FnMut(&Key, &Value)) {
        match self {
            Self::Toml => toml::salvage(text, visit),
            Self::Json => json::salvage(text, visit),
        }
    }

    pub(super) fn editor(self, text: &str) -> Box<dyn Editor> {
        match self {
            Self::Toml => Box::new(toml::Draft::new(text)),
            Self::Json => Box::new(json::Draft::new(text)),
        }
    }
}
