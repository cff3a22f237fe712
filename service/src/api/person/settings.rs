//! A person's reading, changing and undoing of settings, and their answers to cards.

use assent_core::decide::{self, Decision, Direction, Reversal};
use assent_core::model::Event;
use assent_core::view::{SettingsReader, pending_cards};
use assent_core::{
    ApplyPreset, Card, Code, Decide, DecideHeld, Error, ProposalId, Reverse, Row, Seq, SessionId,
    SetSettings, Setting, Target, WriteResult,
};
use serde::Serialize;

use super::Person;
use crate::api::{cards, reply};
use crate::engine::Engine;

/// A catalog's named list of changes.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "rpc", derive(schemars::JsonSchema))]
pub struct Preset {
    /// Its name.
    pub name: String,
    /// What it is for.
    pub description: String,
}

impl Person {
    /// The target's settings that fit the words, best first. An empty query gives them all.
    pub async fn search_settings(
        &self,
        query: impl Into<String>,
        target: Option<Target>,
    ) -> Result<Vec<Setting>, Error> {
        let query = query.into();
        self.worker
            .read(move |engine| {
                engine.read_settings(&target.unwrap_or_default(), None, |reader| {
                    Ok(reader.search(&query))
                })
            })
            .await
    }

    /// One setting, now or at a position. Of a secret it says only whether it is set.
    pub async fn read_setting(
        &self,
        key: impl Into<String>,
        target: Option<Target>,
        at: Option<Seq>,
    ) -> Result<Setting, Error> {
        let key = key.into();
        self.worker
            .read(move |engine| {
                engine.read_settings(&target.unwrap_or_default(), at, |reader| reader.read(&key))
            })
            .await
    }

    /// The target's presets.
    pub async fn presets(&self, target: Option<Target>) -> Result<Vec<Preset>, Error> {
        let list = |reader: SettingsReader<'_>| {
            let presets = reader.files.catalog.presets.iter();
            Ok(presets
                .map(|(name, preset)| Preset {
                    name: name.clone(),
                    description: preset.about.clone(),
                })
                .collect())
        };
        self.worker
            .read(move |engine| engine.read_settings(&target.unwrap_or_default(), None, list))
            .await
    }

    /// The pending cards of one session or of all, oldest first.
    pub async fn proposals(&self, session: Option<SessionId>) -> Result<Vec<Card>, Error> {
        let look = move |engine: &mut Engine| {
            engine.expire_cards()?;
            let Some(id) = session else { return Ok(pending_cards(engine.state()).collect()) };
            let (state, _, _) = engine.load_session(id)?;
            Ok(pending_cards(state).filter(|card| card.session == id).collect())
        };
        self.worker.read(look).await
    }

    /// Waits until any session's card is closed.
    pub async fn wait(&self, proposal: ProposalId) -> Result<Card, Error> {
        cards::wait(&self.worker, proposal, None).await
    }

    /// Withdraws any session's card on the host's behalf. A person who disagrees rejects it instead.
    pub async fn cancel(&self, proposal: ProposalId) -> Result<Card, Error> {
        cards::cancel(&self.worker, proposal, None).await
    }

    /// Closes a card, and writes its accepted rows as one apply.
    pub async fn decide(&self, command: Decide) -> Result<Card, Error> {
        let decide = |engine: &mut Engine, command: &Decide| {
            let card = engine.card(command.proposal, None)?;
            engine.observe(&card.target)?;
            decide::decide_card(engine.state(), &engine.facts(), command)
        };
        self.worker.change(self.actor, "proposal.decide", command, decide, reply::card).await
    }

    /// Makes every change or none. Without a confirmation for each elevating or handoff row,
    /// the error holds the [rows](Error::rows) to ask about.
    pub async fn set(&self, command: SetSettings) -> Result<WriteResult, Error> {
        let decide = |engine: &mut Engine, command: &SetSettings| {
            let target = engine.observe_for(command.target.as_ref(), command.session)?;
            decide::set(engine.state(), &engine.facts(), &target, command)
        };
        self.worker.change(self.actor, "settings.set", command, decide, reply::written).await
    }

    /// Sets a preset's changes, as [`Person::set`] would.
    pub async fn apply_preset(&self, command: ApplyPreset) -> Result<WriteResult, Error> {
        let decide = |engine: &mut Engine, command: &ApplyPreset| {
            let target = engine.observe_for(command.target.as_ref(), command.session)?;
            decide::apply_preset(engine.state(), &engine.facts(), &target, command)
        };
        self.worker.change(self.actor, "settings.preset", command, decide, reply::written).await
    }

    /// Reverses the last apply that stands, or the named apply, outside edit or mode change.
    pub async fn undo(&self, command: Reverse) -> Result<WriteResult, Error> {
        let decide =
            |engine: &mut Engine, command: &Reverse| reverse(engine, command, Direction::Undo);
        self.worker.change(self.actor, "settings.undo", command, decide, reply::written).await
    }

    /// The rows that [`Person::undo`] would write, or its refusal. No file is written.
    pub async fn preview_undo(&self, mut command: Reverse) -> Result<Vec<Row>, Error> {
        command.confirm = None;
        let rows = |(_, event)| match event {
            Event::WriteBegan(intent) => intent.rows,
            Event::ModeChanged(change) => vec![change.row()],
            _ => vec![],
        };
        let look = move |engine: &mut Engine| {
            engine.begin()?;
            match reverse(engine, &command, Direction::Undo) {
                Ok(decision) => Ok(decision.events.into_iter().flat_map(rows).collect()),
                Err(refusal) if refusal.code() == Code::NeedsConfirmation => {
                    Ok(refusal.rows().to_vec())
                }
                Err(refusal) => Err(refusal),
            }
        };
        self.worker.run_alone(self.actor, look).await
    }

    /// Reverses the last undo, unless a new apply has come since.
    pub async fn redo(&self, command: Reverse) -> Result<WriteResult, Error> {
        let decide =
            |engine: &mut Engine, command: &Reverse| reverse(engine, command, Direction::Redo);
        self.worker.change(self.actor, "settings.redo", command, decide, reply::written).await
    }

    /// Confirms a held outside edit, or writes the stricter value back.
    pub async fn decide_held(&self, command: DecideHeld) -> Result<WriteResult, Error> {
        let decide = |engine: &mut Engine, command: &DecideHeld| {
            let target = engine.observe_for(command.target.as_ref(), None)?;
            decide::decide_held(engine.state(), &engine.facts(), &target, command)
        };
        self.worker.change(self.actor, "held.decide", command, decide, reply::written).await
    }
}

fn reverse(
    engine: &mut Engine,
    command: &Reverse,
    direction: Direction,
) -> Result<Decision, Error> {
    let target = engine.target_meant(command.target.as_ref(), command.session)?;
    let seq = decide::pick_event(engine.state(), &target, command, direction)?;
    let reversal = Reversal::read(seq, |seq| engine.audit.logged(seq))?;
    engine.observe_for(reversal.target(), reversal.of.session)?;
    let (state, facts, lineage) = engine.find_session(reversal.of.session)?;
    decide::reverse(state, &facts, lineage, &reversal, command)
}
