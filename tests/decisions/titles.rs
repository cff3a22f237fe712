//! What becomes a turn's title, and what begins a turn at all.

use assent_core::decide::hooks::{HookEvent, HookRequest, SubAgent};
use assent_core::model::Event;

use crate::history::{ASSENT_CONFIG, FakeHost, History, hook_request, start};

fn title(history: &History, prompt: &str) -> Option<String> {
    history.title_of(prompt).map(|title| title.text.to_string())
}

fn prompt(text: &str) -> HookRequest {
    HookRequest { prompt: Some(text.into()), ..hook_request(HookEvent::Prompt) }
}

#[test]
fn a_title_is_the_first_line_however_the_prompt_was_typed() {
    let history = History::new();
    for typed in ["Fix it", "Fix it\nand more", "\u{feff}\r\n  Fix it \r\nand more", "Fix it\rmore"]
    {
        assert_eq!(title(&history, typed).as_deref(), Some("Fix it"), "{typed:?}");
    }
    assert_eq!(title(&history, " \n\t"), None);
    assert_eq!(title(&history, "a\x1b[2J").as_deref(), Some("a\\u{1b}[2J"));
}

#[test]
fn a_title_is_cut_by_characters_and_masked_across_the_cut() {
    let history = History::new();
    assert_eq!(title(&history, &"é".repeat(200)), Some("é".repeat(80) + "…"));
    let token = format!("ghp_{}", "a1B2".repeat(9));
    let cut = title(&history, &format!("{} {token}", "x".repeat(70))).unwrap();
    assert!(cut.contains("[masked]") && !cut.contains("ghp_a1"), "{cut}");
}

#[test]
fn there_are_none_while_titles_are_off() {
    let mut history = History::with_file(ASSENT_CONFIG, "audit.titles = false");
    history.given(start());
    assert_eq!(title(&history, "Fix it"), None);
}

#[test]
fn only_the_persons_prompt_gives_a_title() {
    let (mut history, host) = (History::new(), FakeHost::new());
    history.hook(&host, prompt("Fix it"));
    let sub_agent = Some(SubAgent { id: "a".into(), role: None, parent: None });
    history.hook(&host, HookRequest { sub_agent, ..prompt("A model's words") });
    let has_title = |logged: &&assent_core::model::LoggedEvent| matches!(&logged.event, Event::TurnBegan(start) if start.title.is_some());
    assert_eq!(
        history.events_of("turn_began").iter().map(has_title).collect::<Vec<_>>(),
        [true, false]
    );
}

#[test]
fn word_that_a_sub_agent_has_finished_opens_the_same_turn_again() {
    let (mut history, host) = (History::new(), FakeHost::new());
    history.hook(&host, prompt("Fix it"));
    history.hook(&host, hook_request(HookEvent::TurnEnded));
    history.hook(&host, hook_request(HookEvent::Notified));
    assert_eq!(history.session(host.session()).turn, 1);
    assert_eq!(history.events_of("turn_began").len(), 2);
}
