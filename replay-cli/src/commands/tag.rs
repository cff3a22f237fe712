//! `tag`: the capability tag that the model sees.

use serde_json::json;

use crate::context::Context;
use crate::failure::CliResult;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// The tag that was recorded for this turn, instead of the current one
    #[arg(long, value_name = "N")]
    turn: Option<u32>,
}

pub(crate) async fn run(context: &Context, args: Args) -> CliResult {
    let person = context.person()?;
    let session = context.session(&person).await?.session;
    person.status(Some(session)).await?;
    let state = match args.turn {
        Some(turn) => person.agent(session).state_at_turn(turn).await?,
        None => person.agent(session).state().await?,
    };
    context.print(&json!(state), |_| state.tag.clone())
}
