//! Finding the session that a person means. Only the command line needs these, so they are not kept.

use std::path::{Path, PathBuf};

use assent_core::model::Session;
use assent_core::{Error, SessionId, SessionKind, SessionState, Target};
use assent_store::Lookup;

use super::Person;
use crate::engine::Engine;

/// Which of a folder's root sessions to take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Latest {
    /// The last to start or be restored.
    Any,
    /// One that is running or that a host may resume, if the folder has such a one.
    OpenFirst,
}

#[doc(hidden)]
impl Person {
    /// The one session whose id starts with what was typed.
    pub async fn session_by_prefix(&self, typed: &str) -> Result<SessionState, Error> {
        let typed = typed.to_owned();
        let look = move |engine: &mut Engine| {
            let id = engine.session_by_prefix(&typed)?;
            engine.session_state(id, None)
        };
        self.worker.read(look).await
    }

    /// The latest root in a folder, or else in the nearest above it that has any.
    pub async fn latest_session_near(
        &self,
        folder: PathBuf,
        latest: Latest,
    ) -> Result<Option<SessionState>, Error> {
        self.find_session(move |engine| {
            for above in folder.ancestors().filter_map(Path::to_str) {
                let mut found = None;
                if latest == Latest::OpenFirst {
                    found = engine.first_found(Lookup::OpenInWorkspace(above), &|_| true)?;
                }
                if found.is_none() {
                    found = engine.first_found(Lookup::InWorkspace(above), &|_| true)?;
                }
                if found.is_some() {
                    return Ok(found);
                }
            }
            Ok(None)
        })
        .await
    }

    /// The same among the running, interactive ones that no host drives.
    pub async fn own_session_near(
        &self,
        folder: PathBuf,
        target: Option<Target>,
    ) -> Result<Option<SessionState>, Error> {
        let is_wanted = move |root: &Session| {
            root.kind == SessionKind::Interactive
                && root.host.is_none()
                && target.as_ref().is_none_or(|target| *target == root.target)
        };
        self.find_session(move |engine| engine.open_root_near(&folder, &is_wanted)).await
    }

    /// The same among those that a host drives.
    pub async fn hosted_session_near(
        &self,
        folder: PathBuf,
    ) -> Result<Option<SessionState>, Error> {
        self.find_session(move |engine| engine.open_root_near(&folder, &|root| root.host.is_some()))
            .await
    }

    /// Up to `limit` of the roots whose covered root holds a folder, latest first.
    pub async fn sessions_covering(
        &self,
        folder: PathBuf,
        limit: usize,
    ) -> Result<Vec<SessionState>, Error> {
        let look = move |engine: &mut Engine| {
            let mut roots = Vec::new();
            for above in folder.ancestors().filter_map(Path::to_str) {
                let found = engine.look_up(Lookup::Covering(above), limit)?;
                roots.extend(found.iter().map(|root| (root.session().kind_since, root.id())));
            }
            roots.sort();
            roots.iter().rev().take(limit).map(|(_, id)| engine.session_state(*id, None)).collect()
        };
        self.worker.read(look).await
    }

    async fn find_session(
        &self,
        find: impl FnOnce(&mut Engine) -> Result<Option<SessionId>, Error> + Send + 'static,
    ) -> Result<Option<SessionState>, Error> {
        let look = |engine: &mut Engine| match find(engine)? {
            Some(id) => engine.session_state(id, None).map(Some),
            None => Ok(None),
        };
        self.worker.read(look).await
    }
}
