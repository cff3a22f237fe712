//! A target's catalog and files, as the service found them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;

use crate::base::{
    Code, Error, Key, Layer, Target, collect_secrets, is_secret_key, is_unprintable, limits,
};
use crate::catalog::{Catalog, KeyMatch};
use crate::formats::{Format, Leaves, describe_fault};
use crate::model::Rule;

pub struct TargetFiles {
    pub target: Target,
    pub catalog: Arc<Catalog>,
    pub folder: PathBuf,
    pub contents: BTreeMap<String, FileContent>,
}

/// What reading a settings file gave.
pub struct FileContent {
    /// The bytes that were read. `None` if there is no file, or it could not be read.
    pub bytes: Option<Vec<u8>>,
    pub parsed: Result<ParsedFile, Error>,
}

/// A file that parses, or that is absent.
#[derive(Default)]
pub struct ParsedFile {
    pub text: Option<String>,
    pub leaves: Leaves,
    /// The file's own spelling of each key that it does not spell as the catalog does.
    pub spellings: BTreeMap<Key, Key>,
}

fn unreadable(path: &Path, why: &str) -> Error {
    Error::new(Code::BadFile, format!("{} cannot be read: {why}", path.display()))
        .with_hint("mend the file in an editor; Assent leaves it alone until then")
}

impl ParsedFile {
    fn new(
        path: &Path,
        format: Format,
        bytes: &[u8],
        lenient: Option<&Catalog>,
    ) -> Result<Self, Error> {
        let bad = |why: String| unreadable(path, &why);
        limits::within(&path.display().to_string(), bytes.len(), limits::FILE_BYTES, "bytes")?;
        let text = str::from_utf8(bytes).map_err(|error| {
            let good = String::from_utf8_lossy(&bytes[..error.valid_up_to()]);
            bad(describe_fault(&good, Some(good.len()..good.len()), "it is not UTF-8 text"))
        })?;
        let leaves = format.read(text).map_err(bad)?;
        let mut parsed = Self { text: Some(text.to_owned()), leaves, spellings: BTreeMap::new() };
        if let Some(catalog) = lenient {
            parsed.respell(catalog).map_err(bad)?;
        }
        Ok(parsed)
    }

    fn respell(&mut self, catalog: &Catalog) -> Result<(), String> {
        for (written, leaf) in std::mem::take(&mut self.leaves) {
            let key = catalog.resolve(&written).map_or_else(|| written.clone(), |found| found.key);
            if self.leaves.insert(key.clone(), leaf).is_some() {
                return Err(format!("it sets `{key}` twice, in two spellings"));
            }
            if key != written {
                self.spellings.insert(key, written);
            }
        }
        Ok(())
    }

    /// The first value that cannot be read, after its line.
    fn first_bad_value(&self, catalog: &Catalog) -> Option<String> {
        let text = self.text.as_deref()?;
        self.leaves.iter().find_map(|(key, leaf)| {
            let entry = catalog.find(key)?.entry;
            let items =
                leaf.value.as_array().map_or(std::slice::from_ref(&leaf.value), Vec::as_slice);
            let is_no_rule = |item: &&Value| item.as_str().and_then(Rule::parse).is_none();
            let bad =
                if entry.list.is_some() { items.iter().find(is_no_rule)? } else { &leaf.value };
            let why = entry.accept(bad, None).err()?;
            let start = leaf.raw.as_ref().and_then(|raw| {
                Some(text.find(raw)? + bad.as_str().and_then(|item| raw.find(item)).unwrap_or(0))
            });
            Some(describe_fault(text, start.map(|at| at..at), &format!("`{key}` {why}")))
        })
    }
}

impl FileContent {
    /// A file that no catalog is about.
    pub fn new(path: &Path, bytes: Option<Vec<u8>>) -> Self {
        Self::read(path, Format::of(path), bytes, None)
    }

    /// With `lenient`, keys are read as a person may type them.
    fn read(
        path: &Path,
        format: Format,
        bytes: Option<Vec<u8>>,
        lenient: Option<&Catalog>,
    ) -> Self {
        let parsed = match &bytes {
            Some(bytes) => ParsedFile::new(path, format, bytes, lenient),
            None => Ok(ParsedFile::default()),
        };
        Self { bytes, parsed }
    }
}

impl TargetFiles {
    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    /// What one of its files comes to with these bytes. Only in Assent's own are keys read as a person may
    /// type them: another program would ignore such a key, so Assent must not take it to be in force.
    pub fn content(&self, file: &str, bytes: Option<Vec<u8>>) -> FileContent {
        let path = self.path(file);
        let lenient = self.target.layer().map(|_| &*self.catalog);
        let mut content = FileContent::read(&path, self.catalog.format_of(file), bytes, lenient);
        // In the company's file, one bad value breaks the whole.
        if self.target.layer() == Some(Layer::Company)
            && let Ok(parsed) = &content.parsed
            && let Some(why) = parsed.first_bad_value(&self.catalog)
        {
            content.parsed = Err(unreadable(&path, &why));
        }
        content
    }

    /// Refuses to act on other files than those that `what` was about.
    pub fn check_still_in(&self, folder: &Path, what: impl std::fmt::Display) -> Result<(), Error> {
        if folder == self.folder {
            return Ok(());
        }
        let Self { target, folder: now, catalog, .. } = self;
        let variable = catalog.folder_env.as_deref().unwrap_or("the catalog's `folders`");
        Err(Error::new(
            Code::Conflict,
            format!(
                "{what} is about {}, but here {target}'s files are in {}",
                folder.display(),
                now.display()
            ),
        )
        .with_hint(format!("set {variable} to the first folder, and try again")))
    }

    pub fn parsed(&self, file: &str) -> Result<&ParsedFile, Error> {
        let content = self.contents.get(file).ok_or_else(|| {
            Error::new(Code::Denied, format!("Assent does not write {}'s {file}", self.target))
                .with_hint("change it with the program's own command")
        })?;
        content.parsed.as_ref().map_err(Error::clone)
    }

    /// The catalog's entry for a key that was found in `file`.
    pub fn entry(&self, file: &str, key: &Key) -> Option<KeyMatch<'_>> {
        self.catalog.find(key).filter(|found| found.entry.file == file)
    }

    /// What a file that parses holds for a key.
    pub fn value(&self, file: &str, key: &Key) -> Option<&Value> {
        Some(&self.parsed(file).ok()?.leaves.get(key)?.value)
    }

    pub(crate) fn unknown_key(&self, typed: &str) -> Error {
        self.catalog.unknown_key(&self.target, typed)
    }

    pub(crate) fn typed_key(&self, typed: &str) -> Result<Key, Error> {
        limits::within("the key", typed.len(), limits::KEY_BYTES, "bytes")?;
        match typed.parse::<Key>() {
            Err(error) if error.code() == Code::TooLarge => Err(error),
            Ok(key) if !key.segments().iter().any(|segment| segment.contains(is_unprintable)) => {
                Ok(key)
            }
            _ => Err(self.unknown_key(typed)),
        }
    }

    /// A key or table in the catalog's spelling, if the catalog knows it.
    pub(crate) fn spelled(&self, typed: &str) -> Option<Key> {
        let key = self.typed_key(typed).ok()?;
        self.catalog
            .resolve(&key)
            .map(|found| found.key)
            .or_else(|| Some(self.catalog.table(&key)?.0))
    }

    /// The values of the secret keys. A broken file is searched line by line.
    pub fn secrets(&self) -> Vec<String> {
        let mut found = Vec::new();
        let mut collect = |key: &Key, value: &Value| {
            let is_secret = is_secret_key(key)
                || self.catalog.is_secret(key)
                    && !value.as_str().is_some_and(|text| is_plain(key, text));
            collect_secrets(value, is_secret, &mut found);
        };
        for (file, content) in &self.contents {
            if let Ok(parsed) = &content.parsed {
                for (key, leaf) in &parsed.leaves {
                    collect(key, &leaf.value);
                }
            } else if let Some(bytes) = &content.bytes {
                self.catalog.format_of(file).salvage(&String::from_utf8_lossy(bytes), &mut collect);
            }
        }
        found
    }
}

/// Headers and variables are secret as a class, but many hold a word, a count, a path or a model's
/// name. Those must stay usable elsewhere.
fn is_plain(key: &Key, text: &str) -> bool {
    let is_word = text.len() < 12 && text.bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_count = text.len() < 8 && text.bytes().all(|byte| byte.is_ascii_digit());
    let is_path = text.starts_with('/')
        && !text.contains(['+', '='])
        && text.split('/').all(|name| name.len() < 16);
    let names_model =
        key.segments().last().is_some_and(|name| name.to_ascii_lowercase().ends_with("model"));
    is_word || is_count || is_path || names_model
}
