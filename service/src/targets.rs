//! Finding a target's catalog and folder, and reading its files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use assent_core::catalog::{Catalog, bad_catalog};
use assent_core::key::Key;
use assent_core::secrets::Masker;
use assent_core::settings::{Content, Governed};
use assent_core::{Code, Error, Target, limits};

use crate::options::variable;
use crate::stamps::Stamps;

/// The targets that this process has read. A file is parsed again only when its bytes differ.
#[derive(Default)]
pub(crate) struct Targets {
    pub(crate) governed: BTreeMap<Target, Governed>,
    pub(crate) masker: Masker,
    secrets: BTreeSet<String>,
    /// For each target, the paths that decided what was last read for it.
    watched: BTreeMap<Target, Vec<PathBuf>>,
    /// Those paths and the target's variable, as they were then.
    stamps: BTreeMap<Target, (Option<PathBuf>, Stamps)>,
    /// The text of each user's catalog, as last parsed.
    sources: BTreeMap<Target, String>,
}

/// A regular file's bytes, up to one past the limit. `None` if there is no file.
pub(crate) fn read_file(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let size = match std::fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Ok(found) if !found.is_file() => return Err(io::Error::other("it is not a regular file")),
        found => found?.len().min(limits::FILE_BYTES as u64),
    };
    let mut bytes = Vec::with_capacity(size as usize + 1);
    File::open(path)?.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

impl Targets {
    /// Reads a target, unless nothing can have changed. Returns whether anything differs from the last time.
    pub(crate) fn load(&mut self, home: &Path, target: &Target) -> Result<bool, Error> {
        let named = |governed: &Governed| governed.catalog.folder_env.as_deref().and_then(variable);
        let as_it_was = self.stamps.get(target).zip(self.governed.get(target));
        if as_it_was
            .is_some_and(|((folder, stamps), governed)| *folder == named(governed) && stamps.hold())
        {
            return Ok(false);
        }
        self.stamps.remove(target);
        // Stamps vouch for a read only if they were the same before it and after it.
        let before = self.watched.get(target).and_then(|paths| Stamps::take(paths));
        let mut watched = Vec::new();
        let (catalog, folder) = self.locate(home, target, &mut watched)?;
        let known = self
            .governed
            .remove(target)
            .filter(|known| Arc::ptr_eq(&known.catalog, &catalog) && known.folder == folder);
        let mut governed = known.unwrap_or(Governed {
            target: target.clone(),
            catalog: catalog.clone(),
            folder,
            files: BTreeMap::new(),
        });
        let mut changed = false;
        for file in &catalog.files {
            let (path, known) = (governed.path(file), governed.files.get(file));
            let content = match read_file(&path) {
                Ok(bytes)
                    if known.is_some_and(|known| {
                        known.bytes == bytes && (bytes.is_some() || known.parsed.is_ok())
                    }) =>
                {
                    continue;
                }
                Ok(bytes) => Content::new(&path, bytes, target.is_own().then_some(&catalog)),
                Err(error) => {
                    let error = Error::new(
                        Code::BadFile,
                        format!("{} cannot be read: {error}", path.display()),
                    );
                    Content {
                        bytes: None,
                        parsed: Err(
                            error.with_hint("check the file, its links and its permissions")
                        ),
                    }
                }
            };
            governed.files.insert(file.clone(), content);
            changed = true;
        }
        watched.extend(catalog.files.iter().map(|file| governed.path(file)));
        let steady = before.filter(|before| Stamps::take(&watched).as_ref() == Some(before));
        self.stamps.extend(steady.map(|stamps| (target.clone(), (named(&governed), stamps))));
        self.watched.insert(target.clone(), watched);
        self.governed.insert(target.clone(), governed);
        if changed {
            // A secret stays one after it has left its file.
            let found = self.governed.values().flat_map(Governed::secrets).chain(self.model_key());
            self.secrets.extend(found.collect::<Vec<_>>());
            self.masker = Masker::new(self.secrets.iter().cloned());
        }
        Ok(changed)
    }

    /// The key in the variable that Assent's own config names. An endpoint may quote it, and a model repeat it.
    fn model_key(&self) -> Option<String> {
        let own = self.governed.get(&Target::default())?.text("config.toml").ok()?;
        let variable = own.leaves.get(&Key::new(["model", "api_key_env"]))?.value.as_str()?;
        Some(
            std::env::vars_os()
                .find(|(name, _)| name == variable.trim())?
                .1
                .to_str()?
                .trim()
                .to_owned(),
        )
    }

    /// Adds to `watched` the paths whose change could give another answer.
    fn locate(
        &mut self,
        home: &Path,
        target: &Target,
        watched: &mut Vec<PathBuf>,
    ) -> Result<(Arc<Catalog>, PathBuf), Error> {
        if target.is_own() {
            return Ok((Catalog::own()?, home.to_owned()));
        }
        let path = user_catalogs(home)
            .into_iter()
            .find_map(|(name, path)| (name == *target).then_some(path));
        watched.extend(path.iter().cloned().chain([home.join("catalogs")]));
        let name = path.as_ref().map(|path| path.display().to_string()).unwrap_or_default();
        let text = path.map(|path| read_catalog(&name, &path)).transpose()?;
        let catalog = match (Catalog::built_in(target).transpose()?, text) {
            (Some(catalog), None) => catalog,
            (Some(catalog), Some(text)) => {
                return Ok((
                    catalog,
                    choose_folder(&name, home, &Catalog::parse_folders(&name, &text)?, watched)?,
                ));
            }
            (None, Some(text)) => self.parse(target, &name, text)?,
            (None, None) => {
                let users = user_catalogs(home).into_iter().map(|(name, _)| name.to_string());
                let names: BTreeSet<_> =
                    Catalog::built_in_names().map(String::from).chain(users).collect();
                return Err(Error::new(
                    Code::UnknownTarget,
                    format!("there is no target {target}"),
                )
                .with_hint(format!(
                    "use one of {}, or add {}",
                    Vec::from_iter(names).join(", "),
                    home.join(format!("catalogs/{target}.toml")).display()
                )));
            }
        };
        let named = catalog
            .folder_env
            .as_deref()
            .and_then(variable)
            .and_then(|folder| std::path::absolute(folder).ok());
        let folder =
            named.map_or_else(|| choose_folder(&name, home, &catalog.folders, watched), Ok)?;
        Ok((catalog, folder))
    }

    fn parse(&mut self, target: &Target, name: &str, text: String) -> Result<Arc<Catalog>, Error> {
        if let Some(known) =
            self.governed.get(target).filter(|_| self.sources.get(target) == Some(&text))
        {
            return Ok(known.catalog.clone());
        }
        let catalog = Catalog::parse(name, &text)?;
        catalog.check_implications(name)?;
        self.governed.remove(target);
        self.sources.insert(target.clone(), text);
        Ok(Arc::new(catalog))
    }
}

fn user_catalogs(home: &Path) -> Vec<(Target, PathBuf)> {
    let paths = std::fs::read_dir(home.join("catalogs"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let catalogs = paths.filter(|path| {
        path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
    });
    let mut named: Vec<_> = catalogs
        .filter_map(|path| Some((path.file_stem()?.to_str()?.parse().ok()?, path)))
        .collect();
    named.sort();
    named
}

fn read_catalog(name: &str, path: &Path) -> Result<String, Error> {
    let bytes =
        read_file(path).map_err(|error| bad_catalog(name, &error.to_string()))?.unwrap_or_default();
    limits::within(name, bytes.len(), limits::FILE_BYTES, "bytes")?;
    String::from_utf8(bytes).map_err(|_| bad_catalog(name, "it is not UTF-8 text"))
}

/// The first folder that exists, else the first. A relative one starts at Assent's home.
fn choose_folder(
    name: &str,
    home: &Path,
    folders: &[String],
    watched: &mut Vec<PathBuf>,
) -> Result<PathBuf, Error> {
    let expand = |folder: &String| match Path::new(folder).strip_prefix("~") {
        Ok(rest) => Some(std::env::home_dir()?.join(rest)),
        Err(_) => Some(home.join(folder)),
    };
    let paths: Vec<_> = folders.iter().filter_map(expand).collect();
    watched.extend(paths.iter().filter(|_| paths.len() > 1).cloned());
    paths
        .iter()
        .find(|path| path.exists())
        .or(paths.first())
        .cloned()
        .ok_or_else(|| bad_catalog(name, "`folders` names no folder"))
}
