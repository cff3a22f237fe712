//! Random work by an agent and a person, with undos, redos and crashes, against a simple model.

use std::fs;
use std::io;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::{Value, json};

use super::{Project, Tree};
use crate::crashes::{Fault, fail_at};
use crate::world::{seeded, shell};

/// Each may be a file, a folder or a link, so they get in each other's way.
const PATHS: [&str; 7] = ["a", "b", "d", "d/a", "d/e", "d/e/a", "f/a"];
const FIRST_FILES: &str = "mkdir -p d/e; seq 12 >a; seq 12 >d/a; seq 12 >d/e/a";

#[derive(Clone, Debug)]
enum Edit {
    InsertLine(usize),
    Overwrite,
    WriteBinary,
    Remove,
    MakeFolder,
    MakeLink,
    SetMode(u32),
    MoveTo(&'static str),
}

type PathEdit = (&'static str, Edit);

/// The step of a call to Assent at which it crashes, if it has that many.
type Crash = Option<usize>;

#[derive(Clone, Debug)]
struct Call {
    edits: Vec<PathEdit>,
    is_reported_done: bool,
    crash: Crash,
}

#[derive(Clone, Debug)]
enum Step {
    Turn(Vec<Call>),
    Person(PathEdit),
    Undo(Value, Crash),
    Redo(Crash),
    /// The person writes to a file after an undo has crashed, and before it is recovered.
    EditDuringUndo(usize, &'static str),
}

fn path_edit() -> impl Strategy<Value = PathEdit> {
    let edit = prop_oneof![
        8 => (0..14_usize).prop_map(Edit::InsertLine),
        1 => Just(Edit::Overwrite),
        1 => Just(Edit::WriteBinary),
        3 => Just(Edit::Remove),
        1 => Just(Edit::MakeFolder),
        1 => Just(Edit::MakeLink),
        1 => select(&[0o700, 0o755, 0o555]).prop_map(Edit::SetMode),
        2 => select(&PATHS).prop_map(Edit::MoveTo),
    ];
    (select(&PATHS), edit)
}

fn crash() -> impl Strategy<Value = Crash> {
    proptest::option::weighted(0.4, 0..20_usize)
}

fn turn() -> impl Strategy<Value = Step> {
    let call = (vec(path_edit(), 1..4), any::<bool>(), crash())
        .prop_map(|(edits, is_reported_done, crash)| Call { edits, is_reported_done, crash });
    vec(call, 1..3).prop_map(Step::Turn)
}

fn any_step() -> impl Strategy<Value = Step> {
    let selection = prop_oneof![
        4 => Just(json!({})),
        2 => Just(json!({ "skip_conflicts": true })),
        1 => Just(json!({ "all": true, "skip_conflicts": true })),
        1 => (1..4).prop_map(|turn| json!({ "turn": turn })),
        1 => select(&PATHS).prop_map(|path| json!({ "paths": [path] })),
    ];
    prop_oneof![
        4 => turn(),
        3 => path_edit().prop_map(Step::Person),
        4 => (selection, crash()).prop_map(|(selection, crash)| Step::Undo(selection, crash)),
        2 => crash().prop_map(Step::Redo),
        1 => (0..20_usize, select(&PATHS)).prop_map(|(nth, path)| Step::EditDuringUndo(nth, path)),
    ]
}

/// Writes `word` in whatever it makes. Many edits cannot be made, and so change nothing.
fn apply(root: &Path, (path, edit): &PathEdit, word: &str) -> io::Result<()> {
    let path = root.join(path);
    fs::create_dir_all(path.parent().unwrap())?;
    match edit {
        Edit::InsertLine(at) => {
            let text = fs::read_to_string(&path).unwrap_or_default();
            let mut lines: Vec<_> = text.lines().collect();
            lines.insert(lines.len().min(*at), word);
            fs::write(path, lines.join("\n") + "\n")
        }
        Edit::Overwrite => fs::write(path, word),
        Edit::WriteBinary => fs::write(path, format!("\0{word}")),
        Edit::Remove => fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)),
        Edit::MakeFolder => fs::create_dir(path),
        Edit::MakeLink => symlink(word, path),
        Edit::SetMode(mode) => fs::set_permissions(path, fs::Permissions::from_mode(*mode)),
        Edit::MoveTo(other) => fs::rename(path, root.join(other)),
    }
}

fn holds(tree: &Tree, (path, word): &(&str, String)) -> bool {
    let found = tree.get(Path::new(path));
    found.is_some_and(|(_, bytes)| String::from_utf8_lossy(bytes).contains(word))
}

struct Run {
    project: Project,
    count: usize,
    /// What the person has written, where nobody's edit has taken it out since.
    persons_words: Vec<(&'static str, String)>,
    /// What each bare undo must give, as far as that is simple to say.
    back: Vec<Tree>,
    /// What each redo must give, and `back` as it then was.
    forward: Vec<(Tree, Vec<Tree>)>,
}

impl Run {
    fn new() -> Self {
        let project = Project::after(FIRST_FILES);
        Self { project, count: 0, persons_words: Vec::new(), back: Vec::new(), forward: Vec::new() }
    }

    fn new_word(&mut self) -> String {
        self.count += 1;
        format!("<{}>", self.count)
    }

    /// After a crash the request is sent again, as a host would.
    fn call(&mut self, method: &str, mut params: Value, crash: Crash) -> Result<Value, Value> {
        params["request_id"] = self.new_word().into();
        let params = self.project.with_session(params);
        if let Some(nth) = crash {
            fail_at(&mut self.project.world, Fault::Crash, ("", nth), method, params.clone());
        }
        self.project.world.try_call(method, params)
    }

    fn edit(&mut self, edit: &PathEdit) -> String {
        let word = self.new_word();
        let _ = apply(&self.project.world.path("project"), edit, &word);
        word
    }

    fn forget_words_that_are_gone(&mut self) {
        let tree = self.project.tree();
        self.persons_words.retain(|word| holds(&tree, word));
    }

    fn take(&mut self, step: &Step) {
        match step {
            Step::Turn(calls) => self.turn(calls),
            Step::Person(edit) => self.persons_edit(edit),
            Step::Undo(selection, crash) => self.undo(selection, *crash),
            Step::Redo(crash) => self.redo(*crash),
            Step::EditDuringUndo(nth, path) => {
                let (params, world) =
                    (self.project.with_session(json!({})), &mut self.project.world);
                fail_at(world, Fault::Crash, ("", *nth), "files.undo", params);
                self.assert_no_word_is_lost();
                self.persons_edit(&(path, Edit::InsertLine(0)));
                self.project.world.call("session.list", json!({}));
            }
        }
        self.assert_no_word_is_lost();
    }

    fn assert_no_word_is_lost(&self) {
        let tree = self.project.tree();
        for word in &self.persons_words {
            assert!(holds(&tree, word), "{word:?} is lost");
        }
    }

    fn turn(&mut self, calls: &[Call]) {
        let before = self.project.tree();
        self.call("turn.begin", json!({}), calls[0].crash).unwrap();
        for call in calls {
            let receipt = self.call("action.check", json!({ "action": shell("make") }), call.crash);
            for edit in &call.edits {
                self.edit(edit);
                self.forget_words_that_are_gone();
            }
            if call.is_reported_done {
                let done = json!({ "seq": receipt.unwrap()["seq"] });
                self.call("action.done", done, call.crash).unwrap();
            }
        }
        self.call("turn.end", json!({}), calls[0].crash).unwrap();
        if self.project.tree() != before {
            self.back.push(before);
            self.forward.clear();
        }
    }

    fn persons_edit(&mut self, edit: &PathEdit) {
        let word = self.edit(edit);
        self.persons_words.push((edit.0, word));
        self.forget_words_that_are_gone();
        self.back.clear();
        self.forward.clear();
    }

    fn undo(&mut self, selection: &Value, crash: Crash) {
        let (before, back) = (self.project.tree(), self.back.clone());
        let result = self.call("files.undo", selection.clone(), crash);
        if ["all", "turn", "paths"].iter().any(|field| selection.get(field).is_some()) {
            self.back.clear();
        }
        if let Some(expected) = self.back.pop() {
            assert_eq!(self.project.tree(), expected, "{result:?}");
        }
        match result {
            Ok(_) => self.forward.push((before, back)),
            Err(error) => self.assert_refused(&error, &before),
        }
    }

    fn redo(&mut self, crash: Crash) {
        let before = self.project.tree();
        let result = self.call("files.redo", json!({}), crash);
        self.back.clear();
        if let Some((expected, back)) = self.forward.pop() {
            assert_eq!(self.project.tree(), expected, "{result:?}");
            self.back = back;
        } else if let Err(error) = result {
            self.assert_refused(&error, &before);
        }
    }

    fn assert_refused(&self, error: &Value, before: &Tree) {
        let code = error["data"]["code"].as_str().unwrap();
        assert!(["conflict", "nothing_to_undo", "unknown_event"].contains(&code), "{error}");
        assert_eq!(&self.project.tree(), before, "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn no_word_of_the_persons_is_lost_and_undo_and_redo_are_exact(steps in vec(any_step(), 1..20)) {
        let mut run = Run::new();
        for step in &steps {
            run.take(step);
        }
        prop_assert_eq!(run.project.world.audit().replay().unwrap().difference, None);
    }

    #[test]
    fn undoing_everything_gives_the_exact_tree(turns in vec(turn(), 1..6), crash in crash()) {
        let mut run = Run::new();
        let first = run.project.tree();
        for turn in &turns {
            run.take(turn);
        }
        run.take(&Step::Undo(json!({ "all": true }), crash));
        prop_assert_eq!(run.project.tree(), first);
    }
}
