//! How often calls were asked about, denied and undone.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

use assent_core::model::{DecidingRule, Event, LoggedEvent, Receipt};
use assent_core::{Target, Verdict};
use itertools::Itertools;
use serde::Serialize;

use super::{Activity, is_tried_by_hand};

const MOST_STOPPED: usize = 10;

/// How much friction there was. In each list, what stopped the most calls comes first.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Stats {
    /// In all.
    #[serde(flatten)]
    pub total: Counts,
    /// For each project, by its folder.
    pub projects: Vec<NamedCounts>,
    /// For each host. The sessions that no host's hooks drive have an empty name.
    pub hosts: Vec<NamedCounts>,
    /// For each rule that decided a verdict, in words.
    pub rules: Vec<NamedCounts>,
    /// For the ten actions that were most often asked about or denied. Only those calls of them count.
    pub stopped: Vec<NamedCounts>,
}

/// Numbers of calls and undos.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Counts {
    /// Tool calls.
    pub calls: u64,
    /// Those for which Assent had a question for the person.
    pub asks: u64,
    /// Those that the host's own rules decided. Assent does not see whether the host asked.
    pub left_to_host: u64,
    /// Those that Assent denied.
    pub denials: u64,
    /// Undos of files.
    pub undos: u64,
}

/// The counts for one project, host, rule or action.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct NamedCounts {
    /// What is counted.
    pub name: String,
    /// The counts.
    #[serde(flatten)]
    pub counts: Counts,
}

impl Counts {
    fn of_call(receipt: &Receipt) -> Self {
        Self {
            calls: 1,
            asks: receipt.asks_person().into(),
            left_to_host: matches!(receipt.rule, DecidingRule::LeftToHost(_)).into(),
            denials: (receipt.verdict == Verdict::Deny).into(),
            undos: 0,
        }
    }

    fn add(&mut self, more: Self) {
        self.calls += more.calls;
        self.asks += more.asks;
        self.left_to_host += more.left_to_host;
        self.denials += more.denials;
        self.undos += more.undos;
    }

    fn stopped(self) -> u64 {
        self.asks + self.denials
    }
}

#[derive(Default)]
pub struct StatsFold {
    total: Counts,
    projects: BTreeMap<PathBuf, Counts>,
    hosts: BTreeMap<Option<Target>, Counts>,
    rules: BTreeMap<String, Counts>,
    stopped: BTreeMap<String, Counts>,
}

impl StatsFold {
    /// `caller` is of the event's session.
    pub fn fold(&mut self, logged: &LoggedEvent, caller: &Activity) {
        let counts = match &logged.event {
            _ if is_tried_by_hand(logged, caller.host.is_some()) => return,
            Event::ActionChecked(receipt) => self.fold_receipt(receipt),
            Event::ToolSeen(_) => Counts { calls: 1, ..Counts::default() },
            Event::FilesUndone(_) => Counts { undos: 1, ..Counts::default() },
            _ => return,
        };
        self.total.add(counts);
        self.projects.entry(caller.project.clone()).or_default().add(counts);
        self.hosts.entry(caller.host.clone()).or_default().add(counts);
    }

    fn fold_receipt(&mut self, receipt: &Receipt) -> Counts {
        let counts = Counts::of_call(receipt);
        self.rules.entry(receipt.rule.explanation()).or_default().add(counts);
        if counts.stopped() > 0 {
            let action = &receipt.action;
            let text = action.command().map_or_else(|| action.to_string(), ToString::to_string);
            self.stopped.entry(text).or_default().add(counts);
        }
        counts
    }

    pub fn finish(self) -> Stats {
        let mut stopped = ranked(self.stopped, |action| action);
        stopped.truncate(MOST_STOPPED);
        Stats {
            total: self.total,
            projects: ranked(self.projects, |folder| folder.display().to_string()),
            hosts: ranked(self.hosts, |host| host.map(|host| host.to_string()).unwrap_or_default()),
            rules: ranked(self.rules, |rule| rule),
            stopped,
        }
    }
}

fn ranked<K>(all: BTreeMap<K, Counts>, name: impl Fn(K) -> String) -> Vec<NamedCounts> {
    all.into_iter()
        .map(|(key, counts)| NamedCounts { name: name(key), counts })
        .sorted_by_key(|named| Reverse((named.counts.stopped(), named.counts.calls)))
        .collect()
}
