//! A write is stopped at each of its steps, by a crash and by a disk fault.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use assent_service::Person;
use serde_json::{Value, json};

use crate::world::{CONFIG, SETTINGS, World, each, set};

const BEFORE: [&str; 2] = ["verbosity = 'normal'\n", "theme = 'a'\n"];
const AFTER: [&str; 2] = ["verbosity = 'concise'\n", "theme = 'b'\n"];

fn world() -> World {
    let world = World::with(CONFIG, BEFORE[0]);
    world.write(SETTINGS, BEFORE[1]);
    world.start(json!({}));
    world
}

fn change() -> Value {
    json!({ "target": "codewhale", "changes": [set("verbosity", "concise"), set("theme", "b")], "request_id": "once" })
}

/// Makes the call with a worker that fails at the `nth` step whose name starts with `name`, then restarts.
/// A crash unwinds the worker's thread, which cleans up nothing. Returns whether the call succeeded.
fn fail_at(
    world: &mut World,
    (name, nth, crash): (&'static str, usize, bool),
    method: &str,
    params: Value,
) -> bool {
    let seen = AtomicUsize::new(0);
    let probe = move |step: &str| match step.starts_with(name) && seen.fetch_add(1, SeqCst) == nth {
        true if crash => std::panic::resume_unwind(Box::new(())),
        true => Err(std::io::ErrorKind::StorageFull.into()),
        false => Ok(()),
    };
    world.person = Person::open(world.options.clone().probe(probe)).unwrap();
    let succeeded = world.try_call(method, params).is_ok();
    if crash {
        world.restart();
    }
    succeeded
}

/// After any command, even a read, the files and the log agree and nothing staged is left.
fn settled(world: &World) -> [String; 2] {
    world.call("session.list", json!({}));
    let names: Vec<_> = world.files("codewhale").into_iter().map(|(path, _)| path).collect();
    assert!(names.iter().all(|path| !path.to_string_lossy().contains("staged")), "{names:?}");
    world.call("status.get", json!({}));
    assert!(world.events_of("outside_edit_seen").is_empty());
    world.audit().verify().unwrap();
    [CONFIG, SETTINGS].map(|file| world.read(file))
}

#[test]
fn a_crash_at_any_step_leaves_both_files_or_neither_and_a_retry_writes_once() {
    let mut outcomes = Vec::new();
    for nth in 0.. {
        let mut world = world();
        if fail_at(&mut world, ("", nth, true), "settings.set", change()) {
            break;
        }
        let files = settled(&world);
        assert!(files == BEFORE || files == AFTER, "step {nth}: {files:?}");
        outcomes.push(files == AFTER);
        world.call("settings.set", change());
        assert_eq!(
            (settled(&world), world.events_of("settings_applied").len()),
            (AFTER.map(String::from), 1)
        );
        world.undo("codewhale");
        assert_eq!(settled(&world), BEFORE);
    }
    assert!(
        outcomes.is_sorted() && outcomes.contains(&true) && outcomes.contains(&false),
        "{outcomes:?}"
    );
}

#[test]
fn a_disk_fault_at_any_step_leaves_files_and_log_in_agreement() {
    for nth in 0..12 {
        let mut world = world();
        let succeeded = fail_at(&mut world, ("", nth, false), "settings.set", change());
        let files = settled(&world);
        assert!(files == AFTER || !succeeded, "step {nth}");
        assert!((0..2).all(|file| files[file] == BEFORE[file] || files[file] == AFTER[file]));
    }
}

#[test]
fn recovery_leaves_alone_a_file_that_matches_neither_before_nor_after() {
    let mut world = world();
    assert!(!fail_at(&mut world, ("rename", 1, true), "settings.set", change()));
    world.write(SETTINGS, "theme = 'mine'\n");
    world.call("status.get", json!({}));
    assert_eq!([world.read(CONFIG), world.read(SETTINGS)], [AFTER[0], "theme = 'mine'\n"]);
    let applied = &world.events_of("settings_applied")[0];
    assert_eq!(each(&applied["data"]["files"], "outcome"), json!(["written", "left_alone"]));
    assert!(world.events_of("outside_edit_seen")[0]["seq"].as_u64() > applied["seq"].as_u64());
}
