//! `changes`: what a session did to the files.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use assent_service::{FileChanges, ListChanges, Seq};

use crate::context::Context;
use crate::context::files::named_paths;
use crate::failure::CliResult;
use crate::show;
use crate::terminal::screen::{self, DIM, paint};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Only this turn's
    #[arg(long, value_name = "N", conflicts_with = "call")]
    turn: Option<u32>,
    /// Only those of the call with this number
    #[arg(long, value_name = "SEQ")]
    call: Option<Seq>,
    /// Print a diff that `git apply` takes, with secrets masked
    #[arg(long)]
    patch: bool,
    /// Only these files and folders
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub(crate) async fn run(context: &Context, args: Args) -> CliResult {
    let person = context.person_looking_back()?;
    let session = context.session_of_files(&person).await?;
    let mut command = ListChanges::new(session.session)
        .paths(named_paths(&session, &args.paths)?)
        .patch(args.patch);
    command.turn = args.turn;
    command.call = args.call;
    let listing = person.file_changes(command).await?;
    if context.json {
        return context.print(&listing, show::file_changes);
    }
    match &listing.patch {
        Some(patch) => print_patch(&listing, patch)?,
        None => screen::say(show::file_changes(&listing))?,
    }
    if listing.changes.is_empty()
        && listing.undone.is_empty()
        && let Some(hint) = context.hint_at_other_session(&person, &session).await?
    {
        screen::note(format_args!("{} {hint}", paint(DIM, "hint:")));
    }
    Ok(())
}

/// A pipe or a file gets the exact bytes, and nothing else.
fn print_patch(listing: &FileChanges, patch: &str) -> CliResult {
    let mut output = std::io::stdout();
    if output.is_terminal() {
        for line in patch.lines() {
            screen::say(show::patch_line(line))?;
        }
    } else {
        output.write_all(patch.as_bytes())?;
    }
    for file in listing.uncovered.iter().filter(|file| file.changed || file.path == ".") {
        screen::warn(format_args!(
            "the diff may lack {}: {}",
            file.path,
            file.reason.explanation()
        ));
    }
    Ok(())
}
