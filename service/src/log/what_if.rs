//! Judging past actions again under suppositions, or under a project's file that is not in force yet.

use std::collections::BTreeMap;
use std::ops::ControlFlow::{self, Continue};
use std::path::{Path, PathBuf};

use assent_core::catalog::{Catalog, PROJECT_FOLDER};
use assent_core::settings::TargetFiles;
use assent_core::{Code, Error, Layer, Seq, SessionId, Target};
use assent_projections::views::{VerdictChange, WhatIf};

use super::Audit;
use super::replay::is_of_family;
use crate::platform::fault;
use crate::platform::targets::read_file;
use crate::platform::workspace::project_of;

/// A project's settings file, to try on past work.
#[derive(Clone, Debug)]
pub struct ProjectFile {
    path: PathBuf,
    project: Option<PathBuf>,
}

impl ProjectFile {
    /// One in a folder `.assent` is tried on the sessions of its own project, and any other on all.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        let absolute = std::path::absolute(&path).unwrap_or_default();
        let folder = absolute.parent().filter(|folder| folder.ends_with(PROJECT_FOLDER));
        Self { project: folder.and_then(Path::parent).map(Path::to_owned), path }
    }

    /// Tries it on the sessions of the project that holds this folder.
    pub fn project(self, folder: impl Into<PathBuf>) -> Self {
        Self { project: Some(folder.into()), ..self }
    }

    /// Whether it is tried on one project's sessions, and not on all.
    pub fn names_a_project(&self) -> bool {
        self.project.is_some()
    }

    fn read(&self) -> Result<TargetFiles, Error> {
        let Self { path, .. } = self;
        let (Some(bytes), Some(name)) =
            (read_file(path).map_err(fault::io("read", path))?, path.file_name())
        else {
            return Err(Error::new(Code::BadFile, format!("there is no file {}", path.display()))
                .with_hint("name a file that is written as a project's .assent/config.toml is"));
        };
        let folder = path.parent().unwrap_or(path).to_owned();
        let mut files = TargetFiles {
            target: Target::project(&folder),
            catalog: Catalog::of_layer(Layer::Project)?,
            folder,
            contents: BTreeMap::new(),
        };
        let name = name.to_string_lossy();
        files.contents.insert(name.to_string(), files.content(&name, Some(bytes)));
        Ok(files)
    }
}

impl Audit {
    /// Visits each past verdict that would have differed, and returns how many were judged again.
    ///
    /// A supposition is `KEY=VALUE`, `KEY+=ITEM`, `KEY=` to unset, `mode=NAME` or `profile=NAME`; the keys
    /// are `target`'s. With a `session`, only it and its children count; with `since`, only later receipts.
    pub fn what_if(
        &self,
        suppositions: &[String],
        target: &Target,
        session: Option<SessionId>,
        since: Seq,
        visit: impl FnMut(VerdictChange) -> ControlFlow<()>,
    ) -> Result<u64, Error> {
        self.judge_again(WhatIf::new(suppositions, target)?, session, since, visit)
    }

    /// The same, had the project's file been this one and been trusted.
    pub fn what_if_with_file(
        &self,
        file: &ProjectFile,
        suppositions: &[String],
        target: &Target,
        session: Option<SessionId>,
        since: Seq,
        visit: impl FnMut(VerdictChange) -> ControlFlow<()>,
    ) -> Result<u64, Error> {
        let project = file.project.as_deref().map(project_of).transpose()?;
        let what_if =
            WhatIf::new(suppositions, target)?.with_project_file(&file.read()?, project)?;
        self.judge_again(what_if, session, since, visit)
    }

    fn judge_again(
        &self,
        mut what_if: WhatIf,
        session: Option<SessionId>,
        since: Seq,
        mut visit: impl FnMut(VerdictChange) -> ControlFlow<()>,
    ) -> Result<u64, Error> {
        if what_if.names_custom_profile() {
            what_if.latest = self.walk(None, |_, _| Ok(Continue(())))?.state.config;
        }
        self.walk(None, |before, logged| {
            let counts =
                logged.seq > since && session.is_none_or(|root| is_of_family(before, logged, root));
            if counts && let Some(change) = what_if.judge(before, logged)? {
                return Ok(visit(change));
            }
            Ok(Continue(()))
        })?;
        Ok(what_if.judged)
    }
}
