//! Everything that the page and the report show of a session, from one pass over the log.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::ops::ControlFlow::Continue;

use assent_core::event::{Event, Logged};
use assent_core::secrets::harmless;
use assent_core::{Code, Error, Seq, SessionId, unknown_session};
use assent_projections::{
    Blame, BlameFold, KeyFilter, Lane, LaneFold, Link, RuleOrigins, grounds, mark, summary,
};
use serde::Serialize;

use super::Audit;

#[derive(Serialize)]
pub(crate) struct Timeline {
    /// How far the log was read, and the hash there.
    length: Seq,
    head: String,
    /// Why it was read no further.
    damage: Option<String>,
    lanes: Vec<Lane>,
    config: Vec<Blame>,
    events: Vec<Entry>,
    /// The events that only a cause leads to.
    cited: Vec<Entry>,
    /// Most receipts have the same words and causes as many others, so entries point into these.
    texts: Vec<String>,
    causes: Vec<Vec<Cause>>,
}

/// Position, milliseconds and lane; the places of kind, actor, mark, summary and note in `texts`; and in `causes`.
type Entry = (Seq, i64, Option<usize>, [usize; 5], usize);

#[derive(Serialize)]
struct Cause(String, Seq, Vec<Cause>);

/// Distinct values in the order of their first use.
struct Table<T>(HashMap<T, usize>);

impl<T: Eq + Hash> Table<T> {
    fn place(&mut self, value: T) -> usize {
        let next = self.0.len();
        *self.0.entry(value).or_insert(next)
    }

    fn into_list(self) -> Vec<T> {
        self.0
            .into_iter()
            .map(|(value, place)| (place, value))
            .collect::<BTreeMap<_, _>>()
            .into_values()
            .collect()
    }
}

fn entry(texts: &mut Table<String>, logged: &Logged, lane: Option<usize>, causes: usize) -> Entry {
    let note = match &logged.event {
        Event::ActionChecked(receipt) => receipt.reason.as_str(),
        Event::ProposalMade(proposal) => proposal.reason.as_str(),
        Event::PlanSubmitted(plan) => plan.text.as_str(),
        _ => "",
    };
    let (event, actor) = (&logged.event, logged.actor.to_string());
    let words = [event.kind(), &actor, mark(event).unwrap_or_default(), &summary(event), note];
    (
        logged.seq,
        logged.at.timestamp_millis(),
        lane,
        words.map(|text| texts.place(harmless(text))),
        causes,
    )
}

impl Audit {
    /// The events after a position, and the lanes and the config from the start. It ends at any damage.
    pub(crate) fn timeline(&self, session: SessionId, after: Seq) -> Result<Timeline, Error> {
        let (mut lanes, mut blame, mut rules) =
            (LaneFold::new(session), BlameFold::new(KeyFilter::any()), RuleOrigins::default());
        let (mut texts, mut direct) = (Table(HashMap::new()), Table::<Vec<Link>>(HashMap::new()));
        let (mut events, mut config, mut shown) = (Vec::<Entry>::new(), Vec::new(), None::<Logged>);
        let mut answers = Vec::new();
        let (mut head, mut state) = Default::default();
        let walked = self.advance(&mut head, &mut state, None, |state, logged| {
            // The lanes need the state after an event, which is the one before the next.
            shown.take().map_or(Ok(()), |earlier| lanes.fold(state, &earlier))?;
            config.extend(blame.fold(logged));
            rules.follow(state);
            if !lanes.shows(state, logged) {
                return Ok(Continue(()));
            }
            if logged.seq > after {
                let starts =
                    matches!(logged.event, Event::SessionStarted(_)).then_some(lanes.lanes.len());
                let causes =
                    direct.place(self.direct_causes(logged, grounds(state, &rules, logged)?)?);
                events.push(entry(&mut texts, logged, starts.or(lanes.lane_of(logged)), causes));
            }
            if let Event::ActionAnswered(answer) = &logged.event {
                answers.push((answer.ask, logged.seq));
            }
            shown = Some(logged.clone());
            Ok(Continue(()))
        });
        shown
            .filter(|last| last.seq == state.seq)
            .map_or(Ok(()), |last| lanes.fold(&state, &last))?;
        let damage = match walked {
            Err(error) if error.code() == Code::Io || lanes.lanes.is_empty() => return Err(error),
            Ok(()) if lanes.lanes.is_empty() => return Err(unknown_session(session)),
            walked => walked.err().map(|error| error.to_string()),
        };
        config.retain(|value| lanes.concerns(&value.target));

        let mut direct = direct.into_list();
        for (ask, answer) in answers {
            if let Ok(at) = events.binary_search_by_key(&ask, |entry| entry.0) {
                direct.push(
                    [&direct[events[at].4][..], &[(super::why::ANSWERED.into(), answer)]].concat(),
                );
                events[at].4 = direct.len() - 1;
            }
        }
        let mut cited = BTreeMap::new();
        let mut cite = |seq: Seq| {
            if events.binary_search_by_key(&seq, |entry| entry.0).is_err()
                && !cited.contains_key(&seq)
            {
                cited.insert(seq, entry(&mut texts, &self.logged(seq)?, None, 0));
            }
            Ok(())
        };
        let causes = direct
            .into_iter()
            .map(|links| compact(self.explain_all(links, &mut Default::default(), 0)?, &mut cite));
        let causes = causes.collect::<Result<_, Error>>()?;
        Ok(Timeline {
            length: state.seq,
            head: hex::encode(head.hash),
            damage,
            lanes: lanes.lanes,
            config,
            events,
            cited: cited.into_values().collect(),
            texts: texts.into_list(),
            causes,
        })
    }
}

fn compact(
    causes: Vec<super::Why>,
    cite: &mut impl FnMut(Seq) -> Result<(), Error>,
) -> Result<Vec<Cause>, Error> {
    let one = |why: super::Why| {
        cite(why.event.seq)?;
        Ok(Cause(why.relation, why.event.seq, compact(why.causes, cite)?))
    };
    causes.into_iter().map(one).collect()
}
