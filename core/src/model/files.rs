//! What the log knows of the workspaces' files. Their contents are not in it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{PathSample, UndoIntent};
use crate::base::{Actor, Digest, Masked, Seq, SessionId, words};

words! {
    /// What became of a path.
    #[non_exhaustive]
    ChangeKind, "kind of change" { Added = "added", Modified = "modified", Deleted = "deleted", }
}

words! {
    /// What was going on when files changed, which is all that shows whose change it was.
    #[non_exhaustive]
    Period, "period" {
        /// A tool call of the session, or of one of its children, was running.
        Call = "call",
        /// A call had begun a short while ago, and its end had not been reported when a person asked.
        Unfinished = "unfinished",
        /// Calls of two unrelated sessions were running.
        Overlap = "overlap",
        /// A turn was under way, and no call was running.
        OutsideCalls = "outside_calls",
        /// A turn's calls had ended, and its own end had not been reported when a person asked.
        AfterCalls = "after_calls",
        /// A call had begun, and neither its end nor that of its turn was reported.
        Interrupted = "interrupted",
        /// An earlier look had failed, so the change may be anyone's.
        Gap = "gap",
        /// The change is the person's.
        BetweenTurns = "between_turns",
    }
}

impl Period {
    /// When the change was made, in words.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Call => "during a call",
            Self::Unfinished => "during or after a call whose end had not been reported yet",
            Self::Overlap => "while another session's call ran too",
            Self::OutsideCalls => "outside any call",
            Self::AfterCalls => "outside any call, and perhaps after the turn",
            Self::Interrupted => "during or after a call whose end was never reported",
            Self::Gap => "while Assent could not look",
            Self::BetweenTurns => "between turns",
        }
    }

    /// Whether an undo takes such a change without being told to.
    #[doc(hidden)]
    pub fn is_undone_unnamed(self) -> bool {
        matches!(self, Self::Call | Self::Unfinished)
    }
}

words! {
    /// Why a path is not covered.
    #[non_exhaustive]
    Omission, "reason" {
        Git = "git",
        Dependencies = "dependencies",
        Excluded = "excluded",
        Protected = "protected",
        Special = "special",
        TooLarge = "too_large",
        Unreadable = "unreadable",
        StoreFull = "store_full",
        OutOfTime = "out_of_time",
        Pruned = "pruned",
        TrackingOff = "tracking_off",
        HomeFolder = "home_folder",
        LookFailed = "look_failed",
    }
}

impl Omission {
    /// The reason in words.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Git => "version control's own data",
            Self::Dependencies => "a dependency or build folder",
            Self::Excluded => "excluded by files.exclude",
            Self::Protected => "a protected path",
            Self::Special => "a socket, a pipe or a device",
            Self::TooLarge => "larger than files.max_file_mb",
            Self::Unreadable => "could not be read",
            Self::StoreFull => "no room within files.max_store_mb",
            Self::OutOfTime => "not all could be read in time",
            Self::Pruned => "the saved contents were pruned or deleted",
            Self::TrackingOff => "files.track is off",
            Self::HomeFolder => "a whole home folder is never covered",
            Self::LookFailed => "the files could not be recorded",
        }
    }

    /// Whether something went wrong, so that the person should hear of it without asking.
    #[doc(hidden)]
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Unreadable | Self::StoreFull)
    }

    /// Whether such a path may hold something that no tool can make again.
    #[doc(hidden)]
    pub fn may_hide_work(self) -> bool {
        !matches!(self, Self::Dependencies | Self::Special)
    }
}

/// A turn, or a call within it, that may have made a change.
#[skip_serializing_none]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Author {
    /// A root session.
    pub session: SessionId,
    pub turn: u32,
    /// The call's receipt.
    pub call: Option<Seq>,
    /// The child that made the call, if the root did not.
    pub child: Option<SessionId>,
}

impl Author {
    pub fn caller(&self) -> SessionId {
        self.child.unwrap_or(self.session)
    }
}

/// Where a repository's `HEAD` stood.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GitHead {
    /// `None` if it was detached.
    pub branch: Option<Masked>,
    /// `None` if the branch had no commit yet.
    pub commit: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FilesState {
    pub roots: BTreeMap<PathBuf, CoveredRoot>,
    pub open_undo: Option<OpenUndo>,
    /// The contents of the events up to this one are no longer kept.
    pub pruned_through: Seq,
    /// The time of the first event about files after that.
    pub oldest_kept: Option<DateTime<Utc>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CoveredRoot {
    /// Its files, as the last look or undo left them. With none, the next look starts anew.
    pub tree: Option<Digest>,
    pub head: Option<GitHead>,
    /// The event that gave the tree.
    pub since: Seq,
    pub gap: Option<Gap>,
    /// The calls that may change files and have not been seen to end, oldest first.
    pub open_calls: Vec<OpenCall>,
}

/// Looks have been failing since an event.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub since: Seq,
    pub reason: Omission,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenCall {
    pub author: Author,
    pub began: DateTime<Utc>,
    /// False once its session has gone on without it. It then counts only if its end is reported after all.
    pub may_be_running: bool,
    /// Another session's call has run meanwhile, in a root that holds this one or that this one holds.
    /// The looks around that call were at its own root, so they did not set its changes apart here.
    pub is_overlapped: bool,
}

/// An undo or a redo of files whose outcome is not in the log yet.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenUndo {
    pub seq: Seq,
    pub session: SessionId,
    pub actor: Actor,
    pub intent: UndoIntent,
}

/// An undo or a redo of files that the model has not heard of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct UntoldUndo {
    pub seq: Seq,
    pub is_redo: bool,
    pub written: PathSample,
}
