//! A session turn by turn: what was asked for, and the calls, files and decisions that followed.

use assent_core::base::{Digest, harmless};
use assent_core::model::{Event, LoggedEvent, Operation};
use assent_core::{
    CallOutcome, ChangeKind, ChangedFile, FileChanges, Role, Seq, SessionId, SessionOverview,
    UncoveredFile, Verdict,
};
use chrono::{DateTime, Utc};
use serde::Serialize;

use super::describe::{Mark, describe};

/// What happened in a session.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Summary {
    /// The root session.
    #[serde(flatten)]
    pub overview: SessionOverview,
    /// Oldest first. What came before the first turn is in one with the number 0.
    pub turns: Vec<TurnSummary>,
    /// Where it changed files, or may have, that are not listed.
    pub uncovered: Vec<UncoveredFile>,
}

/// One turn, with the work of its children.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TurnSummary {
    /// Its number.
    pub turn: u32,
    /// The first line of its prompt, masked and cut.
    pub title: Option<String>,
    /// When it began.
    pub began: DateTime<Utc>,
    /// Its tool calls, oldest first.
    pub calls: Vec<Call>,
    /// The files that it changed, each once.
    pub files: Vec<TurnFile>,
    /// Its plans, cards, changes of mode and undos, each in a line. The wording may change.
    pub notes: Vec<String>,
}

/// A tool call, and what became of it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Call {
    /// Its event.
    pub seq: Seq,
    /// The action as its receipt has it, or the name of a tool that the gate does not judge.
    pub action: String,
    /// For a command, its text.
    pub command: Option<String>,
    /// Whether it is a read, a listing, a search or a tool that changes nothing.
    pub only_looks: bool,
    /// Whether it is a write, a move or a patch of files that it names.
    pub edits: bool,
    /// What became of it.
    pub outcome: CallOutcome,
    /// Whether Assent had a question for the person about it.
    pub asked: bool,
    /// For a question or a denial, what decided, in words.
    pub reason: Option<String>,
    /// The role of the child that made it, if the root did not.
    pub role: Option<Role>,
}

/// What a turn did to one path.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct TurnFile {
    /// From the covered root.
    pub path: String,
    /// What became of it.
    pub change: ChangeKind,
    /// The lines that its calls added, where they can be counted.
    pub lines_added: Option<usize>,
    /// The lines that they removed.
    pub lines_removed: Option<usize>,
    /// Whether the change has been undone.
    pub undone: bool,
    /// Whether it may be someone else's.
    pub doubtful: bool,
}

/// Takes the events of a root and its children, in order.
pub struct SummaryFold {
    root: SessionId,
    turns: Vec<TurnSummary>,
}

impl SummaryFold {
    pub fn new(root: SessionId) -> Self {
        Self { root, turns: Vec::new() }
    }

    pub fn fold(&mut self, logged: &LoggedEvent, title_text: impl Fn(Digest) -> Option<String>) {
        match &logged.event {
            Event::TurnBegan(start) if logged.session == Some(self.root) && !start.goes_on => {
                let title = start.title.and_then(title_text);
                self.turns.push(TurnSummary { title, ..TurnSummary::new(start.turn, logged.at) });
            }
            _ => {
                if let Some(note) = note_on(logged) {
                    self.current_turn(logged).notes.push(note);
                }
            }
        }
    }

    /// Takes a call in place of [`Self::fold`].
    pub fn fold_call(&mut self, logged: &LoggedEvent, outcome: CallOutcome, role: Option<Role>) {
        self.current_turn(logged).calls.extend(Call::of(logged, outcome, role));
    }

    fn current_turn(&mut self, logged: &LoggedEvent) -> &mut TurnSummary {
        if self.turns.is_empty() {
            self.turns.push(TurnSummary::new(0, logged.at));
        }
        let last = self.turns.len() - 1;
        &mut self.turns[last]
    }

    pub fn finish(mut self, overview: SessionOverview, files: FileChanges) -> Summary {
        for (rows, undone) in [(&files.changes, false), (&files.undone, true)] {
            for row in rows {
                // Before a fork's first turn, its number is still that of its source's last.
                let later = self.turns.partition_point(|turn| turn.turn <= row.turn);
                if let Some(turn) = self.turns.get_mut(later.saturating_sub(1)) {
                    turn.add_file(row, undone);
                }
            }
        }
        let mut uncovered = files.uncovered;
        uncovered.retain(|file| file.reason.may_hide_work() && (file.changed || file.path == "."));
        Summary { overview, turns: self.turns, uncovered }
    }
}

fn note_on(logged: &LoggedEvent) -> Option<String> {
    let description = describe(logged);
    let is_noted = match logged.event {
        Event::PlanDecided(_) | Event::ProposalDecided(_) => true,
        _ => matches!(description.mark, Some(Mark::Mode | Mark::Proposal | Mark::Undo)),
    };
    if is_noted { Some(harmless(&description.summary)) } else { None }
}

impl TurnSummary {
    fn new(turn: u32, began: DateTime<Utc>) -> Self {
        Self { turn, title: None, began, calls: Vec::new(), files: Vec::new(), notes: Vec::new() }
    }

    fn add_file(&mut self, row: &ChangedFile, undone: bool) {
        let ChangedFile { change, lines_added, lines_removed, .. } = *row;
        // An undo takes unasked just the changes that are surely the agent's.
        let doubtful = !row.during.is_undone_unnamed();
        let place =
            self.files.binary_search_by(|file| (&file.path, file.undone).cmp(&(&row.path, undone)));
        match place {
            Ok(known) => self.files[known].follow_with(row, doubtful),
            Err(free) => {
                let path = row.path.clone();
                let file = TurnFile { path, change, lines_added, lines_removed, undone, doubtful };
                self.files.insert(free, file);
            }
        }
    }
}

impl TurnFile {
    fn follow_with(&mut self, later: &ChangedFile, doubtful: bool) {
        self.change = match (self.change, later.change) {
            (_, ChangeKind::Deleted) => ChangeKind::Deleted,
            (ChangeKind::Added, _) => ChangeKind::Added,
            _ => ChangeKind::Modified,
        };
        let sum = |earlier: Option<usize>, later: Option<usize>| Some(earlier? + later?);
        self.lines_added = sum(self.lines_added, later.lines_added);
        self.lines_removed = sum(self.lines_removed, later.lines_removed);
        // One sure change is enough to say that the agent changed it.
        self.doubtful &= doubtful;
    }
}

impl Call {
    fn of(logged: &LoggedEvent, outcome: CallOutcome, role: Option<Role>) -> Option<Self> {
        let named = |action: String, only_looks| Self {
            seq: logged.seq,
            action,
            command: None,
            only_looks,
            edits: false,
            outcome,
            asked: false,
            reason: None,
            role,
        };
        let receipt = match &logged.event {
            Event::ActionChecked(receipt) => receipt,
            Event::ToolSeen(call) => {
                return Some(named(format!("tool {}", call.tool), call.read_only));
            }
            _ => return None,
        };
        let action = &receipt.action;
        let only_looks = matches!(
            action,
            Operation::Read { .. } | Operation::List { .. } | Operation::Search { .. }
        );
        let is_stopped = receipt.asks_person() || receipt.verdict == Verdict::Deny;
        Some(Self {
            command: action.command().map(ToString::to_string),
            edits: matches!(
                action,
                Operation::Write { .. } | Operation::Move { .. } | Operation::Patch { .. }
            ),
            asked: receipt.asks_person(),
            reason: if is_stopped { Some(receipt.rule.explanation()) } else { None },
            ..named(action.to_string(), only_looks)
        })
    }
}
