use assent_core::{Answer, DecidePlan, Error, Seq, SessionState, decide};

use super::Person;
use crate::engine::Engine;
use crate::reply;

impl Person {
    /// Answers an ask, and returns the answer's position.
    pub async fn answer(&self, command: Answer) -> Result<Seq, Error> {
        let decide = |engine: &mut Engine, command: &Answer| {
            let session = engine.need_session_of(command.seq)?;
            engine.observe_for(None, session)?;
            decide::answer(&engine.state, &engine.facts(), command)
        };
        self.link
            .change(self.who, "action.answer", command, decide, |_, events| reply::seq(events))
            .await
    }

    /// Takes back a remembered answer, named by its position.
    pub async fn revoke(&self, answer: Seq) -> Result<Seq, Error> {
        let decide = |engine: &mut Engine, &answer: &Seq| {
            engine.need_session_of(answer)?;
            decide::revoke(&engine.state, &engine.facts(), answer)
        };
        self.link
            .change(self.who, "action.revoke", answer, decide, |_, events| reply::seq(events))
            .await
    }

    /// Answers a plan. Approval moves its session to build, with the profile that it has.
    pub async fn decide_plan(&self, command: DecidePlan) -> Result<SessionState, Error> {
        let decide = |engine: &mut Engine, command: &DecidePlan| {
            engine.need_session_of(command.plan.0)?;
            decide::decide_plan(&engine.state, &engine.facts(), command)
        };
        self.link.change(self.who, "plan.decide", command, decide, reply::session).await
    }
}
