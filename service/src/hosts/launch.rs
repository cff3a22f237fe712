//! Whether a person chose what a resumed host reports, or the host only fell back to a default.

use std::path::{Path, PathBuf};

use super::{Host, claude, codex};
use crate::targets::read_file;

/// A shell or two may stand between the host and its hook.
const MOST_ANCESTORS: usize = 4;

/// What shows that a person chose a mode or a sandbox.
#[derive(Clone, Copy, Default)]
pub(super) enum Sign {
    #[default]
    None,
    /// The host never falls back to it here.
    Certain,
    /// It is no built-in default, so it was chosen unless a settings file has this word.
    Unusual(&'static str),
    /// The host's command line has this word.
    Argument(&'static str),
}

impl Sign {
    pub(super) fn holds(self, host: Host, folder: &Path, workspace: &Path) -> bool {
        let mentions = |path: &PathBuf, word: &str| {
            let text = read_file(path).ok().flatten().unwrap_or_default();
            memchr::memmem::find(&text, word.as_bytes()).is_some()
        };
        let given = |word| {
            arguments(host).iter().any(|one| one.strip_prefix("--sandbox=").unwrap_or(one) == word)
        };
        match self {
            Self::None => false,
            Self::Certain => true,
            Self::Argument(word) => given(word),
            Self::Unusual(word) => {
                let settings =
                    if host == Host::Claude { claude::settings } else { codex::settings };
                given(word) || !settings(folder, workspace).iter().any(|path| mentions(path, word))
            }
        }
    }
}

/// The command line of the host that runs this hook. Only Linux shows it.
pub(super) fn arguments(host: Host) -> Vec<String> {
    let parent = |process: &u32| {
        let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        status.lines().find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok())
    };
    let words = |process: u32| {
        let line = std::fs::read_to_string(format!("/proc/{process}/cmdline")).ok()?;
        let words: Vec<_> = line.split('\0').map(str::to_owned).collect();
        Path::new(words.first()?).ends_with(host.word()).then_some(words)
    };
    let ancestors = std::iter::successors(Some(std::os::unix::process::parent_id()), parent);
    ancestors.take(MOST_ANCESTORS).find_map(words).unwrap_or_default()
}
