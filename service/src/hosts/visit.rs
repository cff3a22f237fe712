//! One call of a hook, in the terms that every host's payload comes down to.

use std::path::PathBuf;

use assent_core::{Action, Mode, Role, SessionKind};

use super::launch::Sign;

pub(super) struct Visit {
    pub(super) moment: Moment,
    /// The host's id for the root session.
    pub(super) session: String,
    pub(super) child: Option<Child>,
    /// Where a session that is new to Assent works.
    pub(super) workspace: PathBuf,
    pub(super) kind: SessionKind,
    pub(super) stance: Option<Stance>,
    /// What the person should know about this payload.
    pub(super) notice: Option<String>,
}

pub(super) struct Child {
    pub(super) id: String,
    pub(super) role: Role,
    /// The sub-agent that spawned it, where the host says.
    pub(super) parent: Option<String>,
}

/// A host's mode and sandbox, as it reports them.
pub(super) struct Stance {
    pub(super) said: String,
    pub(super) mode: Mode,
    pub(super) profile: Option<&'static str>,
    pub(super) mode_chosen: Sign,
    pub(super) profile_chosen: Sign,
}

pub(super) enum Moment {
    Started,
    /// A new session with a copy of another's conversation.
    Forked,
    Resumed,
    /// The model has lost its earlier context.
    Compacted,
    Prompt,
    Before(Call),
    After {
        call: Call,
        failed: bool,
    },
    Ended,
}

pub(super) struct Call {
    pub(super) tool: String,
    pub(super) id: Option<String>,
    pub(super) deed: Deed,
}

pub(super) enum Deed {
    Act(Action),
    /// A sub-agent of no particular role has none here: the parent's limits are all that bind it.
    Spawn(Option<Role>),
    /// A tool that the gate does not know, or Assent's own, which never writes.
    Unjudged,
}
