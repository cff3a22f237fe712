//! Running one command confined, by the strongest means that the machine has.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};

use assent_core::policy::WriteArea;
use assent_core::{Code, Error};

use super::layout::{Access, Layout};
use super::means::{Bubblewrap, Means};
use super::messages::{LandlockPaths, Orders, RunResult, Sockets};
use super::mounts::{add_mounts, mount_points};
use super::notice::{MissedNetwork, Notice};
use super::overlays::Overlays;
use super::supervisor::{close_inherited_files, passed_signals, supervise};
use crate::sandbox::{Ended, Exit, IS_CONFINED, Task, ThisMachine};

/// How git ends when it cannot open a file that it is to add or compare.
const GIT_GAVE_UP: Exit = Exit::Status(128);

/// Takes over this process's signals and descriptors, so it is for a process that does nothing else.
pub(crate) fn run(machine: &ThisMachine, task: &Task) -> Result<Ended, Error> {
    close_inherited_files();
    let ran = with_signals_blocked(machine, task);
    let _ = passed_signals().thread_unblock();
    ran.map_err(|why| {
        Means::forget(&machine.home);
        Error::new(Code::CannotConfine, format!("the command could not be confined: {why}"))
            .with_hint("`assent doctor` says what this machine supports")
    })
}

fn with_signals_blocked(machine: &ThisMachine, task: &Task) -> io::Result<Ended> {
    passed_signals().thread_block()?;
    match machine.means() {
        Means::Bubblewrap(bubblewrap) => in_bubblewrap(bubblewrap, &machine.home, task),
        Means::Landlock { .. } => under_landlock(task),
        Means::None { why } => Err(io::Error::other(why.clone())),
    }
}

fn in_bubblewrap(bubblewrap: &Bubblewrap, home: &Path, task: &Task) -> io::Result<Ended> {
    let mount_points = if bubblewrap.has_overlays { mount_points()? } else { Vec::new() };
    let can_overlay = |folder: &Path| {
        let is_beneath = |point: &PathBuf| point != folder && point.starts_with(folder);
        bubblewrap.has_overlays && !mount_points.iter().any(is_beneath)
    };
    let layout = Layout::new(task, &can_overlay)?;
    let overlays = Overlays::prepare(home, task, &layout)?;
    let sockets = match (task.confinement.has_network, bubblewrap.has_own_network) {
        (true, _) => Sockets::Any,
        (false, true) => Sockets::OwnNetwork,
        (false, false) => Sockets::None,
    };
    let mut bwrap = bubblewrap.command();
    if sockets == Sockets::OwnNetwork {
        bwrap.arg("--unshare-net");
    }
    add_mounts(&mut bwrap, &layout, &overlays, task.confinement.area == WriteArea::FullAccess)?;
    bwrap.arg("--chdir").arg(std::env::current_dir()?).arg(std::env::current_exe()?);

    let started = file_clock();
    let orders = orders(&layout, sockets, None);
    let (result, mut bwrap) = supervise(bwrap, &task.words, &orders, &layout.scratch)?;
    let mut notice = Notice::default();
    // Overlays that are left unswept are emptied before the next command.
    if result.is_some() {
        match overlays.sweep(started) {
            Ok(swept) => notice.swept = swept,
            Err(_) => notice.swept.discarded.push(task.confinement.workspace.path.clone()),
        }
    }
    let ended = ended(result, task, layout, &orders, notice);
    // The overlays must be unmounted before their lock is given up.
    bwrap.wait()?;
    ended
}

fn under_landlock(task: &Task) -> io::Result<Ended> {
    let layout = Layout::new(task, &|_| false)?;
    let mut paths = LandlockPaths::default();
    for (path, access) in &layout.access {
        let is_in_writable =
            path.parent().is_some_and(|it| layout.access_at(it) == Access::Writable);
        match access {
            Access::Writable => paths.writable.push(path.into()),
            Access::Hidden => paths.hidden.push(path.into()),
            // Landlock cannot make a part of a writable folder read-only.
            _ if is_in_writable => paths.hidden.push(path.into()),
            _ => {}
        }
    }
    let sockets = if task.confinement.has_network { Sockets::Any } else { Sockets::None };
    let orders = orders(&layout, sockets, Some(paths));
    let starter = Command::new(std::env::current_exe()?);
    let (result, mut inside) = supervise(starter, &task.words, &orders, &layout.scratch)?;
    inside.wait()?;
    ended(result, task, layout, &orders, Notice { ignored_metadata: true, ..Notice::default() })
}

fn orders(layout: &Layout, sockets: Sockets, landlock: Option<LandlockPaths>) -> Orders {
    let mut variables = layout.variables.clone();
    variables.push((IS_CONFINED.into(), "1".into()));
    if sockets != Sockets::Any {
        // Or else its look for a newer npm would be told of as a miss of the network.
        variables.push(("npm_config_update_notifier".into(), "false".into()));
    }
    // Bubblewrap sets it anew, with its links resolved.
    variables.extend(std::env::var_os("PWD").map(|folder| ("PWD".into(), folder)));
    Orders { variables, sockets, landlock }
}

/// The time as a file that is written now would have it, which lags the system's by some milliseconds.
fn file_clock() -> SystemTime {
    let now = rustix::time::clock_gettime(rustix::time::ClockId::RealtimeCoarse);
    SystemTime::UNIX_EPOCH + Duration::new(now.tv_sec as u64, now.tv_nsec as u32)
}

fn ended(
    result: Option<RunResult>,
    task: &Task,
    layout: Layout,
    orders: &Orders,
    mut notice: Notice,
) -> io::Result<Ended> {
    let (exit, missed_network) = match result {
        Some(RunResult::Ended { exit, missed_network }) => (exit, missed_network),
        Some(RunResult::NotStarted { status, why }) => {
            return Ok(Ended { exit: Exit::Status(status), notice: Some(why) });
        }
        Some(RunResult::NotConfined(why)) => return Err(io::Error::other(why)),
        None => return Err(io::Error::other("its sandbox did not start, or was killed")),
    };
    // What cannot be seen is told if it may be why the command failed, or if a `chmod` may have seemed to work.
    let tells_unseen = exit != Exit::Status(0) || notice.ignored_metadata;
    let is_read_only = layout.access_at(&task.confinement.workspace.path) == Access::ReadOnly;
    notice.may_have_missed_writes = tells_unseen && is_read_only;
    if exit == GIT_GAVE_UP {
        let project = task.confinement.workspace.covered_root();
        let hidden = layout
            .access
            .iter()
            .filter(|(path, access)| **access == Access::Hidden && path.starts_with(project));
        notice.hidden = hidden.map(|(path, _)| path.clone()).collect();
    }
    if missed_network {
        notice.missed_network = Some(MissedNetwork::Seen);
    } else if tells_unseen && orders.sockets == Sockets::None {
        notice.missed_network = Some(MissedNetwork::Possible);
    }
    Ok(Ended { exit, notice: notice.line(task) })
}
