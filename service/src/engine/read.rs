//! Reads that both handles offer.

use std::path::PathBuf;

use assent_core::base::unknown_proposal;
use assent_core::view::SettingsReader;
use assent_core::{Card, Error, ProposalId, Seq, SessionId, SessionState, Target};

use super::Engine;
use crate::sandbox::own_program;

impl Engine {
    /// A session now, or at a position.
    pub(crate) fn session_state(
        &mut self,
        id: SessionId,
        at: Option<Seq>,
    ) -> Result<SessionState, Error> {
        let (state, _, lineage) = self.load_session(id)?;
        match at {
            Some(position) if position != state.seq => self.audit.session_at(id, position),
            _ => Ok(SessionState::of(state, lineage)),
        }
    }

    /// Looks at a target's settings as they are now, or as the log had them at a position.
    pub(crate) fn read_settings<T>(
        &mut self,
        target: &Target,
        at: Option<Seq>,
        look: impl FnOnce(SettingsReader<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let target = &self.at_its_root(target)?;
        self.observe(target)?;
        let Some(position) = at else {
            let facts = self.facts();
            let live = if self.imported { None } else { Some(facts.masker) };
            return look(SettingsReader {
                config: &self.state().config,
                files: facts.files(target)?,
                live,
            });
        };
        // Folding to a position may be long, and needs no lock.
        self.end()?;
        let files = self.facts().files(target)?;
        if position == self.state().seq {
            return look(SettingsReader { config: &self.state().config, files, live: None });
        }
        let indexed = self.audit.indexed()?;
        let past = indexed.past(position)?;
        look(SettingsReader { config: &past.whole.state.config, files, live: None })
    }

    /// Assent's binary, and the home to give it.
    pub(crate) fn program_and_home(&self) -> (PathBuf, PathBuf) {
        (self.options.program.clone().unwrap_or_else(own_program), self.home.path.clone())
    }

    /// A card, open or closed. With an `owner`, another session's card does not exist.
    pub(crate) fn card(&mut self, id: ProposalId, owner: Option<SessionId>) -> Result<Card, Error> {
        self.expire_cards()?;
        let card = match self.state().cards.get(&id.0) {
            Some(open) => Card::pending(id.0, open.session, &open.proposal),
            None => self.audit.card(id, self.state().seq)?,
        };
        if owner.is_some_and(|owner| owner != card.session) {
            return Err(unknown_proposal(id));
        }
        Ok(card)
    }
}
