//! A workspace's files in a history: the looks at them, and their undo.

use std::cell::RefCell;
use std::collections::HashMap;

use assent_core::base::{Digest, Digester, FilePath};
use assent_core::decide::{self, Decision, PlannedUndo, Scan, Unwritten};
use assent_core::files::{
    FileHistory, Files, Node, Objects, Occasion, UndoPlan, occasion_of, store_files,
};
use assent_core::model::{GitHead, Omission, Session};
use assent_core::view::ChangesReader;
use assent_core::{ActorKind, Error, FileChanges, ListChanges, RedoFiles, SessionId, UndoFiles};

use super::{History, Then};

/// The workspace, and the content store. By default there is no such folder, and so no look.
#[derive(Default)]
pub(crate) struct MemoryFiles {
    present: Option<Files>,
    objects: RefCell<HashMap<Digest, Vec<u8>>>,
    pub(crate) head: Option<GitHead>,
    pub(crate) looks_fail: bool,
}

impl Objects for MemoryFiles {
    fn get(&self, digest: Digest) -> Result<Option<Vec<u8>>, Error> {
        Ok(self.objects.borrow().get(&digest).cloned())
    }

    fn stored_size(&self, digest: Digest) -> Result<Option<u64>, Error> {
        Ok(self.objects.borrow().get(&digest).map(|bytes| bytes.len() as u64))
    }

    fn put(&self, bytes: &[u8]) -> Result<Digest, Error> {
        let digest = Digester::new(&[7; 32]).name(bytes);
        self.objects.borrow_mut().insert(digest, bytes.to_vec());
        Ok(digest)
    }
}

impl MemoryFiles {
    pub(crate) fn empty() -> Self {
        Self { present: Some(Files::new()), ..Self::default() }
    }

    pub(crate) fn write(&mut self, path: &str, text: &str) {
        let contents = self.put(text.as_bytes()).unwrap();
        self.place(path, Node::File { contents, size: text.len() as u64, mode: 0o644 });
    }

    pub(crate) fn link(&mut self, path: &str, target: &str) {
        self.place(path, Node::Link { target: self.put(target.as_bytes()).unwrap() });
    }

    pub(crate) fn uncover(&mut self, path: &str, reason: Omission) {
        self.place(path, Node::uncovered(reason));
    }

    /// With all that is beneath it.
    pub(crate) fn remove(&mut self, path: &str) {
        let files = self.present.get_or_insert_default();
        let path = FilePath::new(path);
        files.extract_if(path.beneath(), |_, _| true).for_each(drop);
        files.remove(&path);
    }

    fn place(&mut self, path: &str, node: Node) {
        self.remove(path);
        let (path, files) = (FilePath::new(path), self.present.get_or_insert_default());
        for folder in path.folders_above() {
            files.insert(folder, Node::Folder { mode: 0o755 });
        }
        files.insert(path, node);
    }

    /// Each file as `path=text`, each folder as `path/`, and what is not covered as `path?`.
    pub(crate) fn all(&self) -> Vec<String> {
        let line = |(path, node): (&FilePath, &Node)| match node.object() {
            Some(object) => {
                format!("{path}={}", String::from_utf8_lossy(&self.objects.borrow()[&object]))
            }
            None if node.is_folder() => format!("{path}/"),
            None => format!("{path}?"),
        };
        self.present.iter().flatten().map(line).collect()
    }
}

impl History {
    pub(crate) fn changes(&self, command: ListChanges) -> FileChanges {
        let (session, history) = &self.file_history(command.session);
        let files = &self.state().files;
        let reader =
            ChangesReader { files, objects: &self.files, masker: &self.masker, session, history };
        reader.list(&command).unwrap()
    }

    /// What an undo would do.
    pub(crate) fn plan_of(&mut self, command: UndoFiles) -> UndoPlan {
        self.look(command.session, Occasion::Undo);
        let (session, history) = self.file_history(command.session);
        PlannedUndo::undo(self.state(), &self.files, &session, &history, &command).unwrap().plan
    }

    pub(crate) fn undo_files(&mut self, command: UndoFiles) -> Then {
        self.look(command.session, Occasion::Undo);
        let (session, history) = self.file_history(command.session);
        self.carry_out(PlannedUndo::undo(self.state(), &self.files, &session, &history, &command))
    }

    pub(crate) fn redo_files(&mut self, command: RedoFiles) -> Then {
        self.look(command.session, Occasion::Undo);
        let (session, history) = self.file_history(command.session);
        self.carry_out(PlannedUndo::redo(self.state(), &self.files, &session, &history, &command))
    }

    fn carry_out(&mut self, planned: Result<PlannedUndo<'_>, Error>) -> Then {
        let facts = self.facts(ActorKind::Person);
        let decision = planned.and_then(|planned| planned.begin(&facts, &self.files));
        Then(decision.and_then(|decision| self.record(ActorKind::Person, decision)))
    }

    fn file_history(&self, id: SessionId) -> (Session, FileHistory) {
        let session = self.lineage(id).unwrap().root().clone();
        let history = FileHistory::read(&self.files, &session, &self.events).unwrap();
        (session, history)
    }

    pub(super) fn look_before(&mut self, decision: &Decision) {
        let due = decision.events.iter().find_map(|(session, event)| {
            let lineage = self.whole.sessions.find((*session)?)?;
            Some((lineage.id(), occasion_of(&self.state().files, lineage, event)?))
        });
        if let Some((session, occasion)) = due {
            self.look(session, occasion);
        }
    }

    fn look(&mut self, session: SessionId, occasion: Occasion) {
        let Some(present) = &self.files.present else { return };
        let (state, facts) = (self.state(), self.facts(ActorKind::Host));
        let looker = self.lineage(session).unwrap().root();
        let decision = if self.files.looks_fail {
            decide::note_gap(state, &facts, looker, Omission::LookFailed, None)
        } else {
            let tree = store_files(&self.files, present).unwrap();
            let scan = Scan { tree, head: self.files.head.clone(), is_partial: false };
            decide::note_look(state, &facts, &self.files, looker, occasion, scan).unwrap()
        };
        self.record(ActorKind::Host, decision).unwrap();
    }

    pub(super) fn finish_open_undo(&mut self) {
        let Some(open) = self.state().files.open_undo.clone() else { return };
        let plan = UndoPlan::load(&self.files, open.intent.plan).unwrap().unwrap();
        self.files.present = self.files.present.take().map(|files| plan.applied_to(files));
        let outcome =
            decide::finish_undo(&self.masker, &self.files, &open, plan, &Unwritten::new());
        self.append(ActorKind::Person, Some(open.session), &outcome.unwrap());
    }
}
