//! Where a confined command's writes may land, by a session's permissions.

use super::Permissions;
use crate::model::{Approvals, Planning, Shell, Writes};

/// From the narrowest to the widest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum WriteArea {
    Nowhere,
    PlanFolders,
    Scope,
    Workspace,
    /// Everywhere except what steers git and the hosts, and what a deny rule names.
    Everywhere,
    /// Everywhere except the protected paths.
    FullAccess,
}

impl WriteArea {
    /// Whether the machine's temporary folders and the tools' caches are writable too.
    pub fn is_for_building(self) -> bool {
        self >= Self::Scope
    }
}

impl Permissions {
    pub fn write_area(&self) -> WriteArea {
        let can = self.capabilities;
        if can.shell <= Shell::ReadOnly && !self.shell_may_write_plans() {
            return WriteArea::Nowhere;
        }
        match can.writes {
            Writes::None => WriteArea::Nowhere,
            Writes::Scoped if can.planning == Planning::PlanOnly => WriteArea::PlanFolders,
            Writes::Scoped => WriteArea::Scope,
            Writes::Workspace => WriteArea::Workspace,
            Writes::All if can.shell == Shell::All && can.approvals == Approvals::NotNeeded => {
                WriteArea::FullAccess
            }
            Writes::All => WriteArea::Everywhere,
        }
    }
}
