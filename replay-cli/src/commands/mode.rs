//! `mode`: showing or changing a session's mode.

use assent_service::{Person, SetMode};

use super::status;
use crate::context::Context;
use crate::failure::CliResult;
use crate::prompt;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// plan, build, agent or yolo
    ///
    /// plan    Read and plan, and change nothing
    /// build   Change things, as far as the session's profile allows
    /// agent   Build, with full access lowered to the workspace (also: normal, act, work)
    /// yolo    Build, with full access
    #[arg(verbatim_doc_comment)]
    name: Option<String>,
}

pub(crate) async fn run(context: &Context, args: Args) -> CliResult {
    let person = context.person()?;
    let session = context.session(&person).await?.session;
    match args.name {
        Some(name) => change(context, &person, SetMode::new(session).mode(name)).await,
        None => status::print(context, &person, Some(session)).await,
    }
}

pub(super) async fn change(context: &Context, person: &Person, command: SetMode) -> CliResult {
    let state = prompt::confirmed(async |confirm, shown| {
        let mut command = command.clone().confirm(confirm);
        command.shown = shown;
        person.set_mode(command).await
    })
    .await?;
    if context.json {
        context.print(&state, |_| String::new())
    } else {
        status::print(context, person, Some(state.session)).await
    }
}
