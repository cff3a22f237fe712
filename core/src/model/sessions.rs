//! The tree of sessions, and one session with its ancestors.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::Session;
use crate::base::{Code, Error, SessionId, unknown_session};

/// Sessions by id. Where one is here, so are its ancestors.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sessions(BTreeMap<SessionId, Session>);

impl Sessions {
    /// Adds a session, unless it is here already or its parent is not.
    /// That also keeps a session from being its own ancestor.
    pub fn insert(&mut self, session: Session) -> bool {
        if session.parent.is_some_and(|parent| !self.contains(parent)) {
            return false;
        }
        let Entry::Vacant(place) = self.0.entry(session.id) else { return false };
        place.insert(session);
        true
    }

    pub fn contains(&self, id: SessionId) -> bool {
        self.0.contains_key(&id)
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn get_mut(&mut self, id: SessionId) -> Option<&mut Session> {
        self.0.get_mut(&id)
    }

    pub fn find(&self, id: SessionId) -> Option<Lineage<'_>> {
        Some(Lineage { session: self.0.get(&id)?, sessions: self })
    }

    /// The same for a session that must exist.
    pub fn lineage(&self, id: SessionId) -> Result<Lineage<'_>, Error> {
        self.find(id).ok_or_else(|| unknown_session(id))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Session> {
        self.0.values()
    }

    pub fn lineages(&self) -> impl Iterator<Item = Lineage<'_>> {
        self.iter().map(|session| Lineage { session, sessions: self })
    }

    /// Whether a session is `ancestor` or lies beneath it.
    pub fn is_within(&self, id: SessionId, ancestor: SessionId) -> bool {
        self.find(id).is_some_and(|lineage| lineage.is_within(ancestor))
    }

    /// The sessions beneath this one that are still running, oldest first.
    pub fn running_descendants(&self, id: SessionId) -> Vec<Lineage<'_>> {
        let mut found: Vec<_> =
            self.lineages().filter(|other| other.is_beneath(id) && other.is_running()).collect();
        found.sort_by_key(|lineage| lineage.session.started_at);
        found
    }
}

/// A session with its ancestors: all that its permissions rest on. It leads to no other session.
#[derive(Clone, Copy)]
pub struct Lineage<'a> {
    session: &'a Session,
    sessions: &'a Sessions,
}

impl<'a> Lineage<'a> {
    pub fn session(self) -> &'a Session {
        self.session
    }

    pub fn id(self) -> SessionId {
        self.session.id
    }

    pub fn parent(self) -> Option<Self> {
        self.sessions.find(self.session.parent?)
    }

    /// The session, then its parent, and so on to the root.
    pub fn members(self) -> impl Iterator<Item = &'a Session> {
        std::iter::successors(Some(self), |lineage| lineage.parent()).map(Self::session)
    }

    pub fn root(self) -> &'a Session {
        self.members().last().unwrap_or(self.session)
    }

    pub fn is_within(self, ancestor: SessionId) -> bool {
        self.members().any(|member| member.id == ancestor)
    }

    pub fn is_beneath(self, ancestor: SessionId) -> bool {
        self.id() != ancestor && self.is_within(ancestor)
    }

    /// Whether neither the session nor any ancestor has ended.
    pub fn is_running(self) -> bool {
        !self.members().any(Session::has_ended)
    }

    /// The session, or the refusal for one that is not running.
    pub fn running(self) -> Result<&'a Session, Error> {
        let Some(ended) = self.members().find(|member| member.has_ended()) else {
            return Ok(self.session);
        };
        let id = ended.id.short();
        Err(Error::new(Code::Closed, format!("session {id} has ended"))
            .with_hint(format!("a person can bring it back: `assent session restore {id}`")))
    }
}
