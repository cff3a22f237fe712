//! A model's proposal, and the person's answer to its card.

use assent_core::Outcome::{Applied, Rejected, Stale};
use assent_core::model::Event;
use assent_core::view::pending_cards;
use assent_core::{Change, Class, Code, Decide, ProposalId, Propose};
use serde_json::json;

use crate::history::{
    CODEWHALE_CONFIG, CODEWHALE_SETTINGS, History, ProposeIn, keys, propose, start,
};

const SAMPLE: &str = "allow_shell = false\nreasoning_effort = 'low'\n";

/// A card of an ordinary, an elevating and a handoff row, in a session with full access.
fn with_card() -> (History, ProposalId) {
    let mut history = History::with_file(CODEWHALE_CONFIG, SAMPLE);
    let session = history.given(start().mode("yolo")).session();
    let changes = [
        Change::set("effort", "High"),
        Change::set("shell", "on"),
        Change::set("base_url", "https://example.com"),
    ];
    let card = history.given(propose(session, changes)).card();
    (history, card)
}

#[test]
fn apply_all_leaves_out_elevating_rows_even_under_full_access() {
    let (mut history, card) = with_card();
    history.when(Decide::new(card).apply_all(true)).then_outcomes(&[Applied, Rejected, Rejected]);
    assert_eq!(
        history.file(CODEWHALE_CONFIG),
        Some("allow_shell = false\nreasoning_effort = 'high'\n")
    );
    history.when(Decide::new(card).confirm(keys(["allow_shell"]))).then_refused(Code::Closed);
}

#[test]
fn a_row_whose_value_has_changed_is_stale() {
    let (mut history, card) = with_card();
    history.edit(CODEWHALE_CONFIG, SAMPLE.replace("'low'", "'max'"));
    let answer = Decide::new(card).apply_all(true).confirm(keys(["allow_shell"]));
    history.when(answer).then_outcomes(&[Stale, Applied, Rejected]);
    assert_eq!(
        history.file(CODEWHALE_CONFIG),
        Some("allow_shell = true\nreasoning_effort = 'max'\n")
    );
}

#[test]
fn a_row_whose_class_has_changed_is_stale() {
    let mut history =
        History::with_file(CODEWHALE_CONFIG, "profiles.a.approval_policy = 'on-request'\n");
    let session = history.given(start()).session();
    let proposed = history.given(propose(session, [Change::unset("profiles.a.approval_policy")]));
    assert_eq!(proposed.rows()[0].class, Class::Ordinary);
    history.edit(CODEWHALE_SETTINGS, "permission_posture = 'full-access'\n");
    history.when(Decide::new(proposed.card()).apply_all(true)).then_outcomes(&[Stale]);
}

#[test]
fn one_bad_row_refuses_the_whole_and_each_problem_is_listed() {
    let mut history = History::new();
    let session = history.given(start()).session();
    let changes = [
        Change::set("theme", "dark"),
        Change::set("show_thinkng", true),
        Change::set("subagents.max_depth", 9),
        Change::set("api_key", "x"),
        Change::set("THEME", "b"),
    ];
    let refusal = history.when(propose(session, changes)).then_refused(Code::UnknownKey);
    let codes: Vec<_> = refusal.problems().iter().map(|problem| problem.code).collect();
    assert_eq!(codes, [Code::UnknownKey, Code::InvalidValue, Code::Secret, Code::InvalidValue]);
    assert_eq!(refusal.problems()[0].nearest.as_deref(), Some("show_thinking"));
    let recorded = json!(history.events_of("proposal_refused")[0].event);
    assert_eq!(
        recorded["problems"][1],
        json!({ "key": "subagents.max_depth", "code": "invalid_value" })
    );
    assert_eq!(pending_cards(history.state()).count(), 0);
}

#[test]
fn a_proposal_past_a_limit_is_refused_by_that_limits_name() {
    let mut history = History::new();
    let session = history.given(start()).session();
    let of_size = |rows: usize, characters: usize| {
        let changes = (0..rows).map(|n| Change::set(format!("providers.p{n}.model"), "m"));
        ProposeIn(session, Propose::new(changes.collect::<Vec<_>>(), "é".repeat(characters)))
    };
    for (proposal, limit) in [(of_size(51, 0), "50 rows"), (of_size(1, 4_001), "4000 characters")] {
        assert!(history.when(proposal).then_refused(Code::TooLarge).to_string().contains(limit));
    }
    history.when(of_size(50, 4_000)).then_events(&["proposal_made"]);
}

#[test]
fn a_reason_cannot_steer_the_terminal() {
    let mut history = History::new();
    let session = history.given(start()).session();
    let proposal = Propose::new([Change::set("theme", "a")], "ok\u{1b}[2J\u{202e}\r");
    let proposed = history.when(ProposeIn(session, proposal));
    let Event::ProposalMade(made) = &proposed.last().event else { panic!("no card") };
    assert_eq!(made.reason.as_str(), r"ok\u{1b}[2J\u{202e}\u{d}");
}
