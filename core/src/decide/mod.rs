//! The decisions: state, facts and a command in; events or a refusal out.

mod apply;
mod gate;
pub mod hosts;
mod observe;
mod plans;
mod proposals;
mod sessions;
mod undo;
pub mod wiring;

use std::collections::BTreeMap;
use std::path::Path;

use chrono::{DateTime, Utc};

pub use apply::{decide_held, finish, preset, set};
pub use gate::{answer, check, follow_up, revoke, spawn};
pub use observe::observe;
pub use plans::{decide_plan, submit_plan};
pub use proposals::{cancel, decide, expire, model_target, propose, reachable};
pub use sessions::{
    MODE_WORDS, Site, begin_turn, choose, end, fork, import, renew_tag, restore, saved_mode,
    set_mode, start,
};
pub use undo::{Direction, pick, reverse};

use crate::event::Event;
use crate::secrets::{Digester, Masker};
use crate::settings::{Governed, Planner};
use crate::state::State;
use crate::{Code, Error, SessionId, Target, Who};

/// What the service gathered from the world for one command.
pub struct Facts<'a> {
    pub now: DateTime<Utc>,
    pub who: Who,
    pub masker: &'a Masker,
    pub digester: &'a Digester,
    pub governed: &'a BTreeMap<Target, Governed>,
    /// The home, where a handoff command needs `--home` to find it.
    pub home_flag: Option<&'a Path>,
}

impl<'a> Facts<'a> {
    pub fn planner(&'a self, state: &'a State, target: &Target) -> Result<Planner<'a>, Error> {
        let governed = self.governed.get(target);
        let governed = governed.ok_or_else(|| {
            Error::new(Code::UnknownTarget, format!("{target}'s files have not been read"))
        })?;
        Ok(Planner { state, facts: self, governed })
    }
}

/// Events to append. If the last is a write's intent, its files are to be written after them.
#[derive(Debug, Default)]
pub struct Decision {
    pub events: Vec<(Option<SessionId>, Event)>,
    /// A refusal that is itself recorded by `events`.
    pub refusal: Option<Error>,
}

impl Decision {
    pub fn of(session: impl Into<Option<SessionId>>, event: Event) -> Self {
        Self::default().and(session, event)
    }

    pub(crate) fn and(mut self, session: impl Into<Option<SessionId>>, event: Event) -> Self {
        self.events.push((session.into(), event));
        self
    }
}
