//! Reading the log, and nothing but the log.

mod event;
mod project;

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use assent_core::{Code, Error, Seq, SessionId};
use assent_store::{Filter, Head, Log, Record};
use serde::Serialize;
use tokio_stream::{Stream, StreamExt};

pub use event::{Event, Query};
pub(crate) use project::decode;

use crate::fault::{self, Scanning};
use crate::home;
use crate::options::Options;

/// A read-only view of a home's log. It reads no settings file, and its calls block.
#[derive(Debug)]
pub struct Audit {
    pub(crate) log: Log,
    home: PathBuf,
}

/// A chain that holds from its first event to its last.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// How many events there are.
    pub length: u64,
    /// The last one's hash, in hex.
    pub head: String,
}

impl Audit {
    /// Opens an existing log.
    pub fn open(options: &Options) -> Result<Self, Error> {
        Self::open_at(&options.home_path()?)
    }

    pub(crate) fn open_at(home: &Path) -> Result<Self, Error> {
        let path = home.join(home::LOG);
        if !path.try_exists().map_err(fault::io("read", &path))? {
            return Err(Error::new(
                Code::UnknownEvent,
                format!("there is no log in {} yet", home.display()),
            )
            .with_hint("`assent session start` begins one, and `--home` names another"));
        }
        Ok(Self::over(Log::open_read_only(&path).map_err(fault::store)?, home))
    }

    pub(crate) fn over(log: Log, home: &Path) -> Self {
        Self { log, home: home.to_owned() }
    }

    /// Visits the matching events in order, in constant memory, until `visit` breaks.
    /// Events that this version cannot decode are read like any other.
    pub fn events(
        &self,
        query: &Query,
        mut visit: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        self.scan(&query.filter(), |record| Ok(visit(Event::from_record(record))))
    }

    /// The matching events, then each new one as any process appends it, with no gap or repeat.
    pub fn subscribe(
        &self,
        query: &Query,
    ) -> Result<impl Stream<Item = Result<Event, Error>> + Send + Unpin + use<>, Error> {
        let records = assent_store::subscribe(Self::open_at(&self.home)?.log, query.filter())
            .map_err(fault::store)?;
        Ok(records
            .map(|record| record.map(|record| Event::from_record(&record)).map_err(fault::store)))
    }

    /// The id of every session. This decodes no event, so it works on a damaged log too.
    pub fn session_ids(&self) -> Result<Vec<SessionId>, Error> {
        let mut ids = Vec::new();
        self.scan(&Query::new().kind("session_started").filter(), |record| {
            ids.extend(record.session.as_deref().and_then(|id| id.parse::<SessionId>().ok()));
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(ids)
    }

    /// Checks every link of the chain. A cut-off tail or a full rewrite leaves a chain that holds.
    pub fn verify(&self) -> Result<Verified, Error> {
        let mut head = Head::default();
        self.scan(&Filter::default(), |record| {
            head.follow(record).map(ControlFlow::Continue).map_err(fault::store)
        })?;
        Ok(Verified { length: head.seq, head: hex::encode(head.hash) })
    }

    fn scan(
        &self,
        filter: &Filter,
        mut visit: impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        self.log
            .scan(filter, |record| visit(record).map_err(Scanning))
            .map_err(|Scanning(error)| error)
    }
}

fn unknown_event(seq: Seq) -> Error {
    Error::new(Code::UnknownEvent, format!("there is no event {seq}"))
        .with_hint("`assent log` shows the events")
}
