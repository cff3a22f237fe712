//! Copying a session's files, as they once were, into a new folder.

use std::path::{Path, PathBuf};

use assent_core::base::FilePath;
use assent_core::files::{Files, Objects, PathChange, UncoveredPath, all_files};
use assent_core::model::{CoveredRoot, Omission};
use assent_core::{CheckOutFiles, CheckedOut, Code, Error};

use super::Person;
use crate::engine::Engine;
use crate::platform::disk::entries_of;
use crate::platform::{fault, home};

impl Person {
    /// Writes a session's files, as they were at a position, into a new folder. The workspace is not touched.
    pub async fn check_out_files(&self, command: CheckOutFiles) -> Result<CheckedOut, Error> {
        self.worker.read(move |engine| check_out(engine, &command)).await
    }
}

fn check_out(engine: &mut Engine, command: &CheckOutFiles) -> Result<CheckedOut, Error> {
    let known = root_as_it_was(engine, command)?;
    // With the lock held, nothing is pruned meanwhile.
    engine.begin()?;
    let store = engine.content_store()?;
    let files = files_of(&store, &known, command)?;
    let (writes, mut uncovered) = writes_for(&store, files)?;
    if let Some(gap) = known.gap {
        uncovered.push(UncoveredPath { path: FilePath::default(), reason: gap.reason });
    }
    let into = new_folder(&command.into)?;
    let unwritten = engine.file_writer(&store, &into).write(&Files::new(), &writes);
    if let Some((path, cause)) = unwritten.first_key_value() {
        let message = format!("the copy in {} is not whole: {path}: {cause}", into.display());
        return Err(Error::new(Code::Io, message)
            .with_hint("check the free space, delete the copy, and try again"));
    }
    let count = writes.iter().filter(|write| !write.is_of_folder()).count();
    Ok(CheckedOut::new(into, known.since, count, &uncovered))
}

fn root_as_it_was(engine: &mut Engine, command: &CheckOutFiles) -> Result<CoveredRoot, Error> {
    let session = engine.root_session_of(command.session)?;
    let mut roots = engine.audit.state_at(command.at)?.state.files.roots;
    Ok(roots.remove(session.workspace.covered_root()).unwrap_or_default())
}

fn files_of(
    objects: &dyn Objects,
    known: &CoveredRoot,
    command: &CheckOutFiles,
) -> Result<Files, Error> {
    let at = command.at;
    let Some(tree) = known.tree else {
        let message =
            format!("at {at}, no files of session {} were on record", command.session.short());
        return Err(Error::new(Code::UnknownEvent, message).with_hint(
            "they are first recorded when a turn begins; `assent log` shows the events",
        ));
    };
    all_files(objects, tree)?.ok_or_else(|| {
        Error::new(Code::NotReversible, format!("the files at {at} have been pruned or deleted"))
            .with_hint("files.keep_days and files.max_store_mb say how much is kept")
    })
}

/// The writes that make these files from nothing, and what cannot be made.
fn writes_for(
    objects: &dyn Objects,
    files: Files,
) -> Result<(Vec<PathChange>, Vec<UncoveredPath>), Error> {
    let (mut writes, mut uncovered) = (Vec::new(), Vec::new());
    for (path, node) in files {
        let omission = match node.object() {
            Some(object) if objects.stored_size(object)?.is_none() => Some(Omission::Pruned),
            _ => node.omission(),
        };
        match omission {
            Some(reason) => uncovered.push(UncoveredPath { path, reason }),
            None => writes.push(PathChange { path, before: None, after: Some(node) }),
        }
    }
    Ok((writes, uncovered))
}

/// Gives its path after links. Only its owner may enter it, as the files may hold secrets.
fn new_folder(given: &Path) -> Result<PathBuf, Error> {
    let failed = fault::io("write", given);
    let folder = soft_canonicalize::soft_canonicalize(given).map_err(&failed)?;
    if folder.to_str().is_none() || folder.is_file() || entries_of(&folder).next().is_some() {
        return Err(Error::new(
            Code::InvalidValue,
            format!("{given:?} is not a new or empty folder"),
        )
        .with_hint("name one that does not exist yet, in UTF-8; nothing was written"));
    }
    home::create_folder(&folder).map_err(failed)?;
    Ok(folder)
}
