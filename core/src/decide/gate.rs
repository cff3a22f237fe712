//! Verdicts, the person's answers, and children.

use super::sessions::checked_scope;
use super::{Decision, Facts};
use crate::event::{Answered, Event, FollowedUp, Revoked, Started};
use crate::gate::{Asked, Need, Receipt, judge, normalized};
use crate::permissions::effective;
use crate::session::Session;
use crate::state::State;
use crate::{Action, Answer, Code, Error, Seq, SessionId, Spawn, Verdict, Who};

pub(super) fn receipt(
    state: &State,
    facts: &Facts<'_>,
    session: &Session,
    action: &Action,
    needs: &[Need<String>],
) -> Result<Receipt, Error> {
    let permissions = effective(state, session)?;
    // The same text may lead elsewhere once a link has changed, so the paths that it writes count too.
    let writes: Vec<_> = needs
        .iter()
        .filter_map(|need| {
            if let Need::Write(place) = need {
                Some(place.forms().collect::<Vec<_>>())
            } else {
                None
            }
        })
        .collect();
    let same = match &action.asked {
        Asked::Shell { command } => {
            let cwd =
                normalized(&session.workspace.join(action.cwd.as_deref().unwrap_or_default()));
            serde_json::json!([cwd.to_string_lossy(), command, writes])
        }
        Asked::Move { .. } | Asked::Patch { .. } => serde_json::json!(["move", writes]),
        _ => serde_json::json!(needs),
    };
    let id = facts.digester.digest(same.to_string());
    let ruling = judge(state, session, &permissions, needs, Some(&id));
    let tag = Some(permissions.tag()).filter(|tag| *tag != session.told);
    Ok(Receipt::new(facts.masker, action, needs, &ruling, id, tag))
}

pub fn check(
    state: &State,
    facts: &Facts<'_>,
    id: SessionId,
    action: &Action,
    needs: &[Need<String>],
) -> Result<Decision, Error> {
    Ok(Decision::of(
        id,
        Event::ActionChecked(receipt(state, facts, state.session(id)?, action, needs)?),
    ))
}

pub(super) fn only_a_person(facts: &Facts<'_>, what: &str) -> Result<(), Error> {
    if facts.who == Who::Person {
        return Ok(());
    }
    Err(Error::new(Code::NeedsConfirmation, format!("only a person can {what}"))
        .with_hint("do it at a terminal"))
}

pub fn answer(state: &State, facts: &Facts<'_>, command: &Answer) -> Result<Decision, Error> {
    only_a_person(facts, "answer an ask")?;
    let Some((id, receipt)) = state.asks().remove(&command.seq) else {
        return Err(Error::new(
            Code::Closed,
            format!("event {} is not an ask that waits for an answer", command.seq),
        )
        .with_hint(
            "an ask is answered once, and lapses when its session begins another turn or ends",
        ));
    };
    let session = state.running(id)?;
    let now = judge(state, session, &effective(state, session)?, &receipt.needs, None);
    if command.approve
        && (now.verdict == Verdict::Deny
            || receipt.question.as_ref().is_some_and(|(band, _)| now.band > *band))
    {
        return Err(Error::new(
            Code::Denied,
            format!("the session's permissions have tightened since event {} asked", command.seq),
        )
        .with_hint("refuse it; the model can ask again"));
    }
    let answered = Answered {
        ask: command.seq,
        approve: command.approve,
        remember: command.remember == Some(true),
    };
    Ok(Decision::of(id, Event::ActionAnswered(answered)))
}

pub fn revoke(state: &State, facts: &Facts<'_>, answer: Seq) -> Result<Decision, Error> {
    let found = state
        .sessions
        .values()
        .flat_map(|session| &session.remembered)
        .find(|remembered| remembered.seq == answer);
    let found = found.ok_or_else(|| {
        Error::new(Code::Closed, format!("event {answer} is not a remembered answer"))
            .with_hint("`assent permissions` lists them")
    })?;
    if !found.approved {
        only_a_person(facts, "take back a refusal")?;
    }
    Ok(Decision::of(found.session, Event::AnswerRevoked(Revoked { answer })))
}

/// Sets a child to work if the gate allows it. A denial is a receipt like any other.
fn if_allowed(
    state: &State,
    facts: &Facts<'_>,
    parent: &Session,
    asked: Asked<String>,
    need: Need<String>,
    allowed: Decision,
) -> Result<Decision, Error> {
    let receipt = receipt(state, facts, parent, &Action::of(asked), &[need])?;
    if receipt.verdict == Verdict::Allow {
        return Ok(allowed);
    }
    let refusal = Error::new(Code::Denied, receipt.reason.as_str())
        .with_hint("do the work in this session, or choose another role");
    // An error cannot carry the new tag, so the model is still owed it.
    Ok(Decision {
        refusal: Some(refusal),
        ..Decision::of(parent.id, Event::ActionChecked(Receipt { tag: None, ..receipt }))
    })
}

pub fn spawn(
    state: &State,
    facts: &Facts<'_>,
    parent: SessionId,
    child: SessionId,
    command: &Spawn,
) -> Result<Decision, Error> {
    let (parent, role) = (state.running(parent)?, command.role);
    let lineage = state.lineage(parent)?;
    let started = Started {
        scope: checked_scope(facts, command.scope.as_deref())?,
        parent: Some(parent.id),
        role: Some(role),
        model: state.config.rules(&parent.target).subagent_model(role).map(str::to_owned),
        ..lineage.last().copied().unwrap_or(parent).copied()
    };
    let need = Need::Child { role, depth: Some(lineage.len() as u64) };
    if_allowed(
        state,
        facts,
        parent,
        Asked::Spawn { role },
        need,
        Decision::of(child, Event::SessionStarted(started)),
    )
}

pub fn follow_up(
    state: &State,
    facts: &Facts<'_>,
    parent: SessionId,
    child: SessionId,
) -> Result<Decision, Error> {
    let (parent, found) = (state.running(parent)?, state.running(child)?);
    let beneath = child != parent.id && state.is_within(child, parent.id);
    let Some(role) = found.role.filter(|_| beneath) else {
        return Err(Error::new(
            Code::Denied,
            format!("session {} is not a child of this one", child.short()),
        )
        .with_hint("name a child that it spawned"));
    };
    let followed = Decision::of(child, Event::ChildFollowedUp(FollowedUp { by: parent.id }));
    if_allowed(
        state,
        facts,
        parent,
        Asked::FollowUp { child },
        Need::Child { role, depth: None },
        followed,
    )
}
