//! `install --managed`: the files that an administrator deploys.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use assent_service::Code;
use assent_service::hosts::{Host, ManagedFile, Setup};
use itertools::Itertools;
use serde_json::json;

use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::terminal::screen;

pub(super) fn print(context: &Context, named: &[Host]) -> CliResult {
    let binary = binary_as_named()?;
    let mut files = Vec::new();
    for &host in if named.is_empty() { Host::ALL } else { named } {
        match Setup::new(&context.options(), host, &binary)?.managed_file() {
            Some(file) => files.push(file),
            None if named.is_empty() => {}
            None => {
                let message = format!("Assent has no managed file for {host}");
                let hint = "`assent install --managed` prints those that there are";
                return Err(Failure::refused(Code::UnknownTarget, message, hint));
            }
        }
    }
    match &files[..] {
        _ if context.json => context.print(&json!({ "files": files }), |_| String::new())?,
        // One file's text stands alone, so that it can be redirected.
        [ManagedFile { path, text }] => {
            screen::note(format_args!("Deploy this as {}:", path.display()));
            screen::say(text.trim_end())?;
        }
        several => {
            let with_name =
                |file: &ManagedFile| format!("==> {} <==\n{}", file.path.display(), file.text);
            screen::say(several.iter().map(with_name).join("\n").trim_end())?;
        }
    }
    screen::note("\nWhere a machine has such a file already, add these entries to it.");
    warn_unless_roots_own(&binary)
}

/// The full path that was typed, if one was. It may be a link that outlasts an upgrade.
fn binary_as_named() -> CliResult<PathBuf> {
    let real = std::env::current_exe()?;
    let typed = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    let is_same = typed.is_absolute() && typed.canonicalize().is_ok_and(|it| it == real);
    Ok(if is_same { typed } else { real })
}

/// The hooks name this binary, and are worth no more than it is.
fn warn_unless_roots_own(binary: &Path) -> CliResult {
    /// Of the bits that let others write or run it, only the last may be set.
    const OTHERS_BITS: u32 = 0o023;
    let is_roots_own = |path: &Path| {
        path.metadata().is_ok_and(|found| found.uid() == 0 && found.mode() & OTHERS_BITS == 0o001)
    };
    if !binary.ancestors().chain(binary.canonicalize()?.ancestors()).all(is_roots_own) {
        screen::warn(format_args!(
            "the hooks run {}, which a user may be able to replace, or unable to run. Put Assent in /usr/local/bin as root, and print the files with that copy",
            binary.display()
        ));
    }
    Ok(())
}
