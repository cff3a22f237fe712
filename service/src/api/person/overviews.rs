//! Looking back: the list of sessions, and the summary of one.

use std::collections::BTreeMap;
use std::path::PathBuf;

use assent_core::model::Event;
use assent_core::{
    Error, ListChanges, ListSessions, Seq, SessionId, SessionOverview, SessionState, Target,
};
use assent_projections::views::{Activity, Summary, SummaryFold};
use itertools::Itertools;

use super::Person;
use super::files::{count_changed_files, list_changes};
use crate::engine::{Engine, Titles};
use crate::log::Indexed;
use crate::platform::workspace::resolve_workspace;

impl Person {
    /// Every session, ended ones too, from the least to the most recently started or restored.
    pub async fn sessions(&self) -> Result<Vec<SessionState>, Error> {
        self.worker.read(every_session).await
    }

    /// The root sessions that fit, newest first, each with what went on in it and its children.
    pub async fn list_sessions(
        &self,
        command: ListSessions,
    ) -> Result<Vec<SessionOverview>, Error> {
        let home = resolve_workspace(self.home())?.path;
        let read = move |engine: &mut Engine| {
            let titles = titles_in_force(engine)?;
            let limit = command.limit.map_or(usize::MAX, |limit| limit as usize);
            let choice = Choice::new(&command, &titles, home)?;
            let indexed = engine.audit.indexed()?.undamaged()?;
            let roots = indexed.roots(engine.state().seq, limit, |root| choice.admits(root))?;
            roots.iter().map(|root| overview(engine, &titles, root)).collect()
        };
        self.worker.read(read).await
    }

    /// What `session.list` and `session list --json` give. With nothing chosen, programs rely on
    /// getting what [`Person::sessions`] gives, in that order.
    #[doc(hidden)]
    pub async fn list_sessions_for_program(
        &self,
        command: ListSessions,
    ) -> Result<Vec<SessionOverview>, Error> {
        if command != ListSessions::default() {
            return self.list_sessions(command).await;
        }
        let read = |engine: &mut Engine| {
            let titles = titles_in_force(engine)?;
            let sessions = every_session(engine)?;
            let indexed = engine.audit.indexed()?.undamaged()?;
            let activities: Vec<_> =
                sessions.iter().map(|state| indexed.activity(state.session)).try_collect()?;
            activities.iter().map(|activity| overview(engine, &titles, activity)).collect()
        };
        self.worker.read(read).await
    }

    /// A session turn by turn: what was asked for, and the calls, files and decisions that followed.
    /// A child stands for its root. During a turn it looks at the files first.
    pub async fn summary(&self, session: SessionId) -> Result<Summary, Error> {
        let read = move |engine: &mut Engine| {
            let files = list_changes(engine, &ListChanges::new(session))?;
            let titles = engine.titles();
            let indexed = engine.audit.indexed()?.undamaged()?;
            let root = indexed.activity(files.session)?;
            let fold = fold_summary(&indexed, &titles, &root)?;
            Ok(fold.finish(overview(engine, &titles, &root)?, files))
        };
        self.worker.read(read).await
    }
}

fn every_session(engine: &mut Engine) -> Result<Vec<SessionState>, Error> {
    let (state, _, sessions) = engine.load_all_sessions()?;
    let in_order = sessions.lineages().sorted_by_key(|lineage| lineage.session().kind_since);
    Ok(in_order.map(|lineage| SessionState::of(state, lineage)).collect())
}

/// Sees whether titles have been switched off, and lets go of the lock, which the rest does not need.
fn titles_in_force(engine: &mut Engine) -> Result<Titles, Error> {
    if engine.state().seq > Seq(0) {
        engine.observe(&Target::own())?;
    }
    engine.end()?;
    Ok(engine.titles())
}

fn overview(
    engine: &mut Engine,
    titles: &Titles,
    activity: &Activity,
) -> Result<SessionOverview, Error> {
    let mut files_changed = activity.listed_paths.len();
    if activity.largest_unlisted_change > 0 {
        // Once its trees are pruned, the events only give a least number.
        let counted = count_changed_files(engine, activity.session)?;
        files_changed = files_changed.max(activity.largest_unlisted_change).max(counted);
    }
    let (state, _, lineage) = engine.load_session(activity.session)?;
    let mut overview = SessionOverview::of(state, lineage, activity.started);
    overview.title = activity.title().and_then(|title| titles.text(title));
    overview.branch = activity.branch.as_ref().map(ToString::to_string);
    overview.files_changed = files_changed;
    overview.denied = activity.denied;
    Ok(overview)
}

fn fold_summary(
    indexed: &Indexed<'_>,
    titles: &Titles,
    root: &Activity,
) -> Result<SummaryFold, Error> {
    let family = indexed.descendants(root.session)?;
    let members: BTreeMap<_, _> = family.iter().map(|member| (member.session, member)).collect();
    let mut fold = SummaryFold::new(root.session);
    for seq in indexed.positions(Some(root.family), Event::KINDS, Seq(0))? {
        let logged = indexed.event(seq)?;
        let Some(caller) = logged.session.and_then(|id| members.get(&id)) else { continue };
        match indexed.outcome(&logged, caller, root)? {
            Some(outcome) => fold.fold_call(&logged, outcome, caller.role),
            None => fold.fold(&logged, |title| titles.text(title)),
        }
    }
    Ok(fold)
}

/// The conditions of a listing, ready to be tested.
struct Choice<'a> {
    command: &'a ListSessions,
    titles: &'a Titles,
    /// The project that holds the folder which was named, or else that folder.
    project: Option<PathBuf>,
    lowercase_text: Option<String>,
    /// Assent's home. `rules suggest` and `rules import` start a session there to hold their cards, and it is not listed.
    home: PathBuf,
}

impl<'a> Choice<'a> {
    fn new(command: &'a ListSessions, titles: &'a Titles, home: PathBuf) -> Result<Self, Error> {
        let workspace = command.project.as_deref().map(resolve_workspace).transpose()?;
        let project = workspace.map(|workspace| workspace.covered_root().to_owned());
        let lowercase_text = command.grep.as_deref().map(str::to_lowercase);
        Ok(Self { command, titles, project, lowercase_text, home })
    }

    fn admits(&self, root: &Activity) -> bool {
        root.workspace != self.home
            && self.command.since.is_none_or(|since| root.last_active >= since)
            && self.project.as_ref().is_none_or(|project| root.project.starts_with(project))
            && self.lowercase_text.as_ref().is_none_or(|text| self.mentions(root, text))
    }

    fn mentions(&self, root: &Activity, lowercase_text: &str) -> bool {
        let digests = root.given_title.iter().chain(&root.turn_titles);
        let titles = digests.filter_map(|title| self.titles.text(*title));
        let branch = root.branch.iter().map(ToString::to_string);
        branch.chain(titles).any(|text| text.to_lowercase().contains(lowercase_text))
    }
}
