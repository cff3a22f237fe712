//! A planner runs each language's tests on a checkout that has not been built.

use super::stage::{Means, PLAN, Stage, planners, stages};

/// Runs the tests twice, and gives what each run printed.
#[track_caller]
fn run_twice(stage: &Stage, command: &str) -> [String; 2] {
    let before = stage.files();
    let printed = [(); 2].map(|()| {
        let ran = stage.confined(command);
        assert_eq!(ran.status, Some(0), "{stage:?}: {ran:?}");
        ran.output + &ran.errors
    });
    assert_eq!(stage.files(), before, "{stage:?}");
    printed
}

const CRATE: &str = r#"printf '[package]\nname = "a"\nedition = "2021"\n' > Cargo.toml
    echo '#[test] fn adds() { assert_eq!(1 + 1, 2) }' > src/lib.rs"#;

#[test]
#[ignore = "needs bubblewrap"]
fn cargo_test_works_and_is_warm_the_second_time() {
    for stage in planners() {
        stage.sh(CRATE);
        if stage.means == Means::Landlock {
            stage.sh("cargo generate-lockfile");
        }
        let [cold, warm] = run_twice(&stage, "cargo test --lib");
        assert!(
            cold.contains("Compiling") && warm.contains("1 passed") && !warm.contains("Compiling"),
            "{warm}"
        );
    }
}

#[test]
#[ignore = "needs bubblewrap"]
fn what_was_built_from_a_discarded_edit_or_before_the_persons_own_build_is_not_used() {
    let stage = stages(Means::Bubblewrap, PLAN).next().unwrap();
    stage.sh(CRATE);
    assert_eq!(stage.confined("sed -i s/2/3/ src/lib.rs; cargo test --lib").status, Some(101));
    assert_eq!(stage.confined("cargo test --lib").status, Some(0));

    stage.confined("mkdir node_modules; echo planners > node_modules/a");
    assert_eq!(stage.confined("cat node_modules/a").output, "planners\n");
    stage.sh("mkdir node_modules; echo persons > node_modules/a");
    assert_eq!(stage.confined("cat node_modules/a").output, "persons\n");
}

#[test]
#[ignore = "needs bubblewrap and pytest"]
fn pytest_works_and_remembers_its_last_run() {
    for stage in planners() {
        stage.sh(r#"cat > test_a.py <<END
def test_writes(tmp_path, cache):
    (tmp_path / "a").write_text("a")
    print("runs before:", cache.get("runs", 0))
    cache.set("runs", 1)
END"#);
        let [cold, warm] = run_twice(&stage, "pytest-3 -s");
        assert!(cold.contains("runs before: 0") && warm.contains("runs before: 1"), "{warm}");
    }
}

#[test]
#[ignore = "needs bubblewrap and npm"]
fn npm_test_works_and_with_an_overlay_finds_its_build_again() {
    for stage in planners() {
        let build = match stage.means {
            Means::Bubblewrap => "test -d dist || (echo building && mkdir dist && cp src/a dist)",
            Means::Landlock => "true",
        };
        stage.sh(&format!(
            r#"echo '{{"scripts": {{"pretest": "{build}", "test": "node --test a.test.js"}}}}' > package.json
            echo 'require("node:test")("adds", () => require("node:assert").equal(1 + 1, 2))' > a.test.js"#
        ));
        let [cold, warm] = run_twice(&stage, "npm test --silent");
        assert_eq!(cold.contains("building"), stage.means == Means::Bubblewrap, "{cold}");
        assert!(warm.contains("pass 1") && !warm.contains("building"), "{warm}");
    }
}

#[test]
#[ignore = "needs bubblewrap and Go"]
fn go_test_works_and_is_warm_the_second_time() {
    for stage in planners() {
        stage.sh(r#"printf 'module a\ngo 1.19\n' > go.mod
            printf 'package a\nimport "testing"\nfunc TestA(t *testing.T) {}\n' > a_test.go"#);
        let [cold, warm] = run_twice(&stage, "go test ./...");
        assert!(!cold.contains("(cached)") && warm.contains("(cached)"), "{warm}");
    }
}
