//! The decisions: state, facts and a command in; events or a refusal out.
//!
//! Nothing here touches the log or a file. One call of a hook is several decisions, each of which sees
//! the last one's events, so `hooks` is handed the log and the host as traits.

mod actions;
mod apply;
mod callers;
mod cards;
mod children;
mod consent;
mod exec;
mod file_undo;
pub mod hooks;
mod install;
mod looks;
mod modes;
mod outside_edits;
mod plans;
mod rule_cards;
mod sessions;
mod titles;
mod turns;
mod undo;
mod undo_refusals;

use std::collections::BTreeMap;
use std::path::Path;

use chrono::{DateTime, Utc};

pub use actions::{action_done, answer, check, revoke};
pub use apply::{apply_preset, decide_held, finish_write, set};
pub use callers::{HostSession, caller_in_folder, callers_in_hosts, strictest};
pub use cards::{cancel_card, decide_card, expire_cards, propose, target_for_model};
pub use children::{follow_up, spawn};
pub use consent::require_person;
pub use exec::{StartingCommand, check_can_confine, confinement};
pub use file_undo::{PlannedUndo, Unwritten, finish_undo, outcome_of_lost_undo};
pub use install::change_host_entries;
pub use looks::{Scan, note_gap, note_look, note_pruning};
pub use modes::set_mode;
pub use outside_edits::observe;
pub use plans::{decide_plan, submit_plan};
pub use rule_cards::propose_rules;
pub use sessions::{end, fork, import, read_saved_mode, restore, start};
pub use titles::{Title, rename};
pub use turns::{begin_settings_turn, begin_turn, end_turn, go_on_with_turn, renew_tag};
pub use undo::{Direction, Reversal, pick_event, reverse};

use crate::base::{ActorKind, Code, Digester, Error, Masker, SessionId, Target};
use crate::gate::{Disk, Machine};
use crate::model::{Event, Session, State};
use crate::settings::{TargetFiles, WritePlanner};

/// What the service gathered from the world for one command.
pub struct Facts<'a> {
    pub now: DateTime<Utc>,
    pub actor: ActorKind,
    pub masker: &'a Masker,
    pub digester: &'a Digester,
    pub targets: &'a BTreeMap<Target, TargetFiles>,
    pub disk: &'a dyn Disk,
    pub machine: &'a dyn Machine,
    /// The home, where a handoff command needs `--home` to find it.
    pub home_flag: Option<&'a Path>,
}

impl<'a> Facts<'a> {
    pub fn files(&self, target: &Target) -> Result<&'a TargetFiles, Error> {
        self.targets.get(target).ok_or_else(|| {
            Error::new(Code::UnknownTarget, format!("{target}'s files have not been read"))
        })
    }

    fn planner(&self, state: &'a State, target: &Target) -> Result<WritePlanner<'a>, Error> {
        Ok(WritePlanner {
            config: &state.config,
            files: self.files(target)?,
            actor: self.actor,
            masker: self.masker,
            digester: self.digester,
            home_flag: self.home_flag,
        })
    }
}

/// Events to append. If the last is a write's intent, its files are to be written after them.
#[derive(Debug, Default)]
pub struct Decision {
    pub events: Vec<(Option<SessionId>, Event)>,
    /// Set if the command is refused, and `events` record that. Any other refusal is an `Err`.
    pub refusal: Option<Error>,
}

impl Decision {
    pub fn of(session: impl Into<Option<SessionId>>, event: Event) -> Self {
        Self { events: vec![(session.into(), event)], refusal: None }
    }

    fn push(&mut self, session: impl Into<Option<SessionId>>, event: Event) {
        self.events.push((session.into(), event));
    }

    fn refusing(self, refusal: Error) -> Self {
        Self { refusal: Some(refusal), ..self }
    }
}

/// The target that a person's command means: the one it names, else its session's, else Assent's own.
pub fn target_meant(named: Option<&Target>, session: Option<&Session>) -> Target {
    named.or(session.map(|session| &session.target)).cloned().unwrap_or_default()
}
