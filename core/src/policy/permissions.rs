//! What a session may do. [`effective`] is the only place where that is worked out.

use itertools::Itertools;

use super::OwnSettings;
use crate::base::{Layer, Seq, SessionId, Target};
use crate::model::{
    Approvals, Capabilities, Config, Levels, Lineage, Mode, Planning, Role, Session, SessionKind,
    Shell, SourcedValue, Writes,
};
use crate::shell::MKTEMP_PATH;

/// What a documentor may write.
const DOCUMENTATION: [&str; 9] = [
    "**/*.md",
    "**/*.mdx",
    "**/*.markdown",
    "**/*.rst",
    "**/*.adoc",
    "**/docs/**/*.txt",
    "**/README",
    "**/CHANGELOG",
    "**/README.txt",
];

/// Where a limit comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LimitSource {
    Profile {
        name: String,
    },
    PlanMode,
    Setting {
        target: Target,
        key: String,
    },
    Role(Role),
    Scope(SessionId),
    /// No person is present.
    Unattended,
}

/// One cap on a session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limit {
    pub source: LimitSource,
    /// The event that put it in force.
    pub since: Seq,
    pub levels: Levels,
    /// Globs, of which a write must also match one.
    pub paths: Option<Vec<String>>,
    /// More of them, for scratch files and a host's notes, which the tag does not list.
    pub note_paths: Vec<String>,
}

/// A session's capabilities, and the limits that they are the lowest of. The profile's comes first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Permissions {
    pub capabilities: Capabilities,
    pub limits: Vec<Limit>,
}

/// The lowest of the profile, the mode's caps, the config's ceilings, and the role and scope of the
/// session and of each ancestor. A child has no mode or profile of its own: it reads its root's.
pub fn effective(config: &Config, lineage: Lineage<'_>) -> Permissions {
    let root = lineage.root();
    let settings = OwnSettings::of_session(config, root);
    let mut limits = vec![profile_limit(settings, root)];
    if root.mode == Mode::Plan {
        limits.push(plan_limit(settings, root));
    }
    for (setting, levels) in settings.ceilings() {
        limits.push(ceiling_limit(settings, setting, levels));
    }
    push_roles_and_scopes(lineage, &mut limits);
    if lowest(&limits).approvals == Approvals::Available && root.kind != SessionKind::Interactive {
        let levels = Levels { approvals: Approvals::Blocked, ..Levels::TOP };
        limits.push(Limit::new(LimitSource::Unattended, root.kind_since, levels));
    }

    let Levels { writes, shell, network, approvals } = lowest(&limits);
    let planning = match root.mode {
        Mode::Plan => Planning::PlanOnly,
        Mode::Build => Planning::ImplementationAllowed,
    };
    let execution = settings.execution();
    let capabilities = Capabilities { writes, shell, network, approvals, execution, planning };
    Permissions { capabilities, limits }
}

fn lowest(limits: &[Limit]) -> Levels {
    limits.iter().map(|limit| limit.levels).fold(Levels::TOP, Levels::lowest)
}

fn profile_limit(settings: OwnSettings<'_>, root: &Session) -> Limit {
    let source = LimitSource::Profile { name: root.profile.name.clone() };
    Limit::new(source, root.profile_since, root.profile.levels)
        .with_plan_folders_if_scoped(settings)
}

fn plan_limit(settings: OwnSettings<'_>, root: &Session) -> Limit {
    let levels =
        Levels { shell: root.profile.plan_shell, approvals: Approvals::Available, ..Levels::TOP };
    let mut paths = plan_folder_globs(settings);
    if let Some(host) = &root.host {
        paths.extend_from_slice(&host.plan_files);
    }
    let limit = Limit::new(LimitSource::PlanMode, root.mode_since, levels).writing_only(paths);
    Limit { note_paths: note_paths(root), ..limit }
}

fn note_paths(root: &Session) -> Vec<String> {
    let mut paths = vec![MKTEMP_PATH.to_owned()];
    paths.extend(root.temporary_folder().map(|folder| all_beneath(&folder.to_string_lossy())));
    paths.extend(root.host.iter().flat_map(|host| host.note_files.clone()));
    paths
}

fn ceiling_limit(settings: OwnSettings<'_>, setting: &SourcedValue, levels: Levels) -> Limit {
    let source = LimitSource::Setting { target: setting.target.clone(), key: setting.key.clone() };
    // The layers below may name other plan folders, which would lift the company's ceiling.
    let is_company = setting.target.layer() == Some(Layer::Company);
    let settings = if is_company { OwnSettings::default() } else { settings };
    Limit::new(source, setting.since, levels).with_plan_folders_if_scoped(settings)
}

/// Those of the root come first.
fn push_roles_and_scopes(lineage: Lineage<'_>, limits: &mut Vec<Limit>) {
    if let Some(parent) = lineage.parent() {
        push_roles_and_scopes(parent, limits);
    }
    let session = lineage.session();
    if let Some(role) = session.role {
        limits.push(role_limit(role, session.started_at));
    }
    if let Some(scope) = &session.scope {
        let limit = Limit::new(LimitSource::Scope(session.id), session.started_at, Levels::TOP);
        limits.push(limit.writing_only(scope.clone()));
    }
}

fn role_limit(role: Role, since: Seq) -> Limit {
    let limit = |writes, shell| {
        Limit::new(LimitSource::Role(role), since, Levels { writes, shell, ..Levels::TOP })
    };
    match role {
        Role::Code | Role::Worker => limit(Writes::All, Shell::All),
        Role::Documentor => limit(Writes::Scoped, Shell::ReadOnly)
            .writing_only(DOCUMENTATION.map(String::from).into()),
        Role::Explore | Role::Review => limit(Writes::None, Shell::ReadOnly),
        Role::Research => limit(Writes::None, Shell::None),
    }
}

fn plan_folder_globs(settings: OwnSettings<'_>) -> Vec<String> {
    settings.plan_folders().into_iter().map(all_beneath).collect()
}

fn all_beneath(folder: &str) -> String {
    format!("{}/**", glob::Pattern::escape(folder.trim_end_matches('/')))
}

impl Limit {
    fn new(source: LimitSource, since: Seq, levels: Levels) -> Self {
        Self { source, since, levels, paths: None, note_paths: Vec::new() }
    }

    fn is_the_companys(&self) -> bool {
        matches!(&self.source, LimitSource::Setting { target, .. } if target.layer() == Some(Layer::Company))
    }

    fn writing_only(mut self, paths: Vec<String>) -> Self {
        self.levels.writes = if paths.is_empty() { Writes::None } else { Writes::Scoped };
        self.paths = Some(paths);
        self
    }

    /// A profile or a ceiling of `scoped` has no paths of its own: it means the plan folders.
    fn with_plan_folders_if_scoped(self, settings: OwnSettings<'_>) -> Self {
        if self.levels.writes == Writes::Scoped {
            self.writing_only(plan_folder_globs(settings))
        } else {
            self
        }
    }
}

impl Permissions {
    /// What the company's ceilings alone would leave. `None` if it has set none.
    pub(crate) fn by_company(&self) -> Option<Self> {
        let limits =
            self.limits.iter().filter(|limit| limit.is_the_companys()).cloned().collect_vec();
        if limits.is_empty() { None } else { Some(self.under(limits)) }
    }

    /// The same session under other limits.
    pub(crate) fn under(&self, limits: Vec<Limit>) -> Self {
        let Levels { writes, shell, network, approvals } = lowest(&limits);
        let capabilities = Capabilities { writes, shell, network, approvals, ..self.capabilities };
        Self { capabilities, limits }
    }

    /// Whether the shell may write where the session may. It may if only planning makes it read-only.
    pub(crate) fn shell_may_write_plans(&self) -> bool {
        let mut lowering = self.limits.iter().filter(|limit| limit.levels.shell <= Shell::ReadOnly);
        self.capabilities.shell == Shell::ReadOnly
            && lowering.all(|limit| limit.source == LimitSource::PlanMode)
    }

    /// The lists of globs that a write must each match, sorted so that equal capabilities give equal bytes.
    pub fn write_paths(&self) -> Vec<Vec<&str>> {
        if self.capabilities.writes != Writes::Scoped {
            return Vec::new();
        }
        let lists = self.limits.iter().filter_map(|limit| limit.paths.as_ref());
        let lists =
            lists.map(|globs| globs.iter().map(String::as_str).sorted().dedup().collect_vec());
        lists.sorted().dedup().collect()
    }
}
