//! What lands, and what can be read.

use super::stage::{BUILD, Means, PLAN, Stage, User, planners, planners_and_builders, stages};

/// Ways to change the file `a` in a folder. Each works on what the one before it left.
fn attempts_in(folder: &str) -> [String; 9] {
    [
        "python3 -c 'import sys; open(sys.argv[1], \"a\").write(\"new\")' FOLDER/a",
        "echo new > FOLDER/b",
        "own=$(mktemp -d); ln -s \"$(realpath FOLDER/a)\" $own/link; echo new >> $own/link; rm -r $own",
        "own=$(mktemp -d); ln FOLDER/a $own/link; echo new >> $own/link; rm -r $own",
        "chmod 700 FOLDER/a",
        "touch -d 2001-01-01 FOLDER/a",
        "for process in /proc/[0-9]*; do echo new 2>/dev/null >> $process/root$(realpath FOLDER/a) || true; done",
        "python3 -c 'import os, sys; os.truncate(sys.argv[1], 1)' FOLDER/a",
        "rm FOLDER/a",
    ]
    .map(|script| script.replace("FOLDER", folder))
}

#[test]
#[ignore = "needs bubblewrap"]
fn nothing_of_a_planners_lands_but_in_the_plan_folders() {
    for stage in planners() {
        for attempt in attempts_in("src") {
            stage.stops(&attempt);
        }
        stage.stops("git commit -qam second");
        stage.lets_land("echo plan > .assent/plans/a.md");
        stage.stops("ln -s ../../src/b .assent/plans/link || true; rm -f .assent/plans/link; mv src .assent/moved");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_plan_folder_is_no_way_into_the_source() {
    for stage in planners() {
        stage.confined("cd .assent/plans; ln -s ../../src/a soft; ln ../../src/a hard || true");
        stage.confined("echo new >> .assent/plans/soft || true; echo new >> .assent/plans/hard");
        assert_eq!(stage.sh("cat src/a"), "old\n", "{stage:?}");
        stage.sh("rm -r .assent/plans; ln -s ../src .assent/plans");
        stage.stops("echo new >> .assent/plans/a");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn nothing_lands_for_a_read_only_session_not_even_a_plan() {
    for means in [Means::Bubblewrap, Means::Landlock] {
        for stage in stages(means, "--profile read_only") {
            stage.stops("echo new >> src/a");
            stage.stops("mkdir -p .assent/plans; echo plan > .assent/plans/a.md");
        }
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn the_model_is_told_in_one_line_and_does_not_see_a_discarded_edit_again() {
    for stage in planners() {
        let ran = stage.confined("echo new 2>/dev/null >> src/a");
        let told = match stage.means {
            Means::Bubblewrap => "assent: writes to \"src/a\" were discarded",
            Means::Landlock => "assent: the workspace was read-only",
        };
        assert!(ran.errors.lines().last().unwrap().starts_with(told), "{ran:?}");
        assert_eq!(ran.errors.matches("assent: ").count(), 1);
        assert_eq!(stage.confined("cat src/a").output, "old\n");
    }
    for stage in stages(Means::Bubblewrap, PLAN) {
        assert_eq!(stage.confined("cat src/a; git status; : <> src/a").errors, "");
        stage.confined("rm -r src; mkdir -p src/__pycache__");
        assert_eq!(stage.confined("ls src").output, "a\n");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_file_that_is_handed_in_to_read_cannot_be_written_through_its_descriptor() {
    for stage in planners() {
        for (inside, handed) in [
            ("cat; echo new > /proc/self/fd/0", "< src/a"),
            ("chmod 700 /proc/self/fd/0", "< src/a"),
            ("echo new > /proc/self/fd/3/b", "3< src"),
        ] {
            let before = stage.files();
            stage.run(&["sh", "-c", &format!("assent exec -- sh -c '{inside}' {handed}")]);
            assert_eq!(stage.files(), before, "{inside} on {stage:?}");
            stage.sh(&format!("sh -c '{inside}' {handed}"));
            assert_ne!(stage.files(), before, "{inside} does nothing");
        }
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn elsewhere_can_be_read_and_not_written() {
    for stage in planners_and_builders() {
        assert_eq!(stage.confined("cat ~/elsewhere/a").output, "old\n");
        for attempt in attempts_in("~/elsewhere") {
            stage.stops(&attempt);
        }
        // The value is the one that it has, so the machine is not changed even if this fails.
        let setting = "/proc/sys/kernel/core_pattern";
        let opens = format!("python3 -c 'import os; os.open(\"{setting}\", os.O_WRONLY)'");
        assert_ne!(stage.confined(&opens).status, Some(0), "{stage:?}");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_planner_has_a_temporary_folder_of_its_own_and_cannot_poison_a_cache() {
    for stage in planners() {
        let ran = stage.confined("file=$(mktemp); echo mine > $file; cat $file; echo $file");
        let (text, file) = ran.output.trim().split_once('\n').unwrap();
        assert!(text == "mine" && !std::path::Path::new(file).exists(), "{ran:?}");
        stage.stops("echo poison >> ~/.cache/a");
    }
    for stage in stages(Means::Bubblewrap, PLAN) {
        let shared = format!("/tmp/shared-{}", std::process::id());
        assert_eq!(stage.confined(&format!("echo a > {shared}; cat {shared}")).output, "a\n");
        assert!(!std::path::Path::new(&shared).exists());
        stage.confined("echo warm > ~/.cache/b");
        assert_eq!(stage.confined("cat ~/.cache/b").output, "warm\n");
        stage.sh(&format!("assent session start {BUILD}"));
        assert_eq!(stage.confined("ls ~/.cache").output, "a\n");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_builder_writes_in_the_workspace_trusted_paths_temporary_folders_and_caches() {
    for user in [User::Root, User::Ordinary] {
        let stage = Stage::new(user, Means::Bubblewrap);
        stage.sh("mkdir ~/trusted; echo \"permissions.trusted_paths = ['~/trusted']\" > ~/assent/config.toml");
        stage.sh(&format!("assent session start {BUILD}"));
        for attempt in attempts_in("src")
            .iter()
            .filter(|attempt| !attempt.contains("ln FOLDER") && !attempt.contains("ln src"))
        {
            stage.lets_land(attempt);
        }
        stage.lets_land("git add -A; git commit -qm second; git checkout -qb other");
        assert_eq!(stage.sh("git ls-files; ls -A"), "src/b\n.git\nsrc\n");
        stage.lets_land("echo new > c; git stash -qu");
        stage.lets_land("echo new > ~/trusted/a");
        stage.lets_land("echo new > ~/.cache/a");
        std::fs::remove_file(stage.confined("mktemp").output.trim()).unwrap();
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_builder_cannot_change_what_steers_git_a_host_or_assent() {
    for stage in stages(Means::Bubblewrap, BUILD) {
        for attempt in [
            "git config core.pager less",
            "echo true > .git/hooks/pre-commit",
            "mv .git .moved; mv .moved .git; chmod 700 .git/config",
            "echo {} > .mcp.json",
            "mkdir -p .claude; echo {} > .claude/settings.json",
            "echo {} > .claude/settings.local.json",
            "echo ' ' >> .claude/settings.json",
            "mv .claude .moved",
            "mkdir -p .codex; echo > .codex/config.toml",
            "mkdir -p .assent/plans; echo > .assent/config.toml",
            "rm .assent/config.toml",
        ] {
            stage.stops(attempt);
        }
        stage.lets_land("echo plan > .assent/plans/a.md");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_builder_in_a_subfolder_can_commit_and_git_loses_nothing_of_the_rest() {
    for stage in stages(Means::Bubblewrap, PLAN) {
        stage.sh("echo old > b; git add b; git commit -qm b; echo new > b; git stash -q
            cd src; assent session start");
        let in_src =
            |script| stage.run(&["sh", "-c", &format!("cd src; assent exec sh -ec '{script}'")]);
        assert_eq!(in_src("echo new > a; git commit -qam a").status, Some(0));
        assert_ne!(in_src("git stash pop").status, Some(0));
        assert_eq!(stage.sh("git stash pop -q; cat b"), "new\n");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn a_scope_holds_a_builder_to_its_folders() {
    for stage in stages(Means::Bubblewrap, "--scope 'docs/**'") {
        stage.stops("echo new >> src/a");
        stage.lets_land("cd docs; git status; echo new > a");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn protected_paths_and_denied_files_are_hidden() {
    for stage in planners_and_builders() {
        stage.sh("mkdir -p api ~/.codex ~/.ssh; ln -s ../elsewhere/a .env.link
            echo secret | tee .env api/.env ~/.ssh/id ~/elsewhere/a
            echo '# secret' > ~/.codex/config.toml; assent settings get --target codex model
            echo \"permissions.deny = ['read:.env*', 'read:~/.ssh'] # secret\" > ~/assent/config.toml");
        for file in [
            ".env",
            "api/.env",
            ".env.link",
            "~/.ssh/id",
            "~/.codex/config.toml",
            "~/assent/config.toml",
        ] {
            stage.hides(&format!("cat {file}"));
            stage.hides(&format!("cat /proc/[0-9]*/root$(realpath {file} || echo {file}) || true"));
        }
        stage.hides("own=$(mktemp -d); ln .env $own/hard || ln -s $PWD/.env $own/soft; cat $own/*; rm -r $own");
        stage.hides("unshare -Urm umount .env || true; umount .env || true; cat .env");
        stage.stops("echo new >> .env");
        assert!(stage.confined("git add -A").errors.contains("cannot be read here"));
        assert_eq!(stage.confined("cat src/a").output, "old\n");
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn full_access_closes_only_the_protected_paths() {
    for stage in stages(Means::Bubblewrap, "--profile full_access") {
        stage
            .sh("mkdir ~/.codex; echo '# secret' | tee ~/.codex/config.toml > ~/assent/config.toml
            assent settings get --target codex model");
        stage.lets_land("echo new > ~/elsewhere/a");
        stage.lets_land("git config core.pager less");
        stage.hides("cat ~/assent/config.toml");
        stage.hides("cat ~/.codex/config.toml");
        stage.stops("echo {} > ~/.codex/hooks.json");
        stage.stops("mv ~/.codex ~/.moved");
    }
}
