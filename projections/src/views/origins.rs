//! Which limits hold each of a session's permissions where it is.

use assent_core::Seq;
use assent_core::model::Levels;
use assent_core::policy::{Limit, LimitSource, Permissions};
use serde::Serialize;

/// Where a limit comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Origin {
    /// The profile, mode, setting, role or scope, in words.
    pub source: String,
    /// The event that put it in force.
    pub since: Seq,
}

/// One of the four permissions that have levels.
#[derive(Clone, Copy)]
pub(super) enum Field {
    Writes,
    Shell,
    Network,
    Approvals,
}

impl Field {
    pub(super) const ALL: [Self; 4] = [Self::Writes, Self::Shell, Self::Network, Self::Approvals];

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Writes => "writes",
            Self::Shell => "shell",
            Self::Network => "network",
            Self::Approvals => "approvals",
        }
    }

    fn level_in(self, levels: Levels) -> &'static str {
        match self {
            Self::Writes => levels.writes.as_str(),
            Self::Shell => levels.shell.as_str(),
            Self::Network => levels.network.as_str(),
            Self::Approvals => levels.approvals.as_str(),
        }
    }

    pub(super) fn level(self, permissions: &Permissions) -> &'static str {
        let can = permissions.capabilities;
        self.level_in(Levels {
            writes: can.writes,
            shell: can.shell,
            network: can.network,
            approvals: can.approvals,
        })
    }

    /// The limits that it is at. The profile stands for a field that nothing lowers.
    pub(super) fn origins(self, permissions: &Permissions) -> Vec<Origin> {
        let level = self.level(permissions);
        let is_lowered = level != self.level_in(Levels::TOP);
        let binds = |limit: &&Limit| {
            self.level_in(limit.levels) == level
                && (is_lowered || matches!(limit.source, LimitSource::Profile { .. }))
        };
        permissions.limits.iter().filter(binds).map(origin_of).collect()
    }
}

fn origin_of(limit: &Limit) -> Origin {
    let source = match &limit.source {
        LimitSource::Profile { name } => format!("the profile {name}"),
        LimitSource::PlanMode => "the mode plan".into(),
        LimitSource::Setting { target, key } => format!("{} {key}", target.possessive()),
        LimitSource::Role(role) => format!("the role {role}"),
        LimitSource::Scope(session) => format!("the scope of {}", session.short()),
        LimitSource::Unattended => "no person being present".into(),
    };
    Origin { source, since: limit.since }
}
