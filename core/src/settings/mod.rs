//! Changes to settings: how they are checked, shown, recorded and turned into edits of files.
//! It does not know who consents to one.
//!
//! ```text
//! Change ──resolve──▶ WantedRow ──plan──▶ PlannedRow ──intent──▶ WriteIntent
//! as typed            its leaves          with its class         the bytes to replace
//! ```

mod checks;
mod files;
mod host_entries;
mod intent;
mod outside_edits;
mod own_hooks;
mod plan;
mod record;
mod resolve;
mod rule_import;

use std::path::Path;

pub use files::{FileContent, ParsedFile, TargetFiles};
pub use host_entries::{
    EntryKind, HOOKS, HostEntries, PLUGIN_MARK, PREFIX_SCRIPT, TRUST_RECORDS, VARIABLES,
};
pub use own_hooks::{EVENT_VARIABLE, HookCommand, is_installed, is_own_server};
pub(crate) use plan::{PlannedRow, describe_table, put_beneath};
pub(crate) use resolve::WantedRow;
pub use rule_import::{RuleImport, SkippedRule};

use crate::base::{ActorKind, Digester, Masker};
use crate::model::Config;

/// Works out changes to one target's files. Every write goes through it.
pub(crate) struct WritePlanner<'a> {
    pub(crate) config: &'a Config,
    pub(crate) files: &'a TargetFiles,
    pub(crate) actor: ActorKind,
    pub(crate) masker: &'a Masker,
    pub(crate) digester: &'a Digester,
    /// The home, where a handoff command needs `--home` to find it.
    pub(crate) home_flag: Option<&'a Path>,
}
