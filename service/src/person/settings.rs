use assent_core::decide::{self, Decision, Direction};
use assent_core::event::Event;
use assent_core::settings::Reader;
use assent_core::{
    ApplyPreset, Card, Code, Decide, DecideHeld, Error, ProposalId, Reverse, Row, Seq, SessionId,
    SetSettings, Setting, Target, Written,
};
use serde::Serialize;

use super::Person;
use crate::engine::Engine;
use crate::{agent, reply};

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
        self.link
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
        self.link
            .read(move |engine| {
                engine.read_settings(&target.unwrap_or_default(), at, |reader| reader.read(&key))
            })
            .await
    }

    /// The target's presets.
    pub async fn presets(&self, target: Option<Target>) -> Result<Vec<Preset>, Error> {
        let list = |reader: Reader<'_>| {
            let presets = reader.governed.catalog.presets.iter();
            Ok(presets
                .map(|(name, preset)| Preset {
                    name: name.clone(),
                    description: preset.about.clone(),
                })
                .collect())
        };
        self.link
            .read(move |engine| engine.read_settings(&target.unwrap_or_default(), None, list))
            .await
    }

    /// The pending cards of one session or of all, oldest first.
    pub async fn proposals(&self, session: Option<SessionId>) -> Result<Vec<Card>, Error> {
        self.link.read(move |engine| pending_cards(engine, session)).await
    }

    /// Waits until any session's card is closed.
    pub async fn wait(&self, proposal: ProposalId) -> Result<Card, Error> {
        agent::wait(&self.link, proposal, None).await
    }

    /// Withdraws any session's card on the host's behalf. A person who disagrees rejects it instead.
    pub async fn cancel(&self, proposal: ProposalId) -> Result<Card, Error> {
        agent::cancel(&self.link, proposal, None).await
    }

    /// Closes a card, and writes its accepted rows as one apply.
    pub async fn decide(&self, command: Decide) -> Result<Card, Error> {
        let decide = |engine: &mut Engine, command: &Decide| {
            let card = engine.card(command.proposal, None)?;
            engine.observe(&card.target)?;
            decide::decide(&engine.state, &engine.facts(), command)
        };
        self.link.change(self.who, "proposal.decide", command, decide, reply::card).await
    }

    /// Makes every change or none. Without a confirmation for each elevating or handoff row,
    /// the error holds the [rows](Error::rows) to ask about.
    pub async fn set(&self, command: SetSettings) -> Result<Written, Error> {
        let decide = |engine: &mut Engine, command: &SetSettings| {
            engine.observe_for(command.target.as_ref(), command.session)?;
            decide::set(&engine.state, &engine.facts(), command)
        };
        self.link.change(self.who, "settings.set", command, decide, reply::written).await
    }

    /// Sets a preset's changes, as [`Person::set`] would.
    pub async fn apply_preset(&self, command: ApplyPreset) -> Result<Written, Error> {
        let decide = |engine: &mut Engine, command: &ApplyPreset| {
            engine.observe_for(command.target.as_ref(), command.session)?;
            decide::preset(&engine.state, &engine.facts(), command)
        };
        self.link.change(self.who, "settings.preset", command, decide, reply::written).await
    }

    /// Reverses the last apply that stands, or the named apply, outside edit or mode change.
    pub async fn undo(&self, command: Reverse) -> Result<Written, Error> {
        let decide =
            |engine: &mut Engine, command: &Reverse| reverse(engine, command, Direction::Undo);
        self.link.change(self.who, "settings.undo", command, decide, reply::written).await
    }

    /// The rows that [`Person::undo`] would write, or its refusal. No file is written.
    pub async fn preview_undo(&self, mut command: Reverse) -> Result<Vec<Row>, Error> {
        command.confirm = None;
        let rows = |(_, event)| match event {
            Event::WriteBegan(intent) => intent.rows,
            Event::ModeChanged(change) => vec![change.row()],
            _ => vec![],
        };
        self.link
            .run(true, self.who, move |engine| {
                match engine.begin().and_then(|()| reverse(engine, &command, Direction::Undo)) {
                    Ok(decision) => Ok(decision.events.into_iter().flat_map(rows).collect()),
                    Err(refusal) if refusal.code() == Code::NeedsConfirmation => {
                        Ok(refusal.rows().to_vec())
                    }
                    Err(refusal) => Err(refusal),
                }
            })
            .await
    }

    /// Reverses the last undo, unless a new apply has come since.
    pub async fn redo(&self, command: Reverse) -> Result<Written, Error> {
        let decide =
            |engine: &mut Engine, command: &Reverse| reverse(engine, command, Direction::Redo);
        self.link.change(self.who, "settings.redo", command, decide, reply::written).await
    }

    /// Confirms a held outside edit, or writes the stricter value back.
    pub async fn decide_held(&self, command: DecideHeld) -> Result<Written, Error> {
        let decide = |engine: &mut Engine, command: &DecideHeld| {
            engine.observe_for(command.target.as_ref(), None)?;
            decide::decide_held(&engine.state, &engine.facts(), command)
        };
        self.link.change(self.who, "held.decide", command, decide, reply::written).await
    }
}

fn reverse(
    engine: &mut Engine,
    command: &Reverse,
    direction: Direction,
) -> Result<Decision, Error> {
    engine.need(command.session)?;
    let of = engine.audit.logged(decide::pick(&engine.state, command, direction)?)?;
    let (target, intent) = match &of.event {
        Event::SettingsApplied(done)
        | Event::SettingsUndone(done)
        | Event::SettingsRedone(done) => {
            (Some(&done.target), Some(engine.audit.logged(done.intent)?.event))
        }
        Event::OutsideEditSeen(edit) => (Some(&edit.target), None),
        _ => (None, None),
    };
    engine.observe_for(target, of.session)?;
    let intent = if let Some(Event::WriteBegan(intent)) = &intent { Some(intent) } else { None };
    decide::reverse(&engine.state, &engine.facts(), command, &of, intent)
}

pub(super) fn pending_cards(
    engine: &mut Engine,
    session: Option<SessionId>,
) -> Result<Vec<Card>, Error> {
    engine.expire()?;
    engine.need(session)?;
    session.map(|id| engine.state.session(id)).transpose()?;
    let cards = engine
        .state
        .proposals
        .iter()
        .map(|(&seq, (session, made))| Card::pending(seq, *session, made));
    Ok(cards.filter(|card| session.is_none_or(|id| id == card.session)).collect())
}
