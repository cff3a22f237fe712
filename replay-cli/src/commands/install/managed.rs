//! `install --managed`: the files that an administrator deploys.

use std::os::unix::fs::MetadataExt;

use assent_service::Code;
use assent_service::hosts::{Host, ManagedFile};
use itertools::Itertools;
use serde_json::json;

use super::setup_for;
use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::terminal::screen;

pub(super) fn print(context: &Context, only: Option<Host>) -> CliResult {
    let mut files = Vec::new();
    for &host in if only.is_some() { only.as_slice() } else { Host::ALL } {
        files.extend(setup_for(context, host, false)?.managed_file());
    }
    if let (Some(host), []) = (only, &files[..]) {
        return Err(Failure::refused(
            Code::UnknownTarget,
            format!("Assent has no managed file for {host}"),
            "`assent install --managed` prints those that there are",
        ));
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
    warn_unless_roots_own()
}

/// The hooks name this binary, and are worth no more than it is.
fn warn_unless_roots_own() -> CliResult {
    let binary = std::env::current_exe()?;
    let is_roots_own = |path: &std::path::Path| {
        path.metadata().is_ok_and(|found| found.uid() == 0 && found.mode() & 0o023 == 0o001)
    };
    if !binary.ancestors().all(is_roots_own) {
        screen::warn(format_args!(
            "the hooks run {}, which a user may be able to replace, or unable to run. Put Assent in /usr/local/bin as root, and print the files with that copy",
            binary.display()
        ));
    }
    Ok(())
}
