//! Each method is one call on a handle. The door adds no rule.

use serde_json::{Map, Value, json};

use super::envelope::{Failure, INVALID_PARAMS, UNKNOWN_METHOD};
use super::params::Params;
use crate::{Agent, Person, ProposalId, Query, Seq, SessionId};

pub(super) enum Answer {
    Result(Value),
    Wait(ProposalId),
    WaitForPerson(Agent, Seq),
    Subscribe(Query),
}

pub(super) async fn call(
    person: &Person,
    method: &str,
    params: Map<String, Value>,
) -> Result<Answer, Failure> {
    let mut p = Params::new(params)?;
    let request: Option<String> = p.take("request_id")?;
    let person = &request.clone().map_or_else(|| person.clone(), |id| person.with_request_id(id));
    let agent = |session: SessionId| {
        request
            .clone()
            .map_or_else(|| person.agent(session), |id| person.agent(session).with_request_id(id))
    };
    Ok(Answer::Result(match method {
        "session.start" => json!(person.start_session(p.rest()?).await?),
        "session.import" => json!(person.import_session(p.rest()?).await?),
        "session.restore" => json!(person.restore_session(p.rest()?).await?),
        "session.fork" => json!(person.fork_session(p.rest()?).await?),
        "session.list" => {
            p.none()?;
            json!({ "sessions": person.sessions().await? })
        }
        "session.get" => {
            let agent = agent(p.take("session")?);
            json!(match (p.take("at")?, p.last("turn")?) {
                (None, None) => agent.state().await?,
                (Some(at), None) => agent.state_at(at).await?,
                (None, Some(turn)) => agent.state_at_turn(turn).await?,
                (Some(_), Some(_)) =>
                    return Err(Failure::new(INVALID_PARAMS, "give `at` or `turn`, not both")),
            })
        }
        "session.end" => json!(agent(p.last("session")?).end().await?),
        "session.spawn" => json!(agent(p.take("session")?).spawn(p.rest()?).await?),
        "session.follow_up" => json!(agent(p.take("session")?).follow_up(p.last("child")?).await?),
        "prompt.get" => json!(agent(p.last("session")?).prompt().await?),
        "plan.submit" => {
            json!({ "plan": agent(p.take("session")?).submit_plan(p.last::<String>("text")?).await? })
        }
        "plan.decide" => json!(person.decide_plan(p.rest()?).await?),
        "action.check" => json!(agent(p.take("session")?).check(p.last("action")?).await?),
        "action.answer" => json!({ "seq": person.answer(p.rest()?).await? }),
        "action.revoke" => json!({ "seq": person.revoke(p.last("seq")?).await? }),
        "action.wait" => {
            return Ok(Answer::WaitForPerson(agent(p.take("session")?), p.last("seq")?));
        }
        "status.get" => json!(person.status(p.last("session")?).await?),
        "mode.set" => json!(person.set_mode(p.rest()?).await?),
        "turn.begin" => json!(agent(p.last("session")?).begin_turn().await?),
        "turn.list" => json!({ "turns": agent(p.last("session")?).turns().await? }),
        "settings.search" => {
            let (query, target): (String, _) = (p.take("query")?, p.take("target")?);
            let settings = match p.last("session")? {
                Some(session) => agent(session).search_settings(query, target).await?,
                None => person.search_settings(query, target).await?,
            };
            json!({ "settings": settings })
        }
        "settings.read" => {
            let (key, target, at): (String, _, _) =
                (p.take("key")?, p.take("target")?, p.take("at")?);
            json!(match p.last("session")? {
                Some(session) => agent(session).read_setting(key, target, at).await?,
                None => person.read_setting(key, target, at).await?,
            })
        }
        "settings.propose" => json!(agent(p.take("session")?).propose(p.rest()?).await?),
        "proposal.wait" => return Ok(Answer::Wait(p.last("proposal")?)),
        "proposal.cancel" => json!(person.cancel(p.last("proposal")?).await?),
        "proposal.list" => json!({ "proposals": person.proposals(p.last("session")?).await? }),
        "proposal.decide" => json!(person.decide(p.rest()?).await?),
        "settings.set" => json!(person.set(p.rest()?).await?),
        "settings.preset" => json!(person.apply_preset(p.rest()?).await?),
        "settings.undo" => match p.take("dry_run")? {
            Some(true) => json!({ "rows": person.preview_undo(p.rest()?).await? }),
            _ => json!(person.undo(p.rest()?).await?),
        },
        "settings.redo" => json!(person.redo(p.rest()?).await?),
        "preset.list" => json!({ "presets": person.presets(p.last("target")?).await? }),
        "held.decide" => json!(person.decide_held(p.rest()?).await?),
        "log.read" => {
            let (query, limit) = (query(&mut p)?, p.last::<Option<usize>>("limit")?);
            json!({ "events": person.read_log(query, limit.unwrap_or(1_000)).await? })
        }
        "log.subscribe" => {
            let query = query(&mut p)?;
            return p.none().map(|()| Answer::Subscribe(query));
        }
        _ => return Err(Failure::new(UNKNOWN_METHOD, format!("there is no method {method:?}"))),
    }))
}

fn query(p: &mut Params) -> Result<Query, Failure> {
    let query = Query::new().after(p.take::<Option<Seq>>("after")?.unwrap_or_default());
    let query = p.take::<Option<SessionId>>("session")?.into_iter().fold(query, Query::session);
    Ok(p.take::<Option<String>>("kind")?.into_iter().fold(query, Query::kind))
}
