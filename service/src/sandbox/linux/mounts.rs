//! A layout as bubblewrap's arguments.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::layout::{Access, Layout};
use super::overlays::Overlays;

/// Bubblewrap takes 9,000 arguments, and its time grows with the square of its mounts.
const MOST_MOUNTS: usize = 1_000;

pub(super) fn add_mounts(
    bwrap: &mut Command,
    layout: &Layout,
    overlays: &Overlays,
    with_devices: bool,
) -> io::Result<()> {
    if layout.access.len() > MOST_MOUNTS {
        return Err(io::Error::other(format!(
            "the deny rules are about more than {MOST_MOUNTS} files; let them name those files' folders"
        )));
    }
    for (path, access) in &layout.access {
        match access {
            Access::Writable => bwrap.arg("--bind").args([path, path]),
            Access::ReadOnly => bwrap.arg("--ro-bind").args([path, path]),
            Access::Overlaid(_) => {
                let (upper, work) = overlays.folders_for(path);
                bwrap.arg("--overlay-src").arg(path).arg("--overlay").args([&upper, &work, path])
            }
            Access::Reserved => bwrap.arg("--ro-bind").args([&ignored_folder(layout)?, path]),
            Access::Hidden => bwrap.arg("--ro-bind").args([&cover_for(path, layout)?, path]),
        };
        if path == Path::new("/") {
            add_system_mounts(bwrap, with_devices);
        }
    }
    Ok(())
}

fn add_system_mounts(bwrap: &mut Command, with_devices: bool) {
    bwrap.args(if with_devices { &["--dev-bind", "/dev", "/dev"][..] } else { &["--dev", "/dev"] });
    bwrap.args(["--proc", "/proc"]);
    // Root needs no capability to change the kernel's settings.
    if rustix::process::geteuid().is_root() {
        bwrap.args(["--ro-bind", "/proc/sys", "/proc/sys"]);
    }
}

/// Something that cannot be opened. If a hidden file looked empty, git would commit it so.
fn cover_for(path: &Path, layout: &Layout) -> io::Result<PathBuf> {
    if !path.is_dir() {
        // Devices do not work on such a mount.
        return Ok("/dev/null".into());
    }
    let closed = layout.scratch.path().join("closed");
    DirBuilder::new().recursive(true).mode(0o000).create(&closed)?;
    Ok(closed)
}

/// `git clean` and `git stash -u` would fail on an empty folder that they cannot remove.
fn ignored_folder(layout: &Layout) -> io::Result<PathBuf> {
    let folder = layout.scratch.path().join("ignored");
    if !folder.exists() {
        fs::create_dir(&folder)?;
        fs::write(folder.join(".gitignore"), "*\n")?;
    }
    Ok(folder)
}

/// The folders on which something is mounted. No overlay can be put on a folder above one.
pub(super) fn mount_points() -> io::Result<Vec<PathBuf>> {
    let table = fs::read("/proc/self/mountinfo")?;
    let table = String::from_utf8_lossy(&table);
    let points = table.lines().filter_map(|line| line.split(' ').nth(4));
    Ok(points.map(|point| point.replace("\\040", " ").into()).collect())
}
