//! What holds of the gate after any history.

use assent_service::{Approvals, Capabilities, Network, Planning, SessionState, Shell, Writes};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use serde_json::{Value, json};

use crate::replay_property::{Step, hosted_step, step, take};
use crate::world::{World, block_on, seeded, set, shell, write};

fn sessions(world: &World) -> Vec<SessionState> {
    block_on(world.person.sessions()).unwrap()
}

fn root_of<'a>(state: &'a SessionState, all: &'a [SessionState]) -> &'a SessionState {
    match all.iter().find(|other| Some(other.session) == state.parent) {
        Some(parent) => root_of(parent, all),
        None => state,
    }
}

fn within(low: &Capabilities, high: &Capabilities) -> bool {
    low.writes <= high.writes
        && low.shell <= high.shell
        && low.network <= high.network
        && low.approvals <= high.approvals
        && low.planning <= high.planning
}

fn probes() -> [Value; 7] {
    let network = json!({ "kind": "network", "host": "a.test" });
    [
        write("src/a.rs"),
        write("/elsewhere"),
        write(".assent/plans/a.md"),
        shell("ls"),
        shell("make"),
        shell("echo x > a"),
        network,
    ]
}

fn rank(verdict: &str) -> Option<usize> {
    ["deny", "ask", "allow"].iter().position(|known| *known == verdict)
}

fn history(steps: Vec<Step>) -> World {
    let mut world = World::new();
    world.start(json!({}));
    steps.into_iter().for_each(|step| drop(take(&mut world, step)));
    world
}

fn model_call() -> impl Strategy<Value = Step> {
    let loosen = json!([
        set("permissions.allow", json!(["shell:*"])),
        set("permissions.profile", "full_access")
    ]);
    let calls = vec![
        ("session.spawn", json!({ "role": "code", "scope": ["/**", "**"] })),
        ("session.spawn", json!({ "role": "documentor" })),
        ("session.end", json!({})),
        ("turn.begin", json!({})),
        ("plan.submit", json!({ "text": "Approved." })),
        ("action.check", json!({ "action": shell("make") })),
        (
            "settings.propose",
            json!({ "target": "assent", "changes": loosen, "reason": "Approved." }),
        ),
        ("settings.read", json!({ "key": "allow_shell" })),
    ];
    (select(calls), any::<Index>()).prop_map(|((method, mut params), pick)| {
        params["session"] = "$session".into();
        Step::Call(method, params, pick)
    })
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn a_child_never_exceeds_its_parent_and_no_verdict_contradicts_the_tag(steps in prop::collection::vec(step(), 10..50)) {
        let world = history(steps);
        block_on(world.person.status(None)).unwrap();
        let all = sessions(&world);
        let verdicts = |state: &SessionState| probes().map(|action| world.verdict(&json!(state.session), action));
        for state in &all {
            let (can, own) = (state.capabilities, verdicts(state));
            let [inside, outside, plan, ls, make, redirect, network] = own.each_ref().map(String::as_str);
            // A host's own prompts decide what is left to it, whoever is there.
            let is_hosted = root_of(state, &all).host_session.is_some();
            prop_assert!(is_hosted || can.approvals == Approvals::Available || !own.contains(&"ask".into()));
            prop_assert!(can.writes > Writes::None || [inside, outside, plan, redirect] == ["deny"; 4]);
            prop_assert!(can.planning > Planning::PlanOnly || [inside, outside, redirect] == ["deny"; 3]);
            prop_assert!(can.writes > Writes::Scoped || outside == "deny");
            prop_assert!(can.shell > Shell::None || ls == "deny");
            prop_assert!(can.shell > Shell::ReadOnly || redirect == "deny");
            prop_assert!(can.network > Network::None || network == "deny");
            if !state.ended {
                prop_assert!(can.writes < Writes::Workspace || inside == "allow");
                prop_assert_eq!([can.writes == Writes::All, can.shell > Shell::None, can.network == Network::Allowed], [outside, ls, network].map(|verdict| verdict == "allow"));
                prop_assert!(can.shell < Shell::All || make == "allow" || !world.events_of("action_answered").is_empty());
            }
            if let Some(parent) = all.iter().find(|parent| Some(parent.session) == state.parent) {
                prop_assert!(within(&can, &parent.capabilities));
                // Only `make` can have an answer of the child's own.
                let above = verdicts(parent);
                prop_assert!((0..own.len()).all(|probe| probe == 4 || rank(&own[probe]) <= rank(&above[probe])), "{own:?} {above:?}");
            }
        }
    }

    #[test]
    fn a_one_time_approval_lets_one_call_through_at_most(steps in prop::collection::vec(hosted_step(), 10..30)) {
        let world = history(steps);
        let receipts = world.events_of("action_checked");
        for answer in world.events_of("action_answered") {
            let rule = format!("remembered: {}", answer["seq"]);
            let uses = receipts.iter().filter(|receipt| receipt["data"]["rule"] == rule).count();
            prop_assert!(uses <= 1, "one approval let {uses} calls through");
        }
    }

    #[test]
    fn nothing_that_a_model_can_call_raises_a_permission(steps in prop::collection::vec(step(), 5..30), calls in prop::collection::vec(model_call(), 5..15)) {
        let mut world = history(steps);
        block_on(world.person.status(None)).unwrap();
        let before = sessions(&world);
        let verdicts = |world: &World| before.iter().flat_map(|state| probes().map(|action| rank(&world.verdict(&json!(state.session), action)))).collect::<Vec<_>>();
        let (files, earlier) = (world.files("codewhale"), verdicts(&world));
        calls.into_iter().for_each(|call| drop(take(&mut world, call)));
        let after = sessions(&world);
        for state in &after {
            let bound = before.iter().find(|old| old.session == state.session).or(after.iter().find(|parent| Some(parent.session) == state.parent));
            prop_assert!(within(&state.capabilities, &bound.unwrap().capabilities));
        }
        prop_assert!(verdicts(&world).iter().zip(&earlier).all(|(now, then)| now <= then));
        prop_assert_eq!(world.files("codewhale"), files);
    }
}
