//! The system calls that would get past the mounts, the network's namespace or Landlock.

use std::collections::BTreeMap;

use nix::libc;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, TargetArch,
};

use super::messages::Sockets;

/// A call with no rule is always stopped.
type Calls = BTreeMap<i64, Vec<SeccompRule>>;
type Failure = seccompiler::Error;

/// The same on every architecture: `fchmodat2`, `setxattrat`, `removexattrat` and `file_setattr`.
const NEWER_METADATA_CALLS: [i64; 4] = [452, 463, 466, 469];
const METADATA_CALLS: [i64; 11] = [
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
];
#[cfg(target_arch = "x86_64")]
const OLDER_METADATA_CALLS: [i64; 6] = [
    libc::SYS_chmod,
    libc::SYS_chown,
    libc::SYS_lchown,
    libc::SYS_utime,
    libc::SYS_utimes,
    libc::SYS_futimesat,
];
#[cfg(not(target_arch = "x86_64"))]
const OLDER_METADATA_CALLS: [i64; 0] = [];

/// `TIOCSTI` and `TIOCLINUX` type into the person's terminal.
const TYPING_REQUESTS: [u64; 2] = [0x5412, 0x541C];
/// `FS_IOC_SETFLAGS` and `FS_IOC_FSSETXATTR`, which `chattr` uses.
const METADATA_REQUESTS: [u64; 2] = [0x4008_6602, 0x401C_5820];

/// On x86-64 each call has a second number with this bit, and `ioctl` another.
const X32: i64 = 0x4000_0000;
const X32_IOCTL: i64 = X32 | 514;

pub(super) fn check() -> Result<(), String> {
    if !cfg!(any(target_arch = "x86_64", target_arch = "aarch64")) {
        return Err("Assent has a seccomp filter only for x86-64 and Arm64".into());
    }
    Ok(())
}

/// Under Landlock, which does not govern a file's mode, owner or times, a change of those is ignored.
/// Refusing it would stop git and most that copies a file.
pub(super) fn apply(sockets: Sockets, ignores_metadata: bool) -> Result<(), Failure> {
    let mut refused = socket_calls(sockets)?;
    refused.insert(libc::SYS_ioctl, requests(&TYPING_REQUESTS)?);
    // A ring makes calls that no filter sees.
    if sockets != Sockets::Any || ignores_metadata {
        refused.insert(libc::SYS_io_uring_setup, Vec::new());
    }
    install(refused, libc::EPERM as u32)?;
    if ignores_metadata {
        let numbers =
            METADATA_CALLS.iter().chain(&OLDER_METADATA_CALLS).chain(&NEWER_METADATA_CALLS);
        let mut ignored: Calls = numbers.map(|number| (*number, Vec::new())).collect();
        ignored.insert(libc::SYS_ioctl, requests(&METADATA_REQUESTS)?);
        install(ignored, 0)?;
    }
    Ok(())
}

/// A Unix socket is found by its path, so no namespace keeps the machine's out of reach.
/// One of a connected pair can reach nothing else, unless it sends datagrams.
fn socket_calls(sockets: Sockets) -> Result<Calls, Failure> {
    let is_not = |family: i32| argument(0, SeccompCmpOp::Ne, family as u64);
    let families = match sockets {
        Sockets::Any => return Ok(Calls::new()),
        Sockets::None => Vec::new(),
        Sockets::OwnNetwork => {
            let others = [libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK].map(is_not);
            vec![SeccompRule::new(others.into_iter().collect::<Result<_, _>>()?)?]
        }
    };
    let mut pairs = Vec::new();
    for kind in [libc::SOCK_DGRAM, libc::SOCK_RAW] {
        pairs.push(SeccompRule::new(vec![argument(1, SeccompCmpOp::MaskedEq(0xF), kind as u64)?])?);
    }
    Ok(Calls::from([(libc::SYS_socket, families), (libc::SYS_socketpair, pairs)]))
}

fn requests(numbers: &[u64]) -> Result<Vec<SeccompRule>, Failure> {
    let rule = |number: &u64| Ok(SeccompRule::new(vec![argument(1, SeccompCmpOp::Eq, *number)?])?);
    numbers.iter().map(rule).collect()
}

fn argument(position: u8, test: SeccompCmpOp, value: u64) -> Result<SeccompCondition, Failure> {
    Ok(SeccompCondition::new(position, SeccompCmpArgLen::Dword, test, value)?)
}

/// Each of `calls` returns at once, with `errno`.
fn install(mut calls: Calls, errno: u32) -> Result<(), Failure> {
    let architecture = TargetArch::try_from(std::env::consts::ARCH)?;
    if architecture == TargetArch::x86_64 {
        for (number, rules) in calls.clone() {
            calls.insert(if number == libc::SYS_ioctl { X32_IOCTL } else { X32 | number }, rules);
        }
    }
    let filter =
        SeccompFilter::new(calls, SeccompAction::Allow, SeccompAction::Errno(errno), architecture)?;
    seccompiler::apply_filter(&BpfProgram::try_from(filter)?)
}
