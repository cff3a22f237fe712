use assent_service::hosts::{self, Host, Reply};

use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::screen;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// codex, claude or codewhale
    host: Host,
}

pub(crate) fn run(context: &Context, args: &Args) -> Outcome {
    match hosts::hook(context.options(), args.host, std::io::stdin()) {
        Reply::Print(reply) => Ok(reply.map_or(Ok(()), screen::data)?),
        Reply::Refuse(message) => {
            screen::note(screen::plain(message));
            Err(Failure::Blocked)
        }
    }
}

/// Runs the command line that an install writes. Setting up the parser and a runtime would take a tenth of a hook's time.
pub(crate) fn as_installed() -> Option<Outcome> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [flag, home, command, host] = &arguments[..] else { return None };
    let host = host.to_str()?.parse().ok().filter(|_| flag == "--home" && command == "hook")?;
    Some(run(&Context { home: Some(home.into()), ..Context::default() }, &Args { host }))
}
