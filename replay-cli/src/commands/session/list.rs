//! `session list`: what went on, across projects.

use std::io::IsTerminal;
use std::path::PathBuf;

use assent_service::{ListSessions, Person};
use serde_json::json;

use crate::context::Context;
use crate::context::time::Time;
use crate::failure::CliResult;
use crate::show;
use crate::terminal::screen::{self, DIM, paint};

const LATEST_AT_TERMINAL: u32 = 20;
const NONE_YET: &str = "No sessions yet. One begins when you start an agent that has Assent's hooks,\nfrom `assent install`.";

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Only those at work since then: today, yesterday, monday, 2h, or a date
    #[arg(long, value_name = "TIME")]
    since: Option<Time>,
    /// Only those of the project that holds this folder, or of the projects beneath it
    #[arg(long, value_name = "PATH")]
    project: Option<PathBuf>,
    /// Only those with this text in a title, of the session or of any turn, or in the branch
    #[arg(long, value_name = "TEXT")]
    grep: Option<String>,
    /// Only the newest N [default at a terminal: 20, unless --since is given]
    #[arg(long, short = 'n', value_name = "N")]
    limit: Option<u32>,
}

pub(super) async fn run(context: &Context, person: &Person, args: Args) -> CliResult {
    context.index_with_progress()?;
    let mut command = ListSessions::new();
    command.since = args.since.map(|time| time.first);
    (command.project, command.grep, command.limit) = (args.project, args.grep, args.limit);
    if context.json {
        let sessions = person.list_sessions_for_program(command).await?;
        return Ok(screen::data(json!({ "sessions": sessions }))?);
    }

    let if_none = if command == ListSessions::new() { NONE_YET } else { "No session fits that." };
    let is_cut_short =
        command.limit.is_none() && command.since.is_none() && std::io::stdout().is_terminal();
    if is_cut_short {
        // One more shows whether there are more.
        command.limit = Some(LATEST_AT_TERMINAL + 1);
    }
    let mut sessions = person.list_sessions(command).await?;
    let has_more = is_cut_short && sessions.len() > LATEST_AT_TERMINAL as usize;
    if has_more {
        sessions.pop();
    }
    screen::say(if sessions.is_empty() { if_none.into() } else { show::overviews(&sessions) })?;
    if has_more {
        screen::note(paint(DIM, "There are older ones: use --limit N or --since TIME."));
    }
    Ok(())
}
