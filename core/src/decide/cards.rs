//! A model's proposal, and what closes its card: the person's answer, a deadline or a withdrawal.

use chrono::{DateTime, TimeDelta, Utc};

use super::apply::apply;
use super::consent::{Consent, needs_confirmation};
use super::{Decision, Facts};
use crate::base::{
    Class, Code, Error, Outcome, Problem, ProposalId, Row, Seq, Target, all_or_problems, limits,
};
use crate::model::{
    CardClosing, Change, Decide, Event, Lineage, OpenCard, Proposal, ProposalRefusal, Propose,
    RowOutcome, Session, SessionKind, State, WriteCause,
};
use crate::policy::OwnSettings;
use crate::settings::{PlannedRow, TargetFiles, WantedRow, WritePlanner};

/// The target that a model means. It can name only its session's and Assent's own.
pub fn target_for_model(of_session: &Target, named: Option<&Target>) -> Result<Target, Error> {
    let target = named.unwrap_or(of_session);
    if target != of_session && !target.is_own() {
        return Err(Error::new(
            Code::Denied,
            format!("this session cannot reach the settings of {target}"),
        )
        .with_hint("leave the target out, or name `assent`"));
    }
    Ok(target.clone())
}

/// A refused proposal is recorded too, with its keys and codes and none of its values.
pub fn propose(
    state: &State,
    facts: &Facts<'_>,
    lineage: Lineage<'_>,
    command: &Propose,
) -> Result<Decision, Error> {
    let session = lineage.running()?;
    match checked_proposal(state, facts, session, command) {
        Ok(proposal) => Ok(Decision::of(session.id, Event::ProposalMade(proposal))),
        Err(refusal) => {
            let refusal = refusal.masked(facts.masker);
            let target = target_for_model(&session.target, command.target.as_ref())
                .unwrap_or_else(|_| session.target.clone());
            let problems = problems_to_record(facts, &refusal, &command.changes);
            let refused = Event::ProposalRefused(ProposalRefusal { target, problems });
            Ok(Decision::of(session.id, refused).refusing(refusal))
        }
    }
}

fn checked_proposal(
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
    let target = target_for_model(&session.target, command.target.as_ref())?;
    limits::within(
        "the reason",
        command.reason.chars().count(),
        limits::REASON_CHARS,
        "characters",
    )?;
    proposal_of(state, facts, target, &command.changes, &command.reason)
}

pub(super) fn proposal_of(
    state: &State,
    facts: &Facts<'_>,
    target: Target,
    changes: &[Change],
    reason: &str,
) -> Result<Proposal, Error> {
    let planner = facts.planner(state, &target)?;
    let planned = planner.plan_changes(changes)?;
    let timeout = OwnSettings::of(&state.config, &target).proposal_timeout_secs();
    Ok(Proposal {
        reason: facts.masker.mask(reason),
        rows: planned.into_iter().map(|planned| planned.row).collect(),
        deadline: facts.now + TimeDelta::seconds(timeout.into()),
        folder: if target.is_own() { None } else { Some(planner.files.folder.clone()) },
        target,
    })
}

/// A refusal of the whole counts against each row.
fn problems_to_record(facts: &Facts<'_>, refusal: &Error, changes: &[Change]) -> Vec<Problem> {
    if refusal.problems().is_empty() {
        let of_row =
            |change: &Change| Problem::new(facts.masker.mask(&change.key).as_str(), refusal.code());
        return changes.iter().take(limits::ROWS).map(of_row).collect();
    }
    let without_words = |problem: &Problem| Problem { message: String::new(), ..problem.clone() };
    refusal.problems().iter().map(without_words).collect()
}

pub fn expire_cards(state: &State, now: DateTime<Utc>) -> Decision {
    let mut decision = Decision::default();
    for (&seq, card) in &state.cards {
        if card.proposal.deadline <= now {
            decision.push(card.session, Event::ProposalExpired(unanswered(seq)));
        }
    }
    decision
}

pub fn cancel_card(state: &State, id: ProposalId) -> Result<Decision, Error> {
    Ok(Decision::of(open_card(state, id)?.session, Event::ProposalCancelled(unanswered(id.0))))
}

pub(super) fn unanswered(card: Seq) -> CardClosing {
    CardClosing { proposal: ProposalId(card), rows: vec![] }
}

fn open_card(state: &State, id: ProposalId) -> Result<&OpenCard, Error> {
    state.cards.get(&id.0).ok_or_else(|| {
        Error::new(Code::Closed, format!("card {id} is closed"))
            .with_hint("have the change proposed again, or make it with `assent settings set`")
    })
}

/// Closes a card, and writes the rows that the person took and that still are as they were shown.
pub fn decide_card(state: &State, facts: &Facts<'_>, command: &Decide) -> Result<Decision, Error> {
    let id = command.proposal;
    let OpenCard { session, proposal } = open_card(state, id)?;
    let planner = facts.planner(state, &proposal.target)?;
    let answer = CardAnswer::read(command, proposal, planner.files)?;
    let taken = answer.taken_rows(&proposal.rows)?;

    let to_write: Vec<_> =
        taken.iter().copied().filter(|row| row.class != Class::Handoff).collect();
    if !to_write.is_empty()
        && let Some(folder) = &proposal.folder
    {
        planner.files.check_still_in(folder, format_args!("card {id}"))?;
    }
    let planned = still_as_shown(&planner, id, &to_write)?;

    let outcome =
        |row: &Row| RowOutcome { key: row.key.clone(), outcome: outcome_of(row, &taken, &planned) };
    let closing = CardClosing { proposal: id, rows: proposal.rows.iter().map(outcome).collect() };
    let mut decision = Decision::of(*session, Event::ProposalDecided(closing));
    if planned.iter().any(|row| !row.changes.is_empty()) {
        let intent = planner.intent(WriteCause::Proposal { proposal: id }, &planned, None)?;
        let consent = Consent::given_by(facts.actor, Some(&answer.confirmed), None);
        decision.events.extend(apply(&planner, Some(*session), intent, &consent)?.events);
    }
    Ok(decision)
}

fn outcome_of(row: &Row, taken: &[&Row], planned: &[PlannedRow]) -> Outcome {
    if !taken.contains(&row) {
        Outcome::Rejected
    } else if row.class == Class::Handoff {
        Outcome::HandedOff
    } else if planned.iter().any(|planned| planned.row.key == row.key) {
        Outcome::Applied
    } else {
        Outcome::Stale
    }
}

/// A person's answer, with its keys spelled as the card has them.
struct CardAnswer {
    apply_all: bool,
    accepted: Vec<String>,
    confirmed: Vec<String>,
}

impl CardAnswer {
    fn read(command: &Decide, proposal: &Proposal, files: &TargetFiles) -> Result<Self, Error> {
        let key_on_card = |typed: &String| {
            let spelled = files.spelled(typed).map(|key| key.to_string());
            match proposal
                .rows
                .iter()
                .find(|row| row.key == *typed || Some(&row.key) == spelled.as_ref())
            {
                Some(row) => Ok(row.key.clone()),
                None => Err(Error::new(
                    Code::UnknownKey,
                    format!("`{typed}` is not a row of card {}", command.proposal),
                )
                .with_hint("name the keys as the card has them")
                .with_problem(typed, None)),
            }
        };
        Ok(Self {
            apply_all: command.apply_all == Some(true),
            accepted: all_or_problems(command.accept.iter().flatten().map(key_on_card))?,
            confirmed: all_or_problems(command.confirm.iter().flatten().map(key_on_card))?,
        })
    }

    fn taken_rows<'r>(&self, rows: &'r [Row]) -> Result<Vec<&'r Row>, Error> {
        let mut taken = Vec::new();
        for row in rows {
            let is_accepted =
                self.accepted.contains(&row.key) || self.apply_all && row.class == Class::Ordinary;
            if self.confirmed.contains(&row.key) {
                taken.push(Ok(row));
            } else if is_accepted && row.class.is_confirmed_alone_on_card() {
                taken.push(Err(needs_confirmation(row)));
            } else if is_accepted {
                taken.push(Ok(row));
            }
        }
        all_or_problems(taken)
    }
}

/// Plans the rows again, and keeps those whose current value and class are what the card showed.
fn still_as_shown(
    planner: &WritePlanner<'_>,
    card: ProposalId,
    rows: &[&Row],
) -> Result<Vec<PlannedRow>, Error> {
    let mut candidates = Vec::new();
    for &row in rows {
        // A file that is broken now is a fault to report, and does not make the row stale.
        planner.files.parsed(&row.file)?;
        let change = if row.new.is_null() {
            Change::unset(&row.key)
        } else {
            Change::set(&row.key, row.new.clone())
        };
        if let Ok(wanted) = planner.resolve(&change) {
            candidates.push((row, wanted));
        }
    }
    // One row's class may rest on another's, so dropping a stale row means looking again.
    loop {
        let batch: Vec<_> = candidates.iter().map(|(_, wanted)| wanted.clone()).collect();
        let planned: Vec<_> = candidates
            .iter()
            .filter_map(|(row, wanted)| plan_if_fresh(planner, card, row, wanted, &batch))
            .collect();
        if planned.len() == candidates.len() {
            return Ok(planned);
        }
        candidates.retain(|(row, _)| planned.iter().any(|planned| planned.row.key == row.key));
    }
}

fn plan_if_fresh(
    planner: &WritePlanner<'_>,
    card: ProposalId,
    shown: &Row,
    wanted: &WantedRow,
    batch: &[WantedRow],
) -> Option<PlannedRow> {
    // A held edit leaves the value in force as it was, yet the row would write over it unseen.
    let mut known = wanted
        .leaves
        .iter()
        .filter_map(|leaf| planner.config.key(&planner.files.target, &leaf.file, &leaf.key));
    if known.any(|known| known.held.is_some() && known.since > card.0) {
        return None;
    }
    planner.check_related_keys(wanted, batch).ok()?;
    let planned = planner.plan(wanted, batch).ok()?;
    if planned.row.current == shown.current && planned.row.class == shown.class {
        Some(planned)
    } else {
        None
    }
}
