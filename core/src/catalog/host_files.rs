//! What a catalog says of its program's files: their formats, and which are kept from a model.

use std::path::{Path, PathBuf};

use super::Catalog;
use crate::formats::Format;

impl Catalog {
    pub(crate) fn format_of(&self, file: &str) -> Format {
        if self.plugin_file.as_deref() == Some(file) {
            Format::Whole
        } else if self.json_comments && (file.ends_with(".json") || file.ends_with(".jsonc")) {
            Format::JsonWithComments
        } else {
            Format::of(file)
        }
    }

    /// What a model may neither read nor write, for a program whose files are in `folder`.
    pub fn closed_paths(&self, folder: &Path, user_home: &Path) -> Vec<PathBuf> {
        let listed = self.all_files.iter().chain(&self.closed);
        listed.map(|path| absolute(path, folder, user_home)).collect()
    }

    /// What it may only read.
    pub fn unwritable_paths(&self, folder: &Path, user_home: &Path) -> Vec<PathBuf> {
        self.unwritable.iter().map(|path| absolute(path, folder, user_home)).collect()
    }

    /// A user's catalog, with what the built-in one of its name knows of the program as a host.
    pub fn with_host_facts_of(mut self, built_in: &Self) -> Self {
        for file in &built_in.files {
            if !self.files.contains(file) {
                self.files.push(file.clone());
            }
        }
        self.all_files.extend(built_in.all_files.iter().cloned());
        self.closed.extend_from_slice(&built_in.closed);
        self.unwritable.extend_from_slice(&built_in.unwritable);
        self.harmless_tools.extend_from_slice(&built_in.harmless_tools);
        self.resume.clone_from(&built_in.resume);
        self.plugin_file.clone_from(&built_in.plugin_file);
        self.json_comments = built_in.json_comments;
        self
    }
}

fn absolute(listed: &str, folder: &Path, user_home: &Path) -> PathBuf {
    match listed.strip_prefix("~/") {
        Some(rest) => user_home.join(rest),
        None => folder.join(listed),
    }
}
