//! What a session may do. [`effective`] is the only place where that is worked out.

use serde::{Deserialize, Serialize};

use crate::secrets::is_unprintable;
use crate::session::{Mode, Role, Session, SessionKind};
use crate::state::State;
use crate::words::words;
use crate::{Error, Seq, SessionId, Target};

words! {
    /// Where a session may write.
    Writes, "level of writes" { None = "none", Scoped = "scoped", Workspace = "workspace", All = "all", }
}

words! {
    /// Which commands a session may run.
    Shell, "level of shell" { None = "none", ReadOnly = "read_only", Workspace = "workspace", All = "all", }
}

words! {
    /// Whether a session may reach other hosts.
    Network, "level of network" { None = "none", Ask = "ask", Allowed = "allowed", }
}

words! {
    /// Whether an action that wants consent can get it.
    Approvals, "level of approvals" { Blocked = "blocked", Available = "available", NotNeeded = "not_needed", }
}

words! {
    /// How the person would like work to run. It grants nothing.
    #[non_exhaustive]
    Execution, "execution preference" {
        Foreground = "foreground",
        BackgroundPreferred = "background_preferred",
        FleetPreferred = "fleet_preferred",
    }
}

words! {
    /// Whether the model is to plan or may implement.
    Planning, "planning posture" { PlanOnly = "plan_only", ImplementationAllowed = "implementation_allowed", }
}

/// The six facts of the capability tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Capabilities {
    /// Where the session may write.
    pub writes: Writes,
    /// Which commands it may run.
    pub shell: Shell,
    /// Whether it may reach other hosts.
    pub network: Network,
    /// Whether consent can be had.
    pub approvals: Approvals,
    /// How the person would like work to run.
    pub execution: Execution,
    /// Whether it is to plan or may implement.
    pub planning: Planning,
}

/// The four fields that grant something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Levels {
    pub writes: Writes,
    pub shell: Shell,
    pub network: Network,
    pub approvals: Approvals,
}

impl Levels {
    pub const TOP: Self = Self {
        writes: Writes::All,
        shell: Shell::All,
        network: Network::Allowed,
        approvals: Approvals::NotNeeded,
    };

    pub fn lowest(self, other: Self) -> Self {
        Self {
            writes: self.writes.min(other.writes),
            shell: self.shell.min(other.shell),
            network: self.network.min(other.network),
            approvals: self.approvals.min(other.approvals),
        }
    }

    pub fn exceeds(self, other: Self) -> bool {
        self.lowest(other) != self
    }
}

/// A profile's name and fields, as they were when it was chosen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    pub name: String,
    #[serde(flatten)]
    pub levels: Levels,
    pub plan_shell: Shell,
}

impl Profile {
    pub const READ_ONLY: &str = "read_only";
    pub const WORKSPACE: &str = "workspace";
    pub const FULL_ACCESS: &str = "full_access";
    pub const BUILT_IN: [&str; 3] = [Self::READ_ONLY, Self::WORKSPACE, Self::FULL_ACCESS];

    /// The default profile, whose fields a custom one starts from.
    pub fn workspace() -> Self {
        let levels = Levels {
            writes: Writes::Workspace,
            shell: Shell::Workspace,
            network: Network::Ask,
            approvals: Approvals::Available,
        };
        Self { name: Self::WORKSPACE.into(), levels, plan_shell: Shell::ReadOnly }
    }

    pub fn built_in(name: &str) -> Option<Self> {
        let base = Self::workspace();
        let levels = match name {
            Self::READ_ONLY => {
                Levels { writes: Writes::None, shell: Shell::ReadOnly, ..base.levels }
            }
            Self::WORKSPACE => base.levels,
            Self::FULL_ACCESS => Levels::TOP,
            _ => return None,
        };
        Some(Self { name: name.into(), levels, ..base })
    }

    pub fn exceeds(&self, other: &Self) -> bool {
        self.levels.exceeds(other.levels)
            || self.plan_shell.min(self.levels.shell) > other.plan_shell.min(other.levels.shell)
    }
}

/// Where a limit comes from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "from", rename_all = "snake_case")]
pub enum Source {
    Profile { name: String, since: Seq },
    Mode { since: Seq },
    Setting { target: Target, key: String, since: Seq },
    Role { role: Role, session: SessionId, since: Seq },
    Scope { session: SessionId, since: Seq },
    Unattended { since: Seq },
}

/// One cap on a session. With `paths`, a write must also match one of those globs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Limit {
    pub source: Source,
    pub levels: Levels,
    pub paths: Option<Vec<String>>,
}

/// A session's capabilities and the limits that they are the lowest of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Permissions {
    pub capabilities: Capabilities,
    pub limits: Vec<Limit>,
}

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

/// The lowest of the profile, the mode's caps, the config's ceilings, and the role and scope of the
/// session and of each ancestor. A child has no mode or profile of its own: it reads its root's.
pub fn effective(state: &State, session: &Session) -> Result<Permissions, Error> {
    let lineage = state.lineage(session)?;
    let root = lineage.last().copied().unwrap_or(session);
    let rules = state.config.rules(&root.target);
    let (top, profile) = (Levels::TOP, &root.profile);
    let mut limits = Vec::new();
    let mut cap = |source, levels: Levels, paths: Option<Vec<String>>| {
        let writes = paths
            .as_ref()
            .map_or(levels.writes, |p| if p.is_empty() { Writes::None } else { Writes::Scoped });
        limits.push(Limit { source, levels: Levels { writes, ..levels }, paths });
    };
    // A profile or ceiling of `scoped` has no paths of its own: it means the plan folders.
    let plan_folders = || {
        rules
            .plan_dirs()
            .iter()
            .map(|dir| format!("{}/**", glob::Pattern::escape(dir.trim_end_matches('/'))))
            .collect()
    };
    let if_scoped = |levels: Levels| (levels.writes == Writes::Scoped).then(plan_folders);

    let source = Source::Profile { name: profile.name.clone(), since: root.profile_since };
    cap(source, profile.levels, if_scoped(profile.levels));
    if root.mode == Mode::Plan {
        let levels = Levels { shell: profile.plan_shell, approvals: Approvals::Available, ..top };
        let mut paths: Vec<_> = plan_folders();
        paths.extend(root.host.iter().flat_map(|host| host.plans.clone()));
        cap(Source::Mode { since: root.mode_since }, levels, Some(paths));
    }
    for (source, levels) in rules.ceilings() {
        cap(source, levels, if_scoped(levels));
    }
    for member in lineage.iter().rev() {
        let (session, since) = (member.id, member.started);
        if let Some(role) = member.role {
            let (writes, shell) = match role {
                Role::Code | Role::Worker => (Writes::All, Shell::All),
                Role::Documentor => (Writes::Scoped, Shell::ReadOnly),
                Role::Explore | Role::Review => (Writes::None, Shell::ReadOnly),
                Role::Research => (Writes::None, Shell::None),
            };
            let paths = (writes == Writes::Scoped).then(|| DOCUMENTATION.map(String::from).into());
            cap(Source::Role { role, session, since }, Levels { writes, shell, ..top }, paths);
        }
        if member.scope.is_some() {
            cap(Source::Scope { session, since }, top, member.scope.clone());
        }
    }

    let mut levels = limits.iter().fold(top, |lowest, limit| lowest.lowest(limit.levels));
    if levels.approvals == Approvals::Available && root.kind != SessionKind::Interactive {
        levels.approvals = Approvals::Blocked;
        let blocked = Levels { approvals: Approvals::Blocked, ..top };
        limits.push(Limit {
            source: Source::Unattended { since: root.kind_since },
            levels: blocked,
            paths: None,
        });
    }
    let Levels { writes, shell, network, approvals } = levels;
    let planning =
        if root.mode == Mode::Plan { Planning::PlanOnly } else { Planning::ImplementationAllowed };
    let capabilities =
        Capabilities { writes, shell, network, approvals, execution: rules.execution(), planning };
    Ok(Permissions { capabilities, limits })
}

impl Permissions {
    /// The lists of globs that a write must each match, sorted so that equal capabilities give equal bytes.
    pub fn write_paths(&self) -> Vec<Vec<&str>> {
        fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
            items.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
        }
        let scoped = self.limits.iter().filter(|_| self.capabilities.writes == Writes::Scoped);
        sorted(
            scoped
                .filter_map(|limit| limit.paths.as_ref())
                .map(|globs| sorted(globs.iter().map(String::as_str))),
        )
    }

    pub fn tag(&self) -> String {
        let Capabilities { writes, shell, network, approvals, execution, planning } =
            self.capabilities;
        let list =
            |globs: &Vec<&str>| globs.iter().map(|glob| escape(glob)).collect::<Vec<_>>().join(",");
        let lists: Vec<_> = self.write_paths().iter().map(list).collect();
        let paths = if lists.is_empty() {
            String::new()
        } else {
            format!(r#" write_paths="{}""#, lists.join("|"))
        };
        format!(
            r#"<runtime_capabilities writes="{writes}"{paths} shell="{shell}" network="{network}" approvals="{approvals}" execution="{execution}" planning="{planning}"/>"#
        )
    }
}

/// Escapes what XML needs, and the two separators of `write_paths`.
fn escape(text: &str) -> String {
    let one = |c: char| match c {
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '"' => "&quot;".into(),
        c if matches!(c, '\'' | ',' | '|') || is_unprintable(c) => format!("&#{};", c as u32),
        c => String::from(c),
    };
    text.chars().map(one).collect()
}
