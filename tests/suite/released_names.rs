//! A program that was written against the first release's names still compiles, and means the same.
//!
//! `cargo semver-checks` cannot follow a re-export from another crate, so this names each of those.
#![allow(deprecated)]

use std::collections::BTreeMap;

#[allow(unused_imports)]
use assent_service::{
    Action, Actor, Altered, Answer, ApplyPreset, Approvals, Ask, Blame, Capabilities, Card,
    CardStatus, Change, Checked, Class, Code, Decide, DecideHeld, DecidePlan, Difference, Door,
    Effect, Error, Execution, ForkSession, Held, ImportSession, Label, Listed, Mismatch, Mode,
    Network, Origin, Outcome, Plan, PlanId, Planning, Problem, Prompt, ProposalId, Propose,
    Remembered, Replayed, RestoreSession, Reverse, Role, Row, Seq, SessionId, SessionKind,
    SessionState, SetMode, SetSettings, Setting, Shape, Shell, Snapshot, Spawn, StartSession,
    Target, Turn, Verdict, Who, Why, Writes, Written, place_tags,
};
use serde_json::Value;

use crate::world::{World, block_on};

#[test]
fn the_earlier_names_stand_for_the_same_types() {
    use assent_service::Shape::OpenAi;
    use assent_service::Who::Person;

    let world = World::new();
    let state =
        block_on(world.person.start_session(StartSession::new(world.path("project")))).unwrap();
    let check = world.person.agent(state.session);
    let Checked { verdict, seq, .. } = block_on(check.check(Action::read("a"))).unwrap();
    assert_eq!(verdict, Verdict::Allow);
    let set = SetSettings::new([Change::set("permissions.shell", "none")]);
    let Written { rows, .. } = block_on(world.person.set(set)).unwrap();
    assert_eq!(rows[0].outcome, Some(Outcome::Applied));
    let held: Vec<Held> = block_on(world.person.status(None)).unwrap().held;
    assert_eq!(held, []);

    let audit = world.audit();
    let Why { event, .. } = audit.why(seq).unwrap();
    assert_eq!(event.kind, "action_checked");
    let Listed { session, .. } = audit.sessions().unwrap()[0];
    assert_eq!(session, state.session);
    let judged = audit
        .what_if(&[], &Target::default(), None, Seq(0), |altered: Altered| panic!("{altered:?}"));
    assert_eq!(judged, Ok(1));
    assert_eq!(Actor { who: Person, door: Door::Cli }.to_string(), "person:cli");
    assert_eq!(place_tags(&[], &[], OpenAi), Ok(vec![]));
}

/// It has only to compile. The first release hid these types' crate from `cargo semver-checks`.
#[allow(dead_code)]
fn the_released_fields_keep_their_types(
    snapshot: Snapshot,
    origin: Origin,
    difference: Difference,
    blame: Blame,
    replayed: Replayed,
    mismatch: Mismatch,
    altered: Altered,
) {
    let Snapshot { session, position, origins, config, held, proposals, .. } = snapshot;
    let _: (Option<SessionState>, Seq, Vec<Held>, Vec<Card>) = (session, position, held, proposals);
    let _: BTreeMap<String, Vec<Origin>> = origins;
    let _: BTreeMap<Target, BTreeMap<String, Value>> = config;
    let _: (Vec<Ask>, Option<Plan>) = (snapshot.asks, snapshot.plan);
    let _: (Vec<Remembered>, Vec<SessionState>) = (snapshot.remembered, snapshot.children);
    let _: Option<SessionId> = snapshot.inherited_from;
    let _: (String, Seq) = (origin.source, origin.since);
    let _: (String, Value, Value) = (difference.what, difference.before, difference.after);
    let _: [String; 5] = [blame.at, blame.actor, blame.kind, blame.key, blame.how];
    let _: (Seq, Target, Value, bool) = (blame.seq, blame.target, blame.value, blame.held);
    let _: [u64; 4] = [replayed.events, replayed.tags, replayed.verdicts, replayed.undecidable];
    let _: Option<Mismatch> = replayed.difference;
    let _: (Seq, String, String) = (mismatch.seq, mismatch.recorded, mismatch.derived);
    let _: (Seq, SessionId, String) = (altered.seq, altered.session, altered.action);
    let _: (Verdict, Option<Verdict>, Option<String>) = (altered.was, altered.would, altered.rule);
}
