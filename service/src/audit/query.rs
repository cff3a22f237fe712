use std::collections::BTreeSet;

use assent_core::event::Event;
use assent_core::{Error, Seq, SessionId, Verdict};
use assent_projections::KeyFilter;
use assent_store::{Filter, Record};
use chrono::{DateTime, Utc};

use super::{Audit, decode};

/// Which events to read: those that pass every condition. The default is all of them.
#[derive(Clone, Debug, Default)]
pub struct Query {
    after: Seq,
    session: Option<SessionId>,
    children: bool,
    kinds: Vec<String>,
    actor: Option<String>,
    key: Option<String>,
    verdict: Option<Verdict>,
    since: Option<DateTime<Utc>>,
    until: Option<DateTime<Utc>>,
}

impl Query {
    /// Every event.
    pub fn new() -> Self {
        Self::default()
    }

    /// Only those after this position.
    pub fn after(self, after: Seq) -> Self {
        Self { after, ..self }
    }

    /// Only this session's.
    pub fn session(self, session: SessionId) -> Self {
        Self { session: Some(session), children: false, ..self }
    }

    /// Only those of this session and of its children, at any depth.
    pub fn session_and_children(self, session: SessionId) -> Self {
        Self { session: Some(session), children: true, ..self }
    }

    /// Only those of this kind, or of another that was given.
    pub fn kind(mut self, kind: impl Into<String>) -> Self {
        self.kinds.push(kind.into());
        self
    }

    /// Only those by this actor: a who such as `person`, a door such as `cli`, or both as `person:cli`.
    pub fn actor(self, actor: impl Into<String>) -> Self {
        Self { actor: Some(actor.into()), ..self }
    }

    /// Only those about this setting, or about any beneath this table.
    pub fn key(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// Only receipts with this verdict.
    pub fn verdict(self, verdict: Verdict) -> Self {
        Self { verdict: Some(verdict), ..self }
    }

    /// Only those at or after this time.
    pub fn since(self, since: DateTime<Utc>) -> Self {
        Self { since: Some(since), ..self }
    }

    /// Only those at or before this time.
    pub fn until(self, until: DateTime<Utc>) -> Self {
        Self { until: Some(until), ..self }
    }

    /// The conditions that the doors offer.
    #[cfg(feature = "rpc")]
    pub(crate) fn of(after: Option<Seq>, session: Option<SessionId>, kind: Option<String>) -> Self {
        Self {
            after: after.unwrap_or_default(),
            session,
            kinds: kind.into_iter().collect(),
            ..Self::default()
        }
    }

    /// The part of the conditions that SQLite can test.
    pub(super) fn filter(&self) -> Filter {
        let session = self.session.filter(|_| !self.children).map(|id| id.to_string());
        let kind = self.kinds.first().filter(|_| self.kinds.len() == 1 && !self.children).cloned();
        Filter { after: self.after.0, through: None, session, kind }
    }

    pub(super) fn sieve(&self, audit: &Audit) -> Result<Sieve, Error> {
        let mut family: BTreeSet<_> = self.session.iter().map(ToString::to_string).collect();
        if self.children && self.after.0 > 0 {
            for listed in audit.sessions()? {
                if listed.parent.is_some_and(|parent| family.contains(&parent.to_string())) {
                    family.insert(listed.session.to_string());
                }
            }
        }
        Ok(Sieve {
            query: self.clone(),
            family,
            key: self.key.as_deref().map(KeyFilter::new).transpose()?,
        })
    }
}

/// A query at work. It learns of children as they start, so it must see the records in order.
pub(super) struct Sieve {
    query: Query,
    family: BTreeSet<String>,
    key: Option<KeyFilter>,
}

impl Sieve {
    pub(super) fn admits(&mut self, record: &Record<'_>) -> bool {
        let Query { session, children, kinds, actor, verdict, since, until, .. } = &self.query;
        let event = || decode(record).ok().map(|logged| logged.event);
        if *children
            && record.kind == "session_started"
            && let Some(Event::SessionStarted(started)) = event()
            && started.parent.is_some_and(|parent| self.family.contains(&parent.to_string()))
        {
            self.family.extend(record.session.as_deref().map(String::from));
        }
        let at = || record.at.parse::<DateTime<Utc>>().ok();
        let named = |actor: &String| {
            record
                .actor
                .split(':')
                .chain([&*record.actor])
                .any(|part| part.eq_ignore_ascii_case(actor))
        };
        (session.is_none() || record.session.as_deref().is_some_and(|id| self.family.contains(id)))
            && (kinds.is_empty() || kinds.iter().any(|kind| *kind == record.kind))
            && actor.as_ref().is_none_or(named)
            && since.is_none_or(|since| at().is_some_and(|at| at >= since))
            && until.is_none_or(|until| at().is_some_and(|at| at <= until))
            && verdict.is_none_or(|verdict| matches!(event(), Some(Event::ActionChecked(receipt)) if receipt.verdict == verdict))
            && self.key.as_ref().is_none_or(|key| event().is_some_and(|event| key.is_about(&event)))
    }
}
