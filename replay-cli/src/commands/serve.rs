use assent_service::{Door, Person, rpc};
use tokio::io::{BufReader, stdin, stdout};

use crate::context::Context;
use crate::failure::Outcome;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Speak JSON-RPC 2.0 on standard input and output, one message a line
    #[arg(long, required = true)]
    stdio: bool,
}

pub(crate) async fn run(context: &Context, _: Args) -> Outcome {
    let person = Person::open(context.options().door(Door::Stdio))?;
    Ok(rpc::serve(person, BufReader::new(stdin()), stdout()).await?)
}
