//! The names of positions, sessions, proposals and plans.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_with::{DeserializeFromStr, SerializeDisplay};
use uuid::Uuid;

use super::{Code, Error, text_schema};

/// A position in the log: events count from 1, and 0 is the empty log.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Seq(pub u64);

impl Seq {
    #[doc(hidden)]
    pub fn previous(self) -> Self {
        Self(self.0.saturating_sub(1))
    }
}

impl fmt::Display for Seq {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Seq {
    type Err = std::num::ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim_start_matches('#').parse().map(Self)
    }
}

/// Names a session.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr,
)]
pub struct SessionId(Uuid);

impl SessionId {
    /// The one of `sessions` whose id starts with what was typed.
    #[doc(hidden)]
    pub fn by_prefix<T>(
        typed: &str,
        sessions: impl IntoIterator<Item = T>,
        id: impl Fn(&T) -> Self,
    ) -> Result<T, Error> {
        let mut fitting = sessions.into_iter().filter(|session| id(session).starts_with(typed));
        let message = match (fitting.next(), fitting.count()) {
            (Some(only), 0) => return Ok(only),
            (Some(_), others) => format!("{} sessions start with {typed:?}", others + 1),
            (None, _) => format!("no session's id starts with {typed:?}"),
        };
        Err(Error::new(Code::UnknownSession, message)
            .with_hint("`assent session list` shows the sessions, and with --json their whole ids"))
    }

    /// Whether what a person has typed is this id, or the start of it.
    #[doc(hidden)]
    pub fn starts_with(&self, typed: &str) -> bool {
        let prefix = Self::typed_prefix(typed);
        !prefix.is_empty() && self.to_string().starts_with(&prefix)
    }

    /// What a person has typed, as an id would start.
    #[doc(hidden)]
    pub fn typed_prefix(typed: &str) -> String {
        typed.trim().to_lowercase()
    }

    /// The first eight digits, which is how people see a session.
    pub fn short(&self) -> String {
        format!("{:08x}", self.0.as_fields().0)
    }
}

impl From<Uuid> for SessionId {
    fn from(id: Uuid) -> Self {
        Self(id)
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for SessionId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        text.parse().map(Self).map_err(|_| unknown_session(text))
    }
}

/// The refusal for an id that names no session.
pub fn unknown_session(id: impl fmt::Display) -> Error {
    Error::new(Code::UnknownSession, format!("there is no session {id}"))
        .with_hint("`assent session list` shows the sessions, and with --json their whole ids")
}

/// Names a proposal, after the event that made it: `p12`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr,
)]
pub struct ProposalId(pub Seq);

impl fmt::Display for ProposalId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "p{}", self.0)
    }
}

impl FromStr for ProposalId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let seq = text.strip_prefix('p').and_then(|digits| digits.parse().ok());
        seq.map(Self).ok_or_else(|| unknown_proposal(text))
    }
}

/// The refusal for an id that names no proposal.
pub fn unknown_proposal(id: impl fmt::Display) -> Error {
    Error::new(Code::UnknownProposal, format!("there is no proposal {id}"))
        .with_hint("`assent review` shows the pending cards")
}

/// Names a plan, after the event that submitted it: `plan-12`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr,
)]
pub struct PlanId(pub Seq);

impl fmt::Display for PlanId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "plan-{}", self.0)
    }
}

impl FromStr for PlanId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let seq = text.strip_prefix("plan-").and_then(|digits| digits.parse().ok());
        seq.map(Self).ok_or_else(|| {
            Error::new(Code::UnknownEvent, format!("there is no plan {text}"))
                .with_hint("`assent review` shows the waiting plans")
        })
    }
}

text_schema!(SessionId);
text_schema!(ProposalId);
text_schema!(PlanId);
