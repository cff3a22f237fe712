//! The parameters of each changing method. They are built the same way in Rust and read from JSON-RPC.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Change, PlanId, ProposalId, Role, Row, Seq, SessionId, SessionKind, Target};

/// Declares parameters: those before the semicolon are required, and each one after it has a setter.
macro_rules! parameters {
    ($($(#[$meta:meta])* $name:ident {
        $($(#[$doc:meta])* $field:ident: $type:ty),*;
        $($(#[$optional_doc:meta])* $optional:ident: $optional_type:ty),*
    })+) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[serde(deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$doc])* pub $field: $type,)*
            $($(#[$optional_doc])*
              #[serde(default, skip_serializing_if = "Option::is_none")]
              pub $optional: Option<$optional_type>,)*
        }

        impl $name {
            /// Takes the required parameters, and leaves the rest at their defaults.
            #[allow(clippy::new_without_default)]
            pub fn new($($field: impl Into<$type>),*) -> Self {
                Self { $($field: $field.into(),)* $($optional: None,)* }
            }

            $($(#[$optional_doc])*
              pub fn $optional(self, $optional: impl Into<$optional_type>) -> Self {
                  Self { $optional: Some($optional.into()), ..self }
              })*
        }
    )+};
}

parameters! {
    /// Starts a session.
    StartSession {
        /// The folder that it works in.
        workspace: PathBuf;
        /// Whether a person is present. The default is headless.
        kind: SessionKind,
        /// The program whose settings it governs.
        target: Target,
        /// A mode or a label, in any letter case. The default is `modes.default`.
        mode: String,
        /// A profile's name. The default is `permissions.profile`.
        profile: String,
        /// Globs that limit its writes.
        scope: Vec<String>
    }

    /// Takes in a session that was saved elsewhere.
    ImportSession {
        /// The folder that it works in.
        workspace: PathBuf,
        /// Exactly `plan` or `build`, or empty for `modes.default`.
        saved_mode: String;
        /// Whether a person is present. The default is headless.
        kind: SessionKind,
        /// The program whose settings it governs.
        target: Target
    }

    /// Brings a session back with the mode and profile it had.
    RestoreSession {
        /// The session.
        session: SessionId,
        /// Whether a person is present now.
        kind: SessionKind;
    }

    /// Starts a session with another's mode, profile and turns.
    ForkSession {
        /// The source.
        session: SessionId;
        /// The position to copy. The default is now.
        at: Seq,
        /// Whether a person is present. The default is headless.
        kind: SessionKind
    }

    /// Changes a session's mode, its profile or both.
    SetMode {
        /// The session.
        session: SessionId;
        /// A mode or a label, in any letter case.
        mode: String,
        /// A profile's name.
        profile: String,
        /// If given, a change that loosens is refused unless this holds the key `mode`.
        confirm: Vec<String>,
        /// The row that the person saw. The call is refused if it no longer holds.
        shown: Vec<Row>
    }

    /// Starts a child.
    Spawn {
        /// What it is for.
        role: Role;
        /// Globs that limit its writes.
        scope: Vec<String>
    }

    /// Answers an ask.
    Answer {
        /// The receipt that asked.
        seq: Seq,
        /// Whether the action may go ahead.
        approve: bool;
        /// Keeps the answer for the same action, in that session and its children.
        remember: bool
    }

    /// Answers a plan.
    DecidePlan {
        /// The plan.
        plan: PlanId,
        /// Whether the session may go on to build.
        approve: bool;
    }

    /// Asks the person for changes to settings.
    Propose {
        /// The changes, one for each row of the card.
        changes: Vec<Change>,
        /// Why, in the model's words.
        reason: String;
        /// The session's target or `assent`. The default is the session's.
        target: Target
    }

    /// Answers a card. Rows that are not accepted are rejected.
    Decide {
        /// The card.
        proposal: ProposalId;
        /// Accepts every ordinary row.
        apply_all: bool,
        /// The keys of ordinary or handoff rows to accept.
        accept: Vec<String>,
        /// The keys of elevating rows, each of which the person confirmed by itself.
        confirm: Vec<String>
    }

    /// Changes settings on a person's word.
    SetSettings {
        /// The changes. All are made, or none.
        changes: Vec<Change>;
        /// The keys of elevating or handoff rows, each of which the person confirmed by itself.
        confirm: Vec<String>,
        /// The rows that the person saw. The call is refused if they no longer hold.
        shown: Vec<Row>,
        /// The session whose undo history this joins.
        session: SessionId,
        /// The program to change.
        target: Target
    }

    /// Applies a catalog's named list of changes.
    ApplyPreset {
        /// The preset.
        name: String;
        /// The keys of elevating or handoff rows, each of which the person confirmed by itself.
        confirm: Vec<String>,
        /// The rows that the person saw. The call is refused if they no longer hold.
        shown: Vec<Row>,
        /// The session whose undo history this joins.
        session: SessionId,
        /// The program to change.
        target: Target
    }

    /// Undoes or redoes.
    Reverse {
        ;
        /// The event to reverse. The default is the latest that stands.
        event: Seq,
        /// The keys of elevating or handoff rows, each of which the person confirmed by itself.
        confirm: Vec<String>,
        /// The rows that the person saw. The call is refused if they no longer hold.
        shown: Vec<Row>,
        /// Walks this session's history instead of the target's.
        session: SessionId,
        /// The program whose history to walk.
        target: Target
    }

    /// Answers for an outside edit that is being held.
    DecideHeld {
        /// The key that was edited.
        key: String,
        /// The edit that the person saw.
        event: Seq,
        /// True confirms the edit. False writes the stricter value back.
        keep: bool;
        /// The program whose file was edited.
        target: Target
    }
}
