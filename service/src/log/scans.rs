//! Going through the records: all of them, along the chain, or those that the index leads to.

use std::ops::ControlFlow::{self, Continue};

use assent_core::model::Event;
use assent_core::{Error, Seq, SessionId};
use assent_store::{Filter, Head, Record};

use super::Audit;
use super::index::Indexed;
use crate::platform::fault::{self, ScanError};

const PROGRESS_EVERY: u64 = 8_192;

/// The records to read for a search: some that the index has found, and then all after a position.
/// They take in every record that fits, and may take in others.
pub(super) struct Route {
    found: Vec<Seq>,
    rest_after: u64,
}

impl Route {
    /// With no help from the index.
    pub(super) fn all_after(after: Seq) -> Self {
        Self { found: Vec::new(), rest_after: after.0 }
    }

    /// For a session's family, for some kinds, or for both. With no kinds, any will do.
    pub(super) fn to(
        indexed: &Indexed<'_>,
        session: Option<SessionId>,
        kinds: &[impl AsRef<str>],
        after: Seq,
    ) -> Result<Self, Error> {
        if session.is_none() && kinds.is_empty() {
            return Ok(Self::all_after(after));
        }
        let rest = Self::all_after(after.max(Seq(indexed.head.seq)));
        let family = match session.map(|id| indexed.find(id)).transpose()? {
            // It has not started within the index's reach.
            Some(None) => return Ok(rest),
            found => found.flatten().map(|activity| activity.family),
        };
        let found = if kinds.is_empty() {
            indexed.positions(family, Event::KINDS, after)?
        } else {
            indexed.positions(family, kinds, after)?
        };
        Ok(Self { found, ..rest })
    }

    fn rest(&self) -> Filter {
        Filter { after: self.rest_after, ..Filter::default() }
    }
}

impl Audit {
    /// Visits the matching records, without checking their links. It reads all that lie between them.
    pub(crate) fn scan(
        &self,
        filter: &Filter,
        visit: impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        self.log.scan(filter, self.reporting_progress(visit)).map_err(|ScanError(error)| error)
    }

    /// The same by way of the index.
    pub(super) fn scan_indexed(
        &self,
        filter: &Filter,
        mut visit: impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let session = filter.session.as_deref().map(str::parse).transpose()?;
        let route =
            Route::to(&self.indexed()?, session, filter.kind.as_slice(), Seq(filter.after))?;
        self.follow_route(&route, |record| {
            if filter.admits(record) { visit(record) } else { Ok(Continue(())) }
        })
    }

    /// Visits a route's records in order, without checking their links.
    pub(super) fn follow_route(
        &self,
        route: &Route,
        mut visit: impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        if self.visit_each(route.found.iter(), &mut visit)?.is_continue() {
            self.scan(&route.rest(), visit)?;
        }
        Ok(())
    }

    /// The same from the last to the first.
    pub(super) fn follow_route_backwards(
        &self,
        route: &Route,
        mut visit: impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let mut flow = Continue(());
        let scanned = self.log.scan_backwards(&route.rest(), |record| {
            flow = visit(record)?;
            Ok(flow)
        });
        scanned.map_err(|ScanError(error)| error)?;
        if flow.is_continue() {
            _ = self.visit_each(route.found.iter().rev(), &mut visit)?;
        }
        Ok(())
    }

    fn visit_each<'a>(
        &self,
        positions: impl Iterator<Item = &'a Seq>,
        visit: &mut impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, Error>,
    ) -> Result<ControlFlow<()>, Error> {
        for seq in positions {
            if let Some(record) = self.log.get(seq.0).map_err(fault::store)?
                && visit(&record)?.is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(Continue(()))
    }

    /// Visits the records after `head`, each once its link has been checked.
    pub(crate) fn scan_chain(
        &self,
        head: &mut Head,
        through: Option<u64>,
        visit: impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let visit = self.reporting_progress(visit);
        self.log.scan_chain(head, through, visit).map_err(|ScanError(error)| error)
    }

    /// The same for a `visit` that decodes each, which a second thread can keep fed.
    pub(super) fn scan_chain_ahead(
        &self,
        head: &mut Head,
        through: Option<u64>,
        visit: impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let visit = self.reporting_progress(visit);
        self.log.scan_chain_ahead(head, through, visit).map_err(|ScanError(error)| error)
    }

    /// Where to start such a scan, to go on after a position.
    pub(super) fn head_at(&self, position: Seq) -> Result<Head, Error> {
        Ok(self.log.head_at(position.0).map_err(fault::store)?.unwrap_or_default())
    }

    fn reporting_progress(
        &self,
        mut visit: impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, Error>,
    ) -> impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, ScanError> {
        move |record| {
            if let Some(progress) = &self.progress
                && record.seq.is_multiple_of(PROGRESS_EVERY)
            {
                progress(Seq(record.seq));
            }
            visit(record).map_err(ScanError)
        }
    }
}
