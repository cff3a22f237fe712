//! Reading the log, and nothing but the log.

mod chain;
mod debug;
mod event;
mod import;
mod project;
mod query;
#[cfg(feature = "http")]
mod timeline;
mod transfer;
mod why;

use std::fmt;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use assent_core::{Code, Error, Seq};
use assent_store::{Filter, Log, Record};
use tokio_stream::{Stream, StreamExt};

pub use chain::{Checkpoint, Verified};
pub use debug::{Listed, Step};
pub use event::Event;
pub(crate) use import::Import;
pub(crate) use project::decode;
pub use query::Query;
pub use why::Why;

use crate::fault::{self, Scanning};
use crate::home;
use crate::options::Options;

const PROGRESS_EVERY: u64 = 8_192;

/// A read-only view of a home's log. It reads no settings file and no catalog, and its calls block.
pub struct Audit {
    pub(crate) log: Log,
    home: PathBuf,
    progress: Option<Box<dyn Fn(Seq) + Send>>,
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
        Self { log, home: home.to_owned(), progress: None }
    }

    /// Has long work report the position that it has reached, every few thousand events.
    pub fn with_progress(self, progress: impl Fn(Seq) + Send + 'static) -> Self {
        Self { progress: Some(Box::new(progress)), ..self }
    }

    /// The position of the last event.
    pub fn length(&self) -> Result<Seq, Error> {
        Ok(Seq(self.log.length().map_err(fault::store)?))
    }

    /// Visits the matching events in order, in constant memory, until `visit` breaks. It does not
    /// check the chain, and reads events that this version cannot decode like any other.
    pub fn events(
        &self,
        query: &Query,
        mut visit: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let mut sieve = query.sieve(self)?;
        self.scan(&query.filter(), |record| {
            Ok(if sieve.admits(record) {
                visit(Event::from_record(record))
            } else {
                ControlFlow::Continue(())
            })
        })
    }

    /// The matching events, then each new one as any process appends it, with no gap or repeat.
    pub fn subscribe(
        &self,
        query: &Query,
    ) -> Result<impl Stream<Item = Result<Event, Error>> + Send + Unpin + use<>, Error> {
        let mut sieve = query.sieve(self)?;
        let records = assent_store::subscribe(Self::open_at(&self.home)?.log, query.filter())
            .map_err(fault::store)?;
        let mut event =
            move |record: Record<'_>| sieve.admits(&record).then(|| Event::from_record(&record));
        Ok(records
            .filter_map(move |record| record.map(&mut event).map_err(fault::store).transpose()))
    }

    pub(crate) fn scan(
        &self,
        filter: &Filter,
        mut visit: impl FnMut(&Record<'_>) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let visit = |record: &Record<'_>| {
            self.progress
                .iter()
                .filter(|_| record.seq.is_multiple_of(PROGRESS_EVERY))
                .for_each(|progress| progress(Seq(record.seq)));
            visit(record).map_err(Scanning)
        };
        self.log.scan(filter, visit).map_err(|Scanning(error)| error)
    }

    fn record(&self, seq: Seq) -> Result<Record<'static>, Error> {
        self.log.get(seq.0).map_err(fault::store)?.ok_or_else(|| unknown_event(seq))
    }
}

impl fmt::Debug for Audit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Audit").field("home", &self.home).finish_non_exhaustive()
    }
}

fn unknown_event(seq: Seq) -> Error {
    Error::new(Code::UnknownEvent, format!("there is no event {seq}"))
        .with_hint("`assent log` shows the events")
}
