//! Enforcing a layout with Landlock, which only allows: to hide a file is to allow all that is beside it.

use std::error::Error;
use std::path::Path;

use ::landlock::{
    ABI, AccessFs, BitFlags, CompatLevel, Compatible, PathBeneath, PathFd, Ruleset, RulesetAttr,
    RulesetCreated, RulesetCreatedAttr, RulesetError, Scope,
};
use rustix::thread::{CapabilitySet, CapabilitySets};

use super::messages::LandlockPaths;
use crate::platform::disk::entries_of;

/// The first that can stop a file from being cut short. It came with Linux 6.2.
const OLDEST: ABI = ABI::V3;
/// Of the other devices, root could read a disk, and so any file.
const DEVICES: [&str; 6] =
    ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty"];
/// So that `/dev/stdout` can be opened where it leads to a file or a terminal.
const OUTPUTS: [&str; 2] = ["/proc/self/fd/1", "/proc/self/fd/2"];

pub(super) fn check() -> Result<(), String> {
    new_ruleset().map(drop).map_err(|_| "Landlock is off or older than Linux 6.2".into())
}

/// Names can be listed everywhere, as the gate allows too.
fn new_ruleset() -> Result<RulesetCreated, RulesetError> {
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_write(OLDEST) | AccessFs::ReadFile)?
        .set_compatibility(CompatLevel::BestEffort)
        .scope(Scope::Signal)?
        .create()
}

pub(super) fn apply(paths: &LandlockPaths) -> Result<(), Box<dyn Error>> {
    let mut closed: Vec<_> = paths.hidden.iter().map(Path::new).collect();
    let mut ruleset = new_ruleset()?;
    let read_and_write = AccessFs::from_write(OLDEST) | AccessFs::ReadFile;
    for folder in &paths.writable {
        allow_around(&mut ruleset, Path::new(folder), &closed, read_and_write)?;
    }
    for device in DEVICES {
        allow(&mut ruleset, Path::new(device), read_and_write)?;
    }
    for output in OUTPUTS.map(Path::new).into_iter().filter(|output| is_file_or_device(output)) {
        allow(&mut ruleset, output, AccessFs::WriteFile | AccessFs::Truncate)?;
    }
    closed.push(Path::new("/dev"));
    allow_around(&mut ruleset, Path::new("/"), &closed, AccessFs::ReadFile.into())?;
    ruleset.restrict_self()?;

    let none = CapabilitySet::empty();
    let sets = CapabilitySets { effective: none, permitted: none, inheritable: none };
    Ok(rustix::thread::set_capabilities(None, sets)?)
}

fn is_file_or_device(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| !real.is_dir())
}

/// Allows all that is at or beneath `path`, but for what is `closed`.
fn allow_around(
    ruleset: &mut RulesetCreated,
    path: &Path,
    closed: &[&Path],
    access: BitFlags<AccessFs>,
) -> Result<(), RulesetError> {
    if closed.contains(&path) {
        return Ok(());
    }
    let within: Vec<_> = closed.iter().copied().filter(|one| one.starts_with(path)).collect();
    if within.is_empty() {
        return allow(ruleset, path, access);
    }
    // A link counts as what it leads to, which is allowed or not where that is.
    for entry in entries_of(path).filter(|it| it.file_type().is_ok_and(|kind| !kind.is_symlink())) {
        allow_around(ruleset, &entry.path(), &within, access)?;
    }
    Ok(())
}

/// What has gone, or cannot be opened, is left out.
fn allow(
    ruleset: &mut RulesetCreated,
    path: &Path,
    access: BitFlags<AccessFs>,
) -> Result<(), RulesetError> {
    if let Ok(opened) = PathFd::new(path) {
        ruleset.add_rule(PathBeneath::new(opened, access))?;
    }
    Ok(())
}
