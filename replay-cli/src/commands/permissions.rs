use assent_service::SetMode;

use super::{mode, status};
use crate::context::Context;
use crate::failure::Outcome;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// read_only, workspace, full_access, or one defined under `profiles.<name>`
    profile: Option<String>,
}

pub(crate) async fn run(context: &Context, args: Args) -> Outcome {
    let person = context.person()?;
    let session = context.session(&person).await?.session;
    match args.profile {
        Some(profile) => {
            mode::change(context, &person, SetMode::new(session).profile(profile)).await
        }
        None => status::print(context, &person, Some(session)).await,
    }
}
