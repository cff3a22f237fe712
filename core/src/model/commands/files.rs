//! The parameters of the methods that show and reverse a session's changes to files.

use std::path::PathBuf;

use derive_new::new;
use derive_setters::Setters;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::base::{Seq, SessionId};

/// Lists a session's changes to files.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct ListChanges {
    /// The session. A child stands for its root.
    #[new(into)]
    #[setters(skip)]
    pub session: SessionId,
    /// Only this turn's.
    #[new(default)]
    pub turn: Option<u32>,
    /// Only those of the call with this receipt.
    #[new(default)]
    pub call: Option<Seq>,
    /// Only these files and folders: absolute, or from the covered root.
    #[new(default)]
    pub paths: Option<Vec<String>>,
    /// Also gives them as a diff, with secrets masked.
    #[new(default)]
    pub patch: Option<bool>,
}

/// Reverses a session's changes to files. The default is its last turn whose changes still stand.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct UndoFiles {
    /// The session. A child stands for its root.
    #[new(into)]
    #[setters(skip)]
    pub session: SessionId,
    /// This turn's changes.
    #[new(default)]
    pub turn: Option<u32>,
    /// Those of the call with this receipt.
    #[new(default)]
    pub call: Option<Seq>,
    /// Those of every turn.
    #[new(default)]
    pub all: Option<bool>,
    /// Only these files and folders: absolute, or from the covered root. It also takes their changes that no call is known to have made.
    #[new(default)]
    pub paths: Option<Vec<String>>,
    /// Says what it would do, and writes no file.
    #[new(default)]
    pub dry_run: Option<bool>,
    /// Goes on without the files that conflict. Otherwise a conflict refuses it all.
    #[new(default)]
    pub skip_conflicts: Option<bool>,
    /// The `shown` of the dry run that the person saw. The call is refused if it would now do anything else.
    #[new(default)]
    pub shown: Option<String>,
}

/// Reverses a session's last undo of files.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct RedoFiles {
    /// The session. A child stands for its root.
    #[new(into)]
    #[setters(skip)]
    pub session: SessionId,
    /// Says what it would do, and writes no file.
    #[new(default)]
    pub dry_run: Option<bool>,
    /// Goes on without the files that conflict. Otherwise a conflict refuses it all.
    #[new(default)]
    pub skip_conflicts: Option<bool>,
    /// The `shown` of the dry run that the person saw. The call is refused if it would now do anything else.
    #[new(default)]
    pub shown: Option<String>,
}

/// Writes a session's files, as they were at a position, into a new folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CheckOutFiles {
    /// The session whose covered root is meant.
    #[new(into)]
    pub session: SessionId,
    /// The position. A call's receipt gives the files as they were before that call.
    #[new(into)]
    pub at: Seq,
    /// A folder that does not exist yet, or is empty.
    #[new(into)]
    pub into: PathBuf,
}

/// Reports that a tool call has ended.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct ActionDone {
    /// The call's receipt.
    #[new(into)]
    #[setters(skip)]
    pub seq: Seq,
    /// Whether it failed. Its changes are recorded either way.
    #[new(default)]
    pub failed: Option<bool>,
}
