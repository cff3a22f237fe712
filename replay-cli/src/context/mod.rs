//! The global options, and what they lead to.

pub(crate) mod files;
pub(crate) mod point;
pub(crate) mod stream;
pub(crate) mod time;

use std::io::IsTerminal;
use std::path::PathBuf;

use assent_service::{Audit, Code, Door, Error, Latest, Options, Person, SessionState, Target};
use serde::Serialize;

use crate::failure::{CliResult, Failure};
use crate::prompt;
use crate::terminal::{progress, screen};

#[derive(Clone, Debug, Default, clap::Args)]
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

    /// For a command that also takes the session as an operand.
    pub(crate) fn naming(&self, session: Option<&String>) -> Self {
        Self { session: session.or(self.session.as_ref()).cloned(), ..self.clone() }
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

    /// The handle for a command that looks back.
    pub(crate) fn person_looking_back(&self) -> CliResult<Person> {
        let person = self.person()?;
        self.index_with_progress()?;
        Ok(person)
    }

    /// At a terminal, a long log is indexed ahead of its use, so that a progress bar can show.
    pub(crate) fn index_with_progress(&self) -> CliResult {
        if std::io::stderr().is_terminal() {
            self.audit()?.update_index()?;
        }
        Ok(())
    }

    /// The log for a command that prints as it reads. It gets no bar while its lines go to the terminal.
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
            Some(typed) => Ok(Some(person.session_by_prefix(typed).await?)),
            None => Ok(None),
        }
    }

    /// The named session, else the latest root session for the current folder.
    pub(crate) async fn find_session(&self, person: &Person) -> CliResult<Option<SessionState>> {
        match self.named_session(person).await? {
            None => {
                Ok(person.latest_session_near(std::env::current_dir()?, Latest::OpenFirst).await?)
            }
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
