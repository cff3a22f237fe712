//! The `assent` command. It parses, asks and prints; every rule is the service's.

// The layers, lowest first. Each uses only those above it in this list.
mod terminal;

mod failure;

mod show;

mod prompt;

mod context;

mod commands;

use std::process::ExitCode;

use clap::Parser;

use commands::Cli;
use failure::{Failure, Outcome};

fn main() -> ExitCode {
    if let Some(outcome) = commands::hook::as_installed() {
        return exit_code(outcome, false);
    }
    let Cli { context, command } = Cli::parse();
    let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime,
        Err(error) => return Failure::from(error).report(context.json),
    };
    let outcome = runtime.block_on(command.run(&context));
    // A read of standard input that is still blocked must not keep the process alive.
    runtime.shutdown_background();
    exit_code(outcome, context.json)
}

fn exit_code(outcome: Outcome, json: bool) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(json),
    }
}
