//! A session's permissions as lists of paths, which is the form in which a kernel can enforce them.

use std::path::{Path, PathBuf};

use super::Disk;
use super::denied_files::DeniedFiles;
use super::paths::folder_of_glob;
use super::table::Table;
use crate::base::Error;
use crate::catalog::{
    COMPANY_FOLDER, HOOK_SWITCHES, PROJECT_FILE, PROJECT_FOLDER, PROJECT_SETTINGS,
};
use crate::model::{Requirement, ResolvedPath, RiskTier, Workspace};
use crate::policy::{OwnSettings, Permissions, WriteArea};

const ETC: &str = "/etc";
/// In a git folder, what decides which programs git runs.
const GIT_STEERING: [&str; 2] = ["config", "hooks"];
/// The same, where a repository has them.
const OTHER_GIT_STEERING: [&str; 3] =
    ["config.worktree", "worktrees/*/config.worktree", "worktrees/*/commondir"];

/// What one command may reach. A path may not exist, and only its last name may be a link.
#[derive(Clone, Debug, PartialEq)]
pub struct Confinement {
    pub area: WriteArea,
    pub workspace: Workspace,
    /// Writes beneath these land.
    pub writable: Vec<PathBuf>,
    /// But not beneath these.
    pub unwritable: Vec<PathBuf>,
    /// These can be neither read nor written.
    pub hidden: Vec<PathBuf>,
    pub has_network: bool,
}

/// What a confinement is worked out from.
pub(crate) struct Bounds<'a> {
    pub(crate) settings: OwnSettings<'a>,
    pub(crate) workspace: &'a Workspace,
    pub(crate) permissions: &'a Permissions,
    pub(crate) disk: &'a dyn Disk,
}

impl Bounds<'_> {
    pub(crate) fn confinement(&self, has_network: bool) -> Result<Confinement, Error> {
        let area = self.permissions.write_area();
        let protected = self.disk.protected();
        let mut hidden = protected.paths.clone();
        let listed =
            protected.unwritable.iter().map(PathBuf::as_path).chain([Path::new(COMPANY_FOLDER)]);
        let mut unwritable: Vec<_> = listed.map(|path| self.guard_for(path, area)).collect();
        unwritable.extend(self.in_each_root(&Path::new(PROJECT_FOLDER).join(PROJECT_FILE)));
        unwritable.extend(self.project_files(HOOK_SWITCHES));
        if area != WriteArea::FullAccess {
            let denied = DeniedFiles::find(self.settings, self.workspace, self.disk)?;
            hidden.extend(denied.unreadable);
            unwritable.extend(denied.unwritable);
            unwritable.extend(self.git_steering());
            unwritable.extend(self.project_files(PROJECT_SETTINGS));
        }
        Ok(Confinement {
            area,
            workspace: self.workspace.clone(),
            writable: self.real(self.writable(area)),
            unwritable: self.real(unwritable),
            hidden: self.real(hidden),
            has_network,
        })
    }

    fn writable(&self, area: WriteArea) -> Vec<PathBuf> {
        match area {
            WriteArea::Nowhere => Vec::new(),
            WriteArea::PlanFolders | WriteArea::Scope => self.scope_folders(),
            WriteArea::Workspace => {
                let mut folders = vec![self.workspace.path.clone()];
                folders.extend(self.disk.git_folder(self.workspace.covered_root()));
                folders.extend(self.trusted_folders());
                folders
            }
            WriteArea::Everywhere | WriteArea::FullAccess => vec!["/".into()],
        }
    }

    /// An allowed folder that is itself a link does not move the boundary.
    fn trusted_folders(&self) -> Vec<PathBuf> {
        let trusted = self.settings.trusted_paths();
        let folders = trusted.iter().map(|text| self.workspace.absolute_of_pattern(text));
        folders.filter(|folder| self.disk.exists(folder) && self.has_no_link(folder)).collect()
    }

    /// Of the folders that a scope names, those that the gate would let a command write all of.
    fn scope_folders(&self) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for limit in &self.permissions.limits {
            folders
                .extend(limit.paths.iter().flatten().filter_map(|glob| self.path_of_scope(glob)));
            folders.extend(limit.note_paths.iter().flat_map(|glob| self.scratch_folders(glob)));
        }
        folders.retain(|folder| self.has_no_link(folder) && self.may_write_all_of(folder));
        folders
    }

    /// A missing path will be made as a folder, so it counts only if the glob shows that it is one.
    fn path_of_scope(&self, glob: &str) -> Option<PathBuf> {
        let path = self.workspace.absolute_of_pattern(&folder_of_glob(glob)?);
        if glob.ends_with("**") || self.disk.exists(&path) { Some(path) } else { None }
    }

    /// A planner's own, and its host's for the session. A host's memory files are not for commands.
    fn scratch_folders(&self, glob: &str) -> Vec<PathBuf> {
        let (Some(pattern), Some(temporary)) =
            (glob.strip_suffix("/**"), &self.workspace.temporary)
        else {
            return Vec::new();
        };
        if !Path::new(pattern).starts_with(temporary) {
            return Vec::new();
        }
        match folder_of_glob(glob) {
            Some(folder) => vec![folder.into()],
            None => self.disk.expand(Path::new(pattern)),
        }
    }

    fn may_write_all_of(&self, folder: &Path) -> bool {
        let local = self.workspace.localize(&folder.to_string_lossy());
        let write =
            [Requirement::Write(ResolvedPath { tree: true, ..ResolvedPath::plain(Some(local)) })];
        let table = Table::new(self.workspace, self.settings, self.permissions, &write);
        table.find(&write[0]).tier == RiskTier::WithinBounds
    }

    /// Where a path is missing from `/etc` and root could make it, all of that folder is guarded: no placeholder belongs there.
    fn guard_for(&self, path: &Path, area: WriteArea) -> PathBuf {
        let could_be_made = area >= WriteArea::Everywhere && !self.disk.exists(path);
        if could_be_made && path.starts_with(ETC) && !self.workspace.path.starts_with(ETC) {
            ETC.into()
        } else {
            path.into()
        }
    }

    /// A missing one is left out unless its name is hidden, as `*.json` would find its placeholder.
    fn project_files(&self, files: &[&str]) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for file in files {
            let found = self.in_each_root(Path::new(file)).into_iter();
            paths.extend(found.filter(|path| file.starts_with('.') || self.disk.exists(path)));
        }
        paths
    }

    fn git_steering(&self) -> Vec<PathBuf> {
        let root = self.workspace.covered_root();
        let Some(git) = self.disk.git_folder(root) else { return Vec::new() };
        let mut paths = Vec::new();
        for folder in self.submodules_in(&git.join("modules")).iter().chain([&git]) {
            paths.extend(GIT_STEERING.map(|name| folder.join(name)));
        }
        let escaped = glob::Pattern::escape(&git.to_string_lossy());
        for pattern in OTHER_GIT_STEERING {
            paths.extend(self.disk.expand(&Path::new(&escaped).join(pattern)));
        }
        // In a worktree it is a file that names the git folder.
        if !self.disk.is_folder(&root.join(".git")) {
            paths.push(root.join(".git"));
        }
        paths
    }

    /// The git folders of submodules, whose names may have slashes, and which may have submodules of their own.
    fn submodules_in(&self, folder: &Path) -> Vec<PathBuf> {
        let mut found = Vec::new();
        for entry in self.disk.entries(folder).into_iter().filter(|entry| entry.is_folder) {
            if self.disk.exists(&entry.path.join("config"))
                && self.disk.exists(&entry.path.join("HEAD"))
            {
                found.extend(self.submodules_in(&entry.path.join("modules")));
                found.push(entry.path);
            } else {
                found.extend(self.submodules_in(&entry.path));
            }
        }
        found
    }

    fn in_each_root(&self, file: &Path) -> [PathBuf; 2] {
        [self.workspace.path.join(file), self.workspace.covered_root().join(file)]
    }

    fn has_no_link(&self, path: &Path) -> bool {
        self.disk.resolve(path).path == path
    }

    /// A link counts both as itself, which could be replaced, and as what it leads to.
    fn real(&self, paths: Vec<PathBuf>) -> Vec<PathBuf> {
        let mut real = Vec::new();
        for path in &paths {
            real.push(self.disk.resolve(path).path);
            if let (Some(parent), Some(name)) = (path.parent(), path.file_name()) {
                real.push(self.disk.resolve(parent).path.join(name));
            }
        }
        real.sort();
        real.dedup();
        real
    }
}
