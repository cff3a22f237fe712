//! Finding where a session's folder really is.

use std::path::Path;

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
    Ok(Workspace { path, alias, user_home })
}
