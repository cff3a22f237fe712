//! Recording and undoing what an agent does to real files.

mod commands;
mod coverage;
mod faults;
mod hosts;
mod patches;
mod property;
mod pruning;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::world::{World, shell};

/// What is at each path beneath a folder: its kind and mode, and its bytes or its link's target.
pub(crate) type Tree = BTreeMap<PathBuf, (u32, Vec<u8>)>;

/// It leaves out the folder's own `.git`.
pub(crate) fn tree(folder: &Path) -> Tree {
    let mut tree = Tree::new();
    let mut unread = vec![folder.to_owned()];
    while let Some(within) = unread.pop() {
        for entry in fs::read_dir(within).unwrap() {
            let path = entry.unwrap().path();
            if path == folder.join(".git") {
                continue;
            }
            let found = path.symlink_metadata().unwrap();
            let mut bytes = Vec::new();
            if found.is_symlink() {
                bytes = path.read_link().unwrap().into_os_string().into_vec();
            } else if found.is_file() {
                bytes = fs::read(&path).unwrap();
            } else if found.is_dir() {
                unread.push(path.clone());
            }
            let name = path.strip_prefix(folder).unwrap().to_owned();
            tree.insert(name, (found.permissions().mode(), bytes));
        }
    }
    tree
}

/// Runs a script in the world's project, and gives what it printed.
#[track_caller]
pub(crate) fn sh(world: &World, script: &str) -> String {
    let mut shell = Command::new("sh");
    shell.args(["-ec", script]).current_dir(world.path("project")).env_clear();
    shell.env("HOME", &world.root).env("PATH", "/usr/local/bin:/usr/bin:/bin");
    for role in ["AUTHOR", "COMMITTER"] {
        shell.env(format!("GIT_{role}_NAME"), "Tests").env(format!("GIT_{role}_EMAIL"), "tests");
    }
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

/// A world with one session, which asks about nothing.
struct Project {
    world: World,
    session: Value,
}

impl Project {
    /// The script makes the person's files.
    fn after(script: &str) -> Self {
        let world = World::new();
        sh(&world, script);
        let session = world.start(json!({ "profile": "full_access" }));
        Self { world, session }
    }

    #[track_caller]
    fn sh(&self, script: &str) -> String {
        sh(&self.world, script)
    }

    fn tree(&self) -> Tree {
        tree(&self.world.path("project"))
    }

    fn with_session(&self, mut params: Value) -> Value {
        params["session"] = self.session.clone();
        params
    }

    #[track_caller]
    fn call(&self, method: &str, params: Value) -> Value {
        self.world.call(method, self.with_session(params))
    }

    #[track_caller]
    fn refused(&self, code: &str, method: &str, params: Value) -> String {
        self.world.refused(code, method, self.with_session(params))
    }

    /// A whole turn in which the agent runs one script. Gives its receipt.
    #[track_caller]
    fn turn(&self, script: &str) -> Value {
        self.world.turn(&self.session);
        let checked = self.world.check(&self.session, shell(script));
        assert_eq!(checked["verdict"], "allow", "{checked}");
        self.sh(script);
        self.call("action.done", json!({ "seq": checked["seq"] }));
        self.call("turn.end", json!({}));
        checked["seq"].clone()
    }

    #[track_caller]
    fn undo(&self) -> Value {
        self.call("files.undo", json!({}))
    }

    fn changes(&self) -> Vec<String> {
        pairs(&self.call("files.changes", json!({}))["changes"], "change")
    }

    fn uncovered(&self) -> Vec<String> {
        pairs(&self.call("files.changes", json!({}))["uncovered"], "reason")
    }
}

/// Each item of a list as its path, a colon and one of its other fields.
fn pairs(list: &Value, field: &str) -> Vec<String> {
    let text = |item: &Value, field: &str| item[field].as_str().unwrap().to_owned();
    let items = list.as_array().unwrap().iter();
    items.map(|item| format!("{}: {}", text(item, "path"), text(item, field))).collect()
}
