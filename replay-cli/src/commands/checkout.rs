//! `checkout`: a copy of the files as they once were.

use std::path::PathBuf;

use assent_service::{CheckOutFiles, Seq, SessionId};

use crate::context::{Context, no_session};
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
    let command = CheckOutFiles::new(session_at(context, at)?, at, into);
    context.print(&context.person()?.check_out_files(command).await?, show::checked_out)
}

/// The named session, else the event's own, else the one that `show` would take.
fn session_at(context: &Context, at: Seq) -> CliResult<SessionId> {
    let audit = context.audit()?;
    if context.session.is_none()
        && let Some(session) = audit.event(at)?.decoded()?.session
    {
        return Ok(session);
    }
    context.session_in(&audit, Some(at))?.ok_or_else(no_session)
}
