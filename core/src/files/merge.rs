//! Taking one change out of a path that has been changed again since.

use similar::TextMerge;

use super::compare::PathChange;
use super::tree::{Node, Objects};
use crate::base::{Digest, Error};

pub(super) enum Reversed {
    /// The path is to hold this. It is `merged` if that is a mix of two edits.
    To {
        node: Option<Node>,
        merged: bool,
    },
    Conflict,
    /// Contents that it needs are no longer kept.
    Pruned,
}

fn unmerged(node: Option<Node>) -> Reversed {
    Reversed::To { node, merged: false }
}

/// As for git, it is text if it holds no NUL.
pub(super) fn is_text(bytes: &[u8]) -> bool {
    !bytes.contains(&0)
}

/// What a path that holds `now` comes to without `change`.
pub(super) fn reverse(
    objects: &dyn Objects,
    change: &PathChange,
    now: Option<Node>,
) -> Result<Reversed, Error> {
    let PathChange { before, after, .. } = *change;
    if now == before {
        return Ok(unmerged(now));
    }
    if let Some(object) = before.and_then(Node::object)
        && objects.stored_size(object)?.is_none()
    {
        return Ok(Reversed::Pruned);
    }
    if now == after {
        return Ok(unmerged(before));
    }
    let is_folder = |node: Option<Node>| node.is_some_and(Node::is_folder);
    Ok(match (before, after, now) {
        (Some(before @ Node::File { .. }), Some(after), Some(now)) if !after.is_folder() => {
            merge_files(objects, before, after, now)?
        }
        // A folder's mode is nobody's work, so whoever set it last keeps it.
        _ if is_folder(before) && (is_folder(after) || is_folder(now)) => unmerged(now),
        _ if is_folder(after) && is_folder(now) => unmerged(before),
        _ => Reversed::Conflict,
    })
}

fn merge_files(
    objects: &dyn Objects,
    before: Node,
    after: Node,
    now: Node,
) -> Result<Reversed, Error> {
    let (
        Node::File { contents: old, size: old_size, mode: old_mode },
        Node::File { contents: made, mode: made_mode, .. },
        Node::File { contents: current, size, mode },
    ) = (before, after, now)
    else {
        return Ok(Reversed::Conflict);
    };
    let mode = if mode == made_mode { old_mode } else { mode };
    if current == made || current == old {
        return Ok(unmerged(Some(Node::File { contents: old, size: old_size, mode })));
    }
    if old == made {
        return Ok(unmerged(Some(Node::File { contents: current, size, mode })));
    }
    merge_texts(objects, [made, current, old], mode)
}

/// The first is the base: the text that the change made, from which the other two lead away.
fn merge_texts(objects: &dyn Objects, versions: [Digest; 3], mode: u32) -> Result<Reversed, Error> {
    let [made, current, old] = versions.map(|digest| objects.get(digest));
    let (Some(made), Some(current), Some(old)) = (made?, current?, old?) else {
        return Ok(Reversed::Pruned);
    };
    if ![&made, &current, &old].iter().all(|bytes| is_text(bytes)) {
        return Ok(Reversed::Conflict);
    }
    let merge = TextMerge::from_lines(&made[..], &current[..], &old[..]);
    let mut text = Vec::new();
    if merge.is_conflicted() || merge.to_writer(&mut text).is_err() {
        return Ok(Reversed::Conflict);
    }
    let node = Node::File { contents: objects.put(&text)?, size: text.len() as u64, mode };
    Ok(Reversed::To { node: Some(node), merged: true })
}
