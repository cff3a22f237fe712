mod answers;
mod sessions;
mod settings;

use std::ops::ControlFlow;

use assent_core::{Error, SessionId, Who};
use tokio_stream::Stream;

pub use sessions::Status;
pub use settings::Preset;

use crate::audit::{Audit, Event, Query};
use crate::worker::Link;
use crate::{Agent, Options};

/// The handle for what only a person may do. A host calls it only for what a person did.
///
/// Clones share one connection. A result means that its events are synced to disk.
#[derive(Clone, Debug)]
pub struct Person {
    pub(crate) link: Link,
    pub(crate) who: Who,
}

impl Person {
    /// Opens a home, and creates it if there is none. Any number of processes may have it open.
    pub fn open(options: Options) -> Result<Self, Error> {
        Ok(Self { link: Link::open(options)?, who: Who::Person })
    }

    /// The handle for a model that works in this session.
    pub fn agent(&self, session: SessionId) -> Agent {
        Agent::new(self.link.for_session(session).with_request(None), session)
    }

    /// A handle for one request. Repeating the request gives the first result;
    /// using the id for other content is refused.
    pub fn with_request_id(&self, id: impl Into<String>) -> Self {
        Self { link: self.link.with_request(Some(id.into())), ..*self }
    }

    /// A handle whose events name a script as their actor. It cannot confirm anything.
    pub fn as_script(&self) -> Self {
        Self { link: self.link.clone(), who: Who::Script }
    }

    /// The folder that holds the log.
    pub fn home(&self) -> &std::path::Path {
        self.link.home()
    }

    /// Whether a text holds a credential, or cannot be checked for one.
    #[doc(hidden)]
    pub async fn holds_secret(&self, text: &str) -> bool {
        let text = text.to_owned();
        let look = move |engine: &mut crate::engine::Engine| {
            engine.observe(&Default::default())?;
            Ok(engine.facts().masker.mask(&text).as_str().contains(assent_core::secrets::MASK))
        };
        self.link.read(look).await.unwrap_or(true)
    }

    /// The state that the service decides on, for Assent's own tests to compare with replay.
    #[doc(hidden)]
    pub async fn live_state(&self) -> Result<assent_core::state::State, Error> {
        self.link.read(|engine| engine.need_all().map(|()| engine.state.clone())).await
    }

    /// Up to `limit` of the matching events, oldest first. This works on a damaged log too.
    pub async fn read_log(&self, query: Query, limit: usize) -> Result<Vec<Event>, Error> {
        self.link
            .run(true, self.who, move |engine| {
                // This finishes a crashed write. Where it fails, the log can still be read.
                let _ = engine.look();
                let mut events = Vec::new();
                engine.audit.events(&query, |event| {
                    events.extend((events.len() < limit).then_some(event));
                    if events.len() < limit {
                        ControlFlow::Continue(())
                    } else {
                        ControlFlow::Break(())
                    }
                })?;
                Ok(events)
            })
            .await
    }

    /// The matching events, then each new one as any process appends it, with no gap or repeat.
    pub fn subscribe(
        &self,
        query: &Query,
    ) -> Result<impl Stream<Item = Result<Event, Error>> + Send + Unpin + use<>, Error> {
        Audit::open_at(self.link.home())?.subscribe(query)
    }
}
