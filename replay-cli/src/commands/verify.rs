//! `verify`: checking the chain.

use std::io::Read;
use std::path::{Path, PathBuf};

use assent_core::base::{limits, without_bom};
use assent_service::{Checkpoint, Code};

use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::terminal::screen::{GOOD, count, paint};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Also hold the log to what `assent checkpoint` printed earlier
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
}

pub(crate) fn run(context: &Context, args: Args) -> CliResult {
    let checkpoint = args.checkpoint.as_deref().map(read).transpose()?;
    let verified = match &checkpoint {
        Some(checkpoint) => context.audit()?.verify_against(checkpoint)?,
        None => context.audit()?.verify()?,
    };
    context.print(&verified, |verified| {
        let events = count(verified.length as usize, "event", "events");
        let held = checkpoint
            .map(|checkpoint| format!("\nIts first {} match the checkpoint.", checkpoint.length));
        format!(
            "{} {events}, each linked to the one before. Head {}{}",
            paint(GOOD, "The chain holds:"),
            &verified.head[..16],
            held.unwrap_or_default()
        )
    })
}

fn read(path: &Path) -> CliResult<Checkpoint> {
    let bad = |why: &dyn std::fmt::Display| {
        Failure::refused(
            Code::BadFile,
            format!("{} is not a checkpoint: {why}", path.display()),
            "`assent checkpoint > FILE` writes one",
        )
    };
    let mut text = String::new();
    super::import::open(path)?
        .take(limits::REQUEST_BYTES as u64)
        .read_to_string(&mut text)
        .map_err(|error| bad(&error))?;
    serde_json::from_str(without_bom(&text)).map_err(|error| bad(&error))
}
