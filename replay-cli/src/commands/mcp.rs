//! `mcp`: the settings tool over MCP.

use assent_service::{Door, Person, mcp};
use tokio::io::{stdin, stdout};

use crate::context::Context;
use crate::failure::CliResult;

pub(crate) async fn run(context: &Context) -> CliResult {
    let person = Person::open(context.options().door(Door::Mcp))?;
    let session = context.named_session(&person).await?.map(|state| state.session);
    Ok(mcp::serve(person, session, context.target.clone(), stdin(), stdout()).await?)
}
