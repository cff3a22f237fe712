//! Everything that the page and the report show of a session.
//!
//! A family's state rests only on its own events and on the config, so no other event is read.

use std::collections::BTreeMap;

use assent_core::base::harmless;
use assent_core::model::{Event, Fork, LoggedEvent, SessionStart, WholeState};
use assent_core::{Code, Error, Seq, SessionId};
use assent_projections::state::fold;
use assent_projections::views::{
    Blame, BlameFold, Cause, Description, KeyFilter, Lane, LaneFold, Mark, Note, RuleOrigins,
    describe, grounds,
};
use assent_store::Head;
use indexmap::IndexSet;
use serde::Serialize;

use super::why::ANSWERED;
use super::{Audit, CauseTree, Indexed};

#[derive(Serialize)]
pub(crate) struct Timeline {
    /// How far the log was read, and the hash there.
    length: Seq,
    head: String,
    /// Why it was read no further.
    #[serde(serialize_with = "as_text")]
    pub(crate) damage: Option<Error>,
    lanes: Vec<Lane>,
    config: Vec<Blame>,
    events: Vec<Entry>,
    /// The events that only a cause leads to.
    cited: Vec<Entry>,
    /// Most receipts have the same words and causes as many others, so entries point into these.
    texts: Vec<String>,
    causes: Vec<Vec<CompactCause>>,
}

fn as_text<S: serde::Serializer>(damage: &Option<Error>, serializer: S) -> Result<S::Ok, S::Error> {
    damage.as_ref().map(ToString::to_string).serialize(serializer)
}

struct Entry {
    seq: Seq,
    millis: i64,
    lane: Option<usize>,
    /// The indexes in `texts` of its kind, actor, mark, summary, note and the note's heading.
    texts: [usize; 6],
    /// An index in `causes`.
    causes: usize,
}

/// As a list, since a long session has a great many.
impl Serialize for Entry {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.seq, self.millis, self.lane, self.texts, self.causes).serialize(serializer)
    }
}

/// A relation, an event, and its own causes.
#[derive(Serialize)]
struct CompactCause(String, Seq, Vec<CompactCause>);

impl Audit {
    /// The events after a position, and the lanes and the config from the start. It ends at any damage.
    pub(crate) fn timeline(&self, session: SessionId, after: Seq) -> Result<Timeline, Error> {
        let indexed = self.indexed()?;
        let family = indexed.activity(session)?.family;
        let mut positions = indexed.positions(Some(family), Event::KINDS, Seq(0))?;
        positions.extend(indexed.positions(None, &BlameFold::KINDS, Seq(0))?);
        positions.sort();
        positions.dedup();

        let mut builder = TimelineBuilder::new(self, session, after);
        for seq in positions {
            match indexed.event(seq).and_then(|logged| builder.take(&indexed, &logged)) {
                Ok(()) => {}
                Err(damage) if !builder.lanes.lanes.is_empty() && damage.code() != Code::Io => {
                    return builder.finish(self.head_at(seq.previous())?, Some(damage));
                }
                Err(error) => return Err(error),
            }
        }
        builder.finish(indexed.head, indexed.damage.clone())
    }
}

struct TimelineBuilder<'a> {
    audit: &'a Audit,
    after: Seq,
    whole: WholeState,
    lanes: LaneFold,
    blame: BlameFold,
    rules: RuleOrigins,
    config: Vec<Blame>,
    events: Vec<Entry>,
    cited: BTreeMap<Seq, Entry>,
    texts: IndexSet<String>,
    cause_lists: IndexSet<Vec<Cause>>,
}

impl<'a> TimelineBuilder<'a> {
    fn new(audit: &'a Audit, session: SessionId, after: Seq) -> Self {
        Self {
            audit,
            after,
            whole: WholeState::default(),
            lanes: LaneFold::new(session),
            blame: BlameFold::new(KeyFilter::any()),
            rules: RuleOrigins::default(),
            config: Vec::new(),
            events: Vec::new(),
            cited: BTreeMap::new(),
            texts: IndexSet::new(),
            cause_lists: IndexSet::new(),
        }
    }

    /// A fork's causes name its source, which is of another family.
    fn add_source_of_fork(&mut self, indexed: &Indexed<'_>, fork: Fork) -> Result<(), Error> {
        let mut then = indexed.past(fork.at)?;
        then.load(fork.source)?;
        let members: Vec<_> = then.whole.sessions.lineage(fork.source)?.members().collect();
        for member in members.into_iter().rev() {
            self.whole.sessions.insert(member.clone());
        }
        Ok(())
    }

    fn take(&mut self, indexed: &Indexed<'_>, logged: &LoggedEvent) -> Result<(), Error> {
        if let Event::SessionStarted(SessionStart { fork: Some(fork), .. }) = logged.event {
            self.add_source_of_fork(indexed, fork)?;
        }
        self.config.extend(self.blame.fold(logged));
        self.rules.follow(&self.whole.state.config);
        if !self.lanes.shows(&self.whole, logged) {
            return fold(&mut self.whole.state, &mut self.whole.sessions, logged);
        }
        let description = describe(logged);
        if logged.seq > self.after {
            self.add_event(logged, &description)?;
        }
        fold(&mut self.whole.state, &mut self.whole.sessions, logged)?;
        self.lanes.fold(&self.whole, logged, &description)
    }

    fn add_event(
        &mut self,
        logged: &LoggedEvent,
        description: &Description<'_>,
    ) -> Result<(), Error> {
        let mut causes = grounds(&self.whole, &self.rules, logged, description)?;
        causes.extend(self.audit.causes_without_state(logged, description)?);
        let (causes, _) = self.cause_lists.insert_full(causes);
        let lane = match logged.event {
            Event::SessionStarted(_) => Some(self.lanes.lanes.len()),
            _ => self.lanes.lane_of(logged),
        };
        let entry = self.entry(logged, description, lane, causes);
        self.events.push(entry);
        if let Event::ActionAnswered(answer) = &logged.event {
            self.add_answer(answer.ask, logged.seq);
        }
        Ok(())
    }

    fn add_answer(&mut self, ask: Seq, answer: Seq) {
        let Some(index) = self.index_of(ask) else { return };
        let entry = &mut self.events[index];
        let mut causes = self.cause_lists[entry.causes].clone();
        causes.push(Cause::new(ANSWERED, answer));
        entry.causes = self.cause_lists.insert_full(causes).0;
    }

    fn index_of(&self, seq: Seq) -> Option<usize> {
        self.events.binary_search_by_key(&seq, |entry| entry.seq).ok()
    }

    fn entry(
        &mut self,
        logged: &LoggedEvent,
        description: &Description<'_>,
        lane: Option<usize>,
        causes: usize,
    ) -> Entry {
        let mark = description.mark.map_or("", Mark::as_str);
        let note = description.note.map_or("", Note::text);
        let heading = description.note.and_then(Note::heading).unwrap_or_default();
        let texts = [
            logged.event.kind(),
            &logged.actor.to_string(),
            mark,
            &description.summary,
            note,
            heading,
        ];
        let texts = texts.map(|text| self.texts.insert_full(harmless(text)).0);
        Entry { seq: logged.seq, millis: logged.at.timestamp_millis(), lane, texts, causes }
    }

    /// Also cites each event that is a cause and has no entry.
    fn compact(&mut self, trees: Vec<CauseTree>) -> Result<Vec<CompactCause>, Error> {
        let mut causes = Vec::new();
        for tree in trees {
            let seq = tree.event.seq;
            if self.index_of(seq).is_none() && !self.cited.contains_key(&seq) {
                let logged = self.audit.logged(seq)?;
                let entry = self.entry(&logged, &describe(&logged), None, 0);
                self.cited.insert(seq, entry);
            }
            causes.push(CompactCause(tree.relation, seq, self.compact(tree.causes)?));
        }
        Ok(causes)
    }

    fn finish(mut self, head: Head, damage: Option<Error>) -> Result<Timeline, Error> {
        let mut causes = Vec::new();
        for direct in std::mem::take(&mut self.cause_lists) {
            let trees = self.audit.explain_all(direct, &mut Default::default(), 0)?;
            causes.push(self.compact(trees)?);
        }
        self.config.retain(|value| self.lanes.concerns(&value.target));
        Ok(Timeline {
            length: Seq(head.seq),
            head: hex::encode(head.hash),
            damage,
            lanes: self.lanes.lanes,
            config: self.config,
            events: self.events,
            cited: self.cited.into_values().collect(),
            texts: self.texts.into_iter().collect(),
            causes,
        })
    }
}
