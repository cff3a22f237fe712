//! The `assent` command. It parses, asks and prints; it holds no rule.

// The layers, lowest first. Each uses only those that come before it.
mod terminal;

mod failure;

mod show;

mod prompt;

mod context;

mod commands;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches};

use commands::Cli;
use failure::{CliResult, Failure};

fn main() -> ExitCode {
    // A host waits for its hook before every tool call, so that skips the parser and the runtime.
    if let Some(outcome) = commands::hook::as_installed() {
        return exit_code(outcome, false);
    }
    if let Some(status) = commands::exec::as_started_by_assent() {
        return status;
    }
    let matches = commands::help::with_groups(Cli::command()).get_matches();
    let Cli { context, command } =
        Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let runtime = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
        Ok(runtime) => runtime,
        Err(error) => return Failure::from(error).report(context.json),
    };
    let outcome = runtime.block_on(command.run(&context));
    // A read of standard input that is still blocked must not keep the process alive.
    runtime.shutdown_background();
    exit_code(outcome, context.json)
}

fn exit_code(outcome: CliResult, json: bool) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(json),
    }
}
