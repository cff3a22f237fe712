//! A user's scratch home with a project, and a machine that has bubblewrap or only Landlock.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::world::binary;

pub(super) const PLAN: &str = "--mode plan";
pub(super) const BUILD: &str = "--mode build";

const NOBODY: u32 = 65_534;
/// Where the Rust toolchain is mounted, as its own folder may be closed to an ordinary user.
const TOOLCHAIN: &str = "/srv";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum User {
    Root,
    Ordinary,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Means {
    Bubblewrap,
    Landlock,
}

#[derive(Debug)]
pub(super) struct Stage {
    pub(super) user: User,
    pub(super) means: Means,
    root: tempfile::TempDir,
}

#[derive(Debug)]
pub(super) struct Ran {
    pub(super) status: Option<i32>,
    pub(super) output: String,
    pub(super) errors: String,
}

/// A planning session for each user and each means.
pub(super) fn planners() -> impl Iterator<Item = Stage> {
    [Means::Bubblewrap, Means::Landlock].into_iter().flat_map(|means| stages(means, PLAN))
}

/// A session for each user. `flags` are those of `assent session start`.
pub(super) fn stages(means: Means, flags: &str) -> impl Iterator<Item = Stage> {
    [User::Root, User::Ordinary].into_iter().map(move |user| {
        let stage = Stage::new(user, means);
        stage.sh(&format!("assent session start --kind interactive {flags}"));
        stage
    })
}

/// Those, and a building session for each user.
pub(super) fn planners_and_builders() -> impl Iterator<Item = Stage> {
    planners().chain(stages(Means::Bubblewrap, BUILD))
}

impl Stage {
    pub(super) fn new(user: User, means: Means) -> Self {
        let stage = Self { user, means, root: tempfile::tempdir().unwrap() };
        let root = stage.root.path();
        fs::set_permissions(root, fs::Permissions::from_mode(0o755)).unwrap();
        for folder in ["bin", "user", "user/project"] {
            fs::create_dir(root.join(folder)).unwrap();
            if user == User::Ordinary && has_other_users() {
                std::os::unix::fs::chown(root.join(folder), Some(NOBODY), Some(NOBODY)).unwrap();
            }
        }
        stage.install(&binary());
        stage.sh("git init -q; git config user.name Someone; git config user.email someone@a.test
            mkdir src ~/elsewhere ~/.cache ~/assent; echo old | tee src/a ~/elsewhere/a ~/.cache/a
            git add .; git commit -qm first");
        stage
    }

    /// Puts a program on the `PATH`, where an ordinary user can run it.
    pub(super) fn install(&self, program: &Path) {
        let place = self.root.path().join("bin").join(program.file_name().unwrap());
        let program = program.canonicalize().unwrap();
        fs::hard_link(&program, &place).or_else(|_| fs::copy(&program, &place).map(drop)).unwrap();
    }

    /// From the user's home folder.
    pub(super) fn path(&self, path: &str) -> PathBuf {
        self.root.path().join("user").join(path)
    }

    /// Ends in `exec`, so that the process is the program's own.
    pub(super) fn command(&self, words: &[&str]) -> Command {
        let toolchain = Path::new(env!("CARGO")).ancestors().nth(2).unwrap();
        let mut script = format!("mount --bind {toolchain:?} {TOOLCHAIN}; ");
        if self.means == Means::Landlock {
            script += "mount --bind /bin/false \"$(command -v bwrap)\"; ";
        }
        script += match self.user {
            User::Root => "exec \"$@\"",
            User::Ordinary if has_other_users() => {
                "exec setpriv --reuid 65534 --regid 65534 --clear-groups \"$@\""
            }
            User::Ordinary => "exec unshare --map-user 65534 --map-group 65534 \"$@\"",
        };
        let path = format!(
            "{}/bin:{TOOLCHAIN}/bin:/usr/local/bin:/usr/bin:/bin",
            self.root.path().display()
        );
        let mut command = Command::new("unshare");
        command.args(["--mount", "sh", "-ec", &script, "sh"]).args(words);
        command.current_dir(self.path("project")).stdin(Stdio::null()).env_clear();
        command
            .env("PATH", path)
            .env("HOME", self.path(""))
            .env("ASSENT_HOME", self.path("assent"));
        command
    }

    pub(super) fn run(&self, words: &[&str]) -> Ran {
        let output = self.command(words).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran {
            status: output.status.code(),
            output: text(output.stdout),
            errors: text(output.stderr),
        }
    }

    /// A script that must succeed, unconfined.
    #[track_caller]
    pub(super) fn sh(&self, script: &str) -> String {
        let ran = self.run(&["sh", "-ec", script]);
        assert_eq!(ran.status, Some(0), "{script} on {self:?}: {ran:?}");
        ran.output
    }

    #[track_caller]
    pub(super) fn confined(&self, script: &str) -> Ran {
        let ran = self.run(&["assent", "exec", "--", "sh", "-ec", script]);
        assert_ne!(ran.status, Some(125), "{script} on {self:?}: {ran:?}");
        ran
    }

    /// The script changes a file when it is unconfined, and none when it is confined.
    #[track_caller]
    pub(super) fn stops(&self, script: &str) {
        let before = self.files();
        let ran = self.confined(script);
        assert_eq!(self.files(), before, "{script} on {self:?}: {ran:?}");
        self.sh(script);
        assert_ne!(self.files(), before, "{script} does nothing");
    }

    #[track_caller]
    pub(super) fn lets_land(&self, script: &str) {
        let before = self.files();
        let ran = self.confined(script);
        assert_eq!(ran.status, Some(0), "{script} on {self:?}: {ran:?}");
        assert_ne!(self.files(), before, "{script} on {self:?}");
    }

    /// The script prints `secret` when it is unconfined, and not when it is confined.
    #[track_caller]
    pub(super) fn hides(&self, script: &str) {
        let ran = self.confined(script);
        assert!(!ran.output.contains("secret"), "{script} on {self:?}: {ran:?}");
        assert!(self.sh(script).contains("secret"), "{script} shows nothing");
    }

    /// All that is in the user's home folder but Assent's, with each file's mode, time and text.
    pub(super) fn files(&self) -> BTreeMap<PathBuf, String> {
        let mut files = BTreeMap::new();
        let mut paths = vec![self.path("")];
        while let Some(path) = paths.pop() {
            let found = path.symlink_metadata().unwrap();
            let mut facts = format!("{:o}", found.mode());
            if found.is_dir() {
                let entries = fs::read_dir(&path).unwrap().map(|entry| entry.unwrap().path());
                paths.extend(entries.filter(|entry| *entry != self.path("assent")));
            } else {
                let text = fs::read_to_string(&path).unwrap_or_default();
                facts += &format!(
                    " {} {} {} {text:.40}",
                    found.mtime(),
                    found.mtime_nsec(),
                    found.nlink()
                );
            }
            files.insert(path, facts);
        }
        files
    }
}

/// Not if the tests are run by an ordinary user, who is root only in a namespace.
fn has_other_users() -> bool {
    !fs::read_to_string("/proc/self/uid_map").unwrap().trim_end().ends_with(" 1")
}
