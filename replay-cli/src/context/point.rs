//! Times and points in the log, as people type them.

use std::str::FromStr;

use assent_service::{Audit, Code, Seq, SessionId, SessionSummary, Snapshot};
use chrono::{DateTime, Local, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Utc};

use super::{Context, no_session};
use crate::failure::{CliResult, Failure};

/// A date is a whole day, so it has two ends. Any other time is one instant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Time {
    pub(crate) first: DateTime<Utc>,
    pub(crate) last: DateTime<Utc>,
}

impl FromStr for Time {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim().to_uppercase();
        let instant = text.parse().ok().or_else(|| local_clock(&text)).or_else(|| span_ago(&text));
        let Some(first) = instant else {
            let hint =
                "use a span such as 90s, 30m, 2h, 3d or 1w, a date such as 2026-12-24, or RFC 3339";
            return whole_day(&text).ok_or(hint);
        };
        // The log shows whole seconds, so a time copied from it takes in the whole of that second.
        let slack_millis = if text.contains('.') { 0 } else { 999 };
        Ok(Self { first, last: first + TimeDelta::milliseconds(slack_millis) })
    }
}

fn local(time: NaiveDateTime) -> Option<DateTime<Utc>> {
    Some(time.and_local_timezone(Local).earliest()?.to_utc())
}

fn local_clock(text: &str) -> Option<DateTime<Utc>> {
    let text = text.replace(' ', "T");
    ["%FT%T%.f", "%FT%R"]
        .iter()
        .find_map(|format| local(NaiveDateTime::parse_from_str(&text, format).ok()?))
}

fn span_ago(text: &str) -> Option<DateTime<Utc>> {
    let text = text.trim_end_matches(" AGO");
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let unit_secs = match unit.trim() {
        "S" => 1,
        "M" => 60,
        "H" => 3_600,
        "D" => 86_400,
        "W" => 604_800,
        _ => return None,
    };
    let secs = number.parse::<i64>().ok()?.checked_mul(unit_secs)?;
    Utc::now().checked_sub_signed(TimeDelta::try_seconds(secs)?)
}

fn whole_day(text: &str) -> Option<Time> {
    let date: NaiveDate = text.parse().ok()?;
    // Where summer time starts at midnight, a day starts an hour later.
    let start = |date: NaiveDate| {
        local(date.and_time(NaiveTime::MIN)).or_else(|| local(date.and_hms_opt(1, 0, 0)?))
    };
    Some(Time { first: start(date)?, last: start(date.succ_opt()?)? - TimeDelta::nanoseconds(1) })
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Point {
    Now,
    Position(Seq),
    Turn(u32),
    Time(Time),
}

impl FromStr for Point {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let word = text.trim().to_lowercase();
        if word == "now" || word == "head" {
            Ok(Self::Now)
        } else if let Ok(seq) = word.parse() {
            Ok(Self::Position(seq))
        } else if let Some(turn) = turn_number(&word) {
            Ok(Self::Turn(turn))
        } else if let Ok(time) = text.parse() {
            Ok(Self::Time(time))
        } else {
            Err(
                "use a position such as 42, a turn such as turn:3, a time such as 2h or 2026-12-24, or now",
            )
        }
    }
}

fn turn_number(word: &str) -> Option<u32> {
    let rest = word.strip_prefix("turn").or(word.strip_prefix('t'))?;
    rest.trim_start_matches([':', '=', ' ']).parse().ok()
}

impl Point {
    /// The position, unless this is a turn, which needs a session.
    pub(crate) fn position(self, audit: &Audit) -> CliResult<Option<Seq>> {
        Ok(match self {
            Self::Now => Some(audit.length()?),
            Self::Position(seq) => Some(seq),
            Self::Time(time) => Some(audit.position_at(time.last)?),
            Self::Turn(_) => None,
        })
    }

    pub(crate) fn snapshot(self, audit: &Audit, session: Option<SessionId>) -> CliResult<Snapshot> {
        Ok(match (self, self.position(audit)?) {
            (Self::Turn(turn), _) => {
                audit.snapshot_at_turn(session.ok_or_else(no_session)?, turn)?
            }
            (_, position) => audit.snapshot(session, position.unwrap_or_default())?,
        })
    }
}

impl Context {
    /// The session that `--session` names, by the log alone.
    pub(crate) fn named_in(&self, audit: &Audit) -> CliResult<Option<SessionId>> {
        let Some(typed) = &self.session else { return Ok(None) };
        Ok(Some(SessionId::by_prefix(typed, audit.sessions()?, |listed| listed.session)?.session))
    }

    /// That one, else the latest root session that had started by `position`: for the current folder if it had any.
    pub(crate) fn session_in(
        &self,
        audit: &Audit,
        position: Option<Seq>,
    ) -> CliResult<Option<SessionId>> {
        let started =
            |listed: &SessionSummary| position.is_none_or(|position| listed.started <= position);
        if let Some(typed) = &self.session {
            let named = SessionId::by_prefix(typed, audit.sessions()?, |listed| listed.session)?;
            if !started(&named) {
                let message = format!("session {} had not started by then", named.session.short());
                return Err(Failure::refused(
                    Code::UnknownSession,
                    message,
                    format!("it starts at event {}", named.started),
                ));
            }
            return Ok(Some(named.session));
        }
        let here = std::env::current_dir()?;
        let roots = audit
            .sessions()?
            .into_iter()
            .filter(|listed| listed.parent.is_none() && started(listed));
        let nearness = |listed: &SessionSummary| {
            if here.starts_with(&listed.workspace) {
                listed.workspace.components().count()
            } else {
                0
            }
        };
        Ok(roots.max_by_key(nearness).map(|listed| listed.session))
    }
}
