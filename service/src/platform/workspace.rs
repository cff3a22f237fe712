//! Finding where a session's folder really is, and which repository holds it.

use std::io;
use std::path::{Path, PathBuf};

use assent_core::base::normalized;
use assent_core::model::Workspace;
use assent_core::{Code, Error, Target};

use super::targets::read_file;

/// A workspace as events carry it.
pub(crate) fn resolve_workspace(given: &Path) -> Result<Workspace, Error> {
    let path = match soft_canonicalize::soft_canonicalize(given) {
        Ok(path) if path.to_str().is_some() && !path.is_file() => path,
        _ => {
            return Err(Error::new(Code::InvalidValue, format!("{given:?} cannot be a workspace"))
                .with_hint("name a folder whose path is UTF-8 text"));
        }
    };
    let absolute = std::path::absolute(given).ok().map(|given| normalized(&given));
    let alias = absolute
        .filter(|alias| *alias != path && alias.canonicalize().is_ok_and(|real| real == path));
    let user_home = std::env::home_dir().filter(|home| home.to_str().is_some());
    let repository = repository_above(&path, user_home.as_deref());
    let main_worktree = main_worktree(repository.as_ref().unwrap_or(&path));
    // Not `TMPDIR`: this process may not be the one that runs the session's commands.
    let temporary = Path::new("/tmp").canonicalize().ok();
    Ok(Workspace { path, alias, repository, user_home, main_worktree, temporary })
}

/// The project that holds a folder.
pub(crate) fn project_of(folder: &Path) -> Result<Target, Error> {
    Ok(Target::project(resolve_workspace(folder)?.covered_root()))
}

/// In a worktree or a submodule, `.git` is a file that names the folder.
pub(crate) fn git_folder(root: &Path) -> Option<PathBuf> {
    let git = root.join(".git");
    if git.is_dir() {
        return Some(git);
    }
    Some(root.join(read_line(&git).ok()??.strip_prefix("gitdir: ")?))
}

/// The folder that all the worktrees of a repository share.
pub(crate) fn shared_git_folder(root: &Path) -> Option<PathBuf> {
    let git = git_folder(root)?;
    git.join(read_line(&git.join("commondir")).ok()?.unwrap_or_default()).canonicalize().ok()
}

/// `None` unless `root` is a linked worktree of a repository that is not bare.
fn main_worktree(root: &Path) -> Option<PathBuf> {
    if !root.join(".git").is_file() {
        return None;
    }
    let shared = shared_git_folder(root)?;
    let main = shared.parent()?;
    if shared.ends_with(".git") && main != root { Some(main.to_str()?.into()) } else { None }
}

/// One of git's files of one line. `None` if there is no file.
pub(crate) fn read_line(path: &Path) -> io::Result<Option<String>> {
    let Some(bytes) = read_file(path)? else { return Ok(None) };
    Ok(Some(String::from_utf8(bytes).map_err(io::Error::other)?.trim().to_owned()))
}

/// A repository of dotfiles in a home folder does not count.
fn repository_above(workspace: &Path, user_home: Option<&Path>) -> Option<PathBuf> {
    let is_repository =
        |folder: &&Path| folder.join(".git/HEAD").exists() || folder.join(".git").is_file();
    let nearest = workspace.ancestors().find(is_repository)?;
    if nearest == workspace || is_too_wide(nearest, user_home) {
        return None;
    }
    Some(nearest.to_owned())
}

/// Whether a folder is someone's whole home, or holds one.
pub(crate) fn is_too_wide(folder: &Path, user_home: Option<&Path>) -> bool {
    let is_at_or_beneath =
        |homes: &str| folder == homes || folder.parent().is_some_and(|above| above == homes);
    let own_home = user_home.and_then(|home| home.canonicalize().ok());
    own_home.is_some_and(|home| home.starts_with(folder))
        || ["/home", "/Users"].into_iter().any(is_at_or_beneath)
        || folder == "/"
        || folder == "/root"
}
