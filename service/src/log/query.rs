//! Choosing events by session, kind, actor, key, verdict and time.

use std::collections::BTreeSet;

use assent_core::model::Event;
use assent_core::{Error, Seq, SessionId, Verdict};
use assent_projections::views::KeyFilter;
use assent_store::{Filter, Record};
use chrono::{DateTime, Utc};

use super::scans::Route;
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

    /// The part of the conditions that SQLite can test for a subscription.
    pub(super) fn filter(&self) -> Filter {
        let mut filter = Filter { after: self.after.0, ..Filter::default() };
        // Children are learnt of from their starts, which must then get through.
        if !self.children {
            filter.session = self.session.map(|id| id.to_string());
            if let [only] = &self.kinds[..] {
                filter.kind = Some(only.clone());
            }
        }
        filter
    }

    /// Which records to read, and what then picks among them.
    pub(super) fn plan(&self, audit: &Audit) -> Result<(Route, QueryMatcher), Error> {
        let mut matcher = QueryMatcher {
            query: self.clone(),
            family: self.session.iter().map(ToString::to_string).collect(),
            key: self.key.as_deref().map(KeyFilter::new).transpose()?,
        };
        let kinds =
            if self.verdict.is_some() { &["action_checked".into()][..] } else { &self.kinds };
        if self.session.is_none() && kinds.is_empty() && self.since.is_none() {
            return Ok((Route::all_after(self.after), matcher));
        }
        let indexed = audit.indexed()?;
        if self.children
            && let Some(session) = self.session
        {
            let members = indexed.descendants(session)?;
            matcher.family.extend(members.iter().map(|member| member.session.to_string()));
        }
        let mut after = self.after;
        if let Some(since) = self.since {
            after = after.max(indexed.position_before(since)?);
        }
        Ok((Route::to(&indexed, self.session, kinds, after)?, matcher))
    }
}

/// A query at work. It learns of the children that start beyond the index, if it sees the records in order.
pub(super) struct QueryMatcher {
    query: Query,
    family: BTreeSet<String>,
    key: Option<KeyFilter>,
}

impl QueryMatcher {
    pub(super) fn admits(&mut self, record: &Record<'_>) -> bool {
        if self.query.children {
            self.learn_of_child(record);
        }
        let kinds = &self.query.kinds;
        self.fits_session(record)
            && (kinds.is_empty() || kinds.iter().any(|kind| *kind == record.kind))
            && self.fits_actor(&record.actor)
            && self.fits_time(&record.at)
            && self.fits_data(record)
    }

    fn learn_of_child(&mut self, record: &Record<'_>) {
        if record.kind == "session_started"
            && let Ok(logged) = decode(record)
            && let Event::SessionStarted(start) = logged.event
            && start.parent.is_some_and(|parent| self.family.contains(&parent.to_string()))
        {
            self.family.extend(record.session.as_deref().map(String::from));
        }
    }

    fn fits_session(&self, record: &Record<'_>) -> bool {
        self.query.session.is_none()
            || record.session.as_deref().is_some_and(|id| self.family.contains(id))
    }

    fn fits_actor(&self, actor: &str) -> bool {
        let Some(wanted) = &self.query.actor else { return true };
        actor.split(':').chain([actor]).any(|part| part.eq_ignore_ascii_case(wanted))
    }

    fn fits_time(&self, at: &str) -> bool {
        let Query { since, until, .. } = self.query;
        if since.is_none() && until.is_none() {
            return true;
        }
        let Ok(at) = at.parse::<DateTime<Utc>>() else { return false };
        since.is_none_or(|since| at >= since) && until.is_none_or(|until| at <= until)
    }

    fn fits_data(&self, record: &Record<'_>) -> bool {
        if self.query.verdict.is_none() && self.key.is_none() {
            return true;
        }
        let Ok(logged) = decode(record) else { return false };
        let has_verdict = |verdict| match &logged.event {
            Event::ActionChecked(receipt) => receipt.verdict == verdict,
            _ => false,
        };
        self.query.verdict.is_none_or(has_verdict)
            && self.key.as_ref().is_none_or(|key| key.is_about(&logged))
    }
}
