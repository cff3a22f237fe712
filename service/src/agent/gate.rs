//! What a host asks on a model's behalf before it acts.

use assent_core::event::{Event, Logged};
use assent_core::{
    Action, Checked, Error, PlanId, Prompt, Seq, SessionId, SessionState, Spawn, Who, decide, gate,
};
use serde::Serialize;

use super::{Agent, POLL};
use crate::engine::Engine;
use crate::reply;

/// A new child.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "rpc", derive(schemars::JsonSchema))]
pub struct Spawned {
    /// The child. Its tag goes to its model.
    #[serde(flatten)]
    pub state: SessionState,
    /// The model that the settings choose for its role, if they choose one.
    pub model: Option<String>,
}

impl Agent {
    /// Asks the gate about an action, and records the verdict as a receipt. Treat an error as a denial.
    pub async fn check(&self, action: Action) -> Result<Checked, Error> {
        let decide = |engine: &mut Engine, (id, action): &(SessionId, Action)| {
            engine.observe_for(None, Some(*id))?;
            let session = engine.state.session(*id)?;
            let needs = gate::gather(session, action, &engine.disk(session))?;
            decide::check(&engine.state, &engine.facts(), *id, action, &needs)
        };
        let reply = |_: &Engine, events: &[Logged]| match events {
            [Logged { seq, event: Event::ActionChecked(receipt), .. }] => {
                Ok(Checked::of(*seq, receipt))
            }
            _ => Err(reply::unexpected()),
        };
        self.link.change(Who::Model, "action.check", (self.session, action), decide, reply).await
    }

    /// Waits for the person's answer to an ask. True is approval; an ask that lapses is not approved.
    pub async fn wait_for_answer(&self, ask: Seq) -> Result<bool, Error> {
        let id = self.session;
        loop {
            let look = move |engine: &mut Engine| {
                let waiting =
                    engine.state.running(id).is_ok_and(|session| session.asks.contains_key(&ask));
                (!waiting)
                    .then(|| {
                        engine
                            .audit
                            .answer(id, ask)
                            .map(|answer| answer.is_some_and(|(_, approved)| approved))
                    })
                    .transpose()
            };
            if let Some(approved) = self.link.read(look).await? {
                return Ok(approved);
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// Starts a child, which follows this session's live state and never exceeds it.
    pub async fn spawn(&self, command: Spawn) -> Result<Spawned, Error> {
        let decide = |engine: &mut Engine, (id, command): &(SessionId, Spawn)| {
            engine.observe_for(None, Some(*id))?;
            decide::spawn(&engine.state, &engine.facts(), *id, engine.new_session(), command)
        };
        let reply = |engine: &Engine, events: &[Logged]| match events {
            [Logged { event: Event::SessionStarted(started), .. }] => {
                Ok(Spawned { state: reply::session(engine, events)?, model: started.model.clone() })
            }
            _ => Err(reply::unexpected()),
        };
        self.link.change(Who::Model, "session.spawn", (self.session, command), decide, reply).await
    }

    /// The handle for a child that was spawned.
    pub fn child(&self, child: &Spawned) -> Self {
        Self::new(
            self.link.for_session(child.state.session).with_request(None),
            child.state.session,
        )
    }

    /// Asks to give a child more work, and returns the child's state.
    pub async fn follow_up(&self, child: SessionId) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, &(id, child): &(SessionId, SessionId)| {
            engine.observe_for(None, Some(id))?;
            engine.need(Some(child))?;
            decide::follow_up(&engine.state, &engine.facts(), id, child)
        };
        self.link
            .change(Who::Model, "session.follow_up", (self.session, child), decide, reply::session)
            .await
    }

    /// Hands a plan to the person, in place of any earlier one. Only their approval ends planning.
    pub async fn submit_plan(&self, text: impl Into<String>) -> Result<PlanId, Error> {
        let decide = |engine: &mut Engine, (id, text): &(SessionId, String)| {
            engine.observe_for(None, Some(*id))?;
            decide::submit_plan(&engine.state, &engine.facts(), *id, text)
        };
        let reply = |_: &Engine, events: &[Logged]| reply::seq(events).map(PlanId);
        self.link
            .change(Who::Model, "plan.submit", (self.session, text.into()), decide, reply)
            .await
    }

    /// The static prompt and the tool's definition, whose bytes no mode change alters.
    pub async fn prompt(&self) -> Result<Prompt, Error> {
        let id = self.session;
        self.link
            .read(move |engine| Ok(Prompt::new(engine.state.session(id)?.parent.is_some())))
            .await
    }
}
