//! Finding a target's catalog and folder, and reading its files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use assent_core::base::{Key, Masker, limits};
use assent_core::catalog::{
    COMPANY_FILE, COMPANY_FOLDER, Catalog, PROJECT_FILE, PROJECT_FOLDER, bad_catalog,
};
use assent_core::settings::{FileContent, TargetFiles};
use assent_core::{Code, Error, Layer, Target};
use itertools::Itertools;

use super::disk::entries_of;
use super::options::variable;
use super::stamps::Stamps;

/// The targets that this process has read. A file is parsed again only when its bytes differ.
#[derive(Default)]
pub(crate) struct Targets {
    pub(crate) files: BTreeMap<Target, TargetFiles>,
    pub(crate) masker: Masker,
    secrets: BTreeSet<String>,
    last_reads: BTreeMap<Target, LastRead>,
    /// The text of each user's catalog, as last parsed.
    catalog_texts: BTreeMap<Target, String>,
}

/// What the last read of a target rested on.
struct LastRead {
    paths: Vec<PathBuf>,
    /// `None` unless the paths had settled, so that any later change would show.
    stamps: Option<Stamps>,
    named_folder: Option<PathBuf>,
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

/// One target's files as they are now, for a caller that has no engine.
pub(crate) fn read_target(home: &Path, target: &Target) -> Result<TargetFiles, Error> {
    let mut files = Targets::default().locate(home, target, &mut Vec::new())?;
    read_contents(&mut files);
    Ok(files)
}

/// Whether the company's or a project's file may be there. A folder that holds Assent's home is no project.
pub(crate) fn may_have_file(home: &Path, target: &Target) -> bool {
    let path = match target.project_root() {
        Some(root) => root.join(PROJECT_FOLDER).join(PROJECT_FILE),
        None => Path::new(COMPANY_FOLDER).join(COMPANY_FILE),
    };
    let is_absent = path.symlink_metadata().is_err_and(|error| {
        matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
    });
    !is_absent && !path.parent().is_some_and(|folder| is_home(home, folder))
}

fn is_home(home: &Path, folder: &Path) -> bool {
    folder.canonicalize().is_ok_and(|folder| home.canonicalize().is_ok_and(|home| home == folder))
}

impl Targets {
    /// Reads a target, unless nothing can have changed. Returns whether anything differs from the last time.
    pub(crate) fn load(&mut self, home: &Path, target: &Target) -> Result<bool, Error> {
        if self.is_unchanged(target) {
            return Ok(false);
        }
        let stamps_before =
            self.last_reads.remove(target).and_then(|last| Stamps::take(&last.paths));
        let mut paths = Vec::new();
        let mut files = self.locate(home, target, &mut paths)?;
        if let Some(known) = self.files.remove(target)
            && Arc::ptr_eq(&known.catalog, &files.catalog)
            && known.folder == files.folder
        {
            files.contents = known.contents;
        }
        let has_changed = read_contents(&mut files);
        paths.extend(files.catalog.files.iter().map(|file| files.path(file)));

        // Stamps vouch for a read only if they were the same before it and after it.
        let stamps = stamps_before.filter(|before| Stamps::take(&paths).as_ref() == Some(before));
        let named_folder = named_folder(&files.catalog);
        self.last_reads.insert(target.clone(), LastRead { paths, stamps, named_folder });
        self.files.insert(target.clone(), files);
        if has_changed {
            self.learn_secrets();
        }
        Ok(has_changed)
    }

    fn is_unchanged(&self, target: &Target) -> bool {
        let (Some(last), Some(files)) = (self.last_reads.get(target), self.files.get(target))
        else {
            return false;
        };
        last.named_folder == named_folder(&files.catalog)
            && last.stamps.as_ref().is_some_and(Stamps::still_hold)
    }

    /// A secret stays one after it has left its file.
    fn learn_secrets(&mut self) {
        // A project's file may be a stranger's, who could have any word masked.
        let own = self.files.values().filter(|files| files.target.layer() != Some(Layer::Project));
        self.secrets.extend(own.flat_map(TargetFiles::secrets));
        self.secrets.extend(self.model_key());
        self.masker = Masker::new(self.secrets.iter().cloned());
    }

    /// The key in the variable that Assent's own config names. An endpoint may quote it, and a model repeat it.
    fn model_key(&self) -> Option<String> {
        let own = self.files.get(&Target::own())?;
        let wanted = own.value("config.toml", &Key::new(["model", "api_key_env"]))?.as_str()?;
        let (_, key) = std::env::vars_os().find(|(name, _)| name == wanted.trim())?;
        Some(key.to_str()?.trim().to_owned())
    }

    /// A target with none of its files read. Adds to `watched` the paths whose change could give another answer.
    fn locate(
        &mut self,
        home: &Path,
        target: &Target,
        watched: &mut Vec<PathBuf>,
    ) -> Result<TargetFiles, Error> {
        let unread = |catalog, folder| TargetFiles {
            target: target.clone(),
            catalog,
            folder,
            contents: BTreeMap::new(),
        };
        if let Some(layer) = target.layer() {
            return Ok(unread(Catalog::of_layer(layer)?, folder_of_layer(home, target)?));
        }
        watched.push(home.join("catalogs"));
        let mut name = String::new();
        let mut text = None;
        if let Some((_, path)) = user_catalogs(home).into_iter().find(|(named, _)| named == target)
        {
            name = path.display().to_string();
            text = Some(read_catalog(&name, &path)?);
            watched.push(path);
        }
        let catalog = match (Catalog::built_in(target).transpose()?, text) {
            (Some(catalog), Some(text)) => match Catalog::parse_folders(&name, &text) {
                Ok(folders) => {
                    return Ok(unread(catalog, choose_folder(&name, home, &folders, watched)?));
                }
                Err(_) if catalog.takes_users_keys => self.parse_catalog(target, &name, text)?,
                Err(error) => return Err(error),
            },
            (Some(catalog), None) => catalog,
            (None, Some(text)) => self.parse_catalog(target, &name, text)?,
            (None, None) => return Err(unknown_target(home, target)),
        };
        let folder = match named_folder(&catalog).map(std::path::absolute) {
            Some(Ok(folder)) => folder,
            _ => choose_folder(&name, home, &catalog.folders, watched)?,
        };
        Ok(unread(catalog, folder))
    }

    fn parse_catalog(
        &mut self,
        target: &Target,
        name: &str,
        text: String,
    ) -> Result<Arc<Catalog>, Error> {
        if self.catalog_texts.get(target) == Some(&text)
            && let Some(known) = self.files.get(target)
        {
            return Ok(known.catalog.clone());
        }
        let mut catalog = Catalog::parse(name, &text)?;
        catalog.check_implications(name)?;
        if let Some(built_in) = Catalog::built_in(target).transpose()? {
            catalog = catalog.with_host_facts_of(&built_in);
        }
        self.files.remove(target);
        self.catalog_texts.insert(target.clone(), text);
        Ok(Arc::new(catalog))
    }
}

fn folder_of_layer(home: &Path, target: &Target) -> Result<PathBuf, Error> {
    let Some(root) = target.project_root() else {
        return Ok(if target.is_own() { home.to_owned() } else { COMPANY_FOLDER.into() });
    };
    let folder = root.join(PROJECT_FOLDER);
    if is_home(home, &folder) {
        let message = format!("{} is Assent's home, and no project's folder", folder.display());
        return Err(
            Error::new(Code::UnknownTarget, message).with_hint("run it inside a repository")
        );
    }
    Ok(folder)
}

/// Returns whether any file is other than `files` had it.
fn read_contents(files: &mut TargetFiles) -> bool {
    let mut has_changed = false;
    for file in &files.catalog.files {
        let path = files.path(file);
        let content = match read_file(&path) {
            Ok(bytes) if files.contents.get(file).is_some_and(|known| is_same(known, &bytes)) => {
                continue;
            }
            Ok(bytes) => files.content(file, bytes),
            Err(error) => unreadable(&path, &error),
        };
        files.contents.insert(file.clone(), content);
        has_changed = true;
    }
    has_changed
}

/// A file that could not be read has no bytes, as an absent one has none.
fn is_same(known: &FileContent, bytes: &Option<Vec<u8>>) -> bool {
    known.bytes == *bytes && (bytes.is_some() || known.parsed.is_ok())
}

fn unreadable(path: &Path, error: &io::Error) -> FileContent {
    let error = Error::new(Code::BadFile, format!("{} cannot be read: {error}", path.display()))
        .with_hint("check the file, its links and its permissions");
    FileContent { bytes: None, parsed: Err(error) }
}

/// The folder in the catalog's variable, if that is set.
fn named_folder(catalog: &Catalog) -> Option<PathBuf> {
    let mut folder = variable(catalog.folder_env.as_deref()?)?;
    folder.extend(&catalog.folder_beneath_env);
    Some(folder)
}

fn unknown_target(home: &Path, target: &Target) -> Error {
    let users = user_catalogs(home).into_iter().map(|(name, _)| name.to_string());
    let names =
        Catalog::built_in_names().map(String::from).chain(users).sorted().dedup().join(", ");
    let path = home.join(format!("catalogs/{target}.toml"));
    Error::new(Code::UnknownTarget, format!("there is no target {target}"))
        .with_hint(format!("use one of {names}, or add {}", path.display()))
}

fn user_catalogs(home: &Path) -> Vec<(Target, PathBuf)> {
    entries_of(&home.join("catalogs"))
        .map(|entry| entry.path())
        .filter(|path| {
            path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
        })
        .filter_map(|path| Some((path.file_stem()?.to_str()?.parse().ok()?, path)))
        .sorted()
        .collect()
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
    if paths.len() > 1 {
        watched.extend_from_slice(&paths);
    }
    let chosen = paths.iter().find(|path| path.exists()).or(paths.first());
    chosen.cloned().ok_or_else(|| bad_catalog(name, "`folders` names no folder"))
}
