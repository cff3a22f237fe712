//! Points in the log, as people type them.

use std::str::FromStr;

use assent_service::{Audit, Code, Seq, SessionId, Snapshot};

use super::time::Time;
use super::{Context, no_session};
use crate::failure::{CliResult, Failure};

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
                "use a position such as 42, a turn such as turn:3, a time such as 2h, yesterday or 2026-12-24, or now",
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
        Ok(Some(audit.session_by_prefix(typed)?.session))
    }

    /// That one, else the latest root session that had started by `position`: for the current folder if it had any.
    pub(crate) fn session_in(
        &self,
        audit: &Audit,
        position: Option<Seq>,
    ) -> CliResult<Option<SessionId>> {
        let position = position.unwrap_or(Seq(u64::MAX));
        if let Some(typed) = &self.session {
            let named = audit.session_by_prefix(typed)?;
            if named.started > position {
                let message = format!("session {} had not started by then", named.session.short());
                return Err(Failure::refused(
                    Code::UnknownSession,
                    message,
                    format!("it starts at event {}", named.started),
                ));
            }
            return Ok(Some(named.session));
        }
        match audit.latest_root_near(&std::env::current_dir()?, position)? {
            None => Ok(audit.latest_root(position)?),
            near => Ok(near),
        }
    }
}
