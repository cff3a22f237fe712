//! What a host asks on a model's behalf before it acts, and reports afterwards.

use assent_core::model::{Event, LoggedEvent};
use assent_core::policy::Audience;
use assent_core::{
    Action, ActionDone, ActorKind, CheckResult, Error, PlanId, Prompt, Seq, SessionId,
    SessionState, Spawn, decide,
};
use serde::Serialize;

use super::Agent;
use crate::api::{POLL, reply};
use crate::engine::Engine;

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
    pub async fn check(&self, action: Action) -> Result<CheckResult, Error> {
        let decide = |engine: &mut Engine, (id, action): &(SessionId, Action)| {
            let (state, facts, lineage) = engine.observe_session(*id)?;
            decide::check(state, &facts, lineage, action)
        };
        let reply = |_: &mut Engine, events: &[LoggedEvent]| match events {
            [LoggedEvent { seq, event: Event::ActionChecked(receipt), .. }] => {
                Ok(CheckResult::of(*seq, receipt))
            }
            _ => Err(reply::unexpected()),
        };
        self.worker
            .change(ActorKind::Model, "action.check", (self.session, action), decide, reply)
            .await
    }

    /// Reports that a checked action has run, so that its changes to files are recorded as its own.
    pub async fn action_done(&self, command: ActionDone) -> Result<Seq, Error> {
        let decide = |engine: &mut Engine, (id, command): &(SessionId, ActionDone)| {
            let checked = engine.audit.logged(command.seq)?;
            let (_, facts, lineage) = engine.load_session(*id)?;
            decide::action_done(&facts, lineage, &checked, command)
        };
        self.worker
            .change(ActorKind::Host, "action.done", (self.session, command), decide, reply::seq)
            .await
    }

    /// Waits for the person's answer to an ask. True is approval; an ask that lapses is not approved.
    pub async fn wait_for_answer(&self, ask: Seq) -> Result<bool, Error> {
        let id = self.session;
        loop {
            if let Some(approved) =
                self.worker.read(move |engine| answer_to(engine, id, ask)).await?
            {
                return Ok(approved);
            }
            tokio::time::sleep(POLL).await;
        }
    }

    /// Starts a child, which follows this session's live state and never exceeds it.
    pub async fn spawn(&self, command: Spawn) -> Result<Spawned, Error> {
        let decide = |engine: &mut Engine, (id, command): &(SessionId, Spawn)| {
            engine.observe_for(None, Some(*id))?;
            let child = engine.new_session_id();
            let (state, facts, parent) = engine.load_session(*id)?;
            decide::spawn(state, &facts, parent, child, command)
        };
        let reply = |engine: &mut Engine, events: &[LoggedEvent]| match events {
            [.., LoggedEvent { event: Event::SessionStarted(started), .. }] => {
                Ok(Spawned { state: reply::session(engine, events)?, model: started.model.clone() })
            }
            _ => Err(reply::unexpected()),
        };
        self.worker
            .change(ActorKind::Model, "session.spawn", (self.session, command), decide, reply)
            .await
    }

    /// The handle for a child that was spawned.
    pub fn child(&self, child: &Spawned) -> Self {
        Self::new(&self.worker, child.state.session)
    }

    /// Asks to give a child more work, and returns the child's state.
    pub async fn follow_up(&self, child: SessionId) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, &(id, child): &(SessionId, SessionId)| {
            engine.observe_for(None, Some(id))?;
            let (state, facts, [parent, child]) = engine.load_two_sessions(id, child)?;
            decide::follow_up(state, &facts, parent, child)
        };
        self.worker
            .change(
                ActorKind::Model,
                "session.follow_up",
                (self.session, child),
                decide,
                reply::session,
            )
            .await
    }

    /// Hands a plan to the person, in place of any earlier one. Only their approval ends planning.
    pub async fn submit_plan(&self, text: impl Into<String>) -> Result<PlanId, Error> {
        let decide = |engine: &mut Engine, (id, text): &(SessionId, String)| {
            let (_, facts, lineage) = engine.observe_session(*id)?;
            decide::submit_plan(&facts, lineage, text)
        };
        let reply =
            |engine: &mut Engine, events: &[LoggedEvent]| reply::seq(engine, events).map(PlanId);
        self.worker
            .change(ActorKind::Model, "plan.submit", (self.session, text.into()), decide, reply)
            .await
    }

    /// The static prompt and the tool's definition, whose bytes no mode change alters.
    pub async fn prompt(&self) -> Result<Prompt, Error> {
        let id = self.session;
        let read = move |engine: &mut Engine| {
            let session = engine.load_session(id)?.2.session();
            Ok(Prompt::for_session(session, Audience::of(session.parent)))
        };
        self.worker.read(read).await
    }
}

/// Whether an ask was approved. `None` while it waits.
fn answer_to(engine: &mut Engine, id: SessionId, ask: Seq) -> Result<Option<bool>, Error> {
    let (_, _, asker) = engine.find_session(Some(id))?;
    if asker.is_some_and(|asker| asker.is_running() && asker.session().open_asks.contains_key(&ask))
    {
        return Ok(None);
    }
    let answer = engine.audit.answer(id, ask)?;
    Ok(Some(answer.is_some_and(|(_, answer)| answer.approve)))
}
