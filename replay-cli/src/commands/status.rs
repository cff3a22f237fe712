//! `status`: how things stand.

use assent_service::{Person, SessionId, SessionState, Status};

use crate::context::Context;
use crate::failure::CliResult;
use crate::show;
use crate::terminal::screen::{self, WARN, count, wrap};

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
        let given: serde_json::Value =
            serde_json::from_reader(std::io::stdin().lock()).unwrap_or_default();
        let named = |state: &SessionState| {
            state.host_session.as_ref().is_some_and(|id| given["session_id"] == **id)
        };
        person.sessions().await?.into_iter().find(named)
    } else {
        context.find_session(&person).await?
    };
    let session = session.map(|state| state.session);
    if args.line {
        context.print(&person.status(session).await?, show::status_line)
    } else {
        print(context, &person, session).await
    }
}

/// The session in full, then whatever waits for the person.
pub(super) async fn print(
    context: &Context,
    person: &Person,
    session: Option<SessionId>,
) -> CliResult {
    context.look_at_project(person).await?;
    let status = person.status(session).await?;
    context.print(&status, describe)?;
    if !context.json {
        status.warnings.iter().for_each(screen::warn);
    }
    Ok(())
}

pub(super) fn describe(status: &Status) -> String {
    let mut lines = vec![match &status.session {
        Some(state) => show::session(state, status),
        None => "No session for this folder. Start one with `assent session start`.".into(),
    }];
    let held = status.held.iter().map(|held| match held.target.project_root() {
        Some(root) => format!(
            "The project {} loosens `{}`, which is held until you trust it.",
            root.display(),
            held.key
        ),
        None => format!(
            "An outside edit to {}'s `{}` is held: sessions keep the stricter value.",
            held.target, held.key
        ),
    });
    let counts = [
        (status.proposals.len(), "card is", "cards are"),
        (status.plans.len(), "plan is", "plans are"),
        (status.asks.len(), "ask is", "asks are"),
    ];
    let cards = counts
        .into_iter()
        .filter(|(number, ..)| *number > 0)
        .map(|(number, one, many)| format!("{} waiting.", count(number, one, many)));
    let waiting: Vec<_> = held.chain(cards).collect();
    if !waiting.is_empty() {
        lines.push(wrap("", WARN, format_args!("\n{}\nRun `assent review`.", waiting.join("\n"))));
    }
    lines.join("\n")
}
