//! How the host that runs a hook was started, as far as the system shows it.

use std::path::Path;

use assent_core::SessionKind;
use assent_core::model::Workspace;

use crate::platform::process;

/// Where and how a host was started.
pub(crate) struct Launch<'a> {
    pub(crate) folder: &'a Path,
    pub(crate) workspace: &'a Workspace,
    pub(crate) arguments: &'a [String],
}

/// A host's command line, where that can be seen.
pub(crate) fn launch_arguments(program: &str) -> Vec<String> {
    let (_, words) = process::find_ancestor(program).unwrap_or_default();
    split_flags(words)
}

/// `--flag=VALUE` becomes two words, as `--flag VALUE` is.
fn split_flags(words: Vec<String>) -> Vec<String> {
    let mut arguments = Vec::new();
    for word in words {
        match word.split_once('=') {
            Some((flag, value)) if flag.starts_with("--") => {
                arguments.extend([flag, value].map(String::from));
            }
            _ => arguments.push(word),
        }
    }
    arguments
}

/// For a host that does not say. A person is present if it reads from a terminal, and has none of these flags.
pub(crate) fn kind_by_launch(program: &str, headless_flags: &[&str]) -> SessionKind {
    let Some((id, words)) = process::find_ancestor(program) else { return SessionKind::Headless };
    let has_flag = split_flags(words).iter().any(|word| headless_flags.contains(&word.as_str()));
    if process::reads_terminal(id) && !has_flag {
        SessionKind::Interactive
    } else {
        SessionKind::Headless
    }
}
