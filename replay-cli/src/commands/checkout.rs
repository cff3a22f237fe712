//! `checkout`: a copy of the files as they once were.

use std::path::PathBuf;

use assent_service::{CheckOutFiles, Person, Seq, SessionId};

use crate::context::Context;
use crate::failure::CliResult;
use crate::show;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// An event from `assent log`. A call's number gives the files as they were before that call
    #[arg(long, value_name = "SEQ")]
    at: Seq,
    /// A folder that does not exist yet, or is empty
    #[arg(long, value_name = "FOLDER")]
    into: PathBuf,
}

pub(crate) async fn run(context: &Context, Args { at, into }: Args) -> CliResult {
    let person = context.person()?;
    let command = CheckOutFiles::new(session_at(context, &person, at).await?, at, into);
    context.print(&person.check_out_files(command).await?, |copy| show::checked_out(copy, at))
}

/// The named session, else the event's own, else the one that `changes` would take.
async fn session_at(context: &Context, person: &Person, at: Seq) -> CliResult<SessionId> {
    if context.session.is_none()
        && let Some(session) = context.audit()?.event(at)?.decoded()?.session
    {
        return Ok(session);
    }
    Ok(context.session_of_files(person).await?.session)
}
