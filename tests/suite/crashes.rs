//! Each step of an append, an apply, an undo and a recovery is failed, by a crash and by a full disk.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use assent_service::Person;
use serde_json::{Value, json};

use crate::world::{CONFIG, SETTINGS, World, each, set, shell};

const BEFORE: [&str; 2] = ["verbosity = 'normal'\n", "theme = 'a'\n"];
const AFTER: [&str; 2] = ["verbosity = 'concise'\n", "theme = 'b'\n"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fault {
    /// Unwinds the worker's thread, which cleans up no file.
    Crash,
    /// Fails this step and every later one of the call.
    FullDisk,
    /// Fails this step alone.
    Hiccup,
}

fn world() -> (World, Value) {
    let world = World::with(CONFIG, BEFORE[0]);
    world.write(SETTINGS, BEFORE[1]);
    let session = world.start(json!({}));
    (world, session)
}

fn apply(files: usize) -> Value {
    let changes = [set("verbosity", "concise"), set("theme", "b")];
    json!({ "target": "codewhale", "changes": changes[..files], "request_id": "apply" })
}

/// Makes a call that meets the fault at its `nth` step whose name starts with `name`.
/// Returns whether it was acknowledged, or `None` if it has fewer steps.
pub(crate) fn fail_at(
    world: &mut World,
    fault: Fault,
    (name, nth): (&'static str, usize),
    method: &str,
    params: Value,
) -> Option<bool> {
    let steps = Arc::new(AtomicUsize::new(0));
    let seen = steps.clone();
    let probe = move |step: &str| match (
        step.starts_with(name).then(|| seen.fetch_add(1, SeqCst)),
        fault,
    ) {
        (Some(at), Fault::Crash) if at == nth => std::panic::resume_unwind(Box::new(())),
        (Some(at), _) if at == nth || at > nth && fault == Fault::FullDisk => {
            Err(std::io::ErrorKind::StorageFull.into())
        }
        _ => Ok(()),
    };
    world.person = Person::open(world.options.clone().probe(probe)).unwrap();
    let acknowledged = world.try_call(method, params).is_ok();
    let reached = steps.load(SeqCst) > nth;
    // After a hiccup, the same process must be able to carry on.
    if fault != Fault::Hiccup || !reached {
        world.restart();
    }
    reached.then_some(acknowledged)
}

/// After the next command, a read, nothing staged is left and the files are what the log says.
fn settled(world: &World) -> [String; 2] {
    world.call("session.list", json!({}));
    let (names, files): (Vec<_>, _) = (
        world.files("codewhale").into_iter().map(|(path, _)| path).collect(),
        [CONFIG, SETTINGS].map(|file| world.read(file)),
    );
    assert!(names.iter().all(|path| !path.to_string_lossy().contains("staged")), "{names:?}");
    world.call("status.get", json!({}));
    assert!(world.events_of("outside_edit_seen").is_empty());
    assert_eq!(world.audit().replay().unwrap().difference, None);
    assert!(
        (0..2).all(|file| files[file] == BEFORE[file] || files[file] == AFTER[file]),
        "{files:?}"
    );
    files
}

#[test]
fn a_fault_at_any_step_of_an_apply_or_an_undo_leaves_files_and_log_in_agreement() {
    let cases = [Fault::Crash, Fault::FullDisk, Fault::Hiccup].into_iter().flat_map(|fault| {
        [(fault, 1, false), (fault, 2, false), (fault, 1, true), (fault, 2, true)]
    });
    for (fault, files, undo) in cases {
        let changed = [AFTER[0], [BEFORE[1], AFTER[1]][files - 1]];
        let (from, to) = if undo { (changed, BEFORE) } else { (BEFORE, changed) };
        let (method, params) = if undo {
            ("settings.undo", json!({ "target": "codewhale", "request_id": "undo" }))
        } else {
            ("settings.set", apply(files))
        };
        let mut landed = Vec::new();
        loop {
            let (mut world, _) = world();
            if undo {
                world.call("settings.set", apply(files));
            }
            let Some(acknowledged) =
                fail_at(&mut world, fault, ("", landed.len()), method, params.clone())
            else {
                break;
            };
            let (found, case) = (
                settled(&world),
                format!("{fault:?} at step {} of {method} on {files}", landed.len()),
            );
            assert!(found == to || !acknowledged, "{case}");
            // Only a rename that fails while the log can still say so may part the two files.
            assert!(found == from || found == to || fault == Fault::Hiccup, "{case}");
            landed.push(found == to);
            if fault != Fault::Hiccup {
                world.call(method, params.clone());
                assert!(
                    settled(&world) == to
                        && world.events_of("write_began").len() == 1 + usize::from(undo),
                    "the retry after {case}"
                );
            }
        }
        assert!(
            landed.len() >= 4 + 4 * files && landed.contains(&true) && landed.contains(&false),
            "{landed:?}"
        );
    }
}

#[test]
fn a_fault_at_any_step_of_a_recovery_is_recovered_from_in_turn() {
    let writes = [(1, 0, false), (2, 0, false), (2, 1, false), (1, 0, true), (2, 1, true)];
    for (fault, (files, renamed, undo)) in [Fault::Crash, Fault::FullDisk, Fault::Hiccup]
        .into_iter()
        .flat_map(|fault| writes.map(|write| (fault, write)))
    {
        for nth in 0.. {
            let (mut world, _) = world();
            let (method, params) = if undo {
                ("settings.undo", json!({ "target": "codewhale" }))
            } else {
                ("settings.set", apply(files))
            };
            if undo {
                world.call("settings.set", apply(files));
            }
            assert_eq!(
                fail_at(&mut world, Fault::Crash, ("rename", renamed), method, params),
                Some(false)
            );
            let reached = fail_at(&mut world, fault, ("", nth), "log.read", json!({})).is_some();
            // After a hiccup the outcome may say that a file failed, which `settled` holds to be true.
            let landed = settled(&world)[..files] == if undo { BEFORE } else { AFTER }[..files];
            assert!(landed || fault == Fault::Hiccup && reached, "{fault:?} at step {nth}");
            if !reached {
                assert!(nth >= 6);
                break;
            }
        }
    }
}

#[test]
fn a_verdict_that_was_not_stored_is_not_given_and_the_next_one_is() {
    for (fault, step) in [Fault::Crash, Fault::FullDisk, Fault::Hiccup]
        .into_iter()
        .flat_map(|fault| [(fault, "append"), (fault, "commit")])
    {
        let (mut world, session) = world();
        assert_eq!(
            fail_at(
                &mut world,
                fault,
                (step, 0),
                "action.check",
                json!({ "session": session, "action": shell("make") })
            ),
            Some(false)
        );
        assert_eq!(
            (
                world.check(&session, shell("ls"))["seq"].clone(),
                world.call("status.get", json!({}))["asks"].clone()
            ),
            (json!(4), json!([]))
        );
    }
}

#[test]
fn recovery_leaves_alone_a_file_that_matches_neither_before_nor_after() {
    let (mut world, _) = world();
    assert_eq!(
        fail_at(&mut world, Fault::Crash, ("rename", 1), "settings.set", apply(2)),
        Some(false)
    );
    world.write(SETTINGS, "theme = 'mine'\n");
    world.call("status.get", json!({}));
    assert_eq!([world.read(CONFIG), world.read(SETTINGS)], [AFTER[0], "theme = 'mine'\n"]);
    let applied = &world.events_of("settings_applied")[0];
    assert_eq!(each(&applied["data"]["files"], "outcome"), json!(["written", "left_alone"]));
    assert!(world.events_of("outside_edit_seen")[0]["seq"].as_u64() > applied["seq"].as_u64());
}
