//! What a caller chooses when it opens a home, and where the home is by default.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use assent_core::{Code, Door, Error};
use chrono::{DateTime, Utc};
use etcetera::BaseStrategy;
use uuid::Uuid;

type Source<T> = Arc<dyn Fn() -> T + Send + Sync>;
type Probe = Arc<dyn Fn(&str) -> std::io::Result<()> + Send + Sync>;

/// How to open a home.
#[derive(Clone)]
pub struct Options {
    pub(crate) home: Option<PathBuf>,
    pub(crate) door: Door,
    pub(crate) program: Option<PathBuf>,
    pub(crate) clock: Source<DateTime<Utc>>,
    pub(crate) ids: Source<Uuid>,
    pub(crate) probe: Option<Probe>,
    /// How many events may follow the cached state before it is written again.
    pub(crate) cache_every: u64,
    /// How long a look may take, in place of the usual times.
    pub(crate) patience: Option<Duration>,
}

impl Options {
    /// The usual home, the system's clock and random ids.
    pub fn new() -> Self {
        Self {
            home: None,
            door: Door::Rust,
            program: None,
            clock: Arc::new(Utc::now),
            ids: Arc::new(Uuid::new_v4),
            probe: None,
            cache_every: 256,
            patience: None,
        }
    }

    /// The folder that holds the log. The default is `ASSENT_HOME`, else the platform's data folder.
    pub fn home(self, home: impl Into<PathBuf>) -> Self {
        Self { home: Some(home.into()), ..self }
    }

    /// The door that events name. The default is [`Door::Rust`].
    pub fn door(self, door: Door) -> Self {
        Self { door, ..self }
    }

    /// Assent's binary, which a prepared command runs. The default is `assent`, on the `PATH`.
    pub fn program(self, program: impl Into<PathBuf>) -> Self {
        Self { program: Some(program.into()), ..self }
    }

    /// Replaces the clock, as a test would.
    pub fn clock(self, clock: impl Fn() -> DateTime<Utc> + Send + Sync + 'static) -> Self {
        Self { clock: Arc::new(clock), ..self }
    }

    /// Replaces the source of event and session ids, as a test would. It must never repeat one.
    pub fn ids(self, ids: impl Fn() -> Uuid + Send + Sync + 'static) -> Self {
        Self { ids: Arc::new(ids), ..self }
    }

    /// Is called before each step that touches the disk, so that Assent's own tests can make it fail.
    #[doc(hidden)]
    pub fn probe(
        self,
        probe: impl Fn(&str) -> std::io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self { probe: Some(Arc::new(probe)), ..self }
    }

    /// Lets Assent's own tests reach the cache with short histories.
    #[doc(hidden)]
    pub fn cache_every(self, events: u64) -> Self {
        Self { cache_every: events, ..self }
    }

    /// Lets Assent's own tests have a look at the files run out of time.
    #[doc(hidden)]
    pub fn patience(self, patience: Duration) -> Self {
        Self { patience: Some(patience), ..self }
    }

    pub(crate) fn step(&self, name: &str) -> std::io::Result<()> {
        match &self.probe {
            Some(probe) => probe(name),
            None => Ok(()),
        }
    }

    pub(crate) fn home_path(&self) -> Result<PathBuf, Error> {
        let home =
            self.home.clone().or_else(usual_home).and_then(|home| std::path::absolute(home).ok());
        home.ok_or_else(|| {
            Error::new(Code::Io, "cannot tell where Assent's home is")
                .with_hint("set ASSENT_HOME, or pass --home")
        })
    }
}

/// The home that a command with no `--home` uses.
pub(crate) fn usual_home() -> Option<PathBuf> {
    let platform =
        || Some(etcetera::base_strategy::choose_native_strategy().ok()?.data_dir().join("assent"));
    variable("ASSENT_HOME").or_else(platform)
}

/// An empty variable counts as unset.
pub(crate) fn variable(name: &str) -> Option<PathBuf> {
    std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// A relative folder on the `PATH` does not count, as it may be the project's.
#[cfg(any(target_os = "linux", feature = "hosts"))]
pub(crate) fn find_on_path(program: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH")?;
    let mut candidates = std::env::split_paths(&folders).map(|folder| folder.join(program));
    candidates.find(|path| path.is_absolute() && path.is_file())
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("home", &self.home)
            .field("door", &self.door)
            .finish_non_exhaustive()
    }
}
