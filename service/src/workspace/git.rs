//! Where a repository's `HEAD` stands, read from its files. Git is not run, and need not be installed.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use assent_core::base::Masker;
use assent_core::model::GitHead;

use crate::platform::workspace::{git_folder, read_line};

const LONGEST_BRANCH: usize = 300;
/// What `HEAD` says in a repository that keeps its references in a reftable.
const REFTABLE_HEAD: &str = "refs/heads/.invalid";

/// `None` if the root is no repository, or if its `HEAD` cannot be made out.
pub(crate) fn read_head(root: &Path, masker: &Masker) -> Option<GitHead> {
    let git = git_folder(root)?;
    let head = read_line(&git.join("HEAD")).ok()??;
    let (branch, commit) = match head.strip_prefix("ref: ") {
        Some(REFTABLE_HEAD) => return None,
        Some(reference) => {
            (Some(reference.strip_prefix("refs/heads/")?), commit_of(&git, reference).ok()?)
        }
        None => (None, Some(head.clone())),
    };
    if commit.as_deref().is_some_and(|commit| !is_object_name(commit)) {
        return None;
    }
    Some(GitHead { branch: branch.map(|branch| masker.excerpt(branch, LONGEST_BRANCH)), commit })
}

/// `None` for a branch that has no commit yet.
fn commit_of(git: &Path, reference: &str) -> io::Result<Option<String>> {
    let shared = git.join(read_line(&git.join("commondir"))?.unwrap_or_default());
    if let Some(commit) = read_line(&shared.join(reference))? {
        return Ok(Some(commit));
    }
    let packed = shared.join("packed-refs");
    if !packed.is_file() {
        return Ok(None);
    }
    for line in BufReader::new(File::open(packed)?).lines() {
        if let Some((commit, name)) = line?.split_once(' ')
            && name == reference
        {
            return Ok(Some(commit.to_owned()));
        }
    }
    Ok(None)
}

/// SHA-1 or SHA-256, in hex.
fn is_object_name(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
