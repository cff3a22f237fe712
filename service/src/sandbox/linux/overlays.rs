//! Where the writes to overlaid folders go: `confined/SESSION/SLOT/FOLDER/upper` in the home.
//!
//! The kernel lets only one mount use an upper folder. So a command takes the first slot that no
//! other holds, and a session that runs one command at a time always finds its build output again.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use super::layout::{Access, Keep, Layout};
use super::scratch;
use super::sweep::{Swept, is_outdated, sweep};
use crate::platform::disk::entries_of;
use crate::platform::home::{create_folder, open_lock};
use crate::sandbox::{FOLDER, Task};

const LOCK: &str = "lock";
/// Is in a slot from before a command starts until its overlays have been swept.
const UNSWEPT: &str = "unswept";

#[derive(Default)]
pub(super) struct Overlays {
    overlaid: Vec<(PathBuf, Keep)>,
    slot: PathBuf,
    _lock: Option<File>,
}

impl Overlays {
    pub(super) fn prepare(home: &Path, task: &Task, layout: &Layout) -> io::Result<Self> {
        let mut overlaid = Vec::new();
        for (path, access) in &layout.access {
            if let Access::Overlaid(keep) = access {
                overlaid.push((path.clone(), *keep));
            }
        }
        if overlaid.is_empty() {
            return Ok(Self::default());
        }
        let session = home.join(FOLDER).join(task.output_name());
        if !session.exists() {
            remove_unused(&home.join(FOLDER));
        }
        let (slot, lock) = take_slot(&session)?;
        let overlays = Self { overlaid, slot, _lock: Some(lock) };
        overlays.make_ready()?;
        Ok(overlays)
    }

    /// The upper folder and the kernel's work folder.
    pub(super) fn folders_for(&self, lower: &Path) -> (PathBuf, PathBuf) {
        let name = hex::encode(&Sha256::digest(lower.as_os_str().as_bytes())[..8]);
        (self.slot.join(&name).join("upper"), self.slot.join(&name).join("work"))
    }

    /// Throws away what the command has written, but for what is kept.
    pub(super) fn sweep(&self, started: SystemTime) -> io::Result<Swept> {
        let mut all = Swept::default();
        for (lower, keep) in &self.overlaid {
            let swept = sweep(lower, &self.folders_for(lower).0, *keep, started)?;
            all.discarded.extend(swept.discarded);
            all.kept.extend(swept.kept);
        }
        if !self.overlaid.is_empty() {
            fs::remove_file(self.slot.join(UNSWEPT))?;
        }
        Ok(all)
    }

    fn make_ready(&self) -> io::Result<()> {
        // The last command was killed, and what it wrote is still there.
        if self.slot.join(UNSWEPT).exists() {
            for entry in entries_of(&self.slot).filter(|entry| entry.file_name() != LOCK) {
                scratch::remove(&entry.path())?;
            }
        }
        File::create(self.slot.join(UNSWEPT))?;
        for (lower, keep) in &self.overlaid {
            let (upper, work) = self.folders_for(lower);
            if *keep == Keep::BuildOutput && is_outdated(lower, &upper) {
                scratch::remove(&upper)?;
            }
            if !upper.exists() {
                create_folder(&work)?;
                create_folder(&upper)?;
            }
            fs::set_permissions(&upper, lower.metadata()?.permissions())?;
        }
        Ok(())
    }
}

fn take_slot(session: &Path) -> io::Result<(PathBuf, File)> {
    let mut number = 0;
    loop {
        let slot = session.join(number.to_string());
        create_folder(&slot)?;
        let lock = open_lock(&slot.join(LOCK))?;
        match lock.try_lock() {
            Ok(()) => return Ok((slot, lock)),
            Err(TryLockError::WouldBlock) => number += 1,
            Err(TryLockError::Error(error)) => return Err(error),
        }
    }
}

/// Removes the slots that no command has used for a day, and the folders of sessions that have none left.
fn remove_unused(folder: &Path) {
    for session in entries_of(folder).map(|entry| entry.path()) {
        for slot in entries_of(&session).map(|entry| entry.path()) {
            if scratch::is_unused(&slot)
                && let Ok(lock) = open_lock(&slot.join(LOCK))
                && lock.try_lock().is_ok()
            {
                let _ = scratch::remove(&slot).and_then(|()| fs::remove_dir(&session));
            }
        }
    }
}
