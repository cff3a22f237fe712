//! `status`: how things stand.

use assent_service::hosts::{Host, why_hooks_are_off};
use assent_service::{Code, Person, SessionId, Status};

use crate::context::Context;
use crate::failure::CliResult;
use crate::show::{self, Hooks};
use crate::terminal::screen;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// One line, for a prompt or a status bar
    #[arg(long)]
    line: bool,
    /// Take the session from the JSON that a host gives its status line
    #[arg(long)]
    stdin: bool,
}

pub(crate) async fn run(context: &Context, args: Args) -> CliResult {
    let person = context.person()?;
    let session = if args.stdin {
        named_by_host(&person).await?
    } else {
        context.find_session(&person).await?.map(|state| state.session)
    };
    if !args.line {
        return print(context, &person, session).await;
    }
    let status = if context.json {
        person.status(session).await?
    } else {
        person.status_of_family(session).await?
    };
    context.print(&status, |status| show::status_line(status, &hooks(context, status)))
}

async fn named_by_host(person: &Person) -> CliResult<Option<SessionId>> {
    let given: serde_json::Value =
        serde_json::from_reader(std::io::stdin().lock()).unwrap_or_default();
    let Some(named) = given["session_id"].as_str() else { return Ok(None) };
    for id in Host::ALL.iter().map(|host| host.session_id(named)) {
        match person.agent(id).state().await {
            Err(error) if error.code() == Code::UnknownSession => {}
            found => return Ok(Some(found?.session)),
        }
    }
    Ok(None)
}

/// The session in full, then whatever waits for the person.
pub(super) async fn print(
    context: &Context,
    person: &Person,
    session: Option<SessionId>,
) -> CliResult {
    context.look_at_project(person).await?;
    let status = person.status(session).await?;
    context.print(&status, |status| describe(context, status))?;
    if !context.json {
        status.warnings.iter().for_each(screen::warn);
        context.warn_of_hosts_that_are_off();
    }
    Ok(())
}

pub(super) fn describe(context: &Context, status: &Status) -> String {
    show::status(status, &hooks(context, status))
}

fn hooks(context: &Context, status: &Status) -> Hooks {
    let Some(session) = &status.session else { return Hooks::NoHost };
    let Some(host) = Host::of(session) else { return Hooks::NoHost };
    let binary = std::env::current_exe().unwrap_or_default();
    match why_hooks_are_off(&context.options(), host, &binary, &session.workspace) {
        Some(why) => Hooks::Off(host, why),
        None => Hooks::On(host),
    }
}
