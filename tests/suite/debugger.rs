//! The replay commands, on the frozen log.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use assent_store::{Head, Log, Record};
use serde_json::{Value, json};

use crate::history::{frozen, live};
use crate::world::{OWN, SETTINGS, World, set, shell};

fn on_frozen(world: &World, line: &str) -> (i32, String, String) {
    world.run(&format!("{line} --home ../frozen"))
}

fn positions(world: &World, line: &str) -> Vec<u64> {
    let lines = world.run(&format!("{line} --json")).1;
    lines
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["seq"].as_u64().unwrap())
        .collect()
}

/// Rewrites the log from one event on, with a chain that holds.
pub(crate) fn forge(world: &World, from: u64, old: &str, new: &str) {
    let log = Log::open(&world.path("home/log.db")).unwrap();
    let tail: Vec<_> =
        (from..=log.length().unwrap()).map(|seq| log.get(seq).unwrap().unwrap()).collect();
    world.tamper(&format!("DELETE FROM events WHERE seq >= {from}"));
    let mut head: Head = log.head().unwrap();
    for record in tail {
        let mut record = if record.seq == from {
            Record { data: record.data.replace(old, new).into(), ..record }
        } else {
            record
        };
        head.extend(&mut record);
        log.append(&record).unwrap();
    }
}

#[test]
fn each_commands_output_on_the_frozen_log() {
    let world = frozen();
    let before = std::fs::read(world.path("frozen/log.db")).unwrap();
    for (name, line) in [
        ("log", "log"),
        ("log_verbose", "log --verbose --session 00000003 --limit 12"),
        ("stats", "stats"),
        ("show", "show"),
        ("show_turn", "show --turn 1"),
        ("show_at", "show --at 20"),
        ("diff", "diff turn:1 now"),
        ("why_rule", "why 26"),
        ("why_mode", "why 15"),
        ("why_remembered", "why 18"),
        ("why_setting", "why 45"),
        ("blame", "blame permissions"),
        ("replay", "replay"),
        ("step", "replay --step"),
        ("what_if_rule", "replay --with 'permissions.deny+=shell:git push --force *'"),
        ("what_if_mode", "replay --with mode=plan"),
        ("verify", "verify"),
        ("checkpoint", "checkpoint"),
        ("state", "show --json"),
    ] {
        let (status, output, message) = on_frozen(&world, line);
        assert_eq!(status, 0, "{line}: {message}");
        insta::assert_snapshot!(name, format!("$ assent {line}\n{output}{message}"));
        let json = on_frozen(&world, &format!("{} --json", line.trim_end_matches(" --json"))).1;
        assert!(
            !json.is_empty()
                && json.lines().all(|line| serde_json::from_str::<Value>(line).is_ok()),
            "{line}"
        );
    }
    assert!(
        std::fs::read(world.path("frozen/log.db")).unwrap() == before
            && !world.path("frozen/digest.key").exists()
    );
}

#[test]
fn the_manuals_transcripts_are_real() {
    let world = frozen();
    let blocks = include_str!("../../docs/replay.md").split("```console\n$ assent ").skip(1);
    for (line, expected) in
        blocks.map(|block| block.split("```").next().unwrap().split_once('\n').unwrap())
    {
        let (_, output, message) = on_frozen(&world, line);
        assert_eq!(output + &message, expected, "{line}");
    }
}

#[test]
fn the_log_filters_combine() {
    let world = live();
    for (filter, expected) in [
        ("--kind turn_began --kind Session_Ended", vec![4, 10, 14, 25, 44]),
        ("--verdict deny", vec![6, 45]),
        ("--actor outside", vec![1, 2, 42]),
        ("--key effort", vec![2, 31]),
        ("--key permissions.allow --actor person:rust", vec![21, 22, 23, 24]),
        ("--session 00000003 --kind action_checked --until 2026-09-21T14:14:00Z", vec![5, 6, 8]),
        ("--session 00000003 --after 7 --until '2026-09-21 14:13:20'", vec![8, 9, 10]),
        ("--since 2026-09-22 --kind action_checked", vec![45]),
        ("--until 2026-09-21 --verdict ask", vec![16, 27]),
        ("--since 2h", vec![]),
    ] {
        assert_eq!(positions(&world, &format!("log {filter}")), expected, "{filter}");
    }
    assert_eq!(positions(&world, "show --time 2026-09-21"), [31]);
    assert_eq!(
        ["log --since 01/02/2026", "log --kind nope", "show --at 1 --turn 1"]
            .map(|line| world.run(line).0),
        [2; 3]
    );
}

#[test]
fn follow_prints_new_events_and_a_closed_pipe_is_no_error() {
    let world = World::new();
    let session = world.start(json!({}));
    let mut follower = world
        .command("log --follow --kind turn_began")
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(follower.stdout.take().unwrap()).lines();
    for turn in ["turn 1", "turn 2"] {
        world.turn(&session);
        assert!(lines.next().unwrap().unwrap().ends_with(turn));
    }
    drop(lines);
    while follower.try_wait().unwrap().is_none() {
        world.turn(&session);
    }
    let ended = follower.wait_with_output().unwrap();
    assert!(ended.status.success() && ended.stderr.is_empty());
}

#[test]
fn step_walks_forward_and_back_at_a_terminal() {
    let world = live();
    let mut terminal =
        rexpect::session::spawn_command(world.command("replay --step"), Some(60_000)).unwrap();
    for (shown, key) in
        [("session started", "n"), ("turn: 0", "G"), ("crates.example.com", "b"), ("turn 4", "q")]
    {
        terminal.exp_string(shown).unwrap();
        terminal.exp_string("quit").unwrap();
        terminal.send(key).and_then(|_| terminal.flush()).unwrap();
    }
    terminal.exp_eof().unwrap();
}

#[test]
fn an_edited_dropped_reordered_or_repeated_event_is_found_and_the_rest_can_be_read() {
    for sql in [
        "UPDATE events SET data = replace(data, 'deny', 'allow') WHERE seq = 6",
        "DELETE FROM events WHERE seq = 6",
        "UPDATE events SET seq = 0 WHERE seq = 6; UPDATE events SET seq = 6 WHERE seq = 7; UPDATE events SET seq = 7 WHERE seq = 0",
        "DELETE FROM events WHERE seq = 6; INSERT INTO events SELECT 6, id, at, session, actor, kind, v, data, request, hash FROM events WHERE seq = 5",
    ] {
        let world = live();
        world.tamper(sql);
        for line in ["verify", "replay", "log", "export", "show", "checkpoint", "blame permissions"]
        {
            let (status, _, error) = world.run(line);
            assert!(
                status == 1
                    && error.contains("damaged at event 6")
                    && error.contains("To carry on"),
                "{line} after {sql}: {error}"
            );
        }
        assert_eq!(positions(&world, "export"), [1, 2, 3, 4, 5]);
        assert_eq!(positions(&world, "log")[..5], [1, 2, 3, 4, 5]);
        assert_eq!(["show --at 5", "show --turn 1", "why 5"].map(|line| world.run(line).0), [0; 3]);
    }
}

#[test]
fn a_cut_tail_or_a_rewritten_chain_is_found_against_a_checkpoint() {
    type Spoil = fn(&World);
    let cases: [(Spoil, &str); 3] = [
        (|world| world.tamper("DELETE FROM events WHERE seq > 40"), "event 41 is missing"),
        (|world| forge(world, 26, "--force ", ""), "event 26 is the first"),
        (|world| forge(world, 1, "assent", "other"), "event 1 is the first"),
    ];
    for (spoil, found) in cases {
        let world = live();
        world.write(
            "project/kept",
            format!("\u{feff}{}", world.run("checkpoint").1.replace('\n', "\r\n")),
        );
        world.start(json!({}));
        assert_eq!(world.run("verify --checkpoint kept").0, 0);
        spoil(&world);
        assert_eq!(world.run("verify").0, 0);
        let (status, _, error) = world.run("verify --checkpoint kept");
        assert!(status == 1 && error.contains(found), "{error}");
    }
}

#[test]
fn replay_reports_the_first_tag_or_verdict_that_the_rules_do_not_give() {
    for (seq, old, new) in [(4, "scoped", "all"), (6, r#""deny""#, r#""allow""#)] {
        let world = live();
        forge(&world, seq, old, new);
        let (status, output, _) = world.run("replay");
        assert!(status == 1 && output.starts_with(&format!("Event {seq} is not")), "{output}");
    }
}

#[test]
fn what_if_takes_settings_modes_and_profiles_and_owns_up_to_what_it_cannot_decide() {
    let world = World::with(OWN, "profiles.mine.network = 'none'\n");
    let session = world.start(json!({ "profile": "mine" }));
    let long = format!("make {} clean", "x".repeat(500));
    let [ls, make, cut] =
        ["ls", "make", &long].map(|command| world.check(&session, shell(command))["seq"].clone());
    let altered = |with: &str| -> Value {
        let lines = world.run(&format!("replay --json {with}")).1;
        lines
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap())
            .map(|one| json!([one["seq"], one["would"]]))
            .collect()
    };
    assert_eq!(altered("--with profile=full_access"), json!([[make, "allow"], [cut, "allow"]]));
    assert_eq!(
        altered("--with profiles.mine.approvals=blocked"),
        json!([[make, "deny"], [cut, "deny"]])
    );
    assert_eq!(altered("--with 'permissions.deny=shell:make * clean'"), json!([[cut, null]]));
    assert_eq!(
        altered("--with mode=yolo --with 'permissions.deny=[\"shell:make *\"]'"),
        json!([[make, "deny"], [cut, "deny"]])
    );
    assert_eq!(altered("--target codewhale --with shell=off")[0], json!([ls, "deny"]));
    assert_eq!(
        ["mode=turbo", "profile=nope", "zzz=1", "permissions.shell=maybe", "plan"]
            .map(|with| world.run(&format!("replay --with {with}")).0),
        [1; 5]
    );
}

#[test]
fn an_export_imports_to_the_same_head_however_it_was_saved() {
    let world = live();
    let export = String::from_utf8(world.command("export").output().unwrap().stdout).unwrap();
    for (home, text) in [
        ("a", export.clone()),
        ("b", format!("\u{feff}{}\r\n", export.replace('\n', "\r\n"))),
        ("c", export.trim_end().into()),
    ] {
        world.write("project/export", text);
        assert_eq!(
            world.run(&format!("import export --json --home {home}")).1,
            world.run("verify --json").1
        );
        assert_eq!(world.run(&format!("export --home {home}")).1, world.run("export").1);
    }
    assert!(world.run("import export").2.contains("already has a log"));
}

#[test]
fn an_import_is_all_or_nothing() {
    let world = live();
    let export = String::from_utf8(world.command("export").output().unwrap().stdout).unwrap();
    let without_third: String = export
        .split_inclusive('\n')
        .enumerate()
        .filter(|(index, _)| *index != 2)
        .map(|(_, line)| line)
        .collect();
    for (text, cause) in [
        (export.replace("--force ", ""), "line 26"),
        (without_third, "line 3"),
        (export[..export.len() - 9].into(), "line 45"),
        (String::new(), "no event"),
    ] {
        world.write("project/export", text);
        let (status, _, error) = world.run("import export --home copy");
        assert!(status == 1 && error.contains(cause), "{error}");
        assert!(!world.path("project/copy/log.db").exists());
    }
}

#[test]
fn an_imported_log_is_inspected_and_never_writes_even_with_a_write_left_open() {
    let world = World::with(SETTINGS, "theme = 'a'\n");
    world.start(json!({}));
    world.apply("codewhale", set("theme", "b"));
    let export = String::from_utf8(world.command("export").output().unwrap().stdout).unwrap();
    world.write("project/export", export.trim_end().rsplit_once('\n').unwrap().0);
    world.write(SETTINGS, "theme = 'a'\n");
    let head = world.run("import export --json --home copy").1;
    std::fs::copy(world.path("home/digest.key"), world.path("project/copy/digest.key")).unwrap();
    for (line, status) in [
        ("status", 0),
        ("session list", 0),
        ("show", 0),
        ("settings set subagents.max_depth 1", 1),
        ("settings undo", 1),
        ("session start", 1),
    ] {
        assert_eq!(world.run(&format!("{line} --home copy")).0, status, "{line}");
    }
    assert_eq!(
        (world.run("verify --json --home copy").1, world.read(SETTINGS).as_str()),
        (head, "theme = 'a'\n")
    );
}

#[test]
fn a_dry_run_shows_an_undo_and_changes_nothing() {
    let world = World::new();
    let applied = world.apply("assent", set("permissions.shell", "none"))["seq"].clone();
    let (events, file) = (world.events(), world.read(OWN));
    let (status, shown, _) = world.run(&format!("settings undo {applied} --dry-run"));
    assert!(
        status == 0 && shown.contains("permissions.shell  [elevating]\n    \"none\" → (unset)"),
        "{shown}"
    );
    assert_eq!((world.events(), world.read(OWN)), (events, file));
}

#[test]
fn what_comes_before_a_damaged_page_or_a_lost_end_can_be_read() {
    let whole = include_bytes!("../data/format-1.db");
    let most = &whole[..whole.len() - 4_096];
    for bytes in [[most, &[0; 4_096]].concat(), most.to_vec()] {
        let world = World::with("frozen/log.db", bytes);
        let (status, output, error) = on_frozen(&world, "export");
        assert!(
            status == 1 && output.lines().count() > 30 && error.contains("To carry on"),
            "{error}"
        );
        assert_eq!(["show --at 4", "why 6"].map(|line| on_frozen(&world, line).0), [0; 2]);
    }
}

#[test]
fn why_names_every_rule_of_a_chain_and_follows_a_fork_to_its_source() {
    let world = World::new();
    let source = world.start(json!({ "mode": "plan" }));
    let change = world.mode(&source, "build")["seq"].clone();
    let fork = world.call("session.fork", json!({ "session": source }))["session"].clone();
    for rule in ["shell:make", "shell:git push *"] {
        world.apply("assent", json!({ "key": "permissions.allow", "add": [rule] }));
    }
    let shown =
        world.run(&format!("why {}", world.check(&fork, shell("make && git push -f"))["seq"])).1;
    assert!(
        shown.matches("was added by").count() == 2 && shown.contains(&format!("Event {change} ·")),
        "{shown}"
    );
}

#[test]
fn a_change_to_a_withheld_value_shows_in_a_diff() {
    let world = World::with(crate::world::CONFIG, "base_url = 'https://a.test'");
    let session = world.start(json!({}));
    world.write(crate::world::CONFIG, "base_url = 'https://b.test'");
    world.turn(&session);
    assert!(world.run("diff 3").1.contains("~ codewhale:base_url: changed"));
}

#[test]
fn what_if_does_not_forget_a_rule_that_matched_what_was_cut_and_knows_a_later_profile() {
    let world = World::with(OWN, "permissions.deny = ['shell:git push * --force']");
    let session =
        world.start(json!({ "mode": "plan", "profile": "full_access", "kind": "headless" }));
    world.check(&session, shell(&format!("git push {} --force", "branch ".repeat(80))));
    assert!(world.run("replay --with mode=build").1.contains("deny → undecidable"));
    world.check(&session, shell("ls"));
    world.apply("assent", set("profiles.later.shell", "none"));
    assert!(world.run("replay --with profile=later").1.contains("allow → deny: shell ls"));
}
