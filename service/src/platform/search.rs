//! Walking a folder as a search would, with the library that ripgrep itself uses.

use std::ops::ControlFlow;
use std::path::Path;

use assent_core::shell::SearchFilter;
use ignore::WalkBuilder;
use ignore::overrides::{Override, OverrideBuilder};
use ignore::types::{Types, TypesBuilder};

/// Other writers wait while a search is checked. Files that it leaves out do not count.
const MOST_ENTRIES: usize = 200_000;

/// Returns false if there were too many. A glob or a type that cannot be read leaves nothing out.
pub(super) fn visit_files(
    folder: &Path,
    filter: &SearchFilter,
    visit: &mut dyn FnMut(&Path) -> ControlFlow<()>,
) -> bool {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(!filter.takes_ignored)
        .hidden(!filter.takes_hidden)
        .follow_links(filter.follows_links)
        .max_depth(filter.max_depth)
        .overrides(globs(folder, filter).unwrap_or_else(|_| Override::empty()))
        .types(types(filter).unwrap_or_else(|_| Types::empty()));
    for (count, entry) in walk.build().flatten().enumerate() {
        if count == MOST_ENTRIES {
            return false;
        }
        if entry.file_type().is_some_and(|kind| kind.is_file()) && visit(entry.path()).is_break() {
            break;
        }
    }
    true
}

fn globs(folder: &Path, filter: &SearchFilter) -> Result<Override, ignore::Error> {
    let mut globs = OverrideBuilder::new(filter.globs_from.as_deref().unwrap_or(folder));
    for glob in &filter.globs {
        globs.add(glob)?;
    }
    globs.build()
}

fn types(filter: &SearchFilter) -> Result<Types, ignore::Error> {
    let mut types = TypesBuilder::new();
    if !filter.types.is_empty() {
        types.add_defaults();
    }
    for name in &filter.types {
        types.select(name);
    }
    types.build()
}
