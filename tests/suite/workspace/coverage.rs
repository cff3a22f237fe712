//! Which files are covered, and that each kind comes back exactly.

use serde_json::json;

use super::{Project, pairs, sh, tree};
use crate::world::{World, set, shell};

#[test]
fn every_kind_of_file_comes_back_exactly_and_can_be_redone() {
    let project = Project::after(
        r#"printf '.env\ndata/\n' >.gitignore; echo KEY=1 >.env; chmod 600 .env
        mkdir -p data empty/inner locked; printf '\0\1\2' >data/blob; printf 'a\r\nb' >crlf
        echo x >run; chmod 755 run; echo x >locked/file; chmod 555 locked
        ln -s run link; ln -s /nowhere dangling; ln -s data folder_link; : >nothing
        echo x >"$(printf 'caf\351')"; echo x >'two
lines'; echo x >was_file; mkdir was_folder; echo x >was_folder/file"#,
    );
    let before = project.tree();
    project.turn(
        "chmod 755 locked; rm -r .env data empty locked nothing caf* two*; find . -type l -delete
        chmod 644 run; rm crlf; ln -s run crlf; mkdir -p made/empty
        rm -r was_*; cp -r made was_file; echo y >was_folder",
    );
    let after = project.tree();
    assert!(project.changes().contains(&r"caf\xe9: deleted".to_owned()));

    project.undo();
    assert_eq!(project.tree(), before);
    project.call("files.redo", json!({}));
    assert_eq!(project.tree(), after);
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_is_seen() {
    let project = Project::after("echo old >a; touch -t 202001010000 a; sleep 0.1");
    project.turn("echo new >a; touch -t 202001010000 a");
    assert_eq!(project.changes(), ["a: modified"]);
}

#[test]
fn the_repository_above_the_workspace_is_covered_with_nested_ones_and_git_is_never_written() {
    let mut project = Project::after(
        "git init -q -b main; mkdir -p app nested; echo 1 >top; git add .; git commit -qm one
        git -C nested init -q; echo 1 >nested/file",
    );
    let workspace = project.world.path("project/app");
    project.session =
        project.world.start(json!({ "workspace": workspace, "profile": "full_access" }));
    let commit = project.sh("git rev-parse HEAD");
    project.turn("git checkout -qb other; echo 2 >top; git commit -qam two; rm nested/file");
    assert_eq!(project.changes(), ["nested/file: deleted", "top: modified"]);

    let git = tree(&project.world.path("project/.git"));
    let undone = project.undo();
    assert_eq!(tree(&project.world.path("project/.git")), git);
    assert_eq!(project.sh("cat top nested/file"), "1\n1\n");
    assert_eq!(pairs(&undone["uncovered"], "reason"), ["nested/.git: git"]);

    for command in undone["git"].as_array().unwrap() {
        project.sh(command.as_str().unwrap());
    }
    let standing = project.sh("git branch --show-current; git rev-parse HEAD; git status -s -uno");
    assert_eq!(standing, format!("main\n{commit}"));
}

#[test]
fn what_is_left_out_is_named_and_never_touched() {
    let project = Project::after(
        "mkdir node_modules build dist logs; echo dist >.gitignore; mkfifo pipe
        for folder in node_modules build dist logs; do echo x >$folder/file; done",
    );
    project.world.apply("assent", set("files.exclude", json!(["logs/"])));
    project.world.apply("assent", set("files.max_file_mb", 1));
    project.turn("rm */file; head -c 1048577 /dev/zero >large; mkdir .venv; echo x >.venv/file");

    assert_eq!(project.changes(), ["build/file: deleted"]);
    assert_eq!(
        project.uncovered(),
        [
            ".venv: dependencies",
            "large: too_large",
            "dist: dependencies",
            "logs: excluded",
            "node_modules: dependencies",
            "pipe: special"
        ]
    );
    assert_eq!(pairs(&project.undo()["uncovered"], "reason"), project.uncovered());
    assert_eq!(project.sh("ls */file .venv/file large"), ".venv/file\nbuild/file\nlarge\n");
}

#[test]
fn a_repositorys_own_data_is_left_out_under_any_name() {
    let project = Project::after("git init -q");
    project.turn("cp -r .git git.bak; git init -q --bare remote; mkdir .hg; touch .hg/store a");
    assert_eq!(project.changes(), ["a: added"]);
    assert_eq!(project.uncovered(), [".hg: git", "git.bak: git", "remote: git"]);
}

#[test]
fn the_work_of_a_session_in_a_nested_repository_is_not_laid_to_the_outer_ones_call() {
    let project = Project::after("git init -q; git init -q inner");
    let (world, outer) = (&project.world, project.session.clone());
    let start = json!({ "workspace": world.path("project/inner"), "profile": "full_access" });
    let inner = world.start(start);
    world.turn(&outer);
    world.turn(&inner);
    let calls = [&outer, &inner].map(|session| (session, world.check(session, shell("make"))));
    project.sh("touch inner/theirs");
    for (session, checked) in calls.iter().rev() {
        world.call("action.done", json!({ "session": session, "seq": checked["seq"] }));
    }
    let changes = &project.call("files.changes", json!({}))["changes"];
    assert_eq!(pairs(changes, "during"), ["inner/theirs: overlap"]);
}

#[test]
fn a_build_folder_can_be_taken_in() {
    let project = Project::after("mkdir dist; echo dist >.gitignore; echo x >dist/file");
    project.world.apply("assent", set("files.exclude", json!(["!dist"])));
    project.turn("rm -r dist");
    assert_eq!(project.changes(), ["dist/file: deleted"]);
}

#[test]
fn a_protected_path_in_the_root_is_never_read() {
    let world = World::new();
    let session = world.start(json!({ "workspace": world.root }));
    world.turn(&session);
    let listed = world.call("files.changes", json!({ "session": session }));
    assert!(pairs(&listed["uncovered"], "reason").contains(&"home: protected".to_owned()));
}

#[test]
fn a_whole_home_folder_is_never_covered_and_a_repository_of_dotfiles_is_no_root() {
    let world = World::new();
    sh(&world, "git init -q ..");
    let root_of = |folder: &std::path::Path| {
        let host = crate::hosted::Hosted::new(&world, "claude");
        let reply = host.send("UserPromptSubmit", json!({ "cwd": folder, "session_id": folder }));
        let listed = world.command("changes --json").current_dir(folder).output().unwrap().stdout;
        (serde_json::from_slice::<serde_json::Value>(&listed).unwrap(), reply)
    };
    assert_eq!(root_of(&world.path("project")).0["root"], json!(world.path("project")));
    for folder in [world.root.as_path(), "/".as_ref()] {
        let (listed, reply) = root_of(folder);
        assert_eq!(pairs(&listed["uncovered"], "reason"), [".: home_folder"]);
        assert!(reply["systemMessage"].as_str().unwrap().contains("never covered"), "{reply}");
    }
}

#[test]
fn turning_tracking_off_must_be_confirmed_and_then_nothing_is_recorded() {
    let project = Project::after("echo 1 >a");
    let off = json!({ "target": "assent", "changes": [set("files.track", false)] });
    project.world.refused("needs_confirmation", "settings.set", off);
    project.world.apply("assent", set("files.track", false));
    project.turn("rm a");

    assert!(!project.world.path("home/contents.db").exists());
    assert_eq!(project.uncovered(), [".: tracking_off"]);
    assert!(project.refused("not_reversible", "files.undo", json!({})).contains("files.track"));
}

#[test]
fn a_workspace_that_was_removed_whole_comes_back() {
    let project = Project::after("mkdir src; echo 1 >src/a");
    let before = project.tree();
    project.turn("rm -r ../project");
    project.undo();
    assert_eq!(project.tree(), before);
}

#[test]
fn an_undo_never_writes_through_a_link() {
    let project = Project::after("mkdir src ../elsewhere; echo 1 >src/a; echo 1 >b");
    project.world.write("elsewhere/b", "outside");
    let (before, elsewhere) = (project.tree(), tree(&project.world.path("elsewhere")));
    project.turn("rm -r src b; ln -s ../elsewhere src; ln -s ../elsewhere/b b");
    project.undo();
    assert_eq!(project.tree(), before);

    project.turn("rm src/a");
    project.sh("mv ../project ../moved; ln -s elsewhere ../project");
    project.refused("not_reversible", "files.undo", json!({}));
    assert_eq!(tree(&project.world.path("elsewhere")), elsewhere);
}

#[test]
fn contents_are_stored_once_and_compressed_and_never_in_the_log_or_its_export() {
    let project =
        Project::after("for n in 1 2 3 4; do yes my-own-words | head -n 400000 >$n; done");
    project.turn("cat 1 2 >3");
    project.undo();
    assert!(project.world.path("home/contents.db").metadata().unwrap().len() < 100_000);
    assert!(!project.world.run("export").1.contains("my-own-words"));
    assert_eq!(project.world.run("replay").0, 0);
}
