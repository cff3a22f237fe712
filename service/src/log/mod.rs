//! Reading the log, and nothing but the log and its index: no settings file, no lock and no live state.

mod calls;
mod event;
mod folds;
mod import;
mod index;
mod query;
mod replay;
mod scans;
mod sessions;
#[cfg(feature = "http")]
mod timeline;
mod transfer;
mod verify;
mod what_if;
mod why;

use std::fmt;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use assent_core::{Code, Error, Seq};
use assent_store::{Log, Record};
use tokio_stream::{Stream, StreamExt};

pub use calls::{Outcomes, TracedCall};
pub use event::Event;
pub(crate) use folds::{decode, of_kind};
pub(crate) use import::Import;
pub(crate) use index::{Indexed, SHARED_FAMILY};
pub use query::Query;
pub use replay::Step;
pub use sessions::SessionSummary;
pub use verify::{Checkpoint, Verified};
pub use what_if::ProjectFile;
pub use why::CauseTree;

use crate::platform::fault;
use crate::platform::home;
use crate::platform::options::Options;

/// A read-only view of a home's log. It reads no settings file and no catalog, and its calls block.
///
/// It keeps an index in a file beside the log, which it brings up to date when a call needs it.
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

    /// Visits the matching events in order, until `visit` breaks. It does not check the chain,
    /// and reads events that this version cannot decode like any other.
    pub fn events(
        &self,
        query: &Query,
        mut visit: impl FnMut(Event) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let (route, mut matcher) = query.plan(self)?;
        self.follow_route(&route, |record| {
            Ok(if matcher.admits(record) {
                visit(Event::from_record(record))
            } else {
                ControlFlow::Continue(())
            })
        })
    }

    /// The position after which only the last `count` matching events come. `None` if there are no more than that.
    #[doc(hidden)]
    pub fn before_last(&self, query: &Query, count: usize) -> Result<Option<Seq>, Error> {
        let (route, mut matcher) = query.plan(self)?;
        let (mut seen, mut position) = (0, None);
        self.follow_route_backwards(&route, |record| {
            seen += usize::from(matcher.admits(record));
            if seen <= count {
                return Ok(ControlFlow::Continue(()));
            }
            position = Some(Seq(record.seq));
            Ok(ControlFlow::Break(()))
        })?;
        Ok(position)
    }

    /// The matching events, then each new one as any process appends it, with no gap or repeat.
    pub fn subscribe(
        &self,
        query: &Query,
    ) -> Result<impl Stream<Item = Result<Event, Error>> + Send + Unpin + use<>, Error> {
        let (_, mut matcher) = query.plan(self)?;
        let records = assent_store::subscribe(Self::open_at(&self.home)?.log, query.filter())
            .map_err(fault::store)?;
        Ok(records.filter_map(move |record| match record {
            Ok(record) if matcher.admits(&record) => Some(Ok(Event::from_record(&record))),
            Ok(_) => None,
            Err(error) => Some(Err(fault::store(error))),
        }))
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

/// A value as the log stores it.
pub(crate) fn encode(value: &impl serde::Serialize) -> Result<String, Error> {
    serde_json::to_string(value).map_err(|error| {
        Error::new(Code::InvalidValue, format!("this cannot be recorded: {error}"))
            .with_hint("use paths that are UTF-8 text")
    })
}
