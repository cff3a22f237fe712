//! Finding a session by what a person has typed or by its folder, without loading the rest.

use std::path::Path;

use assent_core::model::{Lineage, Session};
use assent_core::{Error, SessionId};
use assent_store::Lookup;

use super::Engine;

impl Engine {
    /// The one session whose id starts with what was typed.
    pub(crate) fn session_by_prefix(&mut self, typed: &str) -> Result<SessionId, Error> {
        let found = self.look_up(Lookup::Prefix(&SessionId::typed_prefix(typed)), usize::MAX)?;
        SessionId::by_prefix(typed, found.into_iter().map(Lineage::id), |id| *id)
    }

    /// The first that a lookup finds of those that are wanted. It is usually the first of all.
    pub(crate) fn first_found(
        &mut self,
        lookup: Lookup<'_>,
        is_wanted: &dyn Fn(&Session) -> bool,
    ) -> Result<Option<SessionId>, Error> {
        let mut limit = 1;
        loop {
            let found = self.look_up(lookup, limit)?;
            let wanted = found.iter().find(|lineage| is_wanted(lineage.session()));
            if wanted.is_some() || found.len() < limit {
                return Ok(wanted.map(|lineage| lineage.id()));
            }
            limit *= 16;
        }
    }

    /// The latest wanted one of the open roots in a folder, or else in the nearest above it that has one.
    pub(crate) fn open_root_near(
        &mut self,
        folder: &Path,
        is_wanted: &dyn Fn(&Session) -> bool,
    ) -> Result<Option<SessionId>, Error> {
        for above in folder.ancestors().filter_map(Path::to_str) {
            if let Some(root) = self.first_found(Lookup::OpenInWorkspace(above), is_wanted)? {
                return Ok(Some(root));
            }
        }
        Ok(None)
    }
}
