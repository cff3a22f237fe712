//! `report`: a session's timeline as one file.

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use assent_service::{Code, page};

use crate::context::{Context, no_session};
use crate::failure::{CliResult, Failure};
use crate::terminal::screen;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub(crate) fn run(context: &Context, args: Args) -> CliResult {
    let audit = context.audit()?;
    let session = context.session_in(&audit, None)?.ok_or_else(no_session)?;
    let html = page::report(&audit, session)?;
    let verified = audit.verify();
    drop(audit);
    match args.output {
        None => std::io::stdout().write_all(html.as_bytes())?,
        Some(path) => {
            let failed = |error| {
                Failure::refused(
                    Code::Io,
                    format!("cannot write {}: {error}", path.display()),
                    "check the file's folder",
                )
            };
            // It is as private as the log that it comes from.
            let file =
                File::options().write(true).create(true).truncate(true).mode(0o600).open(&path);
            file.and_then(|mut file| file.write_all(html.as_bytes())).map_err(failed)?;
            screen::note(screen::plain(format_args!(
                "Session {} is in {}.",
                session.short(),
                path.display()
            )));
        }
    }
    // The report ends at any damage and says so, but a script must hear of it too.
    Ok(verified.map(drop)?)
}
