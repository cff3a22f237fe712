//! `session`: starting, renaming, restoring, importing, forking and ending.

mod list;
mod resume;

use std::path::PathBuf;

use assent_service::{
    ForkSession, ImportSession, Latest, Person, RenameSession, RestoreSession, Seq, SessionId,
    SessionKind, StartSession,
};

use super::status;
use crate::context::{Context, no_session};
use crate::failure::{CliResult, Failure};
use crate::{prompt, show};

/// A shorter title, such as `db`, may start an id by chance.
const SHORTEST_ID: usize = 4;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// List what the agents did, newest first
    ///
    /// With --json and no other option it gives every session, sub-agents too, and the latest last.
    List(list::Args),
    /// Open a session again in its host, in its folder
    Resume {
        /// An id or a unique prefix [default: the latest for the current folder]
        id: Option<String>,
    },
    /// Give a session a title
    #[command(allow_missing_positional = true)]
    Rename {
        /// An id or a unique prefix [default: the latest for the current folder]
        id: Option<String>,
        /// The title, in quotes
        title: String,
    },
    /// Start a session by hand, for a program that has no hooks
    Start {
        #[command(flatten)]
        new: New,
        /// plan, build, agent or yolo [default: the setting modes.default]
        #[arg(long)]
        mode: Option<String>,
        /// A profile's name [default: the setting permissions.profile]
        #[arg(long)]
        profile: Option<String>,
        /// Limit its writes to this glob; may be repeated
        #[arg(long, value_name = "GLOB")]
        scope: Vec<String>,
    },
    /// Take up an ended session again in Assent's record, with the mode and profile it had
    Restore {
        /// An id or a unique prefix
        id: Option<String>,
        #[command(flatten)]
        kind: Kind,
    },
    /// Take in a session that was saved elsewhere
    Import {
        /// Its saved mode: plan, build, or empty for the default
        #[arg(default_value = "", hide_default_value = true)]
        saved_mode: String,
        #[command(flatten)]
        new: New,
    },
    /// Start a session with another's mode, profile and turns
    Fork {
        /// An id or a unique prefix
        id: Option<String>,
        /// The position to copy [default: now]
        #[arg(long, value_name = "SEQ")]
        at: Option<Seq>,
        #[command(flatten)]
        kind: Kind,
    },
    /// End a session, and cancel its open cards
    End {
        /// An id or a unique prefix
        id: Option<String>,
    },
}

#[derive(Debug, clap::Args)]
pub(crate) struct New {
    /// The folder that it works in
    #[arg(long, value_name = "FOLDER", default_value = ".")]
    workspace: PathBuf,
    #[command(flatten)]
    kind: Kind,
}

#[derive(Debug, clap::Args)]
pub(crate) struct Kind {
    /// interactive, headless or automation [default: interactive at a terminal, else headless]
    #[arg(long)]
    kind: Option<SessionKind>,
}

impl Kind {
    fn get(&self) -> SessionKind {
        self.kind.unwrap_or(if prompt::at_terminal() {
            SessionKind::Interactive
        } else {
            SessionKind::Headless
        })
    }
}

pub(crate) async fn run(context: &Context, command: Command) -> CliResult {
    let person = context.person()?;
    let state = match command {
        Command::List(args) => return list::run(context, &person, args).await,
        Command::Resume { id } => return resume::run(context, &person, id).await,
        Command::Rename { id, title } => return rename(context, &person, id, title).await,
        Command::Start { new, mode, profile, scope } => {
            let mut command = StartSession::new(new.workspace).kind(new.kind.get());
            command.target = context.target.clone();
            command.mode = mode;
            command.profile = profile;
            if !scope.is_empty() {
                command.scope = Some(scope);
            }
            person.start_session(command).await?
        }
        Command::Import { saved_mode, new } => {
            let mut command = ImportSession::new(new.workspace, saved_mode).kind(new.kind.get());
            command.target = context.target.clone();
            person.import_session(command).await?
        }
        Command::Restore { id, kind } => {
            let session = choose(context, &person, id, Latest::Any).await?;
            person.restore_session(RestoreSession::new(session, kind.get())).await?
        }
        Command::Fork { id, at, kind } => {
            let mut command =
                ForkSession::new(choose(context, &person, id, Latest::OpenFirst).await?)
                    .kind(kind.get());
            command.at = at;
            person.fork_session(command).await?
        }
        Command::End { id } => {
            let session = choose(context, &person, id, Latest::OpenFirst).await?;
            return context.print(&person.end_session(session).await?, show::headline);
        }
    };
    if context.json {
        context.print(&state, show::headline)
    } else {
        status::print(context, &person, Some(state.session)).await
    }
}

async fn rename(
    context: &Context,
    person: &Person,
    id: Option<String>,
    title: String,
) -> CliResult {
    let is_named = id.is_some() || context.session.is_some();
    if !is_named && title.len() >= SHORTEST_ID && person.session_by_prefix(&title).await.is_ok() {
        let message = format!("`{title}` is a session's id, and no title follows it");
        return Err(Failure::usage(message, "give both: assent session rename ID 'A title'"));
    }
    let session = choose(context, person, id, Latest::OpenFirst).await?;
    let renamed = person.rename_session(RenameSession::new(session, title)).await?;
    let told = format!("Session {} has its new title.", renamed.session.short());
    context.print(&renamed, |_| told)
}

async fn choose(
    context: &Context,
    person: &Person,
    id: Option<String>,
    latest: Latest,
) -> CliResult<SessionId> {
    let chosen = match id.as_ref().or(context.session.as_ref()) {
        Some(typed) => person.session_by_prefix(typed).await?,
        None => {
            let here = std::env::current_dir()?;
            person.latest_session_near(here, latest).await?.ok_or_else(no_session)?
        }
    };
    Ok(chosen.session)
}
