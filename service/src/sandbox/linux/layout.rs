//! Laying out what a command can do beneath each path, and making the folders that this needs.
//! To a confinement's lists it adds the temporary folders and the caches. `guards` then closes single paths.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use assent_core::gate::Confinement;
use assent_core::policy::WriteArea;

use super::placeholders::Placeholders;
use super::{caches, scratch};
use crate::platform::options::variable;
use crate::sandbox::Task;

const TEMPORARY_FOLDERS: [&str; 2] = ["/tmp", "/var/tmp"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Access {
    Writable,
    /// Writes go to an overlay, and never land.
    Overlaid(Keep),
    ReadOnly,
    /// Nothing is there, and nothing can be put there.
    Reserved,
    Hidden,
}

/// What of an overlay the session's later commands see.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keep {
    Nothing,
    BuildOutput,
    Everything,
}

/// Dropping it removes the folders that were made for the command.
pub(super) struct Layout {
    /// The nearest path at or above a file decides.
    pub(super) access: BTreeMap<PathBuf, Access>,
    pub(super) variables: Vec<(String, OsString)>,
    pub(super) scratch: scratch::Folder,
    pub(super) placeholders: Placeholders,
}

impl Layout {
    /// `can_overlay` says of a folder whether an overlay can be mounted on it.
    pub(super) fn new(task: &Task, can_overlay: &dyn Fn(&Path) -> bool) -> io::Result<Self> {
        let confinement = &task.confinement;
        let mut layout = Self {
            access: BTreeMap::from([("/".into(), Access::ReadOnly)]),
            variables: Vec::new(),
            scratch: scratch::Folder::temporary()?,
            placeholders: Placeholders::default(),
        };
        if confinement.area >= WriteArea::Everywhere {
            layout.set(Path::new("/"), Access::Writable);
        } else {
            layout.add_temporary_folders(confinement, can_overlay);
            layout.add_caches(confinement, can_overlay);
            layout.add_project(task, can_overlay)?;
        }
        layout.add_own_temporary_folder()?;
        if let Some(file) = &task.cwd_file {
            layout.add_cwd_file(file)?;
        }
        layout.add_guards(confinement)?;
        Ok(layout)
    }

    pub(super) fn access_at(&self, path: &Path) -> Access {
        let nearest = path.ancestors().find_map(|above| self.access.get(above));
        nearest.copied().unwrap_or(Access::ReadOnly)
    }

    pub(super) fn set(&mut self, path: &Path, access: Access) {
        self.access.insert(path.to_owned(), access);
    }

    fn add_temporary_folders(
        &mut self,
        confinement: &Confinement,
        can_overlay: &dyn Fn(&Path) -> bool,
    ) {
        let workspace = &confinement.workspace;
        if confinement.area.is_for_building() {
            let named = TEMPORARY_FOLDERS.iter().map(PathBuf::from).chain(variable("TMPDIR"));
            for folder in named.filter_map(|folder| folder.canonicalize().ok()) {
                self.set(&folder, Access::Writable);
            }
        } else if let Some(shared) = workspace.temporary.as_ref().filter(|it| can_overlay(it)) {
            self.set(shared, Access::Overlaid(Keep::Nothing));
        }
        // A home folder is no more temporary for being in one of those.
        if let Some(home) = workspace.user_home.as_ref().and_then(|it| it.canonicalize().ok())
            && self.access_at(&home) != Access::ReadOnly
        {
            self.set(&home, Access::ReadOnly);
        }
    }

    fn add_caches(&mut self, confinement: &Confinement, can_overlay: &dyn Fn(&Path) -> bool) {
        let is_building = confinement.area.is_for_building();
        let access =
            if is_building { Access::Writable } else { Access::Overlaid(Keep::Everything) };
        let project = confinement.workspace.covered_root();
        for folder in
            caches::folders(confinement.workspace.user_home.as_deref(), confinement.has_network)
        {
            if !folder.starts_with(project)
                && (is_building || can_overlay(&folder))
                && self.placeholders.make(&folder, 0o755).is_ok()
            {
                self.set(&folder, access);
            }
        }
    }

    fn add_project(&mut self, task: &Task, can_overlay: &dyn Fn(&Path) -> bool) -> io::Result<()> {
        let Confinement { workspace, writable, .. } = &task.confinement;
        let project = workspace.covered_root();
        let is_writable = |path: &Path| writable.iter().any(|folder| path.starts_with(folder));
        if is_writable(project) {
            self.set(project, Access::Writable);
        } else if task.confinement.area == WriteArea::Workspace {
            // Git's folder is writable. With an overlay, `git stash pop` would drop what it had not put back.
            self.set(project, Access::ReadOnly);
        } else if can_overlay(project) {
            self.set(project, Access::Overlaid(Keep::BuildOutput));
            // To git, a writable folder in an overlay is on another file system.
            self.variables.push(("GIT_DISCOVERY_ACROSS_FILESYSTEM".into(), "1".into()));
        } else if project.exists() {
            self.set(project, Access::ReadOnly);
            self.redirect_builds(task)?;
        }
        for folder in writable {
            let is_shared = workspace.temporary.as_deref() == folder.parent();
            let mode = if is_shared { 0o700 } else { 0o755 };
            // Another user could have made the session's folder in `/tmp` first.
            let is_usable = self.placeholders.make(folder, mode).is_ok()
                && (!is_shared || folder.metadata().is_ok_and(|it| scratch::is_own(&it)));
            if is_usable || folder == &workspace.path && folder.exists() {
                self.set(folder, Access::Writable);
            }
        }
        Ok(())
    }

    /// With no overlay, the tools that are known are told to write in a folder of the session's.
    fn redirect_builds(&mut self, task: &Task) -> io::Result<()> {
        let name = format!("{}{}", scratch::OUTPUT, task.output_name());
        let folder = self.scratch.path().with_file_name(name);
        scratch::take_output_folder(&folder)?;
        self.set(&folder, Access::Writable);
        self.variables.extend(caches::redirected_to(&folder));
        Ok(())
    }

    fn add_own_temporary_folder(&mut self) -> io::Result<()> {
        let usual = std::env::temp_dir().canonicalize();
        if !usual.is_ok_and(|usual| self.access_at(&usual) == Access::Writable) {
            let own = self.scratch.path().join("tmp");
            std::fs::create_dir(&own)?;
            self.set(&own, Access::Writable);
            self.variables.push(("TMPDIR".into(), own.into()));
        }
        Ok(())
    }

    fn add_cwd_file(&mut self, file: &Path) -> io::Result<()> {
        let file = soft_canonicalize::soft_canonicalize(file)?;
        if self.access_at(&file) != Access::Writable && self.placeholders.make_file(&file).is_ok() {
            self.set(&file, Access::Writable);
        }
        Ok(())
    }
}
