//! Finding where a session's folder really is, and which repository holds it.

use std::path::{Path, PathBuf};

use assent_core::base::normalized;
use assent_core::model::Workspace;
use assent_core::{Code, Error};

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
    Ok(Workspace { path, alias, repository, user_home })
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
