mod check;
mod completions;
mod demo;
mod log;
mod mode;
mod permissions;
mod review;
mod serve;
mod session;
mod settings;
mod status;
mod tag;
mod verify;

use crate::context::Context;
use crate::failure::Outcome;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// See the whole job once, in a scratch home
    Demo,
    /// Start, list, restore, import, fork or end sessions
    #[command(subcommand)]
    Session(session::Command),
    /// Show what the session may do, and what waits for you
    Status(status::Args),
    /// Show or change the session's mode
    Mode(mode::Args),
    /// Show what the session may do, or change its profile
    Permissions(permissions::Args),
    /// Print the capability tag that the model sees
    Tag(tag::Args),
    /// Ask the gate about an action; the status is 0 only if it is allowed
    #[command(subcommand)]
    Check(check::Command),
    /// Find, read, change and undo settings
    #[command(subcommand)]
    Settings(settings::Command),
    /// Answer the pending cards, plans, asks and held edits
    Review,
    /// List the events
    Log(log::Args),
    /// Check the log's hash chain
    Verify,
    /// Offer the API to a host program
    Serve(serve::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    pub(crate) async fn run(self, context: &Context) -> Outcome {
        match self {
            Self::Demo => demo::run().await,
            Self::Session(command) => session::run(context, command).await,
            Self::Status(args) => status::run(context, args).await,
            Self::Mode(args) => mode::run(context, args).await,
            Self::Permissions(args) => permissions::run(context, args).await,
            Self::Tag(args) => tag::run(context, args).await,
            Self::Check(command) => check::run(context, command).await,
            Self::Settings(command) => settings::run(context, command).await,
            Self::Review => review::run(context).await,
            Self::Log(args) => log::run(context, args).await,
            Self::Verify => verify::run(context),
            Self::Serve(args) => serve::run(context, args).await,
            Self::Completions(args) => completions::run(args),
        }
    }
}
