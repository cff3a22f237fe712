//! Assent's own entries in a host's files. They are written as any setting is, but the rows hold
//! only those entries: of the hooks beside them the log gets a digest.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::record::Learnt;
use super::resolve::{WantedLeaf, WantedRow};
use super::{PlannedRow, TargetFiles, WritePlanner};
use crate::base::{Class, Code, Effect, Error, Key, Row, Target};
use crate::formats::Leaf;
use crate::model::{LeafChange, WriteIntent};

pub const HOOKS: &str = "hooks";
/// The table of a host's variables, of which one may name Assent's shell prefix.
pub const VARIABLES: &str = "env";
/// In the home, the script through which a host runs its shell commands confined.
pub const PREFIX_SCRIPT: &str = "confine-shell";

/// What Assent wants to have in one table: `hooks`, `env`, or that of its MCP server.
#[derive(Clone, Debug)]
pub struct HostEntries {
    pub file: String,
    pub table: Key,
    /// For `hooks`, a group of handlers for each event; otherwise, the fields. Null is nothing.
    pub own: Value,
}

#[derive(Clone, Copy, PartialEq)]
enum EntryKind {
    Hooks,
    Variables,
    Server,
}

impl EntryKind {
    fn of(key: &Key) -> Self {
        match key.segments() {
            [name] if name == HOOKS => Self::Hooks,
            [name] if name == VARIABLES => Self::Variables,
            _ => Self::Server,
        }
    }

    fn description(self) -> &'static str {
        match self {
            Self::Hooks => "Assent's own hooks.",
            Self::Variables => "Assent's confinement of shell commands.",
            Self::Server => "Assent's MCP server.",
        }
    }
}

/// Whether a variable's value is Assent's shell prefix, in whichever home.
fn is_own_prefix(value: &Value) -> bool {
    value.as_str().is_some_and(|path| Path::new(path).ends_with(PREFIX_SCRIPT))
}

/// Whether a hook's command is one that an install wrote, for whichever binary and home.
fn is_own_handler(handler: &Value, host: &Target) -> bool {
    let words = handler["command"].as_str().and_then(shlex::split).unwrap_or_default();
    match &words[..] {
        [_binary, flag, _home, command, name] => {
            flag == "--home" && command == "hook" && name == host.as_str()
        }
        _ => false,
    }
}

/// An event's groups of handlers, parted into Assent's and everyone else's.
struct PartedGroups {
    /// The first group that has a handler of Assent's, with only those.
    own: Option<Value>,
    others: Vec<Value>,
}

fn part_groups(groups: &[Value], host: &Target) -> PartedGroups {
    let mut parted = PartedGroups { own: None, others: Vec::new() };
    for group in groups {
        let handlers = group[HOOKS].as_array().into_iter().flatten();
        let (own, others): (Vec<_>, Vec<_>) =
            handlers.partition(|handler| is_own_handler(handler, host));
        if own.is_empty() {
            parted.others.push(group.clone());
            continue;
        }
        let with_handlers = |handlers: &[&Value]| {
            let mut group = group.clone();
            group[HOOKS] = json!(handlers);
            group
        };
        parted.own.get_or_insert_with(|| with_handlers(&own));
        if !others.is_empty() {
            parted.others.push(with_handlers(&others));
        }
    }
    parted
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
            let Some(name) = name_in(table, key) else { continue };
            let found = match EntryKind::of(table) {
                EntryKind::Hooks => {
                    value.as_array().and_then(|groups| part_groups(groups, &self.target).own)
                }
                EntryKind::Variables if is_own_prefix(value) => Some(value.clone()),
                EntryKind::Server if name == "command" || name == "args" => Some(value.clone()),
                EntryKind::Variables | EntryKind::Server => None,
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
        let arguments = &self.own_entries(file, table)?["args"];
        let is_assents = arguments[0] == "--home" && arguments[4] == "mcp";
        Ok(EntryKind::of(table) == EntryKind::Server
            && !is_assents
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
        let own_keys = own.as_object().into_iter().flatten().map(|(name, _)| table.child(name));
        let new_keys: Vec<_> = own_keys.filter(|key| !old_leaves.contains_key(key)).collect();

        let mut leaves = Vec::new();
        let mut changes = Vec::new();
        for key in old_leaves.keys().copied().rev().chain(&new_keys) {
            let old = old_leaves.get(key).copied();
            let wanted = name_in(table, key).and_then(|name| own.get(name));
            let new = match EntryKind::of(table) {
                EntryKind::Hooks => self.groups_with(file, key, old, wanted, install)?,
                EntryKind::Variables => self.variable_with(file, key, old, wanted)?,
                EntryKind::Server if own.is_null() => None,
                EntryKind::Server => wanted.or(old).cloned(),
            };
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
            EntryKind::Server => false,
        };
        let table_in = if has_record { None } else { Some(file.clone()) };
        let wanted = WantedRow { key: table.clone(), leaves, table_in };
        Ok(PlannedRow { wanted, row: self.host_entries_row(entries)?, changes })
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

    /// An event's list of groups, with `own` in place of whatever Assent had there.
    fn groups_with(
        &self,
        file: &str,
        event: &Key,
        old: Option<&Value>,
        own: Option<&Value>,
        install: Option<&WriteIntent>,
    ) -> Result<Option<Value>, Error> {
        let groups = match old {
            None => return Ok(own.map(|group| json!([group]))),
            Some(Value::Array(groups)) => groups,
            Some(_) if own.is_none() => return Ok(old.cloned()),
            Some(_) => {
                let message =
                    format!("`{event}` in {} is not a list", self.files.path(file).display());
                return Err(Error::new(Code::BadFile, message).with_hint("mend it in an editor"));
            }
        };
        let PartedGroups { own: found, others: mut groups } =
            part_groups(groups, &self.files.target);
        if found.as_ref() == own {
            return Ok(old.cloned());
        }
        // A host ties its trust in a hook to the hook's place, so Assent's goes last.
        groups.extend(own.cloned());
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
