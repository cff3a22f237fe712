//! `import`: loading an export into an empty home.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use assent_service::{Audit, Code, Verified};

use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::terminal::progress;
use crate::terminal::screen::count;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// What `assent export` wrote, or - for standard input
    file: PathBuf,
}

pub(crate) fn run(context: &Context, args: Args) -> CliResult {
    let input = open(&args.file)?;
    let bar = args
        .file
        .metadata()
        .map_or_else(|_| indicatif::ProgressBar::hidden(), |file| progress::bar(file.len()));
    let imported = Audit::import(&context.options(), BufReader::new(bar.wrap_read(input)));
    drop(bar);
    tell(context, &imported?)
}

pub(super) fn tell(context: &Context, imported: &Verified) -> CliResult {
    context.print(imported, |imported| {
        format!(
            "Imported {}, head {}. This home is for inspection only.",
            count(imported.length as usize, "event", "events"),
            &imported.head[..16]
        )
    })
}

pub(super) fn open(path: &Path) -> CliResult<Box<dyn Read>> {
    if path == Path::new("-") {
        return Ok(Box::new(std::io::stdin()));
    }
    let failed = |error| {
        Failure::refused(
            Code::Io,
            format!("cannot read {}: {error}", path.display()),
            "check the file's name",
        )
    };
    Ok(Box::new(File::open(path).map_err(failed)?))
}
