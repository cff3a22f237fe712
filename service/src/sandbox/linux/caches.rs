//! Where tools keep their caches, and how to send them elsewhere.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::platform::options::{find_on_path, variable};

/// A cache holds no setting and nothing that is on the `PATH`, so `~/.cargo` is none, but two folders in it are.
struct Cache {
    /// The variable that moves its base, and where that is in the home folder otherwise.
    variable: &'static str,
    base: &'static str,
    within: &'static str,
    /// If it is missing, it is made where this program is installed.
    program: &'static str,
}

const fn cache(
    variable: &'static str,
    base: &'static str,
    within: &'static str,
    program: &'static str,
) -> Cache {
    Cache { variable, base, within, program }
}

const CACHES: [Cache; 10] = [
    cache("XDG_CACHE_HOME", ".cache", "", "sh"),
    cache("CARGO_HOME", ".cargo", "registry", "cargo"),
    cache("CARGO_HOME", ".cargo", "git", "cargo"),
    cache("GOPATH", "go", "pkg", "go"),
    cache("npm_config_cache", ".npm", "", "npm"),
    cache("PNPM_HOME", ".local/share/pnpm", "store", "pnpm"),
    cache("YARN_GLOBAL_FOLDER", ".yarn/berry", "cache", "yarn"),
    cache("BUN_INSTALL", ".bun", "install/cache", "bun"),
    cache("MAVEN_USER_HOME", ".m2", "repository", "mvn"),
    cache("NUGET_PACKAGES", ".nuget/packages", "", "dotnet"),
];

/// The other programs' caches hold only downloads.
const WRITING_OFFLINE: [&str; 2] = ["sh", "npm"];

/// These have no folder of their own unless they are set.
const MOVED_CACHES: [&str; 5] =
    ["CARGO_TARGET_DIR", "GOCACHE", "GOMODCACHE", "PIP_CACHE_DIR", "UV_CACHE_DIR"];

/// What a build or a test would write in the project or in a cache, and cannot do without.
const REDIRECTED: [&str; 5] =
    ["CARGO_TARGET_DIR", "GOCACHE", "PYTHONPYCACHEPREFIX", "UV_CACHE_DIR", "npm_config_cache"];

/// Those that exist or may be needed, with their links resolved.
pub(super) fn folders(user_home: Option<&Path>, has_network: bool) -> Vec<PathBuf> {
    let mut folders: Vec<_> = MOVED_CACHES.iter().filter_map(|name| variable(name)).collect();
    for cache in &CACHES {
        let Some(base) = variable(cache.variable).or_else(|| Some(user_home?.join(cache.base)))
        else {
            continue;
        };
        let folder = base.join(cache.within);
        let may_be_filled = has_network || WRITING_OFFLINE.contains(&cache.program);
        if folder.exists() || may_be_filled && find_on_path(cache.program).is_some() {
            folders.push(folder);
        }
    }
    let absolute = folders.iter().filter(|folder| folder.is_absolute());
    absolute.filter_map(|folder| soft_canonicalize::soft_canonicalize(folder).ok()).collect()
}

/// The variables that have tools write in `folder`.
pub(super) fn redirected_to(folder: &Path) -> Vec<(String, OsString)> {
    let mut variables: Vec<_> =
        REDIRECTED.iter().map(|name| (name.to_string(), folder.join(name).into())).collect();
    let option = format!("cache_dir={}", folder.join("pytest").display());
    let earlier = std::env::var("PYTEST_ADDOPTS").unwrap_or_default();
    let options = format!("{earlier} -o {}", shlex::try_quote(&option).unwrap_or_default());
    variables.push(("PYTEST_ADDOPTS".into(), options.into()));
    variables
}
