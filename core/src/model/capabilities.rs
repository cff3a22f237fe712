//! The levels of what a session may do, and profiles, which name a set of them.

use serde::{Deserialize, Serialize};

use crate::base::words;

words! {
    /// Where a session may write.
    Writes, "level of writes" {
        None = "none",
        Scoped = "scoped",
        Workspace = "workspace",
        All = "all",
    }
}

words! {
    /// Which commands a session may run.
    Shell, "level of shell" {
        None = "none",
        ReadOnly = "read_only",
        Workspace = "workspace",
        All = "all",
    }
}

words! {
    /// Whether a session may reach other hosts.
    Network, "level of network" { None = "none", Ask = "ask", Allowed = "allowed", }
}

words! {
    /// Whether an action that wants consent can get it.
    Approvals, "level of approvals" {
        Blocked = "blocked",
        Available = "available",
        NotNeeded = "not_needed",
    }
}

words! {
    /// How the person would like work to run. It grants nothing.
    #[non_exhaustive]
    Execution, "execution preference" {
        Foreground = "foreground",
        BackgroundPreferred = "background_preferred",
        FleetPreferred = "fleet_preferred",
    }
}

words! {
    /// Whether the model is to plan or may implement.
    Planning, "planning posture" {
        PlanOnly = "plan_only",
        ImplementationAllowed = "implementation_allowed",
    }
}

/// The six facts of the capability tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Capabilities {
    /// Where the session may write.
    pub writes: Writes,
    /// Which commands it may run.
    pub shell: Shell,
    /// Whether it may reach other hosts.
    pub network: Network,
    /// Whether consent can be had.
    pub approvals: Approvals,
    /// How the person would like work to run.
    pub execution: Execution,
    /// Whether it is to plan or may implement.
    pub planning: Planning,
}

/// The four fields that grant something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Levels {
    pub writes: Writes,
    pub shell: Shell,
    pub network: Network,
    pub approvals: Approvals,
}

impl Levels {
    pub const TOP: Self = Self {
        writes: Writes::All,
        shell: Shell::All,
        network: Network::Allowed,
        approvals: Approvals::NotNeeded,
    };

    pub fn lowest(self, other: Self) -> Self {
        Self {
            writes: self.writes.min(other.writes),
            shell: self.shell.min(other.shell),
            network: self.network.min(other.network),
            approvals: self.approvals.min(other.approvals),
        }
    }
}

/// A profile's name and fields, as they were when it was chosen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    pub name: String,
    #[serde(flatten)]
    pub levels: Levels,
    pub plan_shell: Shell,
}

impl Profile {
    pub const READ_ONLY: &str = "read_only";
    pub const WORKSPACE: &str = "workspace";
    pub const FULL_ACCESS: &str = "full_access";
    pub const BUILT_IN: [&str; 3] = [Self::READ_ONLY, Self::WORKSPACE, Self::FULL_ACCESS];

    /// The default profile, whose fields a custom one starts from.
    pub fn workspace() -> Self {
        let levels = Levels {
            writes: Writes::Workspace,
            shell: Shell::Workspace,
            network: Network::Ask,
            approvals: Approvals::Available,
        };
        Self { name: Self::WORKSPACE.into(), levels, plan_shell: Shell::ReadOnly }
    }

    pub fn built_in(name: &str) -> Option<Self> {
        let base = Self::workspace();
        let levels = match name {
            Self::READ_ONLY => {
                Levels { writes: Writes::None, shell: Shell::ReadOnly, ..base.levels }
            }
            Self::WORKSPACE => base.levels,
            Self::FULL_ACCESS => Levels::TOP,
            _ => return None,
        };
        Some(Self { name: name.into(), levels, ..base })
    }
}
