//! Reading the governed files before a decision, and recording what was edited outside.

use assent_core::decide;
use assent_core::model::{Lineage, Workspace};
use assent_core::{ActorKind, Error, SessionId, Target};
use itertools::Itertools;

use super::Engine;
use super::live::Loaded;
use crate::platform::disk::RealDisk;
use crate::platform::targets::may_have_file;
use crate::platform::workspace::project_of;
use crate::sandbox::ThisMachine;

impl Engine {
    /// Records the outside edits to the company's file, to Assent's own config and to `target`'s files.
    pub(crate) fn observe(&mut self, target: &Target) -> Result<(), Error> {
        if self.imported {
            self.targets.load(&self.home.path, target)?;
            return Ok(());
        }
        if !self.is_read_only {
            self.begin()?;
        }
        if self.observed_this_round.contains(target) {
            return Ok(());
        }
        let company = Some(Target::company()).filter(|company| self.has_or_had_file(company));
        let wanted =
            company.into_iter().chain([Target::own(), target.clone()]).unique().collect_vec();
        self.read_files(&wanted)?;
        for target in wanted {
            if !self.is_read_only {
                self.record_edits(&target)?;
            }
            self.observed_this_round.push(target);
        }
        Ok(())
    }

    /// The same for the projects' files that bind in a workspace.
    pub(crate) fn observe_projects(&mut self, workspace: &Workspace) -> Result<(), Error> {
        for project in workspace.projects() {
            if !self.imported && self.has_or_had_file(&project) {
                self.observe(&project)?;
            }
        }
        Ok(())
    }

    /// Most machines and projects have none, and the log says nothing of those.
    fn has_or_had_file(&self, layer: &Target) -> bool {
        self.state().config.targets.contains_key(layer) || may_have_file(&self.home.path, layer)
    }

    /// Observes the target that a command means and its session's projects, and returns that target.
    pub(crate) fn observe_for(
        &mut self,
        named: Option<&Target>,
        session: Option<SessionId>,
    ) -> Result<Target, Error> {
        let target = self.target_meant(named, session)?;
        self.observe(&target)?;
        if let (_, _, Some(lineage)) = self.find_session(session)? {
            let workspace = lineage.session().workspace.clone();
            self.observe_projects(&workspace)?;
        }
        Ok(target)
    }

    /// A session, once its target has been observed.
    pub(crate) fn observe_session(
        &mut self,
        id: SessionId,
    ) -> Result<Loaded<'_, Lineage<'_>>, Error> {
        self.observe_for(None, Some(id))?;
        self.load_session(id)
    }

    /// A session that is named must exist.
    pub(crate) fn target_meant(
        &mut self,
        named: Option<&Target>,
        session: Option<SessionId>,
    ) -> Result<Target, Error> {
        let named = named.map(|target| self.at_its_root(target)).transpose()?;
        let named = named.as_ref();
        let Some(id) = session else { return Ok(decide::target_meant(named, None)) };
        let (_, _, lineage) = self.load_session(id)?;
        Ok(decide::target_meant(named, Some(lineage.session())))
    }

    /// A project may be named by any folder in it.
    pub(super) fn at_its_root(&self, target: &Target) -> Result<Target, Error> {
        match target.project_root() {
            Some(folder) if !self.state().config.targets.contains_key(target) => project_of(folder),
            _ => Ok(target.clone()),
        }
    }

    /// Makes the next call look at the disk again.
    pub(super) fn forget_disk_reads(&mut self) {
        self.observed_this_round.clear();
        self.looked_this_round.clear();
        self.disk.forget();
        self.machine = ThisMachine::new(&self.home.path);
    }

    /// The other governed files are read too, for their secrets. A fault in those stops nothing.
    fn read_files(&mut self, wanted: &[Target]) -> Result<(), Error> {
        let known = self.state().config.targets.keys();
        let is_other = |other: &&Target| other.layer().is_none() && !wanted.contains(other);
        let others: Vec<_> = known.filter(is_other).cloned().collect();
        for target in wanted.iter().chain(&others) {
            let may_have_changed = match self.targets.load(&self.home.path, target) {
                Ok(has_changed) => has_changed,
                Err(error) if wanted.contains(target) => return Err(error),
                Err(_) => true,
            };
            if may_have_changed {
                self.in_step_at.remove(target);
            }
        }
        self.disk = RealDisk::new(&self.home.path, &self.targets);
        Ok(())
    }

    fn record_edits(&mut self, target: &Target) -> Result<(), Error> {
        let last_change = self.state().config.last_change(target);
        if last_change.is_some() && self.in_step_at.get(target) == last_change.as_ref() {
            return Ok(());
        }
        let edits = decide::observe(self.state(), &self.facts(), target)?;
        self.append_as(ActorKind::Outside, edits.events, None)?;
        if let Some(seq) = self.state().config.last_change(target) {
            self.in_step_at.insert(target.clone(), seq);
        }
        Ok(())
    }
}
