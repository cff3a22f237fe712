//! What the content store keeps: the newest events' objects, as far as the limits allow.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use chrono::{DateTime, TimeDelta, Utc};

use super::attribution::is_running;
use super::tree::{Objects, Tree, load};
use crate::base::{Digest, Error, Seq};
use crate::model::{Event, FilesState, LoggedEvent};
use crate::policy::OwnSettings;

const MEGABYTE: u64 = 1 << 20;

/// Pruning reads the whole store, so it waits until there is this much more than is to be kept.
const SLACK: TimeDelta = TimeDelta::days(1);

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub file_bytes: u64,
    pub store_bytes: u64,
    pub age: TimeDelta,
}

impl Limits {
    pub fn of(settings: OwnSettings<'_>) -> Self {
        Self {
            file_bytes: u64::from(settings.max_file_mb()) * MEGABYTE,
            store_bytes: u64::from(settings.max_store_mb()) * MEGABYTE,
            age: TimeDelta::days(settings.keep_days().into()),
        }
    }
}

/// What one pruning is to keep.
#[derive(Clone, Copy, Debug)]
pub struct Keep<'a> {
    pub now: DateTime<Utc>,
    pub age: TimeDelta,
    pub bytes: u64,
    /// The root that is being looked at. Its last tree is kept whatever the limits say.
    pub root: Option<&'a Path>,
    /// The tree that this look has found. It is not in the log yet, and is always kept.
    pub found: Option<Digest>,
    /// The start of the turn under way. The events since are always kept.
    pub since: Option<Seq>,
}

#[derive(Debug, Default)]
pub struct Kept {
    pub objects: HashSet<Digest>,
    pub roots: BTreeSet<PathBuf>,
    /// The last event that is not kept.
    pub through: Seq,
    pub oldest: Option<DateTime<Utc>>,
}

pub fn is_pruning_due(files: &FilesState, limits: Limits, now: DateTime<Utc>) -> bool {
    files.oldest_kept.is_some_and(|oldest| now - oldest > limits.age + SLACK)
}

impl Keep<'_> {
    /// The kinds of event that [`choose_what_to_keep`] needs.
    pub const KINDS: [&'static str; 5] =
        ["files_seen", "files_changed", "files_write_began", "files_undone", "files_redone"];
}

/// `events` are those since the last pruning, oldest first.
pub fn choose_what_to_keep(
    objects: &dyn Objects,
    files: &FilesState,
    events: &[LoggedEvent],
    keep: Keep<'_>,
) -> Result<Kept, Error> {
    let mut marker = Marker { objects, marked: HashSet::new(), trees: HashSet::new(), bytes: 0 };
    let mut kept = Kept { through: files.pruned_through, ..Kept::default() };
    kept.objects.extend(marker.mark(keep.found.as_slice(), None)?);
    for (root, known) in &files.roots {
        // The next look compares with this tree, to find what a running call has done.
        let is_in_use = keep.root == Some(root)
            || known.open_calls.iter().any(|call| is_running(call, keep.now));
        if is_in_use {
            kept.objects.extend(marker.mark(known.tree.as_slice(), None)?);
            kept.roots.insert(root.clone());
        }
    }
    for logged in events.iter().rev() {
        let Some(Needs { root, trees, plan }) = Needs::of(&logged.event) else { continue };
        let must_stay = keep.since.is_some_and(|since| logged.seq >= since);
        let is_too_old = keep.now - logged.at >= keep.age;
        let needed = marker.mark(&trees, plan)?;
        if !must_stay && (is_too_old || marker.bytes > keep.bytes) {
            kept.through = logged.seq;
            break;
        }
        kept.objects.extend(needed);
        kept.roots.insert(root.to_owned());
        kept.oldest = Some(logged.at);
    }
    Ok(kept)
}

/// The objects that an event names.
struct Needs<'a> {
    root: &'a Path,
    trees: Vec<Digest>,
    plan: Option<Digest>,
}

impl<'a> Needs<'a> {
    fn of(event: &'a Event) -> Option<Self> {
        let (root, trees, plan) = match event {
            Event::FilesSeen(look) | Event::FilesChanged(look) => {
                (&look.root, [look.before, Some(look.after)], None)
            }
            Event::FilesWriteBegan(intent) => {
                (&intent.root, [Some(intent.before), Some(intent.after)], Some(intent.plan))
            }
            Event::FilesUndone(outcome) | Event::FilesRedone(outcome) => {
                (&outcome.root, [None, outcome.after], Some(outcome.plan))
            }
            _ => return None,
        };
        Some(Self { root, trees: trees.into_iter().flatten().collect(), plan })
    }
}

struct Marker<'a> {
    objects: &'a dyn Objects,
    marked: HashSet<Digest>,
    /// A file may have the very bytes of a tree, so being marked does not show that a tree was read.
    trees: HashSet<Digest>,
    bytes: u64,
}

impl Marker<'_> {
    /// Gives the objects that were not marked yet, and adds up their sizes.
    fn mark(&mut self, trees: &[Digest], plan: Option<Digest>) -> Result<Vec<Digest>, Error> {
        let mut found = Vec::from_iter(plan);
        let mut unread = trees.to_vec();
        while let Some(digest) = unread.pop() {
            if !self.trees.insert(digest) {
                continue;
            }
            found.push(digest);
            for entry in load::<Tree>(self.objects, digest)?.unwrap_or_default().into_values() {
                found.extend(entry.node.object());
                unread.extend(entry.tree);
            }
        }
        found.retain(|&digest| self.marked.insert(digest));
        for &digest in &found {
            self.bytes += self.objects.stored_size(digest)?.unwrap_or(0);
        }
        Ok(found)
    }
}
