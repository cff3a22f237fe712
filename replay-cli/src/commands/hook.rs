//! `hook`: one call from a host.

use assent_service::hosts::{self, HookExit, Host};

use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::terminal::screen;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[arg(help = Host::names("or"))]
    host: Host,
}

pub(crate) fn run(context: &Context, args: &Args) -> CliResult {
    match hosts::hook(context.options(), args.host, std::io::stdin()) {
        HookExit::Print(None) => Ok(()),
        HookExit::Print(Some(output)) => Ok(screen::data(output)?),
        HookExit::Refuse { message, output } => {
            // The status must be 2 whether or not this can be printed.
            let _ = output.map(screen::data);
            screen::note(screen::plain(message));
            Err(Failure::Blocked)
        }
    }
}

/// Runs the command line that an install writes. Setting up the parser and a runtime would take a tenth of a hook's time.
pub(crate) fn as_installed() -> Option<CliResult> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [flag, home, command, host] = &arguments[..] else { return None };
    if flag != "--home" || command != "hook" {
        return None;
    }
    let host = host.to_str()?.parse().ok()?;
    Some(run(&Context { home: Some(home.into()), ..Context::default() }, &Args { host }))
}
