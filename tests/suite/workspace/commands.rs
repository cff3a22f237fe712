//! `changes`, `undo`, `redo`, `checkout` and `gc`, as a person types them.

use serde_json::{Value, json};

use super::{Project, tree};

fn after_two_turns() -> Project {
    let project = Project::after("mkdir src; seq 9 >src/app; echo KEY=1 >.env; mkdir node_modules");
    project.turn("seq 2 9 >src/app; echo new >notes");
    project.turn("rm .env");
    project
}

#[test]
fn changes_and_undo_read_well() {
    let project = after_two_turns();
    project.sh("echo mine >>src/app");
    let mut shown = String::new();
    for line in [
        "changes",
        "log --kind files_changed",
        "why 12",
        "undo",
        "undo --yes",
        "undo --dry-run",
        "undo --yes src",
        "changes",
        "redo --yes",
        "undo --turn 7",
        "undo ../elsewhere",
    ] {
        let (status, output, error) = project.world.run(line);
        shown += &format!("$ assent {line}  [{status}]\n{output}{error}\n");
    }
    insta::assert_snapshot!(shown);
    let undo = &project.world.events_of("files_undone")[0]["seq"];
    let causes = project.world.run(&format!("why {undo}")).1;
    assert!(causes.contains("reverses") && causes.contains("shell rm .env"), "{causes}");
}

#[test]
fn changes_as_json_has_each_path_with_its_turn_and_receipt() {
    let project = after_two_turns();
    let listed: Value =
        serde_json::from_str(&project.world.run("changes --json --turn 2").1).unwrap();
    let receipt = &project.world.events_of("action_checked")[1]["seq"];
    let fields = ["path", "change", "turn", "seq"].map(|field| &listed["changes"][0][field]);
    assert_eq!(json!(fields), json!([".env", "deleted", 2, receipt]));
    assert_eq!(listed["uncovered"][0]["reason"], "dependencies");
}

#[test]
fn undo_shows_its_plan_and_writes_only_after_a_yes() {
    let project = after_two_turns();
    let (status, shown) = project.world.converse("undo", &[("Undo these changes? [y/N]", "")]);
    assert!(status == 1 && shown.contains("bring back  .env"), "{shown}");
    assert!(!project.world.path("project/.env").exists());
    assert_eq!(project.world.converse("undo", &[("[y/N]", "y")]).0, 0);
    assert_eq!(project.world.read("project/.env"), "KEY=1\n");
}

#[test]
fn a_conflict_stops_yes_and_at_a_terminal_the_person_may_go_on_without_the_file() {
    let project = after_two_turns();
    project.sh("echo mine >>notes");
    let before = project.tree();
    let (status, _, error) = project.world.run("undo --all --yes");
    assert!(status == 1 && error.contains("notes: ") && error.contains("--skip-conflicts"));
    assert_eq!(project.tree(), before);

    let question = "Go on without the 1 file that conflicts? [y/N]";
    assert_eq!(project.world.converse("undo --all", &[(question, "y")]).0, 0);
    assert_eq!(project.sh("cat notes .env; head -n 1 src/app"), "new\nmine\nKEY=1\n1\n");
}

#[test]
fn a_path_is_from_the_current_folder() {
    let project = after_two_turns();
    let mut command = project.world.command("undo --yes app ../.env --all");
    assert!(
        command.current_dir(project.world.path("project/src")).output().unwrap().status.success()
    );
    assert_eq!(project.changes(), ["notes: added"]);
}

#[test]
fn checkout_copies_the_files_as_they_were_before_a_call_and_overwrites_nothing() {
    let project = Project::after("mkdir -p src empty; echo 1 >src/a; ln -s src link");
    project.turn("echo 2 >src/a");
    let (before, receipt) = (project.tree(), project.turn("rm -r src link"));
    let (after, line) = (project.tree(), format!("checkout --at {receipt} --into ../then"));

    assert_eq!(project.world.run(&line).0, 0);
    assert_eq!((tree(&project.world.path("then")), project.tree()), (before, after));
    assert!(project.world.run(&line).2.contains("not a new or empty folder"));
    assert_eq!(project.world.run("checkout --at 1 --into ../never").0, 1);
    assert!(!project.world.path("never").exists());
}

#[test]
fn a_person_who_has_started_the_agent_again_is_pointed_to_the_session_before() {
    let project = after_two_turns();
    project.world.start(json!({}));
    let earlier = &project.session.as_str().unwrap()[..8];
    for line in ["changes", "undo --yes"] {
        let error = project.world.run(line).2;
        assert!(error.contains(&format!("--session {earlier}")), "{error}");
    }
}

#[test]
fn a_files_name_stays_text_on_the_terminal() {
    let project = Project::after("");
    project.turn(r#"printf '\033[2Jx\n' >"$(printf 'a\033[2J\nb')""#);
    for line in ["changes", "undo --dry-run", "log", "show"] {
        let shown = project.world.converse(line, &[]).1;
        assert!(!shown.contains("\u{1b}[2J") && !shown.contains("\nb"), "{line}: {shown}");
    }
    assert!(!project.world.converse("changes --patch", &[]).1.contains("\u{1b}[2J"));
}
