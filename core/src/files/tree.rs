//! A folder as the content store keeps it. The serialized form of these types is a stored format.

use std::collections::{BTreeMap, HashMap};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::base::{Code, Digest, Error, FilePath};
use crate::model::Omission;

/// The content store: a file's bytes, a link's target, a tree or a plan, each under its digest.
pub trait Objects {
    /// `None` if it has been pruned.
    fn get(&self, digest: Digest) -> Result<Option<Vec<u8>>, Error>;
    /// The room that it takes. `None` if it has been pruned.
    fn stored_size(&self, digest: Digest) -> Result<Option<u64>, Error>;
    fn put(&self, bytes: &[u8]) -> Result<Digest, Error>;
}

/// What is at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Node {
    File {
        contents: Digest,
        size: u64,
        mode: u32,
    },
    Link {
        target: Digest,
    },
    Folder {
        mode: u32,
    },
    /// Something is there, and nothing of it is kept. A file's `mark` comes from its size and
    /// time, so that two trees show that it changed. Anything else has 0.
    Uncovered {
        reason: Omission,
        mark: u64,
    },
}

impl Node {
    pub fn uncovered(reason: Omission) -> Self {
        Self::Uncovered { reason, mark: 0 }
    }

    pub fn is_folder(self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    pub fn omission(self) -> Option<Omission> {
        match self {
            Self::Uncovered { reason, .. } => Some(reason),
            _ => None,
        }
    }

    /// The object that holds its bytes.
    pub fn object(self) -> Option<Digest> {
        match self {
            Self::File { contents, .. } => Some(contents),
            Self::Link { target } => Some(target),
            Self::Folder { .. } | Self::Uncovered { .. } => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub node: Node,
    /// A folder's own tree.
    pub tree: Option<Digest>,
}

impl From<Node> for Entry {
    fn from(node: Node) -> Self {
        Self { node, tree: None }
    }
}

/// One folder's entries, by name.
pub type Tree = BTreeMap<FilePath, Entry>;

/// All beneath a root, by path.
pub type Files = BTreeMap<FilePath, Node>;

/// A tree or a plan as an object.
pub fn encode(value: &impl Serialize) -> Result<Vec<u8>, Error> {
    postcard::to_stdvec(value)
        .map_err(|error| Error::new(Code::Io, format!("this cannot be stored: {error}")))
}

/// A tree or a plan. `None` if it has been pruned.
pub(super) fn load<T: DeserializeOwned>(
    objects: &dyn Objects,
    digest: Digest,
) -> Result<Option<T>, Error> {
    let Some(bytes) = objects.get(digest)? else { return Ok(None) };
    postcard::from_bytes(&bytes).map(Some).map_err(|error| {
        Error::new(
            Code::BadFile,
            format!("the content store's object {digest} is damaged: {error}"),
        )
        .with_hint("delete contents.db in Assent's home; only the undo of files is lost")
    })
}

/// `None` if any of its trees has been pruned.
pub fn all_files(objects: &dyn Objects, root: Digest) -> Result<Option<Files>, Error> {
    let mut files = Files::new();
    let mut unread = vec![(FilePath::default(), root)];
    while let Some((folder, digest)) = unread.pop() {
        let Some(tree) = load::<Tree>(objects, digest)? else { return Ok(None) };
        for (name, entry) in tree {
            let path = folder.join(&name);
            if let Some(inner) = entry.tree {
                unread.push((path.clone(), inner));
            }
            files.insert(path, entry.node);
        }
    }
    Ok(Some(files))
}

/// Stores a tree for each folder, and gives the root's.
pub fn store_files(objects: &dyn Objects, files: &Files) -> Result<Digest, Error> {
    let mut trees = HashMap::<FilePath, Tree>::new();
    let store = |tree: Option<Tree>| objects.put(&encode(&tree.unwrap_or_default())?);
    // Backwards, all that a folder holds comes before it.
    for (path, &node) in files.iter().rev() {
        let tree = if node.is_folder() { Some(store(trees.remove(path))?) } else { None };
        let (folder, name) = path.split();
        trees.entry(folder).or_default().insert(name, Entry { node, tree });
    }
    store(trees.remove(&FilePath::default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_tree_keeps_its_bytes() {
        let digest = Digest([7; 16]);
        let tree = Tree::from([
            (FilePath::new("a"), Node::File { contents: digest, size: 3, mode: 0o644 }.into()),
            (FilePath::new("b"), Node::Link { target: digest }.into()),
            (FilePath::new("c"), Entry { node: Node::Folder { mode: 0o755 }, tree: Some(digest) }),
            (FilePath::new([0xff]), Node::uncovered(Omission::Git).into()),
        ]);
        let name = "07".repeat(16);
        let stored =
            format!("04016100{name}03a40300016201{name}00016302ed0301{name}01ff03036769740000");
        assert_eq!(hex::encode(encode(&tree).unwrap()), stored);
    }
}
