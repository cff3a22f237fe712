//! Finding out, by trying them, which means of confinement work here.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use assent_core::gate::Enforcement;
use serde::{Deserialize, Serialize};

use super::{landlock, scratch, seccomp};
use crate::platform::home::create_folder;
use crate::platform::options::find_on_path;
use crate::sandbox::FOLDER;

/// These come before the `PATH`, on which a command could have put a `bwrap` of its own.
const SYSTEM_BWRAPS: [&str; 2] = ["/usr/bin/bwrap", "/run/current-system/sw/bin/bwrap"];
const REMEMBERED: &str = "bubblewrap.json";

/// The strongest that works.
pub(in crate::sandbox) enum Means {
    Bubblewrap(Bubblewrap),
    Landlock { why_not_bubblewrap: String },
    None { why: String },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(in crate::sandbox) struct Bubblewrap {
    program: PathBuf,
    /// It can mount an overlay whose changes are in the home. That came with its version 0.11.
    pub(super) has_overlays: bool,
    /// It can make a network. Inside another sandbox it may not.
    pub(super) has_own_network: bool,
}

impl Means {
    /// What worked last time, if nothing that bears on it has changed. A failure is tried again each time.
    pub(in crate::sandbox) fn known(home: &Path) -> Self {
        let bytes = fs::read(remembered_file(home)).unwrap_or_default();
        match serde_json::from_slice::<(String, Bubblewrap)>(&bytes) {
            Ok((then, bubblewrap)) if then == circumstances(&bubblewrap.program) => {
                Self::Bubblewrap(bubblewrap)
            }
            _ => Self::try_out(home),
        }
    }

    pub(super) fn forget(home: &Path) {
        let _ = fs::remove_file(remembered_file(home));
    }

    fn try_out(home: &Path) -> Self {
        if let Err(why) = seccomp::check() {
            return Self::None { why };
        }
        match (Bubblewrap::try_out(home), landlock::check()) {
            (Ok(bubblewrap), _) => {
                bubblewrap.remember(home);
                Self::Bubblewrap(bubblewrap)
            }
            (Err(why), Ok(())) => Self::Landlock { why_not_bubblewrap: why },
            (Err(why), Err(why_not_landlock)) => {
                Self::None { why: format!("{why}, and {why_not_landlock}") }
            }
        }
    }

    pub(in crate::sandbox) fn enforcement(&self) -> Enforcement {
        match self {
            Self::Bubblewrap(_) => Enforcement::Everything,
            Self::Landlock { why_not_bubblewrap } => {
                Enforcement::OnlyPlanning(why_not_bubblewrap.clone())
            }
            Self::None { why } => Enforcement::Nothing(why.clone()),
        }
    }
}

/// Tries the means out anew. Gives what they enforce, and in words what they are and lack.
pub(crate) fn probe(home: &Path) -> (Enforcement, String) {
    Means::forget(home);
    // A check makes no home, and overlays are tried in one.
    let stand_in = if home.exists() { None } else { tempfile::tempdir().ok() };
    let means = Means::try_out(stand_in.as_ref().map_or(home, |folder| folder.path()));
    let text = match &means {
        Means::Bubblewrap(bubblewrap) => bubblewrap.describe(),
        Means::Landlock { .. } => "Landlock and seccomp".into(),
        Means::None { .. } => String::new(),
    };
    (means.enforcement(), text)
}

impl Bubblewrap {
    /// The command that starts it, with all but the mounts and the network.
    pub(super) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["--unshare-user", "--unshare-pid", "--unshare-ipc", "--cap-drop", "ALL"]);
        command.args(["--die-with-parent", "--as-pid-1"]);
        command
    }

    fn try_out(home: &Path) -> Result<Self, String> {
        let system = SYSTEM_BWRAPS.iter().map(PathBuf::from).find(|path| path.is_file());
        let program = system.or_else(|| find_on_path("bwrap"));
        let program = program.ok_or("bubblewrap is not installed")?;
        let mut found = Self { program, has_overlays: false, has_own_network: true };
        if found.try_with(&["--unshare-net".as_ref()]).is_err() {
            found.has_own_network = false;
            found.try_with(&[]).map_err(|why| format!("bubblewrap does not work here ({why})"))?;
        }
        found.has_overlays = found.try_overlay(home).is_some();
        Ok(found)
    }

    fn try_overlay(&self, home: &Path) -> Option<()> {
        create_folder(&home.join(FOLDER)).ok()?;
        let trial = scratch::Folder::new_in(&home.join(FOLDER)).ok()?;
        let [lower, upper, work] = ["lower", "upper", "work"].map(|name| trial.path().join(name));
        for folder in [&lower, &upper, &work] {
            fs::create_dir(folder).ok()?;
        }
        let [lower, upper, work] = [&lower, &upper, &work].map(|path| path.as_os_str());
        self.try_with(&["--overlay-src".as_ref(), lower, "--overlay".as_ref(), upper, work, lower])
            .ok()
    }

    /// The error is the first line that it printed.
    fn try_with(&self, arguments: &[&OsStr]) -> Result<(), String> {
        let mut command = self.command();
        command.args(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--chdir", "/"]);
        command.args(arguments).arg(&self.program).arg("--version");
        let output = command.stdin(Stdio::null()).output().map_err(|error| error.to_string())?;
        if output.status.success() {
            return Ok(());
        }
        let printed = String::from_utf8_lossy(&output.stderr);
        Err(printed.lines().next().map_or(output.status.to_string(), str::to_owned))
    }

    /// If this fails, it is tried out again next time.
    fn remember(&self, home: &Path) {
        if let Ok(bytes) = serde_json::to_vec(&(circumstances(&self.program), self)) {
            let _ = fs::write(remembered_file(home), bytes);
        }
    }

    fn describe(&self) -> String {
        let mut text = "bubblewrap and seccomp".to_owned();
        if !self.has_overlays {
            text += ". It has no overlays here (they need bubblewrap 0.11), so a planner's writes fail instead of being discarded";
        }
        if !self.has_own_network {
            text += ". It can make no network here, so a test's own server does not work";
        }
        text
    }
}

fn remembered_file(home: &Path) -> PathBuf {
    home.join(FOLDER).join(REMEMBERED)
}

/// Changes with a restart, an upgrade of bubblewrap, and inside another sandbox or container.
fn circumstances(program: &Path) -> String {
    let boot = fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    let namespace = fs::read_link("/proc/self/ns/user").unwrap_or_default();
    let installed = program.metadata().map(|file| file.ctime()).ok();
    let is_sandboxed = rustix::thread::no_new_privs().ok();
    let user = rustix::process::geteuid().as_raw();
    format!("{} {} {installed:?} {is_sandboxed:?} {user}", boot.trim(), namespace.display())
}
