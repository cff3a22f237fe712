//! Starting the process inside, and standing in for the command towards the caller until that has ended.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufRead, BufReader, PipeWriter, Seek, SeekFrom, Write};
use std::os::fd::{AsFd, AsRawFd, RawFd};
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Command};

use nix::libc;
use nix::sys::signal::{SigSet, Signal};
use nix::sys::signalfd::{SfdFlags, SignalFd};
use rustix::io::{FdFlags, fcntl_setfd};

use super::messages::{Orders, RunResult};
use super::scratch;
use crate::platform::disk::entries_of;
use crate::sandbox::INSIDE;

const STANDARD_STREAMS: RawFd = 3;

/// The signals that a caller means for the command. Every process on the way to it has them blocked.
pub(super) fn passed_signals() -> SigSet {
    use Signal::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM].into_iter().collect()
}

/// `starter` ends in Assent's own binary. There is no result if that did not start.
/// With a result, the command and all its children have ended, but the starter may still be unmounting.
pub(super) fn supervise(
    mut starter: Command,
    words: &[OsString],
    orders: &Orders,
    scratch: &scratch::Folder,
) -> io::Result<(Option<RunResult>, Child)> {
    let signals = SignalFd::with_flags(&passed_signals(), SfdFlags::SFD_CLOEXEC)?;
    let (their_orders, mut orders_pipe) = io::pipe()?;
    let (result_pipe, their_result) = io::pipe()?;
    starter.arg(INSIDE);
    for theirs in [their_orders.as_fd(), their_result.as_fd()] {
        fcntl_setfd(theirs, FdFlags::empty())?;
        starter.arg(theirs.as_raw_fd().to_string());
    }
    let input = CopiedInput::new(scratch)?;
    if let Some(input) = &input {
        starter.stdin(input.copy.try_clone()?);
    }
    let child = starter.args(words).spawn()?;
    drop((starter, their_orders, their_result));

    // If nothing reads them, the missing result says so.
    let _ = writeln!(orders_pipe, "{}", serde_json::to_string(orders)?);
    std::thread::spawn(move || pass_on(&signals, orders_pipe));
    let mut line = String::new();
    BufReader::new(result_pipe).read_line(&mut line)?;
    Ok((serde_json::from_str(&line).ok(), child))
}

fn pass_on(signals: &SignalFd, mut pipe: PipeWriter) {
    while let Ok(Some(signal)) = signals.read_signal() {
        // The terminal sends Ctrl-C to the command itself.
        let is_typed =
            signal.ssi_code == libc::SI_KERNEL && signal.ssi_signo != libc::SIGHUP as u32;
        if !is_typed {
            let _ = pipe.write_all(&[signal.ssi_signo as u8]);
        }
    }
}

/// A descriptor leads to its file past every mount, and `/proc` can open that file again to write.
/// So the command inherits none for a file or a folder that is open only for reading.
/// Call it before this process opens anything to keep.
pub(super) fn close_inherited_files() {
    // The listing has a descriptor of its own, which must be closed before the rest are looked at.
    let names: Vec<_> = entries_of("/proc/self/fd".as_ref()).map(|it| it.file_name()).collect();
    for number in names.iter().filter_map(|name| name.to_str()?.parse::<RawFd>().ok()) {
        if number >= STANDARD_STREAMS && is_file_to_read(number) {
            let _ = nix::unistd::close(number);
        }
    }
}

/// The link in `/proc` has the descriptor's access as its mode.
fn is_file_to_read(number: RawFd) -> bool {
    let link = std::path::PathBuf::from(format!("/proc/self/fd/{number}"));
    link.metadata().is_ok_and(|file| file.is_file() || file.is_dir())
        && link.symlink_metadata().is_ok_and(|link| link.permissions().mode() & 0o200 == 0)
}

/// For the same reason, a command gets a copy of a file on standard input.
struct CopiedInput {
    original: File,
    copy: File,
}

impl CopiedInput {
    fn new(scratch: &scratch::Folder) -> io::Result<Option<Self>> {
        if !is_file_to_read(0) {
            return Ok(None);
        }
        let mut original = File::from(io::stdin().as_fd().try_clone_to_owned()?);
        let mut copy = tempfile::tempfile_in(scratch.path())?;
        if original.metadata()?.is_file() {
            let position = original.stream_position()?;
            copy.seek(SeekFrom::Start(position))?;
            io::copy(&mut original, &mut copy)?;
            copy.seek(SeekFrom::Start(position))?;
        }
        Ok(Some(Self { original, copy }))
    }
}

/// The caller may go on reading where the command has stopped.
impl Drop for CopiedInput {
    fn drop(&mut self) {
        if let Ok(position) = self.copy.stream_position() {
            let _ = self.original.seek(SeekFrom::Start(position));
        }
    }
}
