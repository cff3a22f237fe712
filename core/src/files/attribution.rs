//! When to look at the files, and whose the changes are that a look finds.
//!
//! A look shows what changed since the last one, not who changed it. So there is a look whenever
//! the answer to "what is going on?" changes:
//!
//! ```text
//!    turn begins    call begins     call ends      turn ends      turn begins
//!  ───────┴──────────────┴──────────────┴──────────────┴──────────────┴──────
//!          outside_calls       call      outside_calls   between_turns
//! ```

use std::cmp::Reverse;
use std::path::Path;

use chrono::{DateTime, TimeDelta, Utc};
use itertools::Itertools;

use crate::base::Seq;
use crate::model::{
    Author, DecidingRule, Event, FilesState, Lineage, OpenCall, Period, Receipt, Requirement,
    RuleList, Session, Verdict,
};

/// A host that is interrupted or killed reports nothing. Without a limit, its last call would
/// overlap every later one in that folder. This is the longest that Claude Code lets a command run.
const LONGEST_CALL: TimeDelta = TimeDelta::minutes(10);

/// What a look is made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occasion {
    TurnStart,
    CallStart,
    /// A person answers the ask with this receipt, so its call has not run yet.
    Answer(Seq),
    /// The call with this receipt has ended.
    CallEnd(Seq),
    TurnEnd,
    SessionEnd,
    /// A person wants the changes listed.
    Listing,
    /// A person wants changes reversed.
    Undo,
}

impl Occasion {
    /// A person may ask at any moment, so this says nothing of what the host is doing.
    fn is_persons_request(self) -> bool {
        matches!(self, Self::Listing | Self::Undo)
    }

    fn ends(self, call: &OpenCall) -> bool {
        matches!(self, Self::CallEnd(receipt) if call.author.call == Some(receipt))
    }

    fn answers(self, call: &OpenCall) -> bool {
        matches!(self, Self::Answer(receipt) if call.author.call == Some(receipt))
    }
}

/// Whether the host may now run something that is not known to be read-only.
pub fn may_change_files(session: &Session, receipt: &Receipt) -> bool {
    // In a host, an ask that the host does not put to the person itself is a refusal: a hook cannot wait.
    let is_refused = match receipt.verdict {
        Verdict::Allow => false,
        Verdict::Ask => session.host.is_some() && !receipt.host_decides,
        Verdict::Deny => true,
    };
    let is_listed_read_only =
        matches!(receipt.rule, DecidingRule::Listed { list: RuleList::ReadOnly, .. });
    let may_write = |requirement: &Requirement<_>| match requirement {
        Requirement::Write(_) => true,
        Requirement::Run { effect, .. } => !effect.only_reads(),
        Requirement::Mcp(_) | Requirement::UnknownTool(_) => !is_listed_read_only,
        // A skill may run commands as it loads.
        Requirement::Skill(_) => true,
        // A child's own calls are seen.
        Requirement::Read(_)
        | Requirement::Found { .. }
        | Requirement::UncheckedFolder { .. }
        | Requirement::McpResource(_)
        | Requirement::Network(_)
        | Requirement::Child { .. }
        | Requirement::Agent(_)
        | Requirement::Tool(_) => false,
    };
    !is_refused && (receipt.requirements_dropped || receipt.requirements.iter().any(may_write))
}

/// The look to make before a session's event is recorded, if it needs one.
pub fn occasion_of(files: &FilesState, lineage: Lineage<'_>, event: &Event) -> Option<Occasion> {
    let session = lineage.session();
    let is_root = session.parent.is_none();
    let is_open = |is_meant: &dyn Fn(&Author) -> bool| {
        open_calls(files, lineage.root().workspace.covered_root())
            .any(|call| is_meant(&call.author))
    };
    let has_open_call =
        || is_open(&|author| author.caller() == session.id || author.session == session.id);
    match event {
        Event::TurnBegan(start) if is_root && !start.settings_only => Some(Occasion::TurnStart),
        Event::ActionChecked(receipt) if may_change_files(session, receipt) => {
            Some(Occasion::CallStart)
        }
        Event::ToolSeen(call) if !call.read_only => Some(Occasion::CallStart),
        Event::ActionAnswered(answer) if is_open(&|author| author.call == Some(answer.ask)) => {
            Some(Occasion::Answer(answer.ask))
        }
        Event::ToolRan(run) => {
            let receipt = run.receipt?;
            if is_open(&|author| author.call == Some(receipt)) {
                Some(Occasion::CallEnd(receipt))
            } else {
                None
            }
        }
        Event::TurnEnded(_) if is_root || has_open_call() => Some(Occasion::TurnEnd),
        Event::SessionEnded(_) if has_open_call() => Some(Occasion::SessionEnd),
        _ => None,
    }
}

/// The calls in a root, and in the roots that hold it or that it holds.
fn open_calls<'a>(files: &'a FilesState, root: &'a Path) -> impl Iterator<Item = &'a OpenCall> {
    let sharing = files
        .roots
        .iter()
        .filter(move |(other, known)| !known.open_calls.is_empty() && share_files(root, other));
    sharing.flat_map(|(_, known)| &known.open_calls)
}

pub fn share_files(root: &Path, other: &Path) -> bool {
    other.starts_with(root) || root.starts_with(other)
}

/// The receipt of a session's newest call that may change files and has not been seen to end.
pub fn last_open_call(files: &FilesState, lineage: Lineage<'_>) -> Option<Seq> {
    let calls = open_calls(files, lineage.root().workspace.covered_root());
    let own = calls.filter(|call| call.may_be_running && call.author.caller() == lineage.id());
    own.filter_map(|call| call.author.call).max()
}

/// Whether a session may have changed files since the last look.
pub fn may_have_unseen_changes(files: &FilesState, session: &Session) -> bool {
    let mut calls = open_calls(files, session.workspace.covered_root());
    session.open_turn.is_some() || calls.any(|call| call.author.session == session.id)
}

pub fn is_running(call: &OpenCall, now: DateTime<Utc>) -> bool {
    call.may_be_running && now - call.began <= LONGEST_CALL
}

/// The period that a look closes, and who may have changed files in it. `looker` is a root session.
///
/// Say that call 7 began, and the person pressed Esc, so that the host reported nothing more:
///
/// | The next look is for                    | Call 7 counts as | Period        |
/// |-----------------------------------------|------------------|---------------|
/// | `assent undo`, a minute later           | running          | `unfinished`  |
/// | another session's call, a minute later  | running          | `call`        |
/// | the session's next turn                 | lapsed           | `interrupted` |
/// | anything, an hour later                 | lapsed           | `interrupted` |
pub fn attribute(
    files: &FilesState,
    looker: &Session,
    occasion: Occasion,
    now: DateTime<Utc>,
) -> (Period, Vec<Author>) {
    let root = looker.workspace.covered_root();
    let Calls { running, lapsed } = Calls::of(open_calls(files, root), looker, occasion, now);
    let authors = |calls: &[&OpenCall]| calls.iter().map(|call| call.author).collect::<Vec<_>>();
    let turn = Author { session: looker.id, turn: looker.turn, call: None, child: None };
    let has_gap = files.roots.get(root).is_some_and(|known| known.gap.is_some());
    if has_gap && (looker.turn > 0 || !running.is_empty()) {
        (Period::Gap, [authors(&running), vec![turn]].concat())
    } else if !running.is_empty() {
        (period_of_running_calls(&running, occasion), authors(&running))
    } else if !lapsed.is_empty() {
        (Period::Interrupted, authors(&lapsed))
    } else if looker.open_turn.is_none() || occasion == Occasion::TurnStart {
        // If the last turn's end was not reported, what followed its last call counts as the person's.
        (Period::BetweenTurns, Vec::new())
    } else if occasion.is_persons_request() {
        (Period::AfterCalls, vec![turn])
    } else {
        (Period::OutsideCalls, vec![turn])
    }
}

fn period_of_running_calls(running: &[&OpenCall], occasion: Occasion) -> Period {
    let is_one_family = running.iter().map(|call| call.author.session).all_equal();
    if !is_one_family || running.iter().any(|call| call.is_overlapped) {
        Period::Overlap
    } else if occasion.is_persons_request() {
        Period::Unfinished
    } else {
        Period::Call
    }
}

/// The open calls that count for a look, the likeliest author first.
#[derive(Default)]
struct Calls<'a> {
    running: Vec<&'a OpenCall>,
    /// These ended at some time that nobody reported.
    lapsed: Vec<&'a OpenCall>,
}

impl<'a> Calls<'a> {
    fn of(
        open: impl Iterator<Item = &'a OpenCall>,
        looker: &Session,
        occasion: Occasion,
        now: DateTime<Utc>,
    ) -> Self {
        let mut calls = Self::default();
        for call in open {
            let is_cut_off = occasion == Occasion::TurnStart && call.author.session == looker.id;
            if occasion.ends(call) {
                calls.running.push(call);
            } else if occasion.answers(call) || !call.may_be_running {
                continue;
            } else if is_running(call, now) && !is_cut_off {
                calls.running.push(call);
            } else {
                calls.lapsed.push(call);
            }
        }
        calls.running.sort_by_key(|call| Reverse((occasion.ends(call), call.author.call)));
        calls.lapsed.sort_by_key(|call| Reverse(call.author.call));
        calls
    }
}
