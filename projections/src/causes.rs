//! The events that an event rests on.

use std::collections::BTreeMap;

use assent_core::event::{Cause, Event, Logged};
use assent_core::gate::{Band, Need, Receipt, Ruling};
use assent_core::permissions::effective;
use assent_core::state::State;
use assent_core::{Door, Error, Seq, Target};

use crate::rederive::rejudge;
use crate::snapshot::{FIELDS, origins};

/// How an earlier event bears on a later one, and its position.
pub type Link = (String, Seq);

/// The causes that an event names itself.
pub fn links(logged: &Logged) -> Vec<Link> {
    let link = |relation: &str, seq| vec![(relation.to_owned(), seq)];
    let of_write = |cause: &Cause| match cause {
        Cause::Set | Cause::Install | Cause::Uninstall | Cause::Preset { .. } => vec![],
        Cause::Proposal { proposal } => link("proposed by", proposal.0),
        Cause::Keep { of } => link("confirms", *of),
        Cause::Undo { of } | Cause::Redo { of } => link("reverses", *of),
    };
    match &logged.event {
        Event::ModeChanged(change) => match (change.undoes, change.plan) {
            (Some(of), _) => link("reverses", of),
            // The decision and the change are appended together.
            (None, Some(_)) => link("approved by", Seq(logged.seq.0 - 1)),
            (None, None) if logged.actor.door == Door::Hook => {
                link("follows", Seq(logged.seq.0 - 1))
            }
            (None, None) => vec![],
        },
        Event::PlanDecided(decided) => link("submitted by", decided.plan.0),
        Event::ActionAnswered(answer) => link("asked by", answer.ask),
        Event::ToolRan(ran) => {
            ran.receipt.map(|seq| link("let through by", seq)).unwrap_or_default()
        }
        Event::AnswerRevoked(revoked) => link("takes back", revoked.answer),
        Event::ProposalDecided(closing)
        | Event::ProposalExpired(closing)
        | Event::ProposalCancelled(closing) => link("proposed by", closing.proposal.0),
        Event::RowConfirmed(row) => {
            row.proposal.map(|card| link("proposed by", card.0)).unwrap_or_default()
        }
        Event::WriteBegan(intent) => of_write(&intent.cause),
        Event::SettingsApplied(applied)
        | Event::SettingsUndone(applied)
        | Event::SettingsRedone(applied) => of_write(&applied.cause),
        _ => vec![],
    }
}

/// The event that put each listed rule in force. It follows the state from the first event.
#[derive(Default)]
pub struct RuleOrigins {
    since: Option<Seq>,
    added: BTreeMap<(&'static str, String), Seq>,
}

impl RuleOrigins {
    pub fn follow(&mut self, state: &State) {
        let own = Target::default();
        let since = state.config.targets.get(&own).map(|config| config.since);
        if std::mem::replace(&mut self.since, since) != since {
            let rules = state.config.rules(&own);
            let listed = |list| {
                rules.list(list).into_iter().flatten().map(move |rule| (list, rule.to_owned()))
            };
            let all = ["permissions.allow", "permissions.deny", "permissions.read_only"]
                .into_iter()
                .flat_map(listed);
            self.added = all
                .map(|rule| (self.added.get(&rule).copied().unwrap_or(state.seq), rule))
                .map(|(seq, rule)| (rule, seq))
                .collect();
        }
    }
}

/// The causes that only the state before an event shows: what set each permission that mattered.
pub fn grounds(state: &State, rules: &RuleOrigins, logged: &Logged) -> Result<Vec<Link>, Error> {
    let (id, judged) = match (&logged.event, logged.session) {
        (Event::ActionChecked(receipt), Some(id)) => {
            (id, Some((receipt, rejudge(state, id, receipt)?)))
        }
        (Event::TurnBegan(_) | Event::TagRenewed(_), Some(id)) => (id, None),
        (Event::SessionStarted(started), _) => {
            let from = started
                .fork
                .map(|fork| ("forked from the session of", fork.source))
                .or(started.parent.map(|parent| ("spawned by the session of", parent)));
            return from
                .into_iter()
                .map(|(relation, source)| Ok((relation.into(), state.session(source)?.started)))
                .collect();
        }
        _ => return Ok(vec![]),
    };
    let session = state.session(id)?;
    let (permissions, root) =
        (effective(state, session)?, state.lineage(session)?.pop().unwrap_or(session));
    let can = serde_json::json!(permissions.capabilities);
    let mut links = Vec::new();
    let fields = judged
        .as_ref()
        .map_or(FIELDS.into(), |(receipt, ruling)| fields_that_decided(receipt, ruling));
    if let Some((receipt, Ruling { mut listed, band, .. })) = judged {
        listed.retain(|(list, _)| (band == Band::Denied) == (*list == "permissions.deny"));
        listed.sort();
        listed.dedup();
        links.extend(listed.iter().filter_map(|rule| {
            Some((format!("the rule `{}` was added by", rule.1), *rules.added.get(rule)?))
        }));
        let ended = state.lineage(session)?.into_iter().filter(|member| member.ended);
        links.extend(
            ended.map(|member| ("the session was ended by".to_owned(), member.ended_since)),
        );
        if receipt.needs.iter().any(|need| matches!(need, Need::Child { depth: Some(_), .. })) {
            let depths = state.config.rules(&session.target).given("subagents.max_depth");
            links.extend(depths.map(|given| (format!("{} was set by", given.key), given.since)));
        }
        let answer = receipt.remembered();
        links.extend(answer.map(|seq| ("the remembered answer was given by".to_owned(), seq)));
        if receipt.needs.iter().any(|need| matches!(need, Need::Write(place) if place.forms().any(|path| path.starts_with('/')))) {
            let trusted = state.config.rules(&session.target).given("permissions.trusted_paths").map(|given| given.since);
            links.extend(trusted.map(|since| ("the trusted paths were set by".to_owned(), since)));
        }
    }
    for field in fields {
        let level = can[field].as_str().unwrap_or_default();
        links.extend(origins(&permissions, field).into_iter().map(|origin| {
            (format!("{field}={level} comes from {}, set by", origin.source), origin.since)
        }));
    }
    if links.iter().all(|(_, seq)| *seq != root.mode_since) {
        links.push((format!("the mode {} was set by", root.mode), root.mode_since));
    }
    Ok(links)
}

fn fields_that_decided(receipt: &Receipt, ruling: &Ruling) -> Vec<&'static str> {
    let own = match receipt.needs.get(ruling.decisive).filter(|_| ruling.band <= Band::Out) {
        Some(Need::Write(_))
            if receipt.needs.iter().any(|need| matches!(need, Need::Run { .. })) =>
        {
            &["writes", "shell"][..]
        }
        Some(Need::Write(_) | Need::Mcp(_)) => &["writes"],
        Some(Need::Run { .. }) => &["shell"],
        Some(Need::Network(_)) => &["network"],
        _ => &[],
    };

    own.iter().copied().chain(receipt.question.is_some().then_some("approvals")).collect()
}
