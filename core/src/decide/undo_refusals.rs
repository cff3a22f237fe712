//! Why an undo of files writes nothing, and what the person can do about it.

use itertools::Itertools;

use crate::base::{Code, Error, FilePath};
use crate::files::{ConflictCause, FileHistory, Range, Selection, Standing, UndoPlan};
use crate::model::{Omission, Period, Session};

/// How many paths an error names.
const MOST_NAMED: usize = 10;

/// The first few, each on a line of its own.
fn name_some(lines: impl IntoIterator<Item = String>) -> String {
    let lines = lines.into_iter().unique().collect_vec();
    let more = lines.len().saturating_sub(MOST_NAMED);
    let named: String = lines.iter().take(MOST_NAMED).map(|line| format!("\n  {line}")).collect();
    if more > 0 { format!("{named}\n  and {more} more") } else { named }
}

pub(super) fn conflict(plan: &UndoPlan) -> Error {
    let lines =
        plan.conflicts.iter().map(|(path, cause)| format!("{path}: {}", cause.explanation()));
    let message = format!("nothing was written, as work could be lost:{}", name_some(lines));
    let mut hint = "`--skip-conflicts` goes on without those files".to_owned();
    if let Some(at) = plan.position_before {
        hint += &format!("\n`assent checkout --at {at} --into FOLDER` gives them as they were");
    }
    let row = |(path, cause): &(FilePath, ConflictCause)| (path.to_string(), cause.explanation());
    Error::new(Code::Conflict, message)
        .with_hint(hint)
        .with_problems(plan.conflicts.iter().map(row))
}

/// `plan` has no writes and no conflicts.
pub(super) fn nothing_to_undo(
    session: &Session,
    history: &FileHistory,
    selection: &Selection,
    plan: &UndoPlan,
) -> Error {
    let mut refusal = Refusal { code: Code::NothingToUndo, details: String::new(), hints: vec![] };
    refusal.add_uncovered(selection, plan);
    refusal.add_left_in_doubt(plan);
    refusal.add_head(session, plan);
    if let Some(turn) = plan.earlier_turn {
        refusal.hints.push(format!("`assent undo --turn {turn}` goes on with an earlier turn"));
    }
    if selection.is_default() {
        refusal.add_skipped(history);
    }
    if refusal.details.is_empty() {
        return no_such_change(session, history, selection);
    }
    if refusal.hints.is_empty() {
        refusal.hints.push("`assent changes` shows what stands".to_owned());
    }
    let message = format!("no file was put back{}", refusal.details);
    Error::new(refusal.code, message).with_hint(refusal.hints.join("\n"))
}

/// For when there were changes all the same.
struct Refusal {
    code: Code,
    details: String,
    hints: Vec<String>,
}

impl Refusal {
    /// Says whether there were any lines.
    fn add(&mut self, title: &str, lines: impl IntoIterator<Item = String>) -> bool {
        let named = name_some(lines);
        if !named.is_empty() {
            self.details += &format!("\n  {title}:{}", named.replace('\n', "\n  "));
        }
        !named.is_empty()
    }

    fn add_uncovered(&mut self, selection: &Selection, plan: &UndoPlan) {
        let is_named = |path: &FilePath| path.is_root() || !selection.takes_every_path();
        let named = plan.uncovered.iter().filter(|one| is_named(&one.path));
        let all = plan.uncovered_changes.iter().chain(named).unique_by(|one| &one.path);
        let all = all.collect_vec();
        if all.iter().any(|one| one.reason == Omission::Pruned) {
            self.code = Code::NotReversible;
        }
        let lines = all.iter().map(|one| format!("{}: {}", one.path, one.reason.explanation()));
        self.add("These cannot be put back", lines);
    }

    fn add_left_in_doubt(&mut self, plan: &UndoPlan) {
        let lines = plan.left_in_doubt.iter().map(|left| {
            format!("{}: changed in turn {}, {}", left.path, left.turn, left.during.explanation())
        });
        if !self.add("These may be someone else's work", lines) {
            return;
        }
        self.hints.push("`assent undo PATH` undoes one all the same".to_owned());
        let interrupted =
            plan.left_in_doubt.iter().rfind(|left| left.during == Period::Interrupted);
        if let Some(left) = interrupted {
            let turn = left.turn;
            self.hints.push(format!("`assent undo --turn {turn}` undoes the interrupted turn"));
        }
    }

    fn add_head(&mut self, session: &Session, plan: &UndoPlan) {
        let commands = plan.git_commands(session.workspace.covered_root());
        if !self.add("Git's HEAD has moved. To move it back", commands) {
            self.add("Git's HEAD has moved, and again since. It was on", plan.head_before.clone());
        }
    }

    fn add_skipped(&mut self, history: &FileHistory) {
        let mut lines = Vec::new();
        for step in &history.steps {
            for change in step.changes.iter().filter(|change| !change.is_of_folder()) {
                if history.standing(step, &change.path) == Standing::Skipped {
                    lines.push(format!("{}: changed in turn {}", change.path, step.author.turn));
                }
            }
        }
        if self.add("An earlier undo went on without these", lines) {
            self.hints.push("`assent undo PATH` tries one again".to_owned());
        }
    }
}

fn no_such_change(session: &Session, history: &FileHistory, selection: &Selection) -> Error {
    let id = session.id.short();
    let steps = history.steps.iter().filter(|step| selection.has_step(step));
    let mut changes = steps.flat_map(|step| &step.changes);
    if changes.any(|change| selection.has_path(&change.path)) {
        let message = if selection.is_default() {
            format!("all that session {id} changed is already as it was")
        } else {
            "those changes have already been undone, or reverted by hand".to_owned()
        };
        return Error::new(Code::NothingToUndo, message)
            .with_hint("`assent changes` lists them, and `assent redo` takes an undo back");
    }
    let subject = match selection.range {
        Range::Turn(turn) => format!("turn {turn} of session {id}"),
        Range::Call(call) => format!("call {call} in session {id}"),
        Range::LastTurn | Range::All => format!("session {id}"),
    };
    let paths = selection.paths().iter().map(|path| path.display()).join(" or ");
    let object = if paths.is_empty() { "any file" } else { &paths };
    let hint = match paths.parse::<u32>() {
        Ok(turn) => format!("for turn {turn}, run `assent undo --turn {turn}`"),
        Err(_) => "`assent changes` lists the turns and calls that changed files; settings have \
                   `assent settings undo`"
            .to_owned(),
    };
    Error::new(Code::NothingToUndo, format!("no change to {object} is recorded for {subject}"))
        .with_hint(hint)
}
