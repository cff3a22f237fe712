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
