//! The command line's grammar, and a module for each command.

mod ask;
mod blame;
mod changes;
mod check;
mod checkout;
mod checkpoint;
mod completions;
mod console;
mod demo;
mod diff;
mod doctor;
pub(crate) mod exec;
mod export;
mod gc;
pub(crate) mod help;
pub(crate) mod hook;
mod import;
mod install;
mod log;
mod mcp;
mod mode;
mod permissions;
mod replay;
mod report;
mod review;
mod rules;
mod serve;
mod session;
mod settings;
mod show;
mod stats;
mod status;
mod step;
mod summary;
mod sync;
mod tag;
mod token;
mod undo;
mod uninstall;
mod verify;
mod why;

use crate::context::Context;
use crate::failure::{CliResult, Failure};

/// Records, governs and can undo what a coding agent does.
#[derive(Debug, clap::Parser)]
#[command(
    name = "assent",
    version,
    max_term_width = 100,
    after_help = "New here? Run `assent demo`. For one command, run `assent COMMAND --help`."
)]
pub(crate) struct Cli {
    #[command(flatten)]
    pub(crate) context: Context,
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// See it all once, in a folder that is thrown away
    Demo,
    /// Show what the agent did to your files, by turn and by call
    Changes(changes::Args),
    /// Show a session turn by turn: what was asked, run and changed
    Summary(summary::Args),
    /// Count the calls, questions, denials and undos
    Stats(stats::Args),
    /// Put back what the agent's last turn changed; your own edits stay
    Undo(undo::UndoArgs),
    /// Take back the last undo of files
    Redo(undo::Consent),
    /// Copy the files as they were at an event into a new folder
    Checkout(checkout::Args),
    /// Drop the saved copies of files that are too old or do not fit
    Gc,
    /// List the sessions; resume, rename, start or end one
    #[command(subcommand)]
    Session(session::Command),
    /// Show what the session may do, and what waits for you
    Status(status::Args),
    /// Show or change the session's mode
    Mode(mode::Args),
    /// Show what the session may do, or change its profile
    Permissions(permissions::Args),
    /// Print the line that tells the model what it may do
    Tag(tag::Args),
    /// Ask whether an action is allowed; the status is 0 only if so
    #[command(subcommand)]
    Check(check::Command),
    /// Run a command, held by the kernel to what the session may do
    Exec(exec::Args),
    /// List the rules in force, import Claude Code's, or suggest some
    Rules(rules::Args),
    /// Find, read, change and undo settings
    Settings(settings::Args),
    /// Answer the questions, plans and proposed settings that wait
    Review,
    /// Change settings in your own words, from one prompt
    Console,
    /// List the events, and what became of each call
    Log(log::Args),
    /// Show a session and the settings at an event, a turn or a time
    Show(show::Args),
    /// Show what differs between two points in the log
    Diff(diff::Args),
    /// Show the causes of an event, and who agreed to them
    Why(why::Args),
    /// List every value that a setting has had, and who set it
    Blame(blame::Args),
    /// Judge the past again, step through it, or try other rules on it
    Replay(replay::Args),
    /// Check that no event of the log has been altered
    Verify(verify::Args),
    /// Print a fingerprint of the log, to keep elsewhere
    Checkpoint,
    /// Write a session as an HTML page, or as Markdown for a pull request
    Report(report::Args),
    /// Write the log as JSON Lines
    Export,
    /// Load an export into an empty folder, for inspection
    Import(import::Args),
    /// Copy the log to a team's PostgreSQL, or fetch one from there
    Sync(sync::Args),
    /// Add Assent's hooks to the agents on this machine
    Install(install::Args),
    /// Take Assent's hooks out again
    Uninstall(uninstall::Args),
    /// Check the log, and that each agent reaches Assent
    Doctor(doctor::Args),
    /// Answer one call of a host's hook
    Hook(hook::Args),
    /// Offer the settings tool over MCP, on standard input and output
    Mcp,
    /// Serve the API on standard input, or with a web page over HTTP
    Serve(serve::Args),
    /// Make, list or revoke tokens for HTTP
    #[command(subcommand)]
    Token(token::Command),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Command {
    pub(crate) async fn run(self, context: &Context) -> CliResult {
        match self {
            Self::Demo => demo::run().await,
            Self::Changes(args) => changes::run(context, args).await,
            Self::Summary(args) => summary::run(context, args).await,
            Self::Stats(args) => stats::run(context, &args),
            Self::Undo(args) => undo::undo(context, args).await,
            Self::Redo(consent) => undo::redo(context, consent).await,
            Self::Checkout(args) => checkout::run(context, args).await,
            Self::Gc => gc::run(context).await,
            Self::Session(command) => session::run(context, command).await,
            Self::Status(args) => status::run(context, args).await,
            Self::Mode(args) => mode::run(context, args).await,
            Self::Permissions(args) => permissions::run(context, args).await,
            Self::Tag(args) => tag::run(context, args).await,
            Self::Check(command) => check::run(context, command).await,
            Self::Exec(args) => Err(Failure::Exited(exec::run(context, args))),
            Self::Rules(args) => rules::run(context, args).await,
            Self::Settings(args) => settings::run(context, args).await,
            Self::Review => review::run(context).await,
            Self::Console => console::run(context).await,
            Self::Log(args) => log::run(context, args).await,
            Self::Show(args) => show::run(context, args),
            Self::Diff(args) => diff::run(context, args),
            Self::Why(args) => why::run(context, args),
            Self::Blame(args) => blame::run(context, args),
            Self::Replay(args) => replay::run(context, args),
            Self::Verify(args) => verify::run(context, args),
            Self::Checkpoint => checkpoint::run(context),
            Self::Report(args) => report::run(context, args).await,
            Self::Token(command) => token::run(context, command).await,
            Self::Export => export::run(context),
            Self::Import(args) => import::run(context, args),
            Self::Sync(args) => sync::run(context, args).await,
            Self::Install(args) => install::run(context, args).await,
            Self::Uninstall(args) => uninstall::run(context, args).await,
            Self::Doctor(args) => doctor::run(context, &args),
            Self::Hook(args) => hook::run(context, &args),
            Self::Mcp => mcp::run(context).await,
            Self::Serve(args) => serve::run(context, args).await,
            Self::Completions(args) => completions::run(args),
        }
    }
}
