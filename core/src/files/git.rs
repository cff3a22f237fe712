//! The git commands that move `HEAD` back. A person runs them: Assent never writes to `.git`.

use crate::base::is_abridged;
use crate::model::GitHead;

/// The arguments of each. They leave the files alone, which are the undo's to put back.
pub(super) fn command_to_move_back(
    before: Option<&GitHead>,
    now: Option<&GitHead>,
) -> Vec<Vec<String>> {
    let (Some(before), Some(now)) = (before, now) else { return Vec::new() };
    if before == now {
        return Vec::new();
    }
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
