//! The list of sessions, titles, summaries, reports, stats, suggestions and resuming, through a host's hooks.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::hosted::Hosted;
use crate::world::{OWN, World, each, shell};

const SECRET: &str = "ghp_a1B2a1B2a1B2a1B2a1B2a1B2a1B2a1B2a1B2";

fn ask_for(hosted: &Hosted<'_>, prompt: &str) {
    hosted.send("UserPromptSubmit", json!({ "prompt": prompt }));
}

/// `end` is the hook that follows the call, if the host has run it.
fn bash(hosted: &Hosted<'_>, command: &str, work: impl FnOnce(), end: Option<&str>) {
    let mut call = json!({ "tool_name": "Bash", "tool_use_id": command, "tool_input": { "command": command } });
    hosted.send("PreToolUse", call.clone());
    work();
    if let Some(end) = end {
        call["hook_event_name"] = end.into();
        hosted.send("PostToolUse", call);
    }
}

fn ran(hosted: &Hosted<'_>, command: &str) {
    bash(hosted, command, || {}, Some("PostToolUse"));
}

/// Two turns in Claude Code, with a call of each outcome.
fn afternoon() -> World {
    let world =
        World::with(OWN, "permissions = { deny = ['shell:git push *'], ask = ['shell:deploy *'] }");
    world.write("project/.git/HEAD", "ref: refs/heads/fix-login\n");
    world.write("project/app.py", "old\n");
    let hosted = Hosted::new(&world, "claude");
    ask_for(&hosted, &format!("Fix the login with {SECRET}\nsecond line"));
    ran(&hosted, "git status");
    bash(
        &hosted,
        "./format",
        || world.write("project/app.py", "new\nlines\n"),
        Some("PostToolUse"),
    );
    bash(&hosted, "make test", || {}, Some("PostToolUseFailure"));
    bash(&hosted, "rm -r docs", || {}, None);
    bash(&hosted, "git push origin", || {}, None);
    hosted.send("Stop", json!({}));
    ask_for(&hosted, "<task-notification>\n<status>completed</status>");
    ask_for(&hosted, "Ship it");
    ran(&hosted, "deploy now");
    bash(&hosted, "make slow", || {}, None);
    world
}

fn json_of(world: &World, line: &str) -> Value {
    let (status, output, error) = world.run(&format!("{line} --json"));
    assert_eq!(status, 0, "{error}");
    serde_json::from_str(&output).unwrap()
}

fn titles(world: &World, options: &str) -> Value {
    each(&json_of(world, &format!("session list {options}"))["sessions"], "title")
}

/// The binary runs on the real clock.
fn without_times(text: &str) -> String {
    let is_time = |word: &str| {
        word.len() >= 5
            && word.contains([':', '-'])
            && word.chars().all(|c| c.is_ascii_digit() || "+:-".contains(c))
    };
    let words = |line: &str| {
        line.split(' ')
            .map(|word| if is_time(word) { "T" } else { word })
            .collect::<Vec<_>>()
            .join(" ")
    };
    text.lines().map(words).collect::<Vec<_>>().join("\n").replace("yesterday", "today")
}

#[test]
fn each_answer_reads_well() {
    let world = afternoon();
    let mut shown = String::new();
    for line in [
        "session list",
        "summary",
        "report --format markdown",
        "stats --since yesterday",
        "log --after 2",
    ] {
        let (status, output, error) = world.run(line);
        assert_eq!(status, 0, "{error}");
        shown += &format!("$ assent {line}\n{}\n\n", without_times(&output));
    }
    insta::assert_snapshot!(shown);
}

#[test]
fn each_door_tells_what_became_of_each_call() {
    let world = afternoon();
    let summary = json_of(&world, "summary");
    let turns = summary["turns"].as_array().unwrap();
    assert_eq!(
        each(&turns[0]["calls"], "outcome"),
        json!(["ran", "ran", "failed", "not_run", "denied"])
    );
    assert_eq!(each(&turns[1]["calls"], "outcome"), json!(["ran", "passed"]));
    assert_eq!(each(&turns[1]["calls"], "asked"), json!([true, false]));
    let over_rpc = world.call("session.summary", json!({ "session": summary["session"] }));
    assert_eq!(over_rpc["turns"], summary["turns"]);
    let stats = world.call("log.stats", json!({}));
    assert_eq!(
        ["calls", "asks", "denials", "left_to_host"].map(|count| &stats[count]),
        [7, 1, 1, 4]
    );

    let row = &world.call("session.list", json!({}))["sessions"][0];
    let resume = format!("claude --resume {}", row["host_session"].as_str().unwrap());
    let fields = ["title", "branch", "turn", "files_changed", "denied", "resume"];
    assert_eq!(
        json!(fields.map(|field| &row[field])),
        json!(["Fix the login with [masked]", "fix-login", 2, 1, 1, resume])
    );
}

#[test]
fn work_after_a_notification_is_the_same_turns_and_the_model_hears_of_an_undo() {
    let world = World::new();
    let hosted = Hosted::new(&world, "claude");
    ask_for(&hosted, "Generate it");
    bash(&hosted, "./a", || world.write("project/a", "1"), Some("PostToolUse"));
    hosted.send("Stop", json!({}));
    world.call("files.undo", json!({ "session": json_of(&world, "summary")["session"] }));
    let told = hosted.send("UserPromptSubmit", json!({ "prompt": "<task-notification>" }));
    assert!(told.to_string().contains("The person undid"), "{told}");
    world.write("project/b", "from the background");
    hosted.send("Stop", json!({}));
    let summary = json_of(&world, "summary");
    assert_eq!(each(&summary["turns"], "turn"), json!([1]));
    assert_eq!(each(&summary["turns"][0]["files"], "path"), json!(["a", "b"]));
}

#[test]
fn an_interrupted_call_that_changed_files_is_not_said_to_have_not_run() {
    let world = World::new();
    let hosted = Hosted::new(&world, "claude");
    ask_for(&hosted, "Migrate");
    bash(&hosted, "./migrate", || world.write("project/half", "done"), None);
    ask_for(&hosted, "Stop that");
    assert_eq!(json_of(&world, "summary")["turns"][0]["calls"][0]["outcome"], "may_have_run");
}

#[test]
fn a_killed_session_is_not_credited_with_a_later_ones_files() {
    let world = World::new();
    let killed = Hosted::new(&world, "codex");
    ask_for(&killed, "First");
    bash(&killed, "./slow", || {}, None);
    let later = Hosted::new(&world, "claude");
    ask_for(&later, "Second");
    bash(&later, "./write", || world.write("project/a", "1"), Some("PostToolUse"));
    assert_eq!(
        each(&json_of(&world, "session list -n 2")["sessions"], "files_changed"),
        json!([1, 0])
    );
}

#[test]
fn what_a_person_tries_with_check_is_none_of_the_agents_work() {
    let world = afternoon();
    let views = || ["summary", "stats"].map(|line| without_times(&world.run(line).1));
    let before = views();
    assert_eq!(world.run("check shell git push fork").0, 1);
    assert_eq!(views(), before);
    assert!(world.run("log -n 1").1.contains("assent check: denied"));
}

#[test]
fn a_command_takes_the_session_that_is_named_and_an_id_is_no_title() {
    let world = afternoon();
    let id = json_of(&world, "summary")["session"].as_str().unwrap()[..6].to_owned();
    let other = world.start(json!({}));
    world.call("action.check", json!({ "session": other, "action": shell("ls") }));
    assert_eq!(json_of(&world, "stats")["calls"], 8);
    assert_eq!(json_of(&world, &format!("stats --session {id}"))["calls"], 7);
    assert!(world.run(&format!("report {id} --format md")).1.contains("Fix the login"));
    assert!(world.run(&format!("session rename {id}")).2.contains("no title follows"));
}

#[test]
fn a_command_that_the_host_did_not_run_or_that_always_failed_is_not_suggested() {
    let world = World::new();
    let hosted = Hosted::new(&world, "claude");
    ask_for(&hosted, "Try");
    for _ in 0..3 {
        ran(&hosted, "make check");
        ran(&hosted, "make release");
        bash(&hosted, "make broken", || {}, Some("PostToolUseFailure"));
    }
    bash(&hosted, "make release", || {}, None);
    let suggested = json_of(&world, "rules suggest --dry-run");
    assert_eq!(each(&suggested["suggestions"], "rule"), json!(["Bash(make check)"]));
}

#[test]
fn a_suggestion_warns_of_settings_whose_rules_cannot_be_read() {
    let world = World::new();
    world.write("project/.claude/settings.local.json", r#"{"permissions": {"allow": ["Bash",]}}"#);
    let hosted = Hosted::new(&world, "claude");
    ask_for(&hosted, "Try");
    ran(&hosted, "make check");
    let (status, _, warning) = world.run("rules suggest --dry-run");
    assert!(status == 0 && warning.contains("settings.local.json"), "{warning}");
}

#[test]
fn the_list_is_newest_first_and_its_filters_combine() {
    let world = World::new();
    world.write("other/.git/HEAD", "ref: refs/heads/Payments\n");
    let work = |folder: &str, prompts: &[&str]| {
        let session = world.start(json!({ "workspace": world.path(folder) }));
        for prompt in prompts {
            world.call("turn.begin", json!({ "session": session, "prompt": prompt }));
        }
        world.pass_seconds(86_400);
        session
    };
    let oldest = work("project", &["One", "then the Login"]);
    work("other/src", &["Two"]);
    let newest = work("project", &["Three"]);
    for (options, expected) in [
        ("--limit 9", json!(["Three", "Two", "One"])),
        ("--limit 1", json!(["Three"])),
        ("--project .", json!(["Three", "One"])),
        ("--project ../other/src", json!(["Two"])),
        ("--project .. --since 2026-09-22", json!(["Three", "Two"])),
        ("--grep login", json!(["One"])),
        ("--grep payments", json!(["Two"])),
        ("--grep t --project . --limit 1", json!(["Three"])),
    ] {
        assert_eq!(titles(&world, options), expected, "{options}");
    }
    world.turn(&oldest);
    assert_eq!(titles(&world, "--since 2026-09-24"), json!(["One"]));

    world.call("session.spawn", json!({ "session": newest, "role": "explore" }));
    assert_eq!(
        titles(&world, ""),
        json!(["One", "Two", "Three", null]),
        "as programs have always had it"
    );
    let text = world.run("session list").1;
    assert!(text.find("Three") < text.find("One") && !text.contains("no title"), "{text}");
}

#[test]
fn titles_stay_beside_the_log_and_can_be_given_and_switched_off() {
    let world = afternoon();
    assert_eq!(world.run("session rename 'Better name'").0, 0);
    assert_eq!(titles(&world, ""), json!(["Better name"]));
    let holders = |text: &str| -> Vec<_> {
        let files = world.files("home").into_iter();
        let holding = files.filter(|(_, bytes)| String::from_utf8_lossy(bytes).contains(text));
        holding.map(|(path, _)| path.file_name().unwrap().to_owned()).collect()
    };
    for kept in ["Fix the login", "Better name"] {
        assert_eq!(holders(kept), ["contents.db"]);
        assert!(!world.run("export").1.contains(kept) && !world.run("report").1.contains(kept));
    }
    assert!(holders("second line").is_empty() && holders(SECRET).is_empty());

    assert_eq!(world.run("settings set audit.titles false").0, 0);
    ask_for(&Hosted::new(&world, "claude"), "Never kept");
    assert_eq!(titles(&world, ""), json!([null]));
    assert!(world.run("session rename Again").2.contains("switched off"));
    assert_eq!(world.run("gc").0, 0);
    assert!(
        ["Never kept", "Fix the login", "Better name"].iter().all(|text| holders(text).is_empty())
    );
}

#[test]
fn a_prompt_that_cannot_be_read_or_stored_still_begins_its_turn() {
    let world = World::new();
    let hosted = Hosted::new(&world, "claude");
    let payload = hosted.payload("UserPromptSubmit", json!({ "prompt": "HALF" })).to_string();
    assert_eq!(hosted.feed(payload.replace("HALF", "\\ud83d").as_bytes()).0, 0);
    world.write("home/contents.db", "not a store".repeat(500));
    ask_for(&hosted, "Fix it");
    let row = &json_of(&world, "session list")["sessions"][0];
    assert_eq!((&row["turn"], &row["title"]), (&json!(2), &Value::Null));
}

#[test]
fn every_file_of_a_large_change_counts_once() {
    let world = World::new();
    let hosted = Hosted::new(&world, "claude");
    ask_for(&hosted, "Generate");
    for (command, numbers) in [("./one", 0..50), ("./two", 30..70)] {
        let write_all =
            || numbers.for_each(|number| world.write(&format!("project/{number}.txt"), command));
        bash(&hosted, command, write_all, Some("PostToolUse"));
    }
    assert_eq!(json_of(&world, "session list")["sessions"][0]["files_changed"], 70);
}

#[test]
fn nothing_that_was_typed_is_markup_in_a_markdown_report() {
    let world = World::new();
    let hostile = "``` @everyone | <img src=x> `` [a](b) #12";
    world.write("project/.git/HEAD", "ref: refs/heads/@everyone`x\n");
    let hosted = Hosted::new(&world, "claude");
    ask_for(&hosted, hostile);
    let write = || world.write("project/`@everyone\n# a.md", "");
    bash(&hosted, &format!("frob '{hostile}\n\n```\n@everyone'"), write, Some("PostToolUse"));
    assert_eq!(world.run("report -o ../report.md").0, 0);
    let report = world.read("report.md");
    assert_eq!(report.matches("@everyone").count(), 6, "{report}");
    for line in report.lines().map(outside_code_spans) {
        assert!(!line.contains(['@', '`', '<', '[', '|']), "{line}");
    }
}

/// A span ends at the next run of exactly as many backticks.
fn outside_code_spans(line: &str) -> String {
    let characters: Vec<_> = line.chars().collect();
    let (mut outside, mut opener) = (String::new(), None);
    for run in characters.chunk_by(|a, b| (*a == '`') == (*b == '`')) {
        match opener {
            None if run[0] == '`' => opener = Some(run),
            None => outside.extend(run),
            Some(ticks) if ticks == run => opener = None,
            Some(_) => {}
        }
    }
    assert_eq!(opener, None, "{line}");
    outside
}

#[test]
fn a_suggestion_is_one_card_for_the_list_that_would_stop_the_question() {
    let world = World::new();
    world.write(
        "project/.claude/settings.local.json",
        r#"{"permissions": {"allow": ["Bash(make lint:*)"]}}"#,
    );
    let hosted = Hosted::new(&world, "claude");
    ask_for(&hosted, "Test it");
    let session = world.start(json!({}));
    for command in ["cargo test", "cargo test a", "cargo test b"] {
        ran(&hosted, command);
        ran(&hosted, "make lint");
        let asked = world.check(&session, shell("make check"));
        world.call("action.answer", json!({ "seq": asked["seq"], "approve": true }));
    }
    let suggest =
        |options: &str| json_of(&world, &format!("rules suggest --since 2026-01-01 {options}"));
    assert_eq!(suggest("--dry-run")["cards"], json!([]));
    let offered = suggest("");
    let field = |name| each(&offered["suggestions"], name);
    assert_eq!(
        ["target", "list", "rule", "asks"].map(field),
        [
            json!(["assent", "claude"]),
            json!(["allow", "allow"]),
            json!(["shell:make check", "Bash(cargo test *)"]),
            json!([3, 3])
        ]
    );
    assert_eq!(suggest("")["cards"], offered["cards"]);
    assert!(!world.path(OWN).exists() && !world.path(".claude/settings.json").exists());
    assert_eq!(
        each(&suggest("--dry-run --only 'shell:make check'")["suggestions"], "target"),
        json!(["assent"])
    );

    for card in offered["cards"].as_array().unwrap() {
        world.call(
            "proposal.decide",
            json!({ "proposal": card["proposal"], "confirm": ["permissions.allow"] }),
        );
    }
    assert!(world.read(".claude/settings.json").contains("Bash(cargo test *)"));
    assert_eq!(world.verdict(&session, shell("make check")), "allow");
    assert_eq!(suggest("")["suggestions"], json!([]));
    assert_eq!(titles(&world, "--limit 9").as_array().unwrap().len(), 2);
}

#[test]
fn resume_runs_the_hosts_own_command_in_the_sessions_folder() {
    for (host, arguments) in [("claude", "--resume"), ("codex", "resume")] {
        let world = World::new();
        let program = format!("bin/{host}");
        world.write(&program, "#!/bin/sh\necho \"$(pwd -P) $*\"; exit 7\n");
        std::fs::set_permissions(world.path(&program), PermissionsExt::from_mode(0o755)).unwrap();
        let hosted = Hosted::new(&world, host);
        hosted.send("UserPromptSubmit", json!({ "session_id": "--dangerous" }));
        assert!(world.run("session resume").2.contains("knows no command"));
        hosted.send("UserPromptSubmit", json!({ "session_id": "abc-1" }));
        let id = json_of(&world, "status")["session"].as_str().unwrap()[..8].to_owned();

        let mut resume = world.command(&format!("session resume {id}"));
        let output =
            resume.env("PATH", world.path("bin")).current_dir(&world.root).output().unwrap();
        let expected = format!("{} {arguments} abc-1\n", world.path("project").display());
        assert_eq!(
            (output.status.code(), String::from_utf8(output.stdout).unwrap()),
            (Some(7), expected)
        );
        assert!(
            world.command("session resume").env("PATH", "/nowhere").output().unwrap().status.code()
                == Some(3)
        );
    }
}

#[test]
fn at_a_terminal_the_log_shows_only_its_latest_events_each_on_one_line() {
    let world = World::new();
    let session = world.start(json!({}));
    for number in 0..60 {
        world.check(&session, shell(&format!("cat file-{number} {}", "long ".repeat(100))));
    }
    let (_, shown) = world.converse("log", &[]);
    assert!(
        shown.contains("file-59") && !shown.contains("file-19 ") && shown.contains("--all"),
        "{shown}"
    );
    assert!(
        shown.lines().count() == 41 && shown.lines().all(|line| line.chars().count() <= 80),
        "{shown}"
    );
    assert_eq!(world.converse("log --all", &[]).1.lines().count(), 63);
    assert_eq!(
        [world.run("log").1.lines().count(), world.run("log -n 2").1.lines().count()],
        [63, 2]
    );
}
