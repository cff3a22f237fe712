//! Whose settings are meant: a program's, or one of the layers of Assent's own.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::{Code, Error, text_schema, words};

const OWN: &str = "assent";
/// No program's name has a colon, so neither can be taken for one.
const COMPANY: &str = "company:policy";
const PROJECT: &str = "project:";

words! {
    /// Who has set one of Assent's own keys.
    #[non_exhaustive]
    Layer, "layer" { Company = "company", Person = "person", Project = "project", }
}

/// Names a program whose settings files Assent governs, or a project's file. The default is Assent itself.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, SerializeDisplay, DeserializeFromStr,
)]
pub struct Target(String);

impl Target {
    /// The name: a program's in lower case, or `project:` and a folder.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Assent's own config, which is also the default.
    #[doc(hidden)]
    pub fn own() -> Self {
        Self(OWN.into())
    }

    /// The company's file, which Assent only reads.
    #[doc(hidden)]
    pub fn company() -> Self {
        Self(COMPANY.into())
    }

    /// The file `.assent/config.toml` of the repository that holds a folder, or else of that folder.
    pub fn project(folder: impl AsRef<Path>) -> Self {
        Self(format!("{PROJECT}{}", folder.as_ref().display()))
    }

    /// Whether this is Assent's own config.
    pub fn is_own(&self) -> bool {
        self.0 == OWN
    }

    /// The layer, if its file holds Assent's own keys.
    pub fn layer(&self) -> Option<Layer> {
        match self.as_str() {
            OWN => Some(Layer::Person),
            COMPANY => Some(Layer::Company),
            _ => self.project_root().map(|_| Layer::Project),
        }
    }

    /// The folder of a project.
    pub fn project_root(&self) -> Option<&Path> {
        self.0.strip_prefix(PROJECT).map(Path::new)
    }

    /// For a sentence: "the company's", or "codex's".
    #[doc(hidden)]
    pub fn possessive(&self) -> String {
        match self.layer() {
            Some(Layer::Person) | None => format!("{self}'s"),
            Some(layer) => format!("the {layer}'s"),
        }
    }
}

impl Default for Target {
    fn default() -> Self {
        Self::own()
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if text == COMPANY || text.strip_prefix(PROJECT).is_some_and(|folder| !folder.is_empty()) {
            return Ok(Self(text.to_owned()));
        }
        // A name becomes part of a path and of a command line.
        let plain = text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.len() <= 64
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        if !plain {
            return Err(Error::new(
                Code::UnknownTarget,
                format!("{text:?} is not a target's name"),
            )
            .with_hint("a name has letters, digits, `-` and `_`, as in `codewhale`"));
        }
        Ok(Self(text.to_ascii_lowercase()))
    }
}

text_schema!(Target);
