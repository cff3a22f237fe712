//! How a command fails: what the person is told, and the exit status.

use std::io;
use std::process::ExitCode;

use assent_service::{Code, Error};
use serde_json::json;

use crate::terminal::screen::{self, BAD, DIM, paint};

const HOME_IS_HIDDEN: &str =
    "a confined command cannot read Assent's home; run this in a terminal of your own";

pub(crate) type CliResult<T = ()> = Result<T, Failure>;

#[derive(Debug)]
pub(crate) enum Failure {
    Refused(Error),
    Usage(Error),
    Output(io::Error),
    /// A refusal or a failed check that the command has reported itself.
    Told,
    /// The same from a hook, for which hosts read the status 2 as a refusal.
    Blocked,
    /// Another program has run, and its status is to be passed on, even if that is success.
    Exited(ExitCode),
}

impl Failure {
    pub(crate) fn refused(code: Code, message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Refused(Error::new(code, message).with_hint(hint))
    }

    pub(crate) fn usage(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::Usage(Error::new(Code::InvalidRequest, message).with_hint(hint))
    }

    /// Tells the person on standard error, and gives the exit status.
    pub(crate) fn report(self, json: bool) -> ExitCode {
        let (error, status) = match self {
            // Whoever was reading has all they wanted.
            Self::Output(error) if error.kind() == io::ErrorKind::BrokenPipe => {
                return ExitCode::SUCCESS;
            }
            Self::Output(error) => (
                Error::new(Code::Io, error.to_string())
                    .with_hint("check the input and output, then try again"),
                3,
            ),
            Self::Told => return ExitCode::FAILURE,
            Self::Blocked => return ExitCode::from(2),
            Self::Exited(status) => return status,
            Self::Usage(error) => (error, 2),
            Self::Refused(error) if error.code() == Code::Io && is_confined() => {
                (error.with_hint(HOME_IS_HIDDEN), 3)
            }
            Self::Refused(error) if error.code() == Code::Io => (error, 3),
            Self::Refused(error) => (error, 1),
        };
        if json {
            screen::note(json!({ "message": error.to_string(), "data": error }));
        } else {
            tell(&error);
        }
        ExitCode::from(status)
    }
}

fn is_confined() -> bool {
    std::env::var_os(assent_service::hosts::IS_CONFINED).is_some()
}

pub(crate) fn tell(error: &Error) {
    for line in error.to_string().lines() {
        if line.starts_with("  ") {
            screen::note(screen::plain(line));
        } else {
            screen::note(format_args!("{} {}", paint(BAD, "error:"), screen::plain(line)));
        }
    }
    for hint in error.hint().unwrap_or_default().lines() {
        screen::note(format_args!("{} {}", paint(DIM, "hint:"), screen::plain(hint)));
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Refused(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Output(error)
    }
}
