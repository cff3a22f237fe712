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

use crate::base::Seq;
use crate::model::{
    Author, DecidingRule, Event, FilesState, Lineage, OpenCall, Period, Receipt, Requirement,
    RuleList, Session, Verdict,
};
use crate::shell::CommandEffect;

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

/// Whether the host may now run something that is not known to be read-only.
pub fn may_change_files(session: &Session, receipt: &Receipt) -> bool {
    // A hook cannot wait for an answer, so it has refused a call whose question the host does not take.
    let is_refused = match receipt.verdict {
        Verdict::Allow => false,
        Verdict::Ask => session.host.is_some() && !receipt.host_decides,
        Verdict::Deny => true,
    };
    let is_listed_read_only =
        matches!(receipt.rule, DecidingRule::Listed { list: RuleList::ReadOnly, .. });
    let may_write = |requirement: &Requirement<_>| match requirement {
        Requirement::Write(_) => true,
        Requirement::Run { effect, .. } => *effect != CommandEffect::ReadOnly,
        Requirement::Mcp(_) => !is_listed_read_only,
        // A child's own calls are seen.
        Requirement::Read(_) | Requirement::Network(_) | Requirement::Child { .. } => false,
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
    let sharing = files.roots.iter().filter(move |(other, known)| {
        !known.open_calls.is_empty() && (other.starts_with(root) || root.starts_with(other))
    });
    sharing.flat_map(|(_, known)| &known.open_calls)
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

pub(super) fn is_running(call: &OpenCall, now: DateTime<Utc>) -> bool {
    call.may_be_running && now - call.began <= LONGEST_CALL
}

/// The period that a look closes, and who may have changed files in it. `looker` is a root session.
pub fn attribute(
    files: &FilesState,
    looker: &Session,
    occasion: Occasion,
    now: DateTime<Utc>,
) -> (Period, Vec<Author>) {
    let root = looker.workspace.covered_root();
    let Calls { running, lapsed } = Calls::of(open_calls(files, root), looker, occasion, now);
    let turn = Author { session: looker.id, turn: looker.turn, call: None, child: None };
    let has_gap = files.roots.get(root).is_some_and(|known| known.gap.is_some());
    if has_gap && (looker.turn > 0 || !running.is_empty()) {
        (Period::Gap, running.into_iter().chain([turn]).collect())
    } else if let Some(first) = running.first() {
        let is_one_family = running.iter().all(|other| other.session == first.session);
        (if is_one_family { Period::Call } else { Period::Overlap }, running)
    } else if !lapsed.is_empty() {
        (Period::Interrupted, lapsed)
    } else if looker.open_turn.is_some() && occasion != Occasion::TurnStart {
        (Period::OutsideCalls, vec![turn])
    } else {
        // A host may not report a turn's end. Nothing then tells its rest from the time after it.
        (Period::BetweenTurns, Vec::new())
    }
}

/// The open calls that count for a look, the likeliest author first.
#[derive(Default)]
struct Calls {
    running: Vec<Author>,
    /// These ended at some time that nobody reported.
    lapsed: Vec<Author>,
}

impl Calls {
    fn of<'a>(
        open: impl Iterator<Item = &'a OpenCall>,
        looker: &Session,
        occasion: Occasion,
        now: DateTime<Utc>,
    ) -> Self {
        let is_ending = |author: &Author| author.call.map(Occasion::CallEnd) == Some(occasion);
        let mut calls = Self::default();
        for call in open {
            let has_not_run = call.author.call.map(Occasion::Answer) == Some(occasion);
            let is_cut_off = occasion == Occasion::TurnStart && call.author.session == looker.id;
            if is_ending(&call.author) {
                calls.running.push(call.author);
            } else if has_not_run || !call.may_be_running {
                continue;
            } else if is_running(call, now) && !is_cut_off {
                calls.running.push(call.author);
            } else {
                calls.lapsed.push(call.author);
            }
        }
        calls.running.sort_by_key(|author| Reverse((is_ending(author), author.call)));
        calls.lapsed.sort_by_key(|author| Reverse(author.call));
        calls
    }
}
