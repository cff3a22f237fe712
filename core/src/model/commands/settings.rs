//! The parameters of the methods that change settings.

use std::path::PathBuf;

use chrono::{DateTime, Utc};
use derive_new::new;
use derive_setters::Setters;
use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use crate::base::{ProposalId, Row, Seq, SessionId, Target};
use crate::model::Change;

/// Asks the person for changes to settings.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct Propose {
    /// The changes, one for each row of the card.
    #[new(into)]
    #[setters(skip)]
    pub changes: Vec<Change>,
    /// Why, in the model's words.
    #[new(into)]
    #[setters(skip)]
    pub reason: String,
    /// The session's target or `assent`. The default is the session's.
    #[new(default)]
    pub target: Option<Target>,
}

/// Answers a card. Rows that are not accepted are rejected.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct Decide {
    /// The card.
    #[new(into)]
    #[setters(skip)]
    pub proposal: ProposalId,
    /// Accepts every ordinary row.
    #[new(default)]
    pub apply_all: Option<bool>,
    /// The keys of ordinary or handoff rows to accept.
    #[new(default)]
    pub accept: Option<Vec<String>>,
    /// The keys of elevating rows, each of which the person confirmed by itself.
    #[new(default)]
    pub confirm: Option<Vec<String>>,
}

/// Changes settings on a person's word.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct SetSettings {
    /// The changes. All are made, or none.
    #[new(into)]
    #[setters(skip)]
    pub changes: Vec<Change>,
    /// The keys of elevating or handoff rows, each of which the person confirmed by itself.
    #[new(default)]
    pub confirm: Option<Vec<String>>,
    /// The rows that the person saw. The call is refused if they no longer hold.
    #[new(default)]
    pub shown: Option<Vec<Row>>,
    /// The session whose undo history this joins.
    #[new(default)]
    pub session: Option<SessionId>,
    /// The program to change.
    #[new(default)]
    pub target: Option<Target>,
}

/// Applies a catalog's named list of changes.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct ApplyPreset {
    /// The preset.
    #[new(into)]
    #[setters(skip)]
    pub name: String,
    /// The keys of elevating or handoff rows, each of which the person confirmed by itself.
    #[new(default)]
    pub confirm: Option<Vec<String>>,
    /// The rows that the person saw. The call is refused if they no longer hold.
    #[new(default)]
    pub shown: Option<Vec<Row>>,
    /// The session whose undo history this joins.
    #[new(default)]
    pub session: Option<SessionId>,
    /// The program to change.
    #[new(default)]
    pub target: Option<Target>,
}

/// Undoes or redoes.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct Reverse {
    /// The event to reverse. The default is the latest that stands.
    #[new(default)]
    pub event: Option<Seq>,
    /// The keys of elevating or handoff rows, each of which the person confirmed by itself.
    #[new(default)]
    pub confirm: Option<Vec<String>>,
    /// The rows that the person saw. The call is refused if they no longer hold.
    #[new(default)]
    pub shown: Option<Vec<Row>>,
    /// Walks this session's history instead of the target's.
    #[new(default)]
    pub session: Option<SessionId>,
    /// The program whose history to walk.
    #[new(default)]
    pub target: Option<Target>,
}

/// Answers for an outside edit that is being held.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct DecideHeld {
    /// The key that was edited.
    #[new(into)]
    #[setters(skip)]
    pub key: String,
    /// The edit that the person saw.
    #[new(into)]
    #[setters(skip)]
    pub event: Seq,
    /// True confirms the edit. False writes the stricter value back.
    #[new(into)]
    #[setters(skip)]
    pub keep: bool,
    /// The program whose file was edited.
    #[new(default)]
    pub target: Option<Target>,
}

/// Turns a host's own permission rules into a card.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct ImportRules {
    /// The host. Only `claude` has rules that can be imported.
    #[new(into)]
    #[setters(skip)]
    pub host: String,
    /// A folder of the project whose settings are read, beside the user's.
    #[new(into)]
    #[setters(skip)]
    pub workspace: PathBuf,
    /// Reads only the project's shared settings, and makes the card for the project's file.
    #[new(default)]
    pub project: Option<bool>,
}

/// Looks for rules that would spare the person a question that they keep approving.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, new, Setters)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
#[setters(into, strip_option)]
#[non_exhaustive]
pub struct SuggestRules {
    /// The evidence starts at this time. The default is 30 days ago.
    #[new(default)]
    pub since: Option<DateTime<Utc>>,
    /// Only these of the rules that would be suggested.
    #[new(default)]
    pub only: Option<Vec<String>>,
    /// Lists the suggestions, and opens no card.
    #[new(default)]
    pub dry_run: Option<bool>,
}
