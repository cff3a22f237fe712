//! Finding the files that a `read:` or `write:` deny rule is about, as the kernel takes no patterns.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::Disk;
use super::found_files::RestrictedFiles;
use super::rulebook::Rulebook;
use crate::base::{Code, Error};
use crate::model::{Requirement, ResolvedPath, RuleList, Workspace};
use crate::policy::OwnSettings;

const MOST_ENTRIES: usize = 2_000_000;
/// Test runners and git stumble over a folder that they cannot open, so in the project a small
/// one has each of its files hidden instead.
const SMALL_FOLDER_ENTRIES: usize = 50;
/// A rule about a name, such as `.env`, is about the whole disk. It is looked for in all of the
/// project, and this deep in the person's home folder.
const DEPTH_IN_HOME: usize = 2;
const ANY_DEPTH: usize = usize::MAX;

#[derive(Default)]
pub(super) struct DeniedFiles {
    pub(super) unreadable: Vec<PathBuf>,
    pub(super) unwritable: Vec<PathBuf>,
}

impl DeniedFiles {
    pub(super) fn find(
        settings: OwnSettings<'_>,
        workspace: &Workspace,
        disk: &dyn Disk,
    ) -> Result<Self, Error> {
        let files = RestrictedFiles::under(Rulebook::denying_paths(settings, workspace));
        let mut finder =
            Finder { files: &files, workspace, disk, entries: 0, found: Self::default() };
        for (start, depth) in finder.places() {
            finder.visit(&start, disk.is_folder(&start), depth, false)?;
        }
        Ok(finder.found)
    }
}

struct Finder<'a> {
    files: &'a RestrictedFiles<'a>,
    workspace: &'a Workspace,
    disk: &'a dyn Disk,
    entries: usize,
    found: DeniedFiles,
}

impl Finder<'_> {
    /// Where to look, and how deep.
    fn places(&self) -> Vec<(PathBuf, usize)> {
        let home = self.workspace.user_home.as_deref();
        let mut places = Vec::new();
        for (start, depth) in self.files.rules.places().into_iter().unique() {
            let depth = depth.unwrap_or(ANY_DEPTH);
            if depth == ANY_DEPTH && home.unwrap_or(Path::new("/")).starts_with(&start) {
                places.push((self.workspace.covered_root().to_owned(), ANY_DEPTH));
                places.extend(home.map(|home| (home.to_owned(), DEPTH_IN_HOME)));
            } else {
                places.extend(self.in_any_case(&start).into_iter().map(|start| (start, depth)));
            }
        }
        places.sort();
        places.dedup();
        places
    }

    /// What exists of a path, as a rule takes no account of letter case.
    fn in_any_case(&self, path: &Path) -> Vec<PathBuf> {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else {
            return vec![path.to_owned()];
        };
        // The way to the project and to the home folder is spelled by the disk, and not by the rule.
        let known = [Some(self.workspace.covered_root()), self.workspace.user_home.as_deref()];
        if known.into_iter().flatten().any(|folder| folder.starts_with(path)) {
            return vec![path.to_owned()];
        }
        let mut paths = Vec::new();
        for parent in self.in_any_case(parent) {
            let siblings = self.disk.entries(&parent).into_iter().map(|entry| entry.path);
            paths.extend(
                siblings
                    .filter(|it| it.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name))),
            );
            // A folder that can be passed through may not be one that can be listed.
            if self.disk.exists(&parent.join(name)) && !paths.contains(&parent.join(name)) {
                paths.push(parent.join(name));
            }
        }
        paths
    }

    fn visit(
        &mut self,
        path: &Path,
        is_folder: bool,
        mut depth: usize,
        mut is_unwritable: bool,
    ) -> Result<(), Error> {
        self.count_entry()?;
        if self.denies(path, Requirement::Read) {
            if !is_folder || self.hides_whole(path) {
                self.found.unreadable.push(path.to_owned());
                return Ok(());
            }
            depth = ANY_DEPTH;
        }
        if !is_unwritable && self.denies(path, Requirement::Write) {
            self.found.unwritable.push(path.to_owned());
            is_unwritable = true;
        }
        if is_folder && depth > 0 {
            for entry in self.disk.entries(path) {
                self.visit(&entry.path, entry.is_folder, depth - 1, is_unwritable)?;
            }
        }
        Ok(())
    }

    fn denies(
        &self,
        path: &Path,
        needing: fn(ResolvedPath<String>) -> Requirement<String>,
    ) -> bool {
        if !self.files.may_be_about(path) {
            return false;
        }
        let local = self.workspace.localize(&path.to_string_lossy());
        let requirement = needing(ResolvedPath::plain(Some(local)));
        self.files.rules.restriction(RuleList::Deny, &[requirement], 0).is_some()
    }

    /// Whether a denied folder is hidden as one, and not file by file.
    fn hides_whole(&self, folder: &Path) -> bool {
        if !self.is_small(folder) {
            return true;
        }
        !folder.starts_with(self.workspace.covered_root()) && !self.files.rules.has_exemption()
    }

    fn is_small(&self, folder: &Path) -> bool {
        let mut entries = self.disk.entries(folder);
        let mut next = 0;
        while next < entries.len() && entries.len() <= SMALL_FOLDER_ENTRIES {
            if entries[next].is_folder {
                entries.extend(self.disk.entries(&entries[next].path));
            }
            next += 1;
        }
        entries.len() <= SMALL_FOLDER_ENTRIES
    }

    fn count_entry(&mut self) -> Result<(), Error> {
        self.entries += 1;
        if self.entries <= MOST_ENTRIES {
            return Ok(());
        }
        let why = format!("there are over {MOST_ENTRIES} files to check against the deny rules");
        Err(Error::new(Code::CannotConfine, why)
            .with_hint("nothing was run; give those rules a folder, as in `read:config/.env`"))
    }
}
