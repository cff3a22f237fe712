//! The `assent` command. It parses, asks and prints; every rule is the service's.

mod commands;
mod console;
mod context;
mod failure;
mod interrupt;
mod point;
mod progress;
mod prompt;
mod screen;
mod show;
mod stream;

use std::process::ExitCode;

use clap::Parser;

/// Records and governs what a coding agent may do.
#[derive(Debug, Parser)]
#[command(
    name = "assent",
    version,
    max_term_width = 100,
    after_help = "New here? Run `assent demo`."
)]
struct Cli {
    #[command(flatten)]
    context: context::Context,
    #[command(subcommand)]
    command: commands::Command,
}

fn main() -> ExitCode {
    if let Some(result) = commands::hook::as_installed() {
        return result.map_or_else(|failure| failure.report(false), |()| ExitCode::SUCCESS);
    }
    let Cli { context, command } = Cli::parse();
    let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime,
        Err(error) => return failure::Failure::from(error).report(context.json),
    };
    let result = runtime.block_on(command.run(&context));
    // A read of standard input that is still blocked must not keep the process alive.
    runtime.shutdown_background();
    result.map_or_else(|failure| failure.report(context.json), |()| ExitCode::SUCCESS)
}
