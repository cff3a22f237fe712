//! The per-turn tags of one session, with those that a fork inherited.

use std::collections::BTreeMap;

use assent_core::model::{Event, Fork, LoggedEvent};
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

    pub fn fold(&mut self, logged: &LoggedEvent) {
        if let Event::TurnBegan(start) = &logged.event
            && !start.goes_on
            && let Some(source) = logged.session
            && self.sources.get(&source).is_some_and(|&through| logged.seq <= through)
        {
            let mut turn = Turn::new(start.turn, logged.seq, start.tag.clone());
            turn.notice.clone_from(&start.notice);
            self.turns.push((source, turn));
        }
    }
}
