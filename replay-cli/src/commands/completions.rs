//! `completions`: a script for a shell.

use std::io::Write;

use clap::CommandFactory;

use crate::failure::CliResult;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The shell to complete for
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub(crate) fn run(args: Args) -> CliResult {
    // The generator panics on a closed pipe, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::Cli::command(), "assent", &mut script);
    Ok(std::io::stdout().write_all(&script)?)
}
