//! The per-turn tags of one session, with those that a fork inherited.

use std::collections::BTreeMap;

use assent_core::event::{Event, Fork, Logged};
use assent_core::{Seq, SessionId, Turn};

#[derive(Debug)]
pub struct TurnFold {
    /// The sessions whose turns count, each through a position.
    sources: BTreeMap<SessionId, Seq>,
    pub turns: Vec<(SessionId, Turn)>,
}

impl TurnFold {
    /// `forks` leads from the session back to the one that was not forked.
    pub fn new(session: SessionId, forks: &[Fork]) -> Self {
        let sources =
            forks.iter().map(|fork| (fork.source, fork.at)).chain([(session, Seq(u64::MAX))]);
        Self { sources: sources.collect(), turns: Vec::new() }
    }

    pub fn fold(&mut self, logged: &Logged) {
        let source = logged
            .session
            .filter(|id| self.sources.get(id).is_some_and(|&through| logged.seq <= through));
        if let (Event::TurnBegan(began), Some(source)) = (&logged.event, source) {
            self.turns.push((source, Turn::new(began.turn, logged.seq, began.tag.clone())));
        }
    }
}
