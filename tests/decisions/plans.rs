//! The static prompt, and the way from a plan to building.

use assent_core::policy::Audience;
use assent_core::{Code, DecidePlan, Mode, PlanId, Prompt, SessionId, SetMode};

use crate::history::{History, SubmitPlan, mode, start};

#[test]
fn the_prompt_asks_for_investigation_a_grounded_plan_and_a_handoff_or_else_for_verified_work() {
    let text = Prompt::new(Audience::Root).text;
    let (planning, building) = text
        .split_once("When planning is `plan_only`")
        .unwrap()
        .1
        .split_once("When planning is `implementation_allowed`")
        .unwrap();
    let asks = [
        "read-only investigation first",
        "clarifying questions",
        "grounded",
        "decision-complete",
        "request approval explicitly",
    ];
    assert!(asks.map(|ask| planning.find(ask).unwrap()).is_sorted());
    assert!(building.contains("implement") && building.contains("verify"));
    assert!(
        text.contains("newest tag wins")
            && text.contains("receipt")
            && !text.contains("allow_shell")
    );
    for field in ["writes", "shell", "network", "approvals", "execution", "planning"] {
        assert_eq!(text.matches(&format!("- {field}: ")).count(), 1);
    }
}

#[test]
fn approving_a_plan_moves_the_session_to_build() {
    let mut history = History::new();
    let session = history.given(start().mode("plan")).session();
    let plan = PlanId(history.given(SubmitPlan(session, "Do it.")).seq());
    history.when(DecidePlan::new(plan, true)).then_events(&["plan_decided", "mode_changed"]);
    assert_eq!(history.session(session).mode, Mode::Build);
}

#[test]
fn a_plan_lapses_when_rejected_replaced_or_overtaken_by_a_mode_change() {
    let overtakers: [fn(&mut History, SessionId, PlanId); 4] = [
        |history, _, plan| _ = history.given(DecidePlan::new(plan, false)),
        |history, session, _| _ = history.given(SubmitPlan(session, "Do more.")),
        |history, session, _| {
            history.given(mode(session, "build"));
            history.given(mode(session, "plan"));
        },
        |history, session, _| _ = history.given(SetMode::new(session).profile("full_access")),
    ];
    for overtake in overtakers {
        let mut history = History::new();
        let session = history.given(start().mode("plan")).session();
        let plan = PlanId(history.given(SubmitPlan(session, "Do it.")).seq());
        overtake(&mut history, session, plan);
        history.when(DecidePlan::new(plan, true)).then_refused(Code::Closed);
        assert_eq!(history.session(session).mode, Mode::Plan);
    }
}
