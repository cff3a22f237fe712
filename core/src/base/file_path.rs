//! A path beneath a covered root, as bytes: a file's name need not be UTF-8.

use std::ffi::OsStr;
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use bstr::{BString, ByteSlice};
use serde::{Deserialize, Serialize};

/// Names with `/` between them. The empty path is the root. A folder sorts before all that it holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FilePath(BString);

impl FilePath {
    pub fn new(bytes: impl Into<Vec<u8>>) -> Self {
        Self(BString::new(bytes.into()))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn as_path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.0))
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn join(&self, name: &Self) -> Self {
        if self.is_root() {
            return name.clone();
        }
        Self::new([self.as_bytes(), b"/", name.as_bytes()].concat())
    }

    /// Its folder, and its name in that.
    pub fn split(&self) -> (Self, Self) {
        let (folder, name) = self.0.rsplit_once_str("/").unwrap_or((b"", &self.0));
        (Self::new(folder), Self::new(name))
    }

    /// The folders that lead to it, outermost first. The root is not among them.
    pub fn folders_above(&self) -> impl Iterator<Item = Self> + '_ {
        self.0.find_iter("/").map(|end| Self::new(&self.0[..end]))
    }

    /// The range of a sorted map that holds all beneath it.
    pub fn beneath(&self) -> std::ops::Range<Self> {
        let with = |byte: u8| Self::new([self.as_bytes(), &[byte]].concat());
        with(b'/')..with(b'/' + 1)
    }
}

impl From<&Path> for FilePath {
    fn from(path: &Path) -> Self {
        Self::new(path.as_os_str().as_bytes())
    }
}

/// The root is `.`, and a byte that is not UTF-8 is spelled as in `\xff`.
impl fmt::Display for FilePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_root() {
            return f.write_str(".");
        }
        for chunk in self.as_bytes().utf8_chunks() {
            write!(f, "{}{}", chunk.valid(), chunk.invalid().escape_ascii())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_is_not_utf8_is_spelled_out() {
        assert_eq!(FilePath::new(*b"caf\xe9/\xc3\xa9").to_string(), "caf\\xe9/é");
    }

    #[test]
    fn only_what_a_folder_holds_is_beneath_it() {
        let beneath = FilePath::new("a").beneath();
        let found = ["a", "a.b", "a/b", "a/b/c", "a0", "ab"];
        assert_eq!(
            found.map(|path| beneath.contains(&FilePath::new(path))),
            [false, false, true, true, false, false]
        );
    }
}
