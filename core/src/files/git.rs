//! The git commands that move `HEAD` back. A person runs them: Assent never writes to `.git`.

use crate::base::is_abridged;
use crate::model::GitHead;

#[derive(Clone, Debug)]
pub(super) struct HeadMove {
    pub(super) from: Option<GitHead>,
    pub(super) to: Option<GitHead>,
}

/// Whether these moves, oldest first, lead to `now` with nobody else's between them.
/// If not, moving back would drop someone's own commits from the branch.
pub(super) fn lead_to<'a>(moves: impl Iterator<Item = &'a HeadMove>, now: &GitHead) -> bool {
    let mut last: Option<&HeadMove> = None;
    for next in moves {
        if last.is_some_and(|last| last.to != next.from) {
            return false;
        }
        if next.to.as_ref() == Some(now) {
            return true;
        }
        last = Some(next);
    }
    false
}

/// As in `main at 1a2b3c…`.
pub(super) fn describe_head(head: &GitHead) -> String {
    match (&head.branch, &head.commit) {
        (Some(branch), Some(commit)) => format!("{branch} at {commit}"),
        (Some(branch), None) => format!("{branch}, with no commit"),
        (None, commit) => commit.clone().unwrap_or_default(),
    }
}

/// The arguments of each. They leave the files alone, which are the undo's to put back.
pub(super) fn commands_to_move_back(before: &GitHead, now: &GitHead) -> Vec<Vec<String>> {
    let mut commands = Vec::new();
    let mut git =
        |words: &[&str]| commands.push(words.iter().map(|word| word.to_string()).collect());
    if before.branch != now.branch {
        match (&before.branch, &before.commit) {
            (Some(branch), _) if !is_abridged(branch.as_str()) => {
                git(&["symbolic-ref", "HEAD", &format!("refs/heads/{branch}")])
            }
            (_, Some(commit)) => git(&["update-ref", "--no-deref", "HEAD", commit]),
            (_, None) => return Vec::new(),
        }
    }
    match &before.commit {
        Some(commit) => git(&["reset", "--mixed", commit]),
        None => {
            git(&["update-ref", "-d", "HEAD"]);
            git(&["read-tree", "--empty"]);
        }
    }
    commands
}
