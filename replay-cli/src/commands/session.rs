//! `session`: starting, listing, restoring, importing, forking and ending.

use std::path::PathBuf;

use assent_service::{
    ForkSession, ImportSession, Person, RestoreSession, Seq, SessionId, SessionKind, SessionState,
    StartSession,
};
use serde_json::json;

use super::status;
use crate::context::{Context, latest_here, no_session};
use crate::failure::CliResult;
use crate::terminal::screen::{DIM, paint, plain};
use crate::{prompt, show};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Start a session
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
    /// List the sessions, latest last
    List,
    /// Bring a session back with the mode and profile it had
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
        Command::List => {
            let sessions = person.sessions().await?;
            return context.print(&json!({ "sessions": sessions }), |_| list(&sessions));
        }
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
            let session = choose(context, &person, id, false).await?;
            person.restore_session(RestoreSession::new(session, kind.get())).await?
        }
        Command::Fork { id, at, kind } => {
            let mut command =
                ForkSession::new(choose(context, &person, id, true).await?).kind(kind.get());
            command.at = at;
            person.fork_session(command).await?
        }
        Command::End { id } => {
            let session = choose(context, &person, id, true).await?;
            return context.print(&person.end_session(session).await?, show::headline);
        }
    };
    if context.json {
        context.print(&state, show::headline)
    } else {
        status::print(context, &person, Some(state.session)).await
    }
}

async fn choose(
    context: &Context,
    person: &Person,
    id: Option<String>,
    prefer_running: bool,
) -> CliResult<SessionId> {
    let sessions = person.sessions().await?;
    let chosen = match id.as_ref().or(context.session.as_ref()) {
        Some(typed) => SessionId::by_prefix(typed, sessions, |state| state.session)?,
        None => latest_here(sessions, prefer_running)?.ok_or_else(no_session)?,
    };
    Ok(chosen.session)
}

fn list(sessions: &[SessionState]) -> String {
    if sessions.is_empty() {
        return "No sessions yet. Start one with `assent session start`.".into();
    }
    let line = |state: &SessionState| {
        let standing = match (state.ended, state.role) {
            (true, _) => "ended",
            (false, Some(role)) => role.as_str(),
            (false, None) => state.kind.as_str(),
        };
        let pad = " ".repeat(5 - state.label.as_str().len());
        let about =
            plain(format_args!("{:<11}  {standing:<11}  {:<9}", state.profile, state.target));
        format!(
            "{}  {}{pad}  {about}  {}",
            state.session.short(),
            show::label(state.label),
            paint(DIM, state.workspace.display())
        )
    };
    sessions.iter().map(line).collect::<Vec<_>>().join("\n")
}
