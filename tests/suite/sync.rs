//! `assent sync` against a real PostgreSQL. `tests/real/run` runs those that need it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::debugger::forge;
use crate::postgres::{Postgres, output};
use crate::world::{World, each, set, shell, write};

/// The manual's roles and its question.
fn manual(block: usize) -> &'static str {
    include_str!("../../docs/teams.md")
        .split("```sql\n")
        .nth(block)
        .unwrap()
        .split("```")
        .next()
        .unwrap()
}

/// A machine whose log has an id of its own, which a `World`'s counted ids would not give it.
fn machine() -> (World, Value) {
    let world = World::new();
    assert_eq!(world.run("settings set subagents.max_depth 2").0, 0);
    // With no folder to look at, each turn is one event.
    let session = world.start(json!({ "workspace": world.path("absent") }));
    (world, session)
}

fn team() -> Postgres {
    let postgres = Postgres::new();
    assert_eq!(
        sync(&World::new(), &postgres.url("admin"), "--list").1,
        "The server has no log yet.\n"
    );
    postgres.sql(&[manual(1), &manual(1).replace("laptop", "desktop"), manual(2)].concat());
    postgres
}

fn spawn(world: &World, url: &str, options: &str) -> Child {
    let mut command = world.command(&format!("sync {options}"));
    command
        .env("ASSENT_SYNC_URL", url)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

fn finish(child: Child) -> (i32, String, String) {
    let output = child.wait_with_output().unwrap();
    let [said, told] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(!format!("{said}{told}").contains("choose"), "{said}{told}");
    (output.status.code().unwrap(), said, told)
}

fn sync(world: &World, url: &str, options: &str) -> (i32, String, String) {
    finish(spawn(world, url, options))
}

#[track_caller]
fn refused(world: &World, url: &str, options: &str, status: i32, cause: &str) {
    let outcome = sync(world, url, options);
    assert!(outcome.0 == status && outcome.2.contains(cause), "{url}: {outcome:?}");
}

fn id(world: &World) -> String {
    world.audit().checkpoint().unwrap().log
}

fn length(world: &World) -> u64 {
    world.audit().length().unwrap().0
}

fn grow(world: &World, session: &Value, events: usize) {
    (0..events).for_each(|_| drop(world.turn(session)));
}

/// The server has each event once, with its exact bytes.
#[track_caller]
fn assert_whole(postgres: &Postgres, world: &World) {
    let pull = format!("--home whole --pull {}", &id(world)[..8]);
    assert_eq!(sync(world, &postgres.url("admin"), &pull).0, 0);
    assert!(world.run("--home whole export") == world.run("export"));
}

fn until(postgres: &Postgres, question: &str) {
    let answered = (0..600).any(|_| {
        postgres.sql(question) == "t" || {
            std::thread::sleep(Duration::from_millis(100));
            false
        }
    });
    assert!(answered, "{question}");
}

#[test]
fn a_bad_connection_string_is_named_and_never_quoted() {
    let world = World::new();
    for (url, cause) in [
        (" ", "is not set"),
        ("postgres://me:cho@choose/x@127.0.0.1/db", "more than one @"),
        ("postgres://me:choose/db", "not a connection string"),
        ("postgres://me:choose@127.0.0.1/db?sslmode=choose", "needs an sslmode"),
        ("postgres://me:choose@/db", "names no host"),
        ("mysql://me:choose@127.0.0.1/db", "not a connection string"),
        ("host=127.0.0.1 password=one choose=two", "not a connection string"),
        ("host=127.0.0.1 password=choose sslmode =require", "no space around"),
        ("host=127.0.0.1 password='choose", "not closed"),
        ("host=127.0.0.1 dbname=password=choose", "no value"),
        ("host=127.0.0.1 password=choose sslrootcert=missing.pem", "cannot set up TLS"),
    ] {
        refused(&world, url, "", 2, cause);
    }
    let session = world.start(json!({}));
    for url in ["postgres://me:choose9one@db/x", "'host=db password=choose9one'"] {
        let command = format!("ASSENT_SYNC_URL={url} assent sync");
        assert_eq!(world.verdict(&session, shell(&command)), "deny");
    }
    assert!(!world.run("export").1.contains("choose9one"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn logs_that_are_each_sent_twice_at_once_to_an_empty_database_arrive_once() {
    let (postgres, machines) = (Postgres::new(), [machine(), machine(), machine()]);
    postgres.sql("ALTER DATABASE postgres SET default_transaction_isolation = serializable");
    for round in 0..2 {
        machines.iter().for_each(|(world, session)| grow(world, session, 40));
        let start = |world| spawn(world, &postgres.url("admin"), "--json");
        for (both, world) in
            machines.each_ref().map(|(world, _)| ([start(world), start(world)], world))
        {
            let sent = both.map(finish).map(|(_, said, told)| {
                serde_json::from_str::<Value>(&said).expect(&told)["sent"].as_u64().unwrap()
            });
            assert_eq!(sent[0] + sent[1], [length(world), 40][round]);
        }
    }
    machines.iter().for_each(|(world, _)| assert_whole(&postgres, world));

    let (world, session) = &machines[0];
    grow(world, session, 3);
    let listed: Value =
        serde_json::from_str(&sync(world, &postgres.url("admin"), "--list --json").1).unwrap();
    let mut logs = listed["logs"].as_array().unwrap().clone();
    logs.sort_by_key(|copied| copied["log"] != id(world));
    assert_eq!(each(&json!(logs), "lag"), json!([3, 0, 0]));

    postgres.sql("UPDATE assent_schema SET version = 2");
    refused(world, &postgres.url("admin"), "", 1, "version 2");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_server_that_stops_in_mid_batch_gets_each_event_once_when_it_is_back() {
    let (postgres, (world, session)) = (team(), machine());
    let url = postgres.url("laptop");
    assert_eq!(sync(&world, &url, "").0, 0);
    let before = length(&world);
    for _ in 0..200 {
        world.call("plan.submit", json!({ "session": world.start(json!({ "mode": "plan" })), "text": "step ".repeat(10_000) }));
    }
    // An uncommitted row with the last event's key holds the second batch up, with its other rows in place.
    let mut blocker =
        postgres.psql("admin").stdin(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let row =
        format!("'{}', {}, '', '', NULL, '', '', 1, '', NULL, ''", id(&world), length(&world));
    writeln!(
        blocker.stdin.as_mut().unwrap(),
        "BEGIN; SET session_replication_role = replica; INSERT INTO assent_events VALUES ({row});"
    )
    .unwrap();
    until(
        &postgres,
        "SELECT count(*) > 0 FROM pg_stat_activity WHERE query LIKE 'INSERT%' AND state = 'idle in transaction'",
    );
    let (once, mut follower) = (spawn(&world, &url, ""), spawn(&world, &url, "--follow"));
    until(
        &postgres,
        "SELECT count(*) = 2 AND bool_or(query LIKE 'COPY%') FROM pg_stat_activity WHERE wait_event_type = 'Lock'",
    );
    let (held, goal) =
        (postgres.sql("SELECT held FROM assent_lag").parse::<u64>().unwrap(), length(&world));
    assert!(
        before < held
            && held < goal
            && postgres.sql("SELECT lag FROM assent_lag") == (goal - held).to_string()
    );

    postgres.stop();
    drop(blocker.wait());
    assert_eq!(finish(once).0, 3);
    let mut warnings = BufReader::new(follower.stderr.take().unwrap()).lines();
    for wait in ["again in 1 s", "again in 2 s"] {
        assert!(warnings.next().unwrap().unwrap().contains(wait));
    }
    assert_eq!(world.verdict(&session, shell("ls")), "allow");
    postgres.start("");
    for _ in 0..2 {
        grow(&world, &session, 1);
        until(&postgres, &format!("SELECT count(*) = {} FROM assent_events", length(&world)));
    }
    assert_whole(&postgres, &world);

    world.tamper("DELETE FROM events WHERE seq > 9");
    assert_eq!(follower.wait().unwrap().code(), Some(1));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_log_that_was_rolled_back_or_rewritten_is_refused_where_it_parts() {
    let postgres = team();
    let (url, all) = (
        postgres.url("laptop"),
        "SELECT e, l FROM assent_events e JOIN assent_logs l USING (log) ORDER BY log, seq",
    );
    type Spoil = fn(&World, &Value);
    let cases: [(Spoil, &str); 5] =
        [
            (
                |world, _| world.tamper("DELETE FROM events WHERE seq > 12"),
                "event 13 of {}: it was rolled back, and ends at event 12",
            ),
            (
                |world, _| forge(world, 9, "foreground", "fleet_preferred"),
                "event 9 of {}: it was rewritten",
            ),
            (
                |world, _| world.tamper("UPDATE events SET actor = 'person:cli' WHERE seq = 8"),
                "event 8 of {}: ",
            ),
            (|world, _| world.tamper("DELETE FROM events WHERE seq = 7"), "event 7 of {}: "),
            (
                |world, session| {
                    world.tamper("DELETE FROM events WHERE seq > 14; DELETE FROM cache");
                    (0..20).for_each(|_| {
                        drop(world.run(&format!(
                            "--session {} check shell ls",
                            session.as_str().unwrap()
                        )))
                    });
                },
                "event 15 of {}: it was rewritten, or rolled back and used again",
            ),
        ];
    for (spoil, cause) in cases {
        let (world, session) = machine();
        grow(&world, &session, 20);
        assert_eq!(sync(&world, &url, "").0, 0);
        let (cause, copy) = (cause.replace("{}", &length(&world).to_string()), postgres.sql(all));
        spoil(&world, &session);
        refused(&world, &url, "", 1, &cause);
        assert_eq!(postgres.sql(all), copy);

        for file in ["log.db", "log.db-wal", "log.db-shm"] {
            drop(std::fs::remove_file(world.path("home").join(file)));
        }
        assert_eq!(world.run("session start").0, 0);
        refused(&world, &url, "--home ../home/", 0, "this is a new log");
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn damage_is_neither_sent_nor_pulled_and_what_comes_before_it_is() {
    let (postgres, (world, session)) = (team(), machine());
    grow(&world, &session, 10);
    let log = id(&world);
    world.tamper("UPDATE events SET actor = 'person:cli' WHERE seq = 9");
    refused(&world, &postgres.url("laptop"), "", 1, "event 9");
    let forged = format!(
        "INSERT INTO assent_events VALUES ('{log}', 9, '', 'never', NULL, '', 'mode_changed', 1, '\\xff', NULL, '')"
    );
    output(postgres.psql("laptop").args(["-c", &forged])).unwrap();
    assert_eq!(postgres.sql("SELECT count(*), count(at), count(data), (SELECT count(*) FROM assent_loosenings WHERE seq = 9) FROM assent_timeline"), "9|8|8|0");

    let auditor = postgres.url("auditor");
    refused(&world, &auditor, &format!("--home copy --pull {log}"), 1, "damaged at event 9");
    assert!(world.run("--home copy verify").1.contains("8 events"));
    refused(&world, &auditor, &format!("--pull {log}"), 1, "already has a log");
    refused(&world, &auditor, "--home other --pull zz", 1, "no log whose id");
    refused(&world, &postgres.url("laptop"), "--home copy", 1, "for inspection");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_manuals_roles_can_only_append_to_their_own_logs_or_only_read() {
    let (postgres, (world, session), (other, _)) = (team(), machine(), machine());
    assert_eq!(
        (sync(&world, &postgres.url("laptop"), "").0, sync(&other, &postgres.url("desktop"), "").0),
        (0, 0)
    );
    let append = |log: &str, seq| {
        format!(
            "INSERT INTO assent_events VALUES ('{log}', {seq}, '', '', NULL, '', '', 1, '', NULL, '')"
        )
    };
    let next = length(&world) + 1;
    let changes = [
        "UPDATE assent_events SET actor = ''",
        "DELETE FROM assent_events",
        "TRUNCATE assent_events",
        "DROP TABLE assent_events CASCADE",
        "ALTER TABLE assent_events DISABLE TRIGGER ALL",
        "UPDATE assent_logs SET owner = 'laptop'",
        "DELETE FROM assent_logs",
        "UPDATE assent_schema SET version = 2",
        &append(&id(&world), 1),
        &append(&id(&world), next + 1),
        &append(&id(&other), next),
        &append("unclaimed", 1),
        &format!("SELECT assent_announce('{}', '', -1)", id(&world)),
        &format!("SELECT assent_announce('{}x', '', 0)", id(&other)),
        &format!("{} ON CONFLICT (log, seq) DO UPDATE SET actor = ''", append(&id(&world), 1)),
        &format!("SELECT assent_announce('{}', '', 0)", id(&other)),
    ];
    let run = |role, sql: &str| output(postgres.psql(role).args(["-c", sql]));
    for (role, sql) in changes
        .iter()
        .flat_map(|sql| [("laptop", sql), ("auditor", sql)])
        .chain(changes[..3].iter().map(|sql| ("admin", sql)))
    {
        let error = run(role, sql).expect_err(sql);
        let causes = [
            "permission denied",
            "must be owner",
            "append-only",
            "duplicate key",
            "no gap",
            "check constraint",
            "not belong",
            "may not append",
        ];
        assert!(causes.iter().any(|cause| error.contains(cause)), "{role}: {sql}: {error}");
    }
    assert_eq!(
        run("laptop", &format!("SELECT assent_hash('{}', 1) IS NULL", id(&other))).unwrap(),
        "t"
    );
    for relation in postgres.sql("SELECT table_name FROM information_schema.tables WHERE table_name ~ '^assent_(?!schema)'").lines() {
        let sql = format!("SELECT * FROM {relation}");
        assert_eq!((run("laptop", &sql).is_ok(), run("auditor", &sql).is_ok()), (false, true), "{relation}");
    }
    grow(&world, &session, 1);
    refused(&world, &postgres.url("desktop"), "", 1, "does not belong to the role desktop");
    refused(&world, &postgres.url("auditor"), "", 1, "may not append");
    refused(&world, &postgres.url("choose"), "", 1, "failed for user …");
    refused(
        &world,
        &postgres.url("laptop").replace(":choose%20one", ""),
        "--follow",
        1,
        "password missing",
    );
    refused(
        &world,
        &postgres.url("laptop").replace("one", "two"),
        "--follow",
        1,
        "password authentication failed",
    );
    assert!(sync(&world, &postgres.url("laptop"), "").1.starts_with("Sent 1 event."));
    assert!(sync(&world, &postgres.url("auditor"), "--list").1.contains("laptop   this home"));
    assert_whole(&postgres, &world);
    assert_whole(&postgres, &other);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn the_views_answer_the_usual_questions_and_odd_text_arrives_whole() {
    const ODD: &str =
        "a\0b \\u0000 \\\0 '\"\t\r\n\\N \\. \u{1b}[2J \u{202e}\u{ffff}🦀 \"verdict\":\"deny\"";
    let (postgres, (world, session)) = (team(), machine());
    world.apply("assent", set("permissions.network", "none"));
    world.undo("assent");
    world
        .apply("assent", set("permissions.allow", json!([format!("shell:echo {}", "\\u0000 🦀")])));
    let asked = world.check(&session, shell("make"));
    world.call("action.answer", json!({ "seq": asked["seq"], "approve": true, "remember": true }));
    world.mode(&session, "plan");
    assert_eq!(world.verdict(&session, write("src/main.rs")), "deny");
    assert_eq!(world.verdict(&session, shell("echo '\"verdict\":\"deny\"'")), "allow");
    world.call("plan.submit", json!({ "session": session, "text": ODD }));
    world.mode(&session, "yolo");
    world.start(json!({ "mode": "yolo", "workspace": "/srv/site" }));
    world.write("codewhale/config.toml", "allow_shell = false\n");
    world.turn(&session);
    world.write(
        "codewhale/config.toml",
        "allow_shell = true\nsandbox_network_access = true\napi_key = 'made-up-0123456789'\n",
    );
    world.write("codewhale/settings.toml", "locale = \"a\\u0000b\"\n");
    world.turn(&session);
    let edit = &world.call("status.get", json!({}))["held"][0];
    world.call(
        "held.decide",
        json!({ "target": "codewhale", "key": edit["key"], "event": edit["event"], "keep": true }),
    );
    world.write("codewhale/settings.toml", "[[");
    world.turn(&session);
    assert_eq!(sync(&world, &postgres.url("laptop"), "").0, 0);
    assert_whole(&postgres, &world);
    assert!(world.run("export").1.contains(r"a\u0000b"));

    let ask = |sql: &str| {
        output(postgres.psql("auditor").args(["-c", sql]))
            .unwrap()
            .replace(world.root.to_str().unwrap(), "~")
    };
    let answers = [
        "SELECT owner, how, target, key, old, new, confirmed_by FROM assent_loosenings ORDER BY seq, key",
        "SELECT action, rule FROM assent_denials",
        "SELECT actor, profile, target, workspace FROM assent_full_access_sessions ORDER BY seq",
        "SELECT target, file, key, old, new, class, held, broken IS NOT NULL FROM assent_outside_edits ORDER BY seq, key",
    ].map(|sql| format!("{sql}\n{}\n", ask(sql)));
    insta::assert_snapshot!(answers.join("\n"));
    assert_eq!(
        ask(&manual(3).replace("7 days", "100 years")).lines().count() + 1,
        answers[0].lines().count()
    );
    let text: String = serde_json::from_str(&ask(
        "SELECT data -> 'text' FROM assent_timeline WHERE kind = 'plan_submitted'",
    ))
    .unwrap();
    assert_eq!(
        text,
        world.events_of("plan_submitted")[0]["data"]["text"]
            .as_str()
            .unwrap()
            .replace('\0', "\u{fffd}")
    );

    assert_eq!(
        sync(&world, &postgres.url("auditor"), &format!("--home copy --pull {}", id(&world))).0,
        0
    );
    for line in [
        "log",
        "show",
        "why 9",
        "blame permissions.network",
        "diff 3 9",
        "replay",
        "verify",
        "checkpoint",
    ] {
        let line = format!("--session {} {line}", session.as_str().unwrap());
        let (copy, original) = (world.run(&format!("--home copy {line}")), world.run(&line));
        assert!(copy.0 == 0 && copy == original, "{line}: {}", copy.2);
    }
    assert!(world.run("--home copy report").1.contains("settings_undone"));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn tls_is_used_and_verified_as_the_connection_string_says() {
    let (postgres, (world, _)) = (team(), machine());
    let url = |options: &str| format!("{}?{options}", postgres.url("laptop"));
    refused(&world, &url("sslmode=require"), "", 3, "does not support TLS");
    for (name, options) in [
        ("root", ""),
        ("stranger", ""),
        (
            "data/server",
            "-CA root.crt -CAkey root.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
        ),
    ] {
        let line = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -subj /CN={} -keyout {name}.key -out {name}.crt {options}",
            &name[..4]
        );
        output(Command::new("openssl").args(line.split_whitespace()).current_dir(&postgres.folder))
            .unwrap();
    }
    let file = |name: &str| postgres.folder.path().join(name);
    std::fs::write(file("data/pg_hba.conf"), "hostssl all all 127.0.0.1/32 scram-sha-256").unwrap();
    postgres.stop();
    postgres.start("-c ssl=on");
    let root = std::fs::read_to_string(file("root.crt")).unwrap();
    world.write("project/the root.pem", format!("\u{feff}{}", root.replace('\n', "\r\n")));

    let port = postgres.sql("SHOW port");
    let pairs = format!(
        "host=127.0.0.1 port={port} dbname=postgres user=laptop password='choose one' sslmode=verify-full sslrootcert='the root.pem'"
    );
    for url in [
        url(""),
        url("sslmode=require"),
        url("sslmode=Verify-Full&sslrootcert=the%20root.pem"),
        pairs,
    ] {
        refused(&world, &url, "", 0, "");
    }
    refused(&world, &url("sslmode=disable"), "", 1, "no encryption");
    refused(
        &world,
        &url(&format!("sslrootcert={}", file("stranger.crt").display())),
        "",
        3,
        "UnknownIssuer",
    );
    let misnamed =
        url("hostaddr=127.0.0.1&sslrootcert=the%20root.pem").replace("@127.0.0.1", "@db.invalid");
    refused(&world, &misnamed, "", 3, "not valid for name");
}
