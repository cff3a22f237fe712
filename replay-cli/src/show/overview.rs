//! Sessions in a list, each with what went on in it.

use std::path::Path;

use anstyle::Style;
use assent_service::SessionOverview;
use assent_service::hosts::Host;
use itertools::Itertools;

use super::when;
use crate::terminal::screen::{BOLD, DIM, INFO, count, list_width, paint, plain, shortened, wrap};

pub(crate) fn overviews(sessions: &[SessionOverview]) -> String {
    sessions.iter().map(overview).join("\n")
}

pub(super) fn overview(session: &SessionOverview) -> String {
    let (id, started) = (session.state.session.short(), when(session.started));
    let room = list_width().saturating_sub(id.len() + started.len() + 4);
    let title = match &session.title {
        Some(title) => paint(BOLD, shortened(&plain(title), room)),
        None => paint(DIM, "(no title)"),
    };
    let mut place = in_home(session.state.covered_root());
    if let Some(branch) = &session.branch {
        place += &format!(" ({branch})");
    }
    let facts = [place].into_iter().chain(facts(session)).join(" · ");
    format!("{}  {started}  {title}\n{}", paint(INFO, id), wrap("  ", Style::new(), facts))
}

/// Its host, and its numbers.
pub(super) fn facts(session: &SessionOverview) -> Vec<String> {
    let mut facts = vec![
        Host::of(&session.state).map_or("no host".into(), |host| host.to_string()),
        count(session.state.turn as usize, "turn", "turns"),
        count(session.files_changed, "file changed", "files changed"),
    ];
    if session.denied > 0 {
        facts.push(format!("{} denied", session.denied));
    }
    facts
}

/// With `~` for the person's home folder.
pub(super) fn in_home(folder: &Path) -> String {
    match std::env::home_dir()
        .and_then(|home| Some(Path::new("~").join(folder.strip_prefix(home).ok()?)))
    {
        Some(short) => short.display().to_string().trim_end_matches('/').to_owned(),
        None => folder.display().to_string(),
    }
}
