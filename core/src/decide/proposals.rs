use chrono::{DateTime, TimeDelta, Utc};

use super::apply::{Consent, apply, needs_confirmation};
use super::{Decision, Facts};
use crate::event::{Cause, Closing, Decided, Event, Proposal, Refusal};
use crate::session::Session;
use crate::settings::{Plan, Planner, Wanted, all_or_problems};
use crate::state::State;
use crate::{
    Change, Class, Code, Decide, Error, Outcome, Problem, ProposalId, Propose, Row, SessionId,
    SessionKind, Target, limits,
};

/// The target that a model means. It can name only its session's and Assent's own.
pub fn model_target(session: &Session, named: Option<&Target>) -> Result<Target, Error> {
    reachable(&session.target, named)
}

/// The same for a model that works in `own`.
pub fn reachable(own: &Target, named: Option<&Target>) -> Result<Target, Error> {
    match named {
        Some(named) if named != own && !named.is_own() => Err(Error::new(
            Code::Denied,
            format!("this session cannot reach the settings of {named}"),
        )
        .with_hint("leave the target out, or name `assent`")),
        _ => Ok(named.unwrap_or(own).clone()),
    }
}

/// A refused proposal is recorded too, with its keys and codes and none of its values.
pub fn propose(
    state: &State,
    facts: &Facts<'_>,
    id: SessionId,
    command: &Propose,
) -> Result<Decision, Error> {
    let session = state.running(id)?;
    let refusal = match proposal(state, facts, session, command) {
        Ok(proposal) => return Ok(Decision::of(id, Event::ProposalMade(proposal))),
        Err(refusal) => refusal.masked(facts.masker),
    };
    let whole = |change: &Change| {
        Error::new(refusal.code(), "").with_problem(facts.masker.mask(&change.key).as_str(), None)
    };
    let each_row: Vec<_> = command
        .changes
        .iter()
        .take(limits::ROWS)
        .flat_map(|change| whole(change).problems().to_vec())
        .collect();
    let problems = if refusal.problems().is_empty() { &each_row } else { refusal.problems() };
    let problems = problems
        .iter()
        .map(|problem| Problem { message: String::new(), ..problem.clone() })
        .collect();
    let target =
        model_target(session, command.target.as_ref()).unwrap_or_else(|_| session.target.clone());
    Ok(Decision {
        refusal: Some(refusal),
        ..Decision::of(id, Event::ProposalRefused(Refusal { target, problems }))
    })
}

fn proposal(
    state: &State,
    facts: &Facts<'_>,
    session: &Session,
    command: &Propose,
) -> Result<Proposal, Error> {
    if session.kind != SessionKind::Interactive || session.parent.is_some() {
        return Err(Error::new(
            Code::NotInteractive,
            "only an interactive root session may propose settings",
        )
        .with_hint(
            "search and read still work; name the change in your answer, for a person to make",
        ));
    }
    let target = model_target(session, command.target.as_ref())?;
    limits::within(
        "the reason",
        command.reason.chars().count(),
        limits::REASON_CHARS,
        "characters",
    )?;
    let planner = facts.planner(state, &target)?;
    let rows = planner.plan_changes(&command.changes)?.into_iter().map(|plan| plan.row).collect();
    let folder = (!target.is_own()).then(|| planner.governed.folder.clone());
    let timeout = TimeDelta::seconds(state.config.rules(&target).proposal_timeout_secs().into());
    Ok(Proposal {
        target,
        reason: facts.masker.mask(&command.reason),
        rows,
        deadline: facts.now + timeout,
        folder,
    })
}

pub fn expire(state: &State, now: DateTime<Utc>) -> Decision {
    let due = state.proposals.iter().filter(|(_, (_, proposal))| proposal.deadline <= now);
    due.fold(Decision::default(), |decision, (seq, (session, _))| {
        decision.and(
            *session,
            Event::ProposalExpired(Closing { proposal: ProposalId(*seq), rows: vec![] }),
        )
    })
}

fn pending(state: &State, id: ProposalId) -> Result<&(SessionId, Proposal), Error> {
    state.proposals.get(&id.0).ok_or_else(|| {
        Error::new(Code::Closed, format!("card {id} is closed"))
            .with_hint("have the change proposed again, or make it with `assent settings set`")
    })
}

pub fn cancel(state: &State, proposal: ProposalId) -> Result<Decision, Error> {
    Ok(Decision::of(
        pending(state, proposal)?.0,
        Event::ProposalCancelled(Closing { proposal, rows: vec![] }),
    ))
}

pub fn decide(state: &State, facts: &Facts<'_>, command: &Decide) -> Result<Decision, Error> {
    let (session, Proposal { target, rows, folder, .. }) = pending(state, command.proposal)?;
    let planner = facts.planner(state, target)?;
    let on_card = |typed: &String| {
        let spelled = planner.governed.spelled(typed).map(|key| key.to_string());
        let row = rows.iter().find(|row| row.key == *typed || Some(&row.key) == spelled.as_ref());
        row.map(|row| row.key.clone()).ok_or_else(|| {
            Error::new(
                Code::UnknownKey,
                format!("`{typed}` is not a row of card {}", command.proposal),
            )
            .with_hint("name the keys as the card has them")
            .with_problem(typed, None)
        })
    };
    let keys = |typed: &Option<Vec<String>>| all_or_problems(typed.iter().flatten().map(on_card));
    let (accept, confirm) = (keys(&command.accept)?, keys(&command.confirm)?);
    let taken = |row: &Row| match row.class {
        _ if confirm.contains(&row.key) => Ok(true),
        Class::Elevating if accept.contains(&row.key) => Err(needs_confirmation(row)),
        class => Ok(accept.contains(&row.key)
            || (class == Class::Ordinary && command.apply_all == Some(true))),
    };
    let taken = all_or_problems(rows.iter().map(taken))?;
    let to_write = rows
        .iter()
        .zip(&taken)
        .filter(|(row, taken)| **taken && row.class != Class::Handoff)
        .map(|(row, _)| row);
    let to_write: Vec<_> = to_write.collect();
    if let Some(folder) = folder.as_ref().filter(|_| !to_write.is_empty()) {
        planner.governed.still_in(folder, format_args!("card {}", command.proposal))?;
    }
    let plans = still_as_shown(&planner, command.proposal, to_write)?;

    let outcome = |(row, &taken): (&Row, &bool)| Decided {
        key: row.key.clone(),
        outcome: match row.class {
            _ if !taken => Outcome::Rejected,
            Class::Handoff => Outcome::HandedOff,
            _ if plans.iter().any(|plan| plan.row.key == row.key) => Outcome::Applied,
            _ => Outcome::Stale,
        },
    };
    let closing = Closing {
        proposal: command.proposal,
        rows: rows.iter().zip(&taken).map(outcome).collect(),
    };
    let mut decision = Decision::default();
    if plans.iter().any(|plan| !plan.parts.is_empty()) {
        let (cause, consent) = (
            Cause::Proposal { proposal: command.proposal },
            Consent { confirm: &confirm, shown: None, from_anyone: false },
        );
        decision = apply(&planner, Some(*session), cause, &plans, &consent, None)?;
    }
    decision.events.insert(0, (Some(*session), Event::ProposalDecided(closing)));
    Ok(decision)
}

/// Plans the accepted rows again, and keeps those whose current value and class are what the card showed.
fn still_as_shown(
    planner: &Planner<'_>,
    card: ProposalId,
    rows: Vec<&Row>,
) -> Result<Vec<Plan>, Error> {
    let mut batch: Vec<(&Row, Wanted)> = Vec::new();
    for row in rows {
        planner.governed.text(&row.file)?;
        let change = if row.new.is_null() {
            Change::unset(&row.key)
        } else {
            Change::set(&row.key, row.new.clone())
        };
        batch.extend(planner.resolve(&change).ok().map(|wanted| (row, wanted)));
    }
    // A held edit leaves the value in force as it was, yet the row would write over it unseen.
    let edited_since = |wanted: &Wanted| {
        let slots = wanted.leaves.iter().filter_map(|leaf| {
            planner.state.config.slot(&planner.governed.target, &leaf.file, &leaf.key)
        });
        slots.into_iter().any(|slot| slot.held.is_some() && slot.since > card.0)
    };
    // One row's class may rest on another's, so dropping a stale row means looking again.
    loop {
        let wanted: Vec<_> = batch.iter().map(|(_, wanted)| wanted.clone()).collect();
        let fresh = |(row, one): &(&Row, Wanted)| {
            planner.check_company(one, &wanted).ok()?;
            let plan = planner.plan(one, &wanted).ok().filter(|_| !edited_since(one))?;
            (plan.row.current == row.current && plan.row.class == row.class).then_some(plan)
        };
        let plans: Vec<_> = batch.iter().filter_map(fresh).collect();
        if plans.len() == batch.len() {
            return Ok(plans);
        }
        batch.retain(|(row, _)| plans.iter().any(|plan| plan.row.key == row.key));
    }
}
