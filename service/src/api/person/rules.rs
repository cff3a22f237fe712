//! Listing the rules in force, and importing a host's.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use assent_core::base::Key;
use assent_core::model::Workspace;
use assent_core::policy::OwnSettings;
use assent_core::rules::{ClaudeSettings, from_claude};
use assent_core::settings::{FileContent, RuleImport};
use assent_core::{
    Card, Change, Code, Error, ImportRules, ImportedRules, RuleList, Rules, Target, decide, view,
};
use itertools::Itertools;

use super::Person;
use crate::api::reply;
use crate::engine::Engine;
use crate::platform::fault;
use crate::platform::targets::{read_file, read_target};
use crate::platform::workspace::resolve_workspace;

const CLAUDE: &str = "claude";
const USER_SETTINGS: &str = "settings.json";
const SHARED_SETTINGS: &str = ".claude/settings.json";
const LOCAL_SETTINGS: &str = ".claude/settings.local.json";

impl Person {
    /// The company's, the person's and the project's rules and ceilings that bind in a folder.
    pub async fn rules(&self, workspace: impl Into<PathBuf>) -> Result<Rules, Error> {
        let folder = workspace.into();
        let look = move |engine: &mut Engine| {
            let workspace = resolve_workspace(&folder)?;
            engine.observe(&Target::own())?;
            engine.observe_projects(&workspace)?;
            let layers = [Target::company(), Target::own()].into_iter().chain(workspace.projects());
            let layers = layers.collect_vec();
            let (state, facts) = (engine.state(), engine.facts());
            let mut held = view::held_edits(state);
            held.retain(|held| layers.contains(&held.target));
            let files = layers.iter().filter_map(|layer| facts.targets.get(layer));
            let warnings = files.flat_map(|files| view::warnings(files, facts.masker)).collect();
            let settings = OwnSettings::in_workspace(&state.config, &Target::own(), &workspace);
            Ok(Rules::of(settings, facts.targets, held, warnings))
        };
        self.worker.read(look).await
    }

    /// Opens one card that would add a host's own permission rules to Assent's lists.
    pub async fn import_rules(&self, command: ImportRules) -> Result<ImportedRules, Error> {
        let home = self.home().to_owned();
        let read = move |engine: &mut Engine| read_rules(engine, &home, &command);
        let (target, changes, mut imported) = self.worker.read(read).await?;
        if !changes.is_empty() {
            imported.card = Some(self.propose_rules("rules.import", target, changes).await?);
        }
        Ok(imported)
    }

    /// Opens a card that no model has asked for.
    pub(super) async fn propose_rules(
        &self,
        method: &'static str,
        target: Target,
        changes: Vec<Change>,
    ) -> Result<Card, Error> {
        let decide =
            |engine: &mut Engine, (home, target, changes): &(PathBuf, Target, Vec<Change>)| {
                engine.observe(target)?;
                // In the person's folder, the card's session would be taken for their latest.
                let workspace = resolve_workspace(home)?;
                let id = engine.new_session_id();
                decide::propose_rules(
                    engine.state(),
                    &engine.facts(),
                    id,
                    workspace,
                    target,
                    changes,
                )
            };
        let command = (self.home().to_owned(), target, changes);
        self.worker.change(self.actor, method, command, decide, reply::card).await
    }
}

fn read_rules(
    engine: &mut Engine,
    home: &Path,
    command: &ImportRules,
) -> Result<(Target, Vec<Change>, ImportedRules), Error> {
    if !command.host.eq_ignore_ascii_case(CLAUDE) {
        let message = format!("Assent cannot import the rules of {:?}", command.host);
        return Err(
            Error::new(Code::InvalidValue, message).with_hint("name `claude`, for Claude Code's")
        );
    }
    let workspace = resolve_workspace(&command.workspace)?;
    let for_project = command.project == Some(true);
    let target =
        if for_project { Target::project(workspace.covered_root()) } else { Target::own() };
    engine.observe(&target)?;

    let user_folder = read_target(home, &CLAUDE.parse()?)?.folder;
    let user_file = user_folder.join(USER_SETTINGS);
    let user_folder = user_folder.to_string_lossy();
    let mut sources = Vec::new();
    if !for_project {
        sources.push((user_file, ClaudeSettings::User(&user_folder)));
    }
    sources
        .extend(project_files(&workspace, for_project).map(|path| (path, ClaudeSettings::Project)));

    let facts = engine.facts();
    let mut import = RuleImport::new(facts.files(&target)?, facts.masker);
    for (path, settings) in sources.into_iter().unique_by(|(path, _)| path.clone()) {
        if let Some(bytes) = read_file(&path).map_err(fault::io("read", &path))? {
            import.add_file(&path, &FileContent::new(&path, Some(bytes)).parsed?, settings);
        }
    }
    Ok((target, import.changes(), ImportedRules::of(import)))
}

/// Claude Code's allow rules for a workspace, in Assent's spelling. A file that cannot be read adds a warning instead.
pub(super) fn allowed_by_claude(
    home: &Path,
    workspace: &Workspace,
    warnings: &mut BTreeSet<String>,
) -> Vec<String> {
    let user = CLAUDE.parse().and_then(|claude| read_target(home, &claude));
    let user_file = user.map(|files| files.folder.join(USER_SETTINGS));
    let key = Key::new(RuleList::Allow.key().split('.'));
    let mut rules = Vec::new();
    for path in user_file.into_iter().chain(project_files(workspace, false)) {
        let bytes = read_file(&path).map_err(fault::io("read", &path));
        let parsed = match bytes.and_then(|bytes| FileContent::new(&path, bytes).parsed) {
            Ok(parsed) => parsed,
            Err(error) => {
                warnings.insert(format!("A suggested rule may be there already: {error}"));
                continue;
            }
        };
        let items = parsed.leaves.get(&key).and_then(|leaf| leaf.value.as_array());
        for text in items.into_iter().flatten().filter_map(|item| item.as_str()) {
            // No rule is suggested about a path, so it does not matter where those start.
            rules.extend(
                from_claude(RuleList::Allow, text, ClaudeSettings::Project).unwrap_or_default(),
            );
        }
    }
    rules
}

/// A project's local settings are one person's, so they do not go into its shared file.
fn project_files(workspace: &Workspace, only_shared: bool) -> impl Iterator<Item = PathBuf> {
    let names =
        if only_shared { &[SHARED_SETTINGS][..] } else { &[SHARED_SETTINGS, LOCAL_SETTINGS] };
    let folders = [workspace.covered_root(), &workspace.path];
    folders.into_iter().flat_map(move |folder| names.iter().map(|name| folder.join(name)))
}
