//! A program that was written against the first release's names still compiles, and means the same.
//!
//! `cargo semver-checks` cannot follow a re-export from another crate, so this names each of those.
#![allow(deprecated)]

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
