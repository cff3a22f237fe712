//! How often calls were asked about, denied and undone.

use std::path::Path;

use assent_service::hosts::Host;
use assent_service::{Counts, NamedCounts, Stats};
use itertools::Itertools;

use super::overview::in_home;
use crate::terminal::screen::{BOLD, DIM, count, list_width, paint, plain, shortened, wrap};

const LEGEND: &str = "asked: Assent had a question for you. to host: the host's own rules decided, \
    and Assent does not see whether it asked you.";

/// A column's heading, and its number.
type Column = (&'static str, fn(&Counts) -> u64);

const CALLS: Column = ("calls", |counts| counts.calls);
const ASKED: Column = ("asked", |counts| counts.asks);
const TO_HOST: Column = ("to host", |counts| counts.left_to_host);
const DENIED: Column = ("denied", |counts| counts.denials);
const UNDOS: Column = ("undos", |counts| counts.undos);
const COLUMN_WIDTH: usize = 9;

pub(crate) fn stats(stats: &Stats) -> String {
    let Counts { calls, asks, left_to_host, denials, undos, .. } = stats.total;
    if calls == 0 && undos == 0 {
        return "No calls are recorded for that time.".into();
    }
    let total = format!(
        "{}: {asks} asked, {denials} denied, {left_to_host} left to the host. {}.",
        count(calls as usize, "call", "calls"),
        count(undos as usize, "undo of files", "undos of files"),
    );
    let all = [CALLS, ASKED, TO_HOST, DENIED, UNDOS];
    let tables = [
        table("Project", &all, &stats.projects, |folder| in_home(Path::new(folder))),
        table("Host", &all, &stats.hosts, host),
        table("Decided by", &all[..4], &stats.rules, str::to_owned),
        table("Most often stopped", &[ASKED, DENIED], &stats.stopped, str::to_owned),
    ];
    [total]
        .into_iter()
        .chain(tables.into_iter().flatten())
        .chain([wrap("", DIM, LEGEND)])
        .join("\n\n")
}

fn host(name: &str) -> String {
    name.parse::<Host>().map_or("no host".into(), |host| host.to_string())
}

/// The numbers come first, so that a long name pushes nothing aside.
fn table(
    title: &str,
    columns: &[Column],
    rows: &[NamedCounts],
    name: fn(&str) -> String,
) -> Option<String> {
    if rows.is_empty() {
        return None;
    }
    let room = list_width().saturating_sub(columns.len() * COLUMN_WIDTH + 2);
    let headings = columns.iter().map(|(heading, _)| format!("{heading:>COLUMN_WIDTH$}")).join("");
    let mut lines = vec![paint(BOLD, format_args!("{headings}  {title}"))];
    for row in rows {
        let mut numbers =
            columns.iter().map(|(_, number)| format!("{:>COLUMN_WIDTH$}", number(&row.counts)));
        lines.push(format!("{}  {}", numbers.join(""), shortened(&plain(name(&row.name)), room)));
    }
    Some(lines.join("\n"))
}
