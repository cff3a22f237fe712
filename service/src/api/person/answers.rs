//! A person's answers to asks and plans.

use assent_core::{Answer, DecidePlan, Error, Seq, SessionState, decide};

use super::Person;
use crate::api::reply;
use crate::engine::Engine;

impl Person {
    /// Answers an ask, and returns the answer's position.
    pub async fn answer(&self, command: Answer) -> Result<Seq, Error> {
        let decide = |engine: &mut Engine, command: &Answer| {
            let session = engine.audit.session_of(command.seq)?;
            engine.observe_for(None, session)?;
            let (state, facts, asker) = engine.find_session(session)?;
            decide::answer(state, &facts, asker, command)
        };
        self.worker.change(self.actor, "action.answer", command, decide, reply::seq).await
    }

    /// Takes back a remembered answer, named by its position.
    pub async fn revoke(&self, answer: Seq) -> Result<Seq, Error> {
        let decide = |engine: &mut Engine, &answer: &Seq| {
            let (_, facts, holder) = engine.find_session(engine.audit.session_of(answer)?)?;
            decide::revoke(&facts, holder, answer)
        };
        self.worker.change(self.actor, "action.revoke", answer, decide, reply::seq).await
    }

    /// Answers a plan. Approval moves its session to build, with the profile that it has.
    pub async fn decide_plan(&self, command: DecidePlan) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, command: &DecidePlan| {
            let session = engine.audit.session_of(command.plan.0)?;
            let (_, facts, submitter) = engine.find_session(session)?;
            decide::decide_plan(&facts, submitter, command)
        };
        self.worker.change(self.actor, "plan.decide", command, decide, reply::session).await
    }
}
