//! The first process inside the confinement. It starts the command, and outlives all that the command starts.

use std::error::Error;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::os::fd::RawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::process::{Child, Command};

use nix::libc;
use rustix::fs::OFlags;
use rustix::process::{Pid, Signal, WaitOptions, WaitStatus, getpid, kill_process, wait};

use super::messages::{Orders, RunResult, Sockets};
use super::supervisor::passed_signals;
use super::{landlock, seccomp};
use crate::platform::disk::entries_of;
use crate::sandbox::{Exit, status_for_start};

/// The kernel's counts of packets that had no route, and of connections to a port where nothing listens.
const COUNTS_OF_MISSES: [&str; 4] = ["OutNoRoutes", "AttemptFails", "NoPorts", "Ip6OutNoRoutes"];

/// The arguments are the descriptors of the two pipes, and then the command.
pub fn run_inside(arguments: &[OsString]) -> io::Result<()> {
    let [orders_pipe, result_pipe, program, arguments @ ..] = arguments else {
        return Err(io::Error::other("this is not for running by hand"));
    };
    let mut orders_pipe = BufReader::new(take_pipe(orders_pipe, File::options().read(true))?);
    let mut result_pipe = take_pipe(result_pipe, File::options().write(true))?;
    let mut line = String::new();
    orders_pipe.read_line(&mut line)?;
    let orders: Orders = serde_json::from_str(&line)?;

    let result = match confine(&orders) {
        Ok(()) => run(program, arguments, &orders, orders_pipe)?,
        Err(error) => RunResult::NotConfined(error.to_string()),
    };
    writeln!(result_pipe, "{}", serde_json::to_string(&result)?)
}

/// Opens an inherited pipe anew, so that the command does not inherit it in turn.
fn take_pipe(number: &OsString, access: &mut fs::OpenOptions) -> io::Result<File> {
    let number: RawFd = number.to_string_lossy().parse().map_err(io::Error::other)?;
    // Opening would wait for ever if the supervisor were gone already.
    let pipe = access.custom_flags(libc::O_NONBLOCK).open(format!("/proc/self/fd/{number}"))?;
    rustix::fs::fcntl_setfl(&pipe, OFlags::empty())?;
    nix::unistd::close(number)?;
    Ok(pipe)
}

fn confine(orders: &Orders) -> Result<(), Box<dyn Error>> {
    rustix::process::set_child_subreaper(Some(getpid()))?;
    if let Some(paths) = &orders.landlock {
        landlock::apply(paths)?;
    }
    Ok(seccomp::apply(orders.sockets, orders.landlock.is_some())?)
}

fn run(
    program: &OsStr,
    arguments: &[OsString],
    orders: &Orders,
    signals: impl Read + Send + 'static,
) -> io::Result<RunResult> {
    // The command must start with no signal blocked. This process must not die of the terminal's.
    passed_signals().thread_unblock()?;
    let started = start(program, arguments, orders);
    passed_signals().thread_block()?;
    let child = match started {
        Ok(child) => Pid::from_child(&child),
        Err(error) => return Ok(not_started(program, &error)),
    };
    // The command must not reach into this process, through `/proc` or as a debugger.
    rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable)?;
    std::thread::spawn(move || pass_on(signals, child));
    let status = wait_for(child)?;
    end_what_is_left();
    let exit = match status.terminating_signal() {
        Some(signal) => Exit::Signal(signal),
        None => Exit::Status(status.exit_status().unwrap_or_default() as u8),
    };
    Ok(RunResult::Ended {
        exit,
        missed_network: orders.sockets == Sockets::OwnNetwork && has_missed_network(),
    })
}

/// As for `env`, a script with no `#!` line is the shell's.
fn start(program: &OsStr, arguments: &[OsString], orders: &Orders) -> io::Result<Child> {
    let spawn =
        |command: &mut Command| command.args(arguments).envs(orders.variables.clone()).spawn();
    match spawn(&mut Command::new(program)) {
        Err(error) if error.raw_os_error() == Some(libc::ENOEXEC) => {
            spawn(Command::new("/bin/sh").args(["-c", r#"exec "$0" "$@""#]).arg(program))
        }
        started => started,
    }
}

fn not_started(program: &OsStr, error: &io::Error) -> RunResult {
    let program = program.display();
    let why = match error.kind() {
        ErrorKind::NotFound if program.to_string().contains(' ') => {
            format!("{program}: command not found; give a whole line to `sh -c`")
        }
        ErrorKind::NotFound => format!("{program}: command not found"),
        _ => format!("{program}: {error}"),
    };
    RunResult::NotStarted { status: status_for_start(error), why }
}

fn pass_on(mut signals: impl Read, child: Pid) {
    let mut number = [0];
    while signals.read_exact(&mut number).is_ok() {
        if let Some(signal) = Signal::from_named_raw(number[0].into()) {
            let _ = kill_process(child, signal);
        }
    }
    let _ = kill_process(child, Signal::KILL);
}

/// Orphans come to this process, and are reaped on the way.
fn wait_for(child: Pid) -> io::Result<WaitStatus> {
    loop {
        match rustix::io::retry_on_intr(|| wait(WaitOptions::empty()))? {
            Some((ended, status)) if ended == child => return Ok(status),
            _ => {}
        }
    }
}

/// Each child that is killed leaves its own to this process, until there are none.
fn end_what_is_left() {
    while let Ok(ended) = wait(WaitOptions::NOHANG) {
        if ended.is_none() {
            for child in children() {
                let _ = kill_process(child, Signal::KILL);
            }
            std::thread::yield_now();
        }
    }
}

fn children() -> impl Iterator<Item = Pid> {
    let own_line = format!("PPid:\t{}", std::process::id());
    entries_of("/proc".as_ref()).filter_map(move |entry| {
        let process = Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?;
        let status = fs::read(entry.path().join("status")).ok()?;
        let is_child = String::from_utf8_lossy(&status).lines().any(|line| line == own_line);
        if is_child { Some(process) } else { None }
    })
}

/// `snmp` has lines of names, each above a line of counts. `snmp6` has a name and a count on each line.
fn has_missed_network() -> bool {
    let [ipv4, ipv6] = ["snmp", "snmp6"]
        .map(|file| fs::read_to_string(format!("/proc/net/{file}")).unwrap_or_default());
    let tables = ipv4.lines().step_by(2).zip(ipv4.lines().skip(1).step_by(2));
    let ipv4 = tables.flat_map(|(names, counts)| names.split(' ').zip(counts.split(' ')));
    let mut counts = ipv4.chain(ipv6.lines().filter_map(|line| line.split_once(' ')));
    counts.any(|(name, count)| COUNTS_OF_MISSES.contains(&name) && count.trim() != "0")
}
