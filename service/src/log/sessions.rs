//! Finding sessions by the log alone.

use std::ops::ControlFlow::Continue;
use std::path::{Path, PathBuf};

use assent_core::model::{Event, LoggedEvent};
use assent_core::{Code, Error, Seq, SessionId};
use assent_projections::views::Activity;
use serde::Serialize;

use super::{Audit, decode, of_kind};

/// A session, as its start describes it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SessionSummary {
    /// Its id.
    pub session: SessionId,
    /// The session that spawned it.
    pub parent: Option<SessionId>,
    /// The folder that it works in.
    pub workspace: PathBuf,
    /// The event that started it.
    pub started: Seq,
}

impl SessionSummary {
    fn of(activity: Activity) -> Self {
        let Activity { session, parent, workspace, started_at, .. } = activity;
        Self { session, parent, workspace, started: started_at }
    }
}

impl Audit {
    /// Every session, oldest first. On a damaged log, those that can be read.
    pub fn sessions(&self) -> Result<Vec<SessionSummary>, Error> {
        let mut sessions = Vec::new();
        let read = self.scan_indexed(&of_kind("session_started"), |record| {
            if let Ok(LoggedEvent {
                seq,
                session: Some(session),
                event: Event::SessionStarted(start),
                ..
            }) = decode(record)
            {
                let (parent, workspace) = (start.parent, start.workspace);
                sessions.push(SessionSummary { session, parent, workspace, started: seq });
            }
            Ok(Continue(()))
        });
        match read {
            Err(error) if error.code() != Code::DamagedLog => Err(error),
            _ => Ok(sessions),
        }
    }

    /// The one session whose id starts with what was typed.
    #[doc(hidden)]
    pub fn session_by_prefix(&self, typed: &str) -> Result<SessionSummary, Error> {
        let indexed = self.indexed()?;
        let sessions = if indexed.damage.is_some() {
            self.sessions()?
        } else {
            let found = indexed.with_prefix(&SessionId::typed_prefix(typed))?;
            found.into_iter().map(SessionSummary::of).collect()
        };
        SessionId::by_prefix(typed, sessions, |listed| listed.session)
    }

    /// The latest root that had started by a position in a folder, or else in the nearest above it that had any.
    #[doc(hidden)]
    pub fn latest_root_near(
        &self,
        folder: &Path,
        through: Seq,
    ) -> Result<Option<SessionId>, Error> {
        let indexed = self.indexed()?;
        for above in folder.ancestors().filter_map(Path::to_str) {
            if let Some(root) = indexed.root_in(above, through)? {
                return Ok(Some(root.session));
            }
        }
        Ok(None)
    }

    /// The same in any folder.
    #[doc(hidden)]
    pub fn latest_root(&self, through: Seq) -> Result<Option<SessionId>, Error> {
        Ok(self.indexed()?.roots(through, 1, |_| true)?.pop().map(|root| root.session))
    }
}
