//! Setting a child to work, which the gate judges as it does any action.

use super::actions::judged;
use super::sessions::checked_scope;
use super::{Decision, Facts};
use crate::base::{Code, Error, SessionId};
use crate::model::{
    Action, DecidingRule, Event, FollowUp, Lineage, Operation, Receipt, Requirement, Role,
    SessionStart, Spawn, State, Verdict,
};
use crate::policy::OwnSettings;

pub fn spawn(
    state: &State,
    facts: &Facts<'_>,
    parent: Lineage<'_>,
    child: SessionId,
    command: &Spawn,
) -> Result<Decision, Error> {
    let settings = OwnSettings::of(&state.config, &parent.running()?.target);
    let scope = checked_scope(facts, command.scope.as_deref())?;
    let receipt = spawn_receipt(state, facts, parent, command.role, Vec::new());
    if receipt.verdict != Verdict::Allow {
        return Ok(denial(parent, receipt));
    }
    let start = SessionStart {
        scope,
        parent: Some(parent.id()),
        role: Some(command.role),
        model: settings.subagent_model(command.role).map(str::to_owned),
        ..parent.root().start_of_copy()
    };
    let mut decision = spending_answer(parent, receipt);
    decision.push(child, Event::SessionStarted(start));
    Ok(decision)
}

/// `names` are a host's for the tool and the kind of sub-agent.
pub(super) fn spawn_receipt(
    state: &State,
    facts: &Facts<'_>,
    parent: Lineage<'_>,
    role: Role,
    names: Vec<Requirement<String>>,
) -> Receipt {
    let mut requirements =
        vec![Requirement::Child { role, depth: Some(parent.members().count() as u64) }];
    requirements.extend(names);
    judged(state, facts, parent, &Action::of(Operation::Spawn { role }), &requirements)
}

/// An allowed spawn leaves no receipt, unless it uses up a person's answer.
fn spending_answer(parent: Lineage<'_>, receipt: Receipt) -> Decision {
    match receipt.rule {
        DecidingRule::Remembered(_) => {
            Decision::of(parent.id(), Event::ActionChecked(Receipt { tag: None, ..receipt }))
        }
        _ => Decision::default(),
    }
}

pub fn follow_up(
    state: &State,
    facts: &Facts<'_>,
    parent: Lineage<'_>,
    child: Lineage<'_>,
) -> Result<Decision, Error> {
    parent.running()?;
    let role = match child.running()?.role {
        Some(role) if child.is_beneath(parent.id()) => role,
        _ => {
            let message = format!("session {} is not a child of this one", child.id().short());
            return Err(Error::new(Code::Denied, message).with_hint("name a child that it spawned"));
        }
    };
    let action = Action::of(Operation::FollowUp { child: child.id() });
    let receipt =
        judged(state, facts, parent, &action, &[Requirement::Child { role, depth: None }]);
    if receipt.verdict != Verdict::Allow {
        return Ok(denial(parent, receipt));
    }
    let mut decision = spending_answer(parent, receipt);
    decision.push(child.id(), Event::ChildFollowedUp(FollowUp { by: parent.id() }));
    Ok(decision)
}

fn denial(parent: Lineage<'_>, receipt: Receipt) -> Decision {
    let hint = match receipt.verdict {
        Verdict::Ask => {
            "once the person has approved it in `assent review`, make the same call again"
        }
        _ => "do the work in this session, or choose another role",
    };
    let refusal = Error::new(Code::Denied, receipt.reason.as_str()).with_hint(hint);
    // An error cannot carry the new tag, so the model is still owed it.
    let receipt = Receipt { tag: None, ..receipt };
    Decision::of(parent.id(), Event::ActionChecked(receipt)).refusing(refusal)
}
