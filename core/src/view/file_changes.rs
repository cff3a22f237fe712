//! A session's changes to files, by turn and by call.

use std::path::PathBuf;

use serde::Serialize;

use super::UncoveredFile;
use crate::base::{Error, FilePath, Masker, Seq, SessionId};
use crate::files::{
    FileHistory, Files, Node, Objects, PathChange, Range, Selection, Standing, Step, UncoveredPath,
    all_files, join_runs, line_counts, masker_for_patch, without_implied_folders, write_patch,
};
use crate::model::{
    Author, ChangeKind, Event, FilesState, ListChanges, LoggedEvent, Omission, Period, Role,
    Session,
};

/// A session's changes to files.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct FileChanges {
    /// The root session.
    pub session: SessionId,
    /// The covered root. Every path is from here.
    pub root: PathBuf,
    /// The changes that stand, oldest first.
    pub changes: Vec<ChangedFile>,
    /// Those that have been undone.
    pub undone: Vec<ChangedFile>,
    /// What is not covered, or has been pruned.
    pub uncovered: Vec<UncoveredFile>,
    /// The calls that made the changes.
    pub calls: Vec<CallSummary>,
    /// If it was asked for, the changes that stand as a diff that `git apply` takes. Secrets are masked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub patch: Option<String>,
}

/// What one call, or one stretch of a turn, did to one path.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct ChangedFile {
    /// The path. A byte that is not UTF-8 is spelled as in `\xff`.
    pub path: String,
    /// What became of it.
    pub change: ChangeKind,
    /// The root session's turn.
    pub turn: u32,
    /// The call's receipt, if a call was running.
    pub seq: Option<Seq>,
    /// What was going on. Only a change `during` a `call` is surely the session's own.
    pub during: Period,
    /// The child that made the call, if the root did not.
    pub child: Option<SessionId>,
    /// Whether it is a folder.
    pub folder: bool,
    /// The lines that it added. A folder, a binary file and a pruned one have no count.
    pub lines_added: Option<usize>,
    /// The lines that it removed.
    pub lines_removed: Option<usize>,
}

/// A call that changed files.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct CallSummary {
    /// Its receipt.
    pub seq: Seq,
    /// The action as the receipt has it, or the name of a tool that the gate does not judge.
    pub action: String,
    /// The role of the child that made it, if the root did not.
    pub role: Option<Role>,
}

impl CallSummary {
    #[doc(hidden)]
    pub fn of(call: &LoggedEvent, caller: Option<&Session>) -> Self {
        let action = match &call.event {
            Event::ActionChecked(receipt) => receipt.action.to_string(),
            Event::ToolSeen(seen) => seen.tool.to_string(),
            other => other.kind().to_owned(),
        };
        Self { seq: call.seq, action, role: caller.and_then(|caller| caller.role) }
    }
}

/// What a listing is made from.
pub struct ChangesReader<'a> {
    pub files: &'a FilesState,
    pub objects: &'a dyn Objects,
    pub masker: &'a Masker,
    /// A root.
    pub session: &'a Session,
    pub history: &'a FileHistory,
}

impl ChangesReader<'_> {
    /// It leaves `calls` empty, as only the log has their receipts.
    pub fn list(&self, command: &ListChanges) -> Result<FileChanges, Error> {
        let range = Range::given(command.turn, command.call, false)?.unwrap_or(Range::All);
        let paths = command.paths.as_deref().unwrap_or_default();
        let selection = Selection::new(self.session, range, paths)?;
        let steps: Vec<_> =
            self.history.steps.iter().filter(|step| selection.has_step(step)).collect();
        let present = self.present()?;
        let mut listing = FileChanges {
            session: self.session.id,
            root: self.session.workspace.covered_root().to_owned(),
            changes: Vec::new(),
            undone: Vec::new(),
            uncovered: self.uncovered(&selection, &steps, &present)?,
            calls: Vec::new(),
            patch: None,
        };
        // A look in the middle of a call splits its changes between two steps.
        for run in steps.chunk_by(|a, b| a.author == b.author && a.during == b.during) {
            let (undone, standing) = self.undone_and_standing(&selection, run);
            listing.changes.extend(self.rows(run[0], &standing)?);
            listing.changes.extend(run.iter().flat_map(|step| pruned_rows(&selection, step)));
            listing.undone.extend(self.rows(run[0], &undone)?);
        }
        if command.patch == Some(true) {
            listing.patch = Some(self.patch(&selection, &steps, &present)?);
        }
        Ok(listing)
    }

    fn undone_and_standing(
        &self,
        selection: &Selection,
        steps: &[&Step],
    ) -> (Vec<PathChange>, Vec<PathChange>) {
        let (mut undone, mut standing) = (Vec::new(), Vec::new());
        for step in steps {
            for change in step.changes.iter().filter(|change| selection.has_path(&change.path)) {
                match self.history.standing(step, &change.path) {
                    Standing::Undone => undone.push(change),
                    Standing::Stands | Standing::Skipped => standing.push(change),
                }
            }
        }
        (join_runs(undone), join_runs(standing))
    }

    fn rows(&self, step: &Step, changes: &[PathChange]) -> Result<Vec<ChangedFile>, Error> {
        let mut rows = Vec::new();
        for change in without_implied_folders(changes) {
            let counts = line_counts(self.objects, change)?;
            rows.push(ChangedFile {
                folder: change.is_of_folder(),
                lines_added: counts.map(|counts| counts.added),
                lines_removed: counts.map(|counts| counts.removed),
                ..bare_row(step, change.path.to_string(), change.kind())
            });
        }
        Ok(rows)
    }

    fn patch(
        &self,
        selection: &Selection,
        steps: &[&Step],
        present: &Files,
    ) -> Result<String, Error> {
        let every_change = self.history.steps.iter().flat_map(|step| &step.changes);
        let masker = masker_for_patch(self.masker, self.objects, present, every_change)?;
        let (_, standing) = self.undone_and_standing(selection, steps);
        write_patch(self.objects, &masker, standing)
    }

    fn uncovered(
        &self,
        selection: &Selection,
        steps: &[&Step],
        present: &Files,
    ) -> Result<Vec<UncoveredFile>, Error> {
        let mut changed = Vec::new();
        for step in steps {
            changed.extend(step.uncovered.iter().map(|one| one.uncovered_path()));
            changed.extend(self.with_pruned_contents(step)?);
        }
        changed.retain(|one| selection.touches(&one.path));
        let mut others = selection.uncovered_among(present);
        others.extend(self.history.gaps_in(selection.turns(steps)));
        Ok(UncoveredFile::list(&changed, &others))
    }

    /// A tree may outlast the earlier contents of a file in it.
    fn with_pruned_contents(&self, step: &Step) -> Result<Vec<UncoveredPath>, Error> {
        let mut pruned = Vec::new();
        for change in &step.changes {
            if let Some(object) = change.before.and_then(Node::object)
                && self.objects.stored_size(object)?.is_none()
            {
                pruned.push(UncoveredPath { path: change.path.clone(), reason: Omission::Pruned });
            }
        }
        Ok(pruned)
    }

    fn present(&self) -> Result<Files, Error> {
        let known = self.files.roots.get(self.session.workspace.covered_root());
        match known.and_then(|known| known.tree) {
            Some(tree) => Ok(all_files(self.objects, tree)?.unwrap_or_default()),
            None => Ok(Files::new()),
        }
    }
}

fn bare_row(step: &Step, path: String, change: ChangeKind) -> ChangedFile {
    let Author { turn, call, child, .. } = step.author;
    ChangedFile {
        path,
        change,
        turn,
        seq: call,
        during: step.during,
        child,
        folder: false,
        lines_added: None,
        lines_removed: None,
    }
}

/// Of a step whose trees are gone, its event still has the first few paths.
fn pruned_rows(selection: &Selection, step: &Step) -> Vec<ChangedFile> {
    let mut rows = Vec::new();
    for listed in &step.pruned {
        if selection.has_path(&FilePath::new(listed.path.as_str())) {
            rows.push(bare_row(step, listed.path.to_string(), listed.change));
        }
    }
    rows
}
