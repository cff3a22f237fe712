//! Times, as the person's clock has them.

use chrono::{DateTime, Datelike, Local, Utc};

use crate::terminal::screen::plain;

/// To the second, from the log's spelling.
pub(crate) fn time(at: &str) -> String {
    at.parse::<DateTime<Local>>().map_or_else(|_| plain(at), |at| at.format("%F %T").to_string())
}

/// The same for a narrow line: today's has no date, and an earlier one no year or seconds.
pub(super) fn short_time(at: &str) -> String {
    let Ok(at) = at.parse::<DateTime<Local>>() else { return plain(at) };
    let is_today = at.date_naive() == Local::now().date_naive();
    at.format(if is_today { "%T" } else { "%d %b %R" }).to_string()
}

/// To the minute, and with no more of the date than is needed today.
pub(crate) fn when(at: DateTime<Utc>) -> String {
    let (at, today) = (at.with_timezone(&Local), Local::now().date_naive());
    let format = match (today - at.date_naive()).num_days() {
        0 => "today %R",
        1 => "yesterday %R",
        _ if at.year() == today.year() => "%-d %b %R",
        _ => "%-d %b %Y %R",
    };
    at.format(format).to_string()
}
