//! The global options, and what they lead to.

pub(crate) mod files;
pub(crate) mod point;
pub(crate) mod stream;

use std::io::IsTerminal;
use std::path::PathBuf;

use assent_service::{Audit, Code, Door, Error, Options, Person, SessionId, SessionState, Target};
use serde::Serialize;

use crate::failure::{CliResult, Failure};
use crate::prompt;
use crate::terminal::{progress, screen};

#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "Global options")]
pub(crate) struct Context {
    /// The folder that holds the log [default: $ASSENT_HOME, else the platform's data folder]
    #[arg(long, global = true, value_name = "FOLDER")]
    pub(crate) home: Option<PathBuf>,
    /// The program whose settings are meant [default: the named session's, else assent]
    #[arg(long, global = true, value_name = "NAME")]
    pub(crate) target: Option<Target>,
    /// A session's id or a unique prefix [default: the latest for the current folder]
    #[arg(long, global = true, value_name = "ID")]
    pub(crate) session: Option<String>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
}

impl Context {
    pub(crate) fn options(&self) -> Options {
        let options = Options::new().door(Door::Cli);
        match &self.home {
            Some(home) => options.home(home),
            None => options,
        }
    }

    /// With no terminal the actor is a script, which can confirm nothing.
    pub(crate) fn person(&self) -> Result<Person, Error> {
        let person = Person::open(self.options())?;
        Ok(if prompt::at_terminal() { person } else { person.as_script() })
    }

    /// The log, with a progress bar.
    pub(crate) fn audit(&self) -> CliResult<Audit> {
        let audit = Audit::open(&self.options())?;
        let bar = progress::bar(audit.length().unwrap_or_default().0);
        Ok(audit.with_progress(move |seq| bar.set_position(seq.0)))
    }

    /// The same for a command that prints as it reads. It gets no bar while its lines go to the terminal.
    pub(crate) fn audit_to_stream(&self) -> CliResult<Audit> {
        if std::io::stdout().is_terminal() {
            Ok(Audit::open(&self.options())?)
        } else {
            self.audit()
        }
    }

    /// The session that `--session` names.
    pub(crate) async fn named_session(&self, person: &Person) -> CliResult<Option<SessionState>> {
        match &self.session {
            Some(typed) => {
                Ok(Some(SessionId::by_prefix(typed, person.sessions().await?, |state| {
                    state.session
                })?))
            }
            None => Ok(None),
        }
    }

    /// The named session, else the latest root session for the current folder.
    pub(crate) async fn find_session(&self, person: &Person) -> CliResult<Option<SessionState>> {
        match self.named_session(person).await? {
            None => latest_here(person.sessions().await?, true),
            named => Ok(named),
        }
    }

    pub(crate) async fn session(&self, person: &Person) -> CliResult<SessionState> {
        self.find_session(person).await?.ok_or_else(no_session)
    }

    /// Has the current folder's project file read, which no session may have seen yet.
    pub(crate) async fn look_at_project(&self, person: &Person) -> CliResult {
        if let Ok(here) = std::env::current_dir()
            && here.to_str().is_some()
        {
            person.rules(here).await?;
        }
        Ok(())
    }

    /// Prints a result: as JSON, or as `text` puts it for people.
    pub(crate) fn print<T: Serialize>(
        &self,
        result: &T,
        text: impl FnOnce(&T) -> String,
    ) -> CliResult {
        let text = if self.json {
            serde_json::to_string(result).map_err(std::io::Error::from)?
        } else {
            text(result)
        };
        Ok(screen::say(text)?)
    }
}

pub(crate) fn no_session() -> Failure {
    Failure::refused(
        Code::UnknownSession,
        "there is no session for this folder",
        "start one with `assent session start`, or name one with --session",
    )
}

/// Of the root sessions whose workspace is the current folder, or else the nearest above it, the latest.
pub(crate) fn latest_here(
    sessions: Vec<SessionState>,
    prefer_running: bool,
) -> CliResult<Option<SessionState>> {
    let here = std::env::current_dir()?;
    let roots = sessions
        .into_iter()
        .filter(|state| state.parent.is_none() && here.starts_with(&state.workspace));
    // A host's session is only between runs when it has ended.
    let running = |state: &SessionState| !state.ended || state.host_session.is_some();
    Ok(roots.max_by_key(|state| {
        (state.workspace.components().count(), prefer_running && running(state))
    }))
}
