//! The handle for a person: opening a home, and reading its log.

mod answers;
mod checkout;
mod files;
mod find;
mod overviews;
mod rules;
mod sessions;
mod settings;
mod status;
mod suggestions;

use std::ops::ControlFlow::{Break, Continue};

use assent_core::base::MASK;
use assent_core::model::WholeState;
use assent_core::{ActorKind, Error, SessionId};
use tokio_stream::Stream;

pub use find::Latest;
pub use settings::Preset;
pub use status::{Loosening, Status};
pub use suggestions::SuggestedRules;

use super::Agent;
use crate::engine::{Engine, WorkerHandle};
use crate::log::{Audit, Event, Query};
use crate::platform::options::Options;

/// The handle for what only a person may do. A host calls it only for what a person did.
///
/// Clones share one connection. A result means that its events are synced to disk.
#[derive(Clone, Debug)]
pub struct Person {
    pub(crate) worker: WorkerHandle,
    pub(crate) actor: ActorKind,
}

impl Person {
    /// Opens a home, and creates it if there is none. Any number of processes may have it open.
    pub fn open(options: Options) -> Result<Self, Error> {
        Ok(Self { worker: WorkerHandle::open(options)?, actor: ActorKind::Person })
    }

    /// The handle for a model that works in this session.
    pub fn agent(&self, session: SessionId) -> Agent {
        Agent::new(&self.worker, session)
    }

    /// A handle for one request. Repeating the request gives the first result;
    /// using the id for other content is refused.
    pub fn with_request_id(&self, id: impl Into<String>) -> Self {
        Self { worker: self.worker.with_request_id(Some(id.into())), ..*self }
    }

    /// A handle whose events name a script as their actor. It cannot confirm anything.
    pub fn as_script(&self) -> Self {
        Self { worker: self.worker.clone(), actor: ActorKind::Script }
    }

    /// The folder that holds the log.
    pub fn home(&self) -> &std::path::Path {
        self.worker.home()
    }

    /// Whether a text holds a credential, or cannot be checked for one.
    #[doc(hidden)]
    pub async fn holds_secret(&self, text: &str) -> bool {
        let text = text.to_owned();
        let look = move |engine: &mut Engine| {
            engine.observe(&assent_core::Target::own())?;
            Ok(engine.facts().masker.mask(&text).as_str().contains(MASK))
        };
        self.worker.read(look).await.unwrap_or(true)
    }

    /// The state that the service decides on, for Assent's own tests to compare with replay.
    #[doc(hidden)]
    pub async fn live_state(&self) -> Result<WholeState, Error> {
        let look = |engine: &mut Engine| {
            let (state, _, sessions) = engine.load_all_sessions()?;
            Ok(WholeState { state: state.clone(), sessions: sessions.clone() })
        };
        self.worker.read(look).await
    }

    /// Up to `limit` of the matching events, oldest first. This works on a damaged log too.
    pub async fn read_log(&self, query: Query, limit: usize) -> Result<Vec<Event>, Error> {
        let look = move |engine: &mut Engine| {
            // This finishes a crashed write. Where it fails, the log can still be read.
            let _ = engine.prepare_to_read();
            let mut events = Vec::new();
            engine.audit.events(&query, |event| {
                events.push(event);
                if events.len() < limit { Continue(()) } else { Break(()) }
            })?;
            events.truncate(limit);
            Ok(events)
        };
        self.worker.run_alone(self.actor, look).await
    }

    /// The matching events, then each new one as any process appends it, with no gap or repeat.
    pub fn subscribe(
        &self,
        query: &Query,
    ) -> Result<impl Stream<Item = Result<Event, Error>> + Send + Unpin + use<>, Error> {
        Audit::open_at(self.worker.home())?.subscribe(query)
    }
}
