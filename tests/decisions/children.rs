//! What a child may do, and who may set one to work.

use assent_core::Role::{Code as Coder, Documentor, Explore, Research, Review, Worker};
use assent_core::Verdict::{Allow, Deny};
use assent_core::model::Event;
use assent_core::{Code, Spawn};

use crate::history::{
    ASSENT_CONFIG, CODEWHALE_CONFIG, Check, FollowUp, History, SpawnChild, codewhale, keys, mode,
    set_confirmed, shell, spawn, start, write,
};

#[test]
fn each_role_has_its_limits_under_a_parent_with_full_access() {
    let mut history = History::new();
    let parent = history.given(start().mode("yolo")).session();
    for (role, verdicts) in [
        (Coder, [Allow, Allow, Allow, Allow]),
        (Worker, [Allow, Allow, Allow, Allow]),
        (Documentor, [Deny, Allow, Allow, Deny]),
        (Explore, [Deny, Deny, Allow, Deny]),
        (Review, [Deny, Deny, Allow, Deny]),
        (Research, [Deny, Deny, Deny, Deny]),
    ] {
        let child = history.given(spawn(parent, role)).session();
        let actions = [write("src/a.rs"), write("docs/a.md"), shell("ls"), shell("make")];
        assert_eq!(actions.map(|action| history.verdict(child, action)), verdicts, "{role}");
    }
}

#[test]
fn a_grandchild_keeps_its_parents_limits() {
    let mut history = History::new();
    let root = history.given(start().mode("yolo")).session();
    let explorer = history.given(spawn(root, Explore)).session();
    let coder = history.given(spawn(explorer, Coder)).session();
    history.when(Check(coder, write("a"))).then_verdict(Deny);
}

#[test]
fn a_write_must_pass_the_scope_of_each_ancestor() {
    let mut history = History::new();
    let parent = history.given(start().scope(keys(["src/**"]))).session();
    let child = history.state_after(SpawnChild(parent, Spawn::new(Coder).scope(keys(["**/*.rs"]))));
    assert!(child.tag.contains(r#"write_paths="**/*.rs|src/**""#));
    for (path, verdict) in [("src/a.rs", Allow), ("src/a.md", Deny), ("b.rs", Deny)] {
        history.when(Check(child.session, write(path))).then_verdict(verdict);
    }
}

#[test]
fn in_plan_a_role_that_changes_files_is_neither_spawned_nor_followed_up() {
    let mut history = History::new();
    let parent = history.given(start()).session();
    let coder = history.given(spawn(parent, Coder)).session();
    let explorer = history.given(spawn(parent, Explore)).session();
    history.given(mode(parent, "plan"));
    for role in [Coder, Worker, Documentor] {
        history.when(spawn(parent, role)).then_refused(Code::Denied);
        history.when(spawn(explorer, role)).then_refused(Code::Denied);
    }
    history.when(FollowUp(parent, coder)).then_refused(Code::Denied);
    assert_eq!(history.events_of("action_checked").len(), 7);
    assert_eq!(history.when(FollowUp(parent, explorer)).session(), explorer);
    history.when(FollowUp(coder, explorer)).then_refused(Code::Denied);
}

#[test]
fn a_childs_model_comes_from_the_settings() {
    let mut history = History::with_file(
        ASSENT_CONFIG,
        "[subagents]\ndefault_model = 'small'\nmodels.review = 'careful'\n",
    );
    history.edit(CODEWHALE_CONFIG, "subagents.scout_model = 'quick'\n");
    let parent = history.given(start()).session();
    for (role, model) in [(Coder, "small"), (Review, "careful"), (Explore, "quick")] {
        let spawned = history.when(spawn(parent, role));
        let Event::SessionStarted(start) = &spawned.last().event else {
            panic!("no child started")
        };
        assert_eq!(start.model.as_deref(), Some(model));
    }
}

#[test]
fn the_settings_bound_how_deep_children_go() {
    let mut history = History::with_file(ASSENT_CONFIG, "subagents.max_depth = 2\n");
    let parent = history.given(start()).session();
    let child = history.given(spawn(parent, Coder)).session();
    let grandchild = history.given(spawn(child, Coder)).session();
    history.when(spawn(grandchild, Explore)).then_refused(Code::Denied);
    history.given(set_confirmed(codewhale(), "subagents.enabled", false));
    history.when(spawn(parent, Explore)).then_refused(Code::Denied);
}
