//! Other processes, as far as `/proc` shows them. Where there is none, nothing is known.

use std::os::unix::fs::MetadataExt;

use assent_core::model::HostProcess;

/// Whether a process is known to have ended.
pub(crate) fn has_gone(process: HostProcess) -> bool {
    own_namespace() == Some(process.namespace) && identify(process.id) != Some(process)
}

/// `None` unless it is running.
pub(crate) fn identify(id: u32) -> Option<HostProcess> {
    let stat = std::fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    // The program's name comes second, in brackets, and may hold anything.
    let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
    let (state, started) = (*fields.first()?, fields.get(19)?.parse().ok()?);
    if state == "Z" {
        return None;
    }
    Some(HostProcess { id, started, namespace: own_namespace()? })
}

fn own_namespace() -> Option<u64> {
    Some(std::fs::metadata("/proc/self/ns/pid").ok()?.ino())
}

/// The nearest process above this one that runs `program`, and its command line.
#[cfg(feature = "hosts")]
pub(crate) fn find_ancestor(program: &str) -> Option<(u32, Vec<String>)> {
    /// A shell or two may stand between a host and its hook.
    const MOST_ANCESTORS: usize = 4;

    let parent = Some(std::os::unix::process::parent_id());
    let ancestors = std::iter::successors(parent, |&process| parent_of(process));
    ancestors.take(MOST_ANCESTORS).find_map(|process| {
        let line = std::fs::read_to_string(format!("/proc/{process}/cmdline")).ok()?;
        let words: Vec<_> = line.split('\0').map(str::to_owned).collect();
        if program_of(&words)? == program { Some((process, words)) } else { None }
    })
}

#[cfg(feature = "hosts")]
pub(crate) fn reads_terminal(process: u32) -> bool {
    let input = std::fs::read_link(format!("/proc/{process}/fd/0")).unwrap_or_default();
    input.starts_with("/dev/pts") || input.to_string_lossy().starts_with("/dev/tty")
}

/// The name of a command line's program, with no ending. For Node, that of its script.
#[cfg(feature = "hosts")]
fn program_of(words: &[String]) -> Option<&str> {
    let operands = words.iter().filter(|word| !word.starts_with('-'));
    let mut names = operands.map(|word| std::path::Path::new(word).file_stem()?.to_str());
    names.find(|name| *name != Some("node"))?
}

#[cfg(feature = "hosts")]
fn parent_of(process: u32) -> Option<u32> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok())
}
