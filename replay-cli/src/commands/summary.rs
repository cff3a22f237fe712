//! `summary`: a session, turn by turn.

use crate::context::Context;
use crate::failure::CliResult;
use crate::show;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// A session's id or a unique prefix [default: the latest for the current folder]
    id: Option<String>,
    /// List every read and edit too, and cut no command
    #[arg(long, short)]
    verbose: bool,
}

pub(crate) async fn run(context: &Context, args: Args) -> CliResult {
    let person = context.person_looking_back()?;
    let session = context.naming(args.id.as_ref()).session_of_files(&person).await?;
    let summary = person.summary(session.session).await?;
    context.print(&summary, |summary| show::summary(summary, args.verbose))
}
