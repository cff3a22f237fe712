//! What differs between two trees. A path that either does not cover is never taken for added or deleted.

use std::collections::{BTreeSet, HashMap, HashSet};

use serde::{Deserialize, Serialize};

use super::tree::{Entry, Node, Objects, Tree, all_files, load};
use crate::base::{Digest, Error, FilePath, Masked, Masker};
use crate::model::{ChangeKind, ListedChange, Omission, PathSample};

/// How many paths an event lists.
pub(crate) const MOST_LISTED: usize = 20;
const LONGEST_LISTED: usize = 200;

/// `None` is nothing there. Neither side is uncovered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PathChange {
    pub path: FilePath,
    pub before: Option<Node>,
    pub after: Option<Node>,
}

impl PathChange {
    pub fn kind(&self) -> ChangeKind {
        match (self.before, self.after) {
            (None, _) => ChangeKind::Added,
            (_, None) => ChangeKind::Deleted,
            _ => ChangeKind::Modified,
        }
    }

    /// Whether there is no file and no link on either side.
    pub fn is_of_folder(&self) -> bool {
        self.before.into_iter().chain(self.after).all(Node::is_folder)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct UncoveredPath {
    pub path: FilePath,
    pub reason: Omission,
}

/// A path that differs between two trees, and that one of them does not cover.
#[derive(Clone, Debug)]
pub struct UncoveredChange {
    pub path: FilePath,
    pub reason: Omission,
    pub before: Option<Entry>,
    pub is_gone: bool,
}

impl UncoveredChange {
    /// For one of which no more is known.
    pub fn at(path: FilePath, reason: Omission) -> Self {
        Self { path, reason, before: None, is_gone: false }
    }

    pub fn uncovered_path(&self) -> UncoveredPath {
        UncoveredPath { path: self.path.clone(), reason: self.reason }
    }

    /// Whether it took away something of which there may be no other copy.
    pub fn may_be_loss(&self) -> bool {
        self.is_gone && self.reason.may_hide_work()
    }

    /// What it held while it was last covered, as if that had been deleted.
    pub fn as_deletions(&self, objects: &dyn Objects) -> Result<Vec<PathChange>, Error> {
        let Some(before) = self.before else { return Ok(Vec::new()) };
        let mut files = vec![(self.path.clone(), before.node)];
        if let Some(tree) = before.tree {
            let beneath = all_files(objects, tree)?.unwrap_or_default();
            files.extend(beneath.into_iter().map(|(path, node)| (self.path.join(&path), node)));
        }
        files.retain(|(_, node)| node.omission().is_none());
        let deletion = |(path, node)| PathChange { path, before: Some(node), after: None };
        Ok(files.into_iter().map(deletion).collect())
    }
}

#[derive(Debug, Default)]
pub struct Comparison {
    /// In the order of their paths.
    pub changes: Vec<PathChange>,
    pub uncovered: Vec<UncoveredChange>,
}

/// With no `before`, all is new. `None` if a tree that is needed has been pruned.
pub fn compare(
    objects: &dyn Objects,
    before: Option<Digest>,
    after: Digest,
) -> Result<Option<Comparison>, Error> {
    let mut found = Comparison::default();
    let mut unread = vec![(FilePath::default(), before, Some(after))];
    while let Some((folder, before, after)) = unread.pop() {
        if before == after {
            continue;
        }
        let (Some(before), Some(after)) =
            (tree_or_empty(objects, before)?, tree_or_empty(objects, after)?)
        else {
            return Ok(None);
        };
        for name in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            let (old, new) = (before.get(name), after.get(name));
            if old == new {
                continue;
            }
            let path = folder.join(name);
            if let Some(reason) = new.into_iter().chain(old).find_map(|one| one.node.omission()) {
                let (before, is_gone) = (old.copied(), new.is_none());
                found.uncovered.push(UncoveredChange { path, reason, before, is_gone });
                continue;
            }
            let tree = |entry: Option<&Entry>| entry?.tree;
            unread.push((path.clone(), tree(old), tree(new)));
            let node = |entry: Option<&Entry>| Some(entry?.node);
            if node(old) != node(new) {
                found.changes.push(PathChange { path, before: node(old), after: node(new) });
            }
        }
    }
    found.changes.sort_by(|a, b| a.path.cmp(&b.path));
    found.uncovered.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(Some(found))
}

fn tree_or_empty(objects: &dyn Objects, tree: Option<Digest>) -> Result<Option<Tree>, Error> {
    match tree {
        Some(digest) => load(objects, digest),
        None => Ok(Some(Tree::new())),
    }
}

/// Of one path, `a → b` and then `b → c` become `a → c`, which is dropped if `c` is `a`.
/// `a → b` and then `x → c` stay two, as someone else made `x`. Both lists are oldest first.
pub fn join_runs<'a>(changes: impl IntoIterator<Item = &'a PathChange>) -> Vec<PathChange> {
    let mut joined: Vec<PathChange> = Vec::new();
    let mut last_of_path = HashMap::<&FilePath, usize>::new();
    for change in changes {
        match last_of_path.get(&change.path) {
            Some(&last) if joined[last].after == change.before => joined[last].after = change.after,
            _ => {
                last_of_path.insert(&change.path, joined.len());
                joined.push(change.clone());
            }
        }
    }
    joined.retain(|change| change.before != change.after);
    joined
}

/// The changes to show a person: a folder that comes or goes with its files needs no line of its own.
pub fn without_implied_folders(changes: &[PathChange]) -> impl Iterator<Item = &PathChange> {
    let holders: HashSet<_> = changes.iter().map(|change| change.path.split().0).collect();
    changes.iter().filter(move |change| {
        let comes_or_goes = change.is_of_folder() && change.kind() != ChangeKind::Modified;
        !(comes_or_goes && holders.contains(&change.path))
    })
}

/// What an event keeps of some changes.
pub fn sample(masker: &Masker, changes: &[PathChange]) -> PathSample {
    let mut sample = PathSample::default();
    for change in without_implied_folders(changes) {
        sample.count += 1;
        if sample.paths.len() < MOST_LISTED {
            let path = listed_path(masker, &change.path);
            sample.paths.push(ListedChange { path, change: change.kind() });
        }
    }
    sample
}

pub(crate) fn listed_path(masker: &Masker, path: &FilePath) -> Masked {
    masker.excerpt(&path.to_string(), LONGEST_LISTED)
}
