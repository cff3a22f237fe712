//! Assent's own entries in a host's files. They are written as any setting is, but the rows hold
//! only those entries: of the hooks beside them the log gets a digest.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::Value;

use super::own_hooks::{Parted, is_own_server, part_groups, part_list};
use super::record::Learnt;
use super::resolve::{WantedLeaf, WantedRow};
use super::{PlannedRow, TargetFiles, WritePlanner};
use crate::base::{Class, Code, Effect, Error, Key, Row, Target};
use crate::formats::{Leaf, WHOLE_FILE};
use crate::model::{LeafChange, WriteIntent};

pub const HOOKS: &str = "hooks";
/// In `hooks`, the table in which a host notes each hook that the person has trusted.
pub const TRUST_RECORDS: &str = "state";
/// The table of a host's variables, of which one may name Assent's shell prefix.
pub const VARIABLES: &str = "env";
/// In the home, the script through which a host runs its shell commands confined.
pub const PREFIX_SCRIPT: &str = "confine-shell";
/// A file that an install writes whole has this in it.
pub const PLUGIN_MARK: &str = "Written by `assent install`";

/// What Assent wants to have in one table of a host's file.
#[derive(Clone, Debug)]
pub struct HostEntries {
    pub file: String,
    /// It tells their [kind](EntryKind).
    pub table: Key,
    /// Null is nothing.
    pub own: Value,
}

/// What a table is for, and so the shape of [`HostEntries::own`].
#[derive(Clone, Copy, PartialEq)]
pub enum EntryKind {
    /// A group of hooks for each event; or, under `hooks` again, one list for all events.
    Hooks,
    /// The text of a file that is all Assent's.
    Plugin,
    Variables,
    /// The fields of Assent's MCP server.
    Server,
    /// The fields of one trust record.
    Trust,
}

impl EntryKind {
    pub fn of(table: &Key) -> Self {
        match table.segments() {
            [name] if name == HOOKS => Self::Hooks,
            [name] if name == WHOLE_FILE => Self::Plugin,
            [name] if name == VARIABLES => Self::Variables,
            [hooks, records, _] if hooks == HOOKS && records == TRUST_RECORDS => Self::Trust,
            _ => Self::Server,
        }
    }

    /// Whether the host calls Assent because of such entries.
    pub fn has_hooks(self) -> bool {
        matches!(self, Self::Hooks | Self::Plugin)
    }

    fn description(self) -> &'static str {
        match self {
            Self::Hooks | Self::Plugin => "Assent's own hooks.",
            Self::Variables => "Assent's confinement of shell commands.",
            Self::Server => "Assent's MCP server.",
            Self::Trust => "The host's record that a hook is trusted.",
        }
    }
}

/// The tables that a host makes only to hold such entries, deepest first.
pub(super) fn tables_above_entries(table: &Key) -> Vec<Key> {
    if EntryKind::of(table) == EntryKind::Trust {
        vec![table.parent(), table.parent().parent()]
    } else {
        Vec::new()
    }
}

/// Whether a variable's value is Assent's shell prefix, in whichever home.
fn is_own_prefix(value: &Value) -> bool {
    value.as_str().is_some_and(|path| Path::new(path).ends_with(PREFIX_SCRIPT))
}

/// One that has been emptied has nothing to lose.
fn is_own_plugin(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.contains(PLUGIN_MARK) || text.trim().is_empty())
}

/// Whether a key of `hooks` holds the hooks of every event.
fn is_one_list(key: &Key) -> bool {
    key.segments() == [HOOKS, HOOKS]
}

fn part_hooks(key: &Key, list: &[Value], host: &Target) -> Parted {
    if is_one_list(key) { part_list(list, host) } else { part_groups(list, host) }
}

/// A key's name, if it stands directly in `table`.
fn name_in<'k>(table: &Key, key: &'k Key) -> Option<&'k String> {
    if key.parent() == *table { key.segments().last() } else { None }
}

impl TargetFiles {
    /// The leaves at any depth beneath a table.
    fn leaves_beneath(&self, file: &str, table: &Key) -> Result<BTreeMap<&Key, &Value>, Error> {
        let leaves = self.parsed(file)?.leaves.iter().filter(|(key, _)| key.is_within(table));
        Ok(leaves.map(|(key, leaf)| (key, &leaf.value)).collect())
    }

    /// What a file holds of Assent's own, in the shape of [`HostEntries::own`].
    pub fn own_entries(&self, file: &str, table: &Key) -> Result<Value, Error> {
        let mut own = Value::Null;
        for (key, value) in self.leaves_beneath(file, table)? {
            if key == table && is_own_plugin(value) {
                return Ok(value.clone());
            }
            let Some(name) = name_in(table, key) else { continue };
            let found = match EntryKind::of(table) {
                EntryKind::Hooks => {
                    value.as_array().and_then(|list| part_hooks(key, list, &self.target).own)
                }
                EntryKind::Variables if is_own_prefix(value) => Some(value.clone()),
                EntryKind::Server if name == "command" || name == "args" => Some(value.clone()),
                EntryKind::Trust => Some(value.clone()),
                EntryKind::Plugin | EntryKind::Variables | EntryKind::Server => None,
            };
            if let Some(found) = found {
                own[name] = found;
            }
        }
        Ok(own)
    }

    /// Whether the person has a server of their own where Assent's would go.
    pub(crate) fn has_other_server(&self, entries: &HostEntries) -> Result<bool, Error> {
        let HostEntries { file, table, .. } = entries;
        Ok(EntryKind::of(table) == EntryKind::Server
            && !is_own_server(&self.own_entries(file, table)?)
            && !self.leaves_beneath(file, table)?.is_empty())
    }
}

impl WritePlanner<'_> {
    /// `install` is the write that this one takes back, if the log has it.
    pub(crate) fn plan_host_entries(
        &self,
        entries: &HostEntries,
        install: Option<&WriteIntent>,
    ) -> Result<PlannedRow, Error> {
        let HostEntries { file, table, own } = entries;
        let old_leaves = self.files.leaves_beneath(file, table)?;
        let own_keys: Vec<_> = match own {
            Value::Null => Vec::new(),
            Value::Object(fields) => fields.keys().map(|name| table.child(name)).collect(),
            _ => vec![table.clone()],
        };
        let new_keys = own_keys.iter().filter(|key| !old_leaves.contains_key(key));

        let mut leaves = Vec::new();
        let mut changes = Vec::new();
        for key in old_leaves.keys().copied().rev().chain(new_keys) {
            let old = old_leaves.get(key).copied();
            let new = self.leaf_with(entries, key, old, install)?;
            if old != new.as_ref() {
                let record = |value: &Value| {
                    self.record(
                        file,
                        key,
                        &Leaf { value: value.clone(), raw: None },
                        Learnt::FromFile,
                    )
                };
                changes.push(LeafChange {
                    file: file.clone(),
                    key: key.clone(),
                    old: old.map(record),
                    new: new.as_ref().map(record),
                });
                leaves.push(WantedLeaf::new(file, key, new));
            }
        }
        // With no record of the install, a table that is left empty is taken to be its work.
        let has_record = match EntryKind::of(table) {
            EntryKind::Hooks => install.is_some(),
            EntryKind::Variables => {
                install.is_some_and(|it| it.rows.iter().any(|row| row.key == VARIABLES))
            }
            EntryKind::Plugin | EntryKind::Server | EntryKind::Trust => false,
        };
        let table_in = if has_record { None } else { Some(file.clone()) };
        let wanted = WantedRow { key: table.clone(), leaves, table_in };
        Ok(PlannedRow { wanted, row: self.host_entries_row(entries)?, changes })
    }

    /// What a leaf at or beneath the entries' table is to hold.
    fn leaf_with(
        &self,
        HostEntries { file, table, own }: &HostEntries,
        key: &Key,
        old: Option<&Value>,
        install: Option<&WriteIntent>,
    ) -> Result<Option<Value>, Error> {
        let wanted = name_in(table, key).and_then(|name| own.get(name));
        match EntryKind::of(table) {
            EntryKind::Hooks => self.hooks_with(file, key, old, wanted, install),
            EntryKind::Plugin => self.plugin_with(file, old, own),
            EntryKind::Variables => self.variable_with(file, key, old, wanted),
            EntryKind::Server if own.is_null() => Ok(None),
            EntryKind::Server => Ok(wanted.or(old).cloned()),
            EntryKind::Trust => Ok(wanted.cloned()),
        }
    }

    /// Someone else's file of that name is never replaced.
    fn plugin_with(
        &self,
        file: &str,
        old: Option<&Value>,
        own: &Value,
    ) -> Result<Option<Value>, Error> {
        match old {
            Some(theirs) if !is_own_plugin(theirs) && own.is_null() => Ok(Some(theirs.clone())),
            Some(theirs) if !is_own_plugin(theirs) => {
                let message = format!("{} is not Assent's", self.files.path(file).display());
                Err(Error::new(Code::Conflict, message)
                    .with_hint("Assent needs that name for its own file; rename this one"))
            }
            _ if own.is_null() => Ok(None),
            _ => Ok(Some(own.clone())),
        }
    }

    /// A variable's value, with `own` in place of Assent's. The person's own is never replaced.
    fn variable_with(
        &self,
        file: &str,
        key: &Key,
        old: Option<&Value>,
        own: Option<&Value>,
    ) -> Result<Option<Value>, Error> {
        match old {
            Some(theirs) if !is_own_prefix(theirs) && own.is_some() => {
                let message =
                    format!("`{key}` in {} is set already", self.files.path(file).display());
                Err(Error::new(Code::Conflict, message).with_hint(
                    "Assent needs it for its own program; remove it, or leave out --sandbox",
                ))
            }
            Some(theirs) if !is_own_prefix(theirs) => Ok(Some(theirs.clone())),
            _ => Ok(own.cloned()),
        }
    }

    /// A list of hooks or of their groups, with `own` in place of whatever Assent had there.
    fn hooks_with(
        &self,
        file: &str,
        event: &Key,
        old: Option<&Value>,
        own: Option<&Value>,
        install: Option<&WriteIntent>,
    ) -> Result<Option<Value>, Error> {
        let groups = match old {
            None => &Vec::new(),
            Some(Value::Array(groups)) => groups,
            Some(_) if own.is_none() => return Ok(old.cloned()),
            Some(_) => {
                let message =
                    format!("`{event}` in {} is not a list", self.files.path(file).display());
                return Err(Error::new(Code::BadFile, message).with_hint("mend it in an editor"));
            }
        };
        let Parted { own: found, others: mut groups, place } =
            part_hooks(event, groups, &self.files.target);
        if found.as_ref() == own {
            return Ok(old.cloned());
        }
        // A host ties its trust in a hook to the hook's place.
        match own {
            Some(Value::Array(hooks)) => groups.extend_from_slice(hooks),
            Some(group) => groups.insert(place, group.clone()),
            None => {}
        }
        let had_list = |leaf: &LeafChange| leaf.key == *event && leaf.old.is_some();
        let was_there_before_install =
            install.is_some_and(|intent| intent.leaves.iter().any(had_list));
        if groups.is_empty() && !was_there_before_install {
            return Ok(None);
        }
        Ok(Some(groups.into()))
    }

    fn host_entries_row(
        &self,
        HostEntries { file, table, own }: &HostEntries,
    ) -> Result<Row, Error> {
        Ok(Row {
            key: table.to_string(),
            current: self.files.own_entries(file, table)?,
            new: own.clone(),
            class: Class::Handoff,
            file: file.clone(),
            scope: "user".into(),
            effect: Effect::NextSession,
            description: EntryKind::of(table).description().into(),
            command: None,
            outcome: None,
        })
    }
}
