//! Rules on a real disk and through the binary: searches, worktrees, a project's and the company's file, and the import.

use std::process::Command;

use serde_json::{Value, json};

use crate::hosted::Hosted;
use crate::workspace::sh;
use crate::world::{OWN, World, each, shell, write};

const PROJECT: &str = "project/.assent/config.toml";
const REPOSITORY: &str = "git init -qb main . && git commit -q --allow-empty -m First";

fn yolo_in(world: &World, folder: &str) -> Value {
    world.start(json!({ "mode": "yolo", "workspace": world.path(folder) }))
}

#[test]
fn a_search_is_judged_by_what_git_ignores_and_its_exclusion_really_works() {
    let world = World::with(OWN, "permissions.deny = ['read:.env', 'read:*.pem']");
    sh(
        &world,
        &format!(
            "{REPOSITORY}; mkdir keys; echo SECRET | tee .env keys/a.pem; echo .env > .gitignore"
        ),
    );
    let session = yolo_in(&world, "project");
    for search in ["grep -r SECRET .", "git grep --untracked SECRET"] {
        let checked = world.check(&session, shell(search));
        let reason = checked["reason"].as_str().unwrap();
        let narrowed = format!("{search} {}", reason.split('`').nth(3).unwrap());
        assert_eq!(world.verdict(&session, shell(&narrowed)), "allow", "{reason}");
        sh(&world, &format!("{search} && ! {narrowed}"));
    }

    sh(&world, "echo keys >> .gitignore");
    let verdicts = ["rg SECRET", "rg --hidden SECRET", "rg -u SECRET", "rg -ut py SECRET"];
    assert_eq!(
        verdicts.map(|it| world.verdict(&session, shell(it))),
        ["allow", "allow", "deny", "allow"]
    );
    let claude = Hosted::new(&world, "claude");
    assert_eq!(claude.tool("Grep", json!({ "pattern": "SECRET" })), "none");
    assert_eq!(claude.tool("Grep", json!({ "pattern": "SECRET", "glob": ".env" })), "deny");
    assert_eq!(world.run("replay").0, 0);
}

#[test]
fn rules_hold_in_a_worktree_and_so_does_the_projects_file_on_a_branch_that_lacks_it() {
    let world = World::with(OWN, "permissions.deny = ['write:secrets/**']");
    sh(&world, &format!("{REPOSITORY}; git worktree add -q ../other; git init -q ../unrelated"));
    world.write(PROJECT, "permissions.deny = ['shell:make *']");
    let session = yolo_in(&world, "project");
    assert_eq!(world.verdict(&session, write("../other/secrets/a")), "deny");
    assert_eq!(world.verdict(&session, write("../other/src/a")), "allow");
    assert_eq!(world.verdict(&session, write("../unrelated/secrets/a")), "allow");

    let in_worktree = yolo_in(&world, "other");
    assert_eq!(world.verdict(&in_worktree, write("../project/secrets/a")), "deny");
    assert_eq!(world.verdict(&in_worktree, shell("make")), "deny");
}

#[test]
fn a_file_may_give_way_to_a_folder_within_one_command() {
    let world = World::with("project/blob", "");
    let session = yolo_in(&world, "project");
    assert_eq!(world.verdict(&session, shell("rm blob; mkdir blob; echo g > blob/g")), "allow");
}

#[test]
fn claude_codes_own_tools_are_judged_by_what_they_do() {
    let world = World::with(
        OWN,
        "permissions.deny = ['skill:deploy', 'agent:Plan', 'mcp:my-db', 'network:closed.test']",
    );
    let claude = Hosted { mode: "plan", ..Hosted::new(&world, "claude") };
    let memory = world.path(".claude/projects/NAME/memory/MEMORY.md");
    for (tool, input, decision) in [
        ("Write", json!({ "file_path": memory }), "none"),
        ("Write", json!({ "file_path": world.path(".claude/projects/NAME/a.jsonl") }), "deny"),
        ("Glob", json!({ "path": world.path(".claude"), "pattern": "skills/**" }), "none"),
        ("PowerShell", json!({ "command": "ls @(ni a)" }), "ask"),
        ("Skill", json!({ "skill": "deploy" }), "deny"),
        ("Skill", json!({ "skill": "review" }), "ask"),
        ("EnterWorktree", json!({}), "deny"),
        ("CronCreate", json!({ "durable": true }), "deny"),
        ("Monitor", json!({ "ws": { "url": "wss://closed.test/feed" } }), "deny"),
        ("Agent", json!({ "subagent_type": "Plan" }), "deny"),
        ("ReadMcpResourceTool", json!({ "server": "my-db", "uri": "a" }), "deny"),
        ("TodoWrite", json!({}), "none"),
        ("CronCreate", json!({}), "ask"),
    ] {
        assert_eq!(claude.tool(tool, input.clone()), decision, "{tool} {input}");
    }
    // An install has a hook for the commands that a skill runs, so the skill itself is harmless.
    world.run("install claude --yes");
    assert_eq!(claude.tool("Skill", json!({ "skill": "review" })), "none");
}

#[test]
fn a_projects_file_is_set_listed_trusted_and_undone_from_the_command_line() {
    let world = World::with(OWN, "permissions.ask = ['shell:git push *']");
    sh(&world, &format!("{REPOSITORY}; mkdir api"));
    let mut in_api = world.command("settings set --project permissions.deny --add read:.env");
    assert!(in_api.current_dir(world.path("project/api")).output().unwrap().status.success());
    assert_eq!(world.read(PROJECT), "[permissions]\ndeny = [\"read:.env\"]\n");
    assert_eq!(
        world.run("rules").1,
        "Yours · ~/home/config.toml\n  ask        shell:git push *\n\n\
         The project's · ~/project/.assent/config.toml\n  deny       read:.env\n"
    );
    let codex = Hosted::new(&world, "codex");
    assert_eq!(codex.shell("cat .env"), "deny");
    let denial = &world.events_of("action_checked")[0]["seq"];
    assert!(
        world
            .run(&format!("why {denial}"))
            .1
            .contains("in the project's file, the rule `read:.env`")
    );
    assert_eq!(world.converse("settings undo --project", &[("[y/N]", "y")]).0, 0);
    assert_eq!(codex.shell("cat .env"), "none");

    world.write(PROJECT, "permissions.allow = ['shell:make *']");
    assert!(world.run("status").1.contains("`permissions.allow`"));
    assert_eq!(world.converse("review", &[("[s]kip?", "c")]).0, 0);
    let listed = world.call("rules.list", json!({ "workspace": world.path("project/api") }));
    assert_eq!(each(&listed["rules"], "layer"), json!(["person", "project"]));

    std::fs::remove_dir_all(world.path("project/.assent")).unwrap();
    assert_eq!(world.run("replay").0, 0);
}

#[test]
fn the_rules_of_a_project_that_was_deleted_wait_for_nobody() {
    let world = World::with("gone/.assent/config.toml", "permissions.allow = ['shell:*']");
    yolo_in(&world, "gone");
    assert_eq!(world.call("status.get", json!({}))["held"].as_array().unwrap().len(), 1);
    std::fs::remove_dir_all(world.path("gone")).unwrap();
    assert_eq!(world.call("status.get", json!({}))["held"], json!([]));
}

#[test]
fn a_rule_in_a_file_that_cannot_match_is_reported_by_status_and_doctor() {
    let world = World::with(OWN, "permissions.deny = ['network:https://a.test/']");
    world.write(PROJECT, "permissions.ask = ['!read:a']");
    let (status, doctor) = (world.run("status"), world.run("doctor"));
    assert_eq!(doctor.0, 1);
    for shown in [status.2, doctor.1] {
        let shown = shown.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(
            shown.contains("did you mean `network:a.test`?") && shown.contains("lifts nothing"),
            "{shown}"
        );
    }
}

#[test]
fn the_list_of_rules_says_when_a_projects_broken_file_denies_everything() {
    let (_, listed, warnings) = World::with(PROJECT, "[permissions\n").run("rules");
    assert_eq!(listed.trim(), "There are no rules to list here.");
    assert!(
        warnings.contains("line 1") && warnings.contains("action here is denied"),
        "{warnings}"
    );
}

#[test]
fn a_projects_file_is_tried_on_that_projects_past_work() {
    let world = World::new();
    for folder in ["project", "other"] {
        world.check(&yolo_in(&world, folder), shell("make deploy"));
    }
    world.write("draft.toml", "\u{feff}[permissions]\r\nask = ['shell:make deploy']\r\n");
    let (status, listed, summary) = world.run("replay --with-file ../draft.toml");
    assert_eq!((status, listed.lines().count()), (0, 1), "{summary}");
    assert!(listed.contains("allow → ask: shell make deploy"), "{listed}");
    let everywhere = world.call("log.what_if", json!({ "file": world.path("draft.toml") }));
    assert_eq!(each(&everywhere["changes"], "would"), json!(["ask", "ask"]));

    world.write("draft.toml", "permissions.ask = ['make deploy']");
    assert!(world.run("replay --with-file ../draft.toml").2.contains("`shell:make deploy *`"));
}

#[test]
fn claude_codes_rules_come_as_one_card_and_then_bind_in_codex() {
    let users = json!({ "permissions": { "deny": ["Bash(git push:*)", "git tag"], "allow": ["Skill(review)"] } });
    let world = World::with(".claude/settings.json", format!("\u{feff}{users}"));
    let secret = "Bash(curl -H 'Authorization: Bearer made-up-0123456789abcdef' *)";
    let locals =
        json!({ "permissions": { "ask": ["Read(./.env)", "Read(!.env)"], "allow": [secret] } });
    world.write("project/.claude/settings.local.json", locals.to_string());

    let (status, shown, _) = world.run("rules import claude");
    assert!(status == 0 && shown.contains("Of 6 rules, 3 can be carried over."), "{shown}");
    assert!(shown.contains("\n\nNot carried over from ~/.claude/settings.json:\n  deny: git tag"));
    assert!(
        shown.contains("settings gave 1 rule")
            && shown.contains("would lift your own rules")
            && shown.contains("holds a credential"),
        "{shown}"
    );
    assert!(!format!("{shown}{}", world.events()).contains("0123456789abcdef"));
    let cards = world.call("proposal.list", json!({}))["proposals"].take();
    assert_eq!(each(&cards[0]["rows"], "class"), json!(["ordinary", "ordinary", "elevating"]));

    assert_eq!(world.converse("review", &[("skip?", "a"), ("[y/N]", "y")]).0, 0);
    assert_eq!(Hosted::new(&world, "codex").shell("git -C . push origin"), "deny");
    let other_host = json!({ "host": "codex", "workspace": world.path("project") });
    world.refused("invalid_value", "rules.import", other_host);
    assert!(world.run("rules import claude").1.contains("Your lists hold those already."));
}

#[test]
fn install_offers_the_preset() {
    let world = World::new();
    assert!(world.run("install codex --yes").1.contains("assent settings preset guarded"));
    assert_eq!(world.converse("install claude", &[("[g]", "g")]).0, 0);
    assert_eq!(Hosted::new(&world, "claude").shell("git reset --hard"), "ask");
}

#[test]
#[ignore = "needs a mount namespace, which `tests/real/run` may make"]
fn the_companys_file_binds_and_replay_does_not_need_it() {
    let world = World::with(
        "etc/assent/policy.toml",
        "[permissions]\nnetwork = 'none'\ndeny = ['shell:make *']",
    );
    let in_company = |line: &str| {
        let assent = world.command(line);
        let mut command = Command::new("unshare");
        command.args(["--mount", "sh", "-c", r#"mount --bind "$0" /etc && exec "$@""#]);
        command.arg(world.path("etc")).arg(assent.get_program()).args(assent.get_args());
        command.envs(assent.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let output = command.current_dir(world.path("project")).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    in_company("session start");
    assert!(in_company("check shell make").contains("the company's deny rule"));
    assert!(
        in_company("rules").contains("/etc/assent/policy.toml\n  ceiling    network at most none")
    );

    world.write("etc/assent/policy.toml", "[permissions]\ndeny = [oops]");
    for line in ["check read a", "status", "doctor"] {
        let shown = in_company(line).split_whitespace().collect::<Vec<_>>().join(" ");
        assert!(shown.contains("/etc/assent/policy.toml cannot be read: line 2"), "{shown}");
    }
    assert!(world.run("replay").1.contains("2 verdicts came out the same"));
}
