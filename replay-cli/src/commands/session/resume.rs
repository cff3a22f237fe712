//! `session resume`: becoming the host's own command that resumes a session.

use std::os::unix::process::CommandExt;
use std::process::Command;

use assent_service::hosts::Host;
use assent_service::{Code, Person, SessionState};
use serde_json::json;

use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::terminal::screen::{self, DIM, paint};

pub(super) async fn run(context: &Context, person: &Person, id: Option<String>) -> CliResult {
    let session = choose(person, id.as_ref().or(context.session.as_ref())).await?;
    let words = session.resume_command().unwrap_or_default();
    let Some((program, arguments)) = words.split_first() else { return Err(no_way_back(&session)) };
    let (line, folder) = (words.join(" "), &session.workspace);
    if context.json {
        return Ok(screen::data(json!({ "resume": line, "workspace": folder }))?);
    }
    if !folder.is_dir() {
        let message = format!("the session's folder, {}, is no longer there", folder.display());
        let hint = format!("to resume it in another folder, run `{line}` there");
        return Err(Failure::refused(Code::InvalidValue, message, hint));
    }
    screen::note(paint(DIM, format_args!("Running `{line}` in {}", folder.display())));
    let error = Command::new(program).args(arguments).current_dir(folder).env("PWD", folder).exec();
    let hint = format!("check that `{program}` is installed, and on your PATH");
    Err(Failure::refused(Code::Io, format!("cannot run {program}: {error}"), hint))
}

/// A child stands for its root.
async fn choose(person: &Person, typed: Option<&String>) -> CliResult<SessionState> {
    let mut session = match typed {
        Some(typed) => person.session_by_prefix(typed).await?,
        None => person.hosted_session_near(std::env::current_dir()?).await?.ok_or_else(|| {
            let hint =
                "`assent session list` shows those of other folders; give this command one's id";
            Failure::refused(
                Code::UnknownSession,
                "no agent has had a session in this folder",
                hint,
            )
        })?,
    };
    while let Some(parent) = session.parent {
        session = person.agent(parent).state().await?;
    }
    Ok(session)
}

fn no_way_back(session: &SessionState) -> Failure {
    let id = session.session.short();
    match Host::of(session) {
        Some(host) => Failure::refused(
            Code::InvalidValue,
            format!("Assent knows no command that resumes session {id} in {host}"),
            format!(
                "start {host} in {}, and choose the session there",
                session.workspace.display()
            ),
        ),
        None => Failure::refused(
            Code::InvalidValue,
            format!("session {id} was not run by a host, so there is no program to resume"),
            format!("`assent session restore {id}` takes it up again in Assent's record"),
        ),
    }
}
