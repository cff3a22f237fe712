//! The verdict: protected paths first, then deny rules, then the table. It reads the log's state alone.

use super::paths::{Frame, is_project_settings, steers_git};
use super::{Need, Place, Snag, Verdict};
use crate::config::Rules;
use crate::permissions::{Limit, Permissions, Source};
use crate::rule::{Rule, Subject, fits_command, wildcard};
use crate::secrets::MASK;
use crate::session::Session;
use crate::shell::Conduct;
use crate::state::State;
use crate::words::words;
use crate::{Approvals, Capabilities, Network, Planning, Role, Shell, Writes};

words! {
    /// The rows of the verdict table, and what comes before it. An action is in the last that any need of it is in.
    Band, "rule" {
        Within = "within_bounds",
        Consent = "wanting_consent",
        Edge = "at_the_edge",
        Unproven = "unproven",
        Out = "out_of_bounds",
        Denied = "deny_rule",
        Protected = "protected_path",
        Ended = "session_ended",
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ruling {
    pub verdict: Verdict,
    pub band: Band,
    /// The band's name, or `permissions.allow: RULE` and the like, or `remembered: SEQ`.
    pub rule: String,
    pub reason: String,
    /// The index of the need that decided.
    pub decisive: usize,
    /// Each listed rule that a need met, after its list's key.
    pub listed: Vec<(&'static str, String)>,
    /// The verdict is to ask, and the host's own prompts will.
    pub host_decides: bool,
}

/// One need's band, why, and the listed rule that put it there.
struct Finding<'a>(Band, &'static str, Option<(&'static str, &'a str)>);

fn found(band: Band, why: &'static str) -> Finding<'static> {
    Finding(band, why, None)
}

/// Starts the rule of a receipt on which Assent gave no decision.
pub const LEFT_TO_HOST: &str = "left_to_host";

/// A host with prompts and a sandbox of its own keeps the table's middle rows, whoever is present.
/// It keeps the unproven too if the only restrictions are its own: its sandbox, or its type of sub-agent.
fn is_left_to_host(root: &Session, permissions: &Permissions, band: Band) -> bool {
    let reported = root.heard.report.as_ref().and_then(|report| report.profile.as_ref());
    let its_own = |limit: &Limit| match &limit.source {
        Source::Role { .. } => true,
        Source::Profile { name, .. } if reported == Some(name) => true,
        _ => limit.levels.writes > Writes::Scoped && limit.levels.shell > Shell::ReadOnly,
    };
    root.host.is_some()
        && (matches!(band, Band::Consent | Band::Edge)
            || band == Band::Unproven && permissions.limits.iter().all(its_own))
}

/// `id` tells the action from any other, for remembered answers.
pub fn judge<T: AsRef<str>>(
    state: &State,
    session: &Session,
    permissions: &Permissions,
    needs: &[Need<T>],
    id: Option<&str>,
) -> Ruling {
    let lineage = state.lineage(session).unwrap_or_default();
    let by_shell = needs.iter().any(|need| matches!(need, Need::Run { .. }));
    let judge = Judge {
        frame: Frame(session),
        rules: state.config.rules(&session.target),
        permissions,
        can: permissions.capabilities,
        by_shell,
    };
    let mut met = Vec::new();
    let note = |Finding(.., listed): &Finding<'_>| {
        met.extend(listed.map(|(list, rule)| (list, rule.to_owned())))
    };
    let findings = needs.iter().map(|need| judge.need(need)).inspect(note).enumerate().rev();
    let (decisive, Finding(band, why, listed)) =
        match findings.max_by_key(|(_, Finding(band, _, listed))| (*band, listed.is_some())) {
            Some(worst) if !lineage.iter().any(|member| member.ended) => worst,
            _ => (0, found(Band::Ended, "the session has ended")),
        };

    let left = lineage.last().is_some_and(|root| is_left_to_host(root, permissions, band));
    let mut verdict = match (band, judge.can.approvals) {
        _ if left => Verdict::Ask,
        (Band::Within, _) | (Band::Consent, Approvals::NotNeeded) => Verdict::Allow,
        (Band::Consent | Band::Edge | Band::Unproven, Approvals::Available) => Verdict::Ask,
        _ => Verdict::Deny,
    };
    let mut rule =
        listed.map_or_else(|| band.to_string(), |(list, rule)| format!("{list}: {rule}"));
    if left {
        rule = format!("{LEFT_TO_HOST}: {rule}");
    }
    let mut advice = match (verdict, band) {
        (Verdict::Ask, _) if left => " The host decides.",
        (Verdict::Allow, _) | (_, Band::Ended) => "",
        (Verdict::Ask, _) => " The person must approve it.",
        (_, Band::Protected) => " Use the `settings` tool to read settings or to propose a change.",
        (_, Band::Consent | Band::Edge | Band::Unproven) => {
            " Nobody can be asked, so find another way or report it."
        }
        (_, Band::Out) if judge.can.planning == Planning::PlanOnly => {
            " Keep to read-only investigation, and put this step in your plan."
        }
        _ => " Do not work around this; tell the person if the task needs it.",
    };
    // A remembered yes stands in for a question that is no graver than the one it answered.
    let answers = lineage
        .iter()
        .flat_map(|member| &member.remembered)
        .filter(|answer| id == Some(&answer.id));
    let answer = answers.filter(|answer| {
        if answer.approved {
            verdict == Verdict::Ask && !left && band <= answer.band
        } else {
            verdict != Verdict::Deny && band > Band::Within
        }
    });
    if let Some(answer) = answer.min_by_key(|answer| answer.approved) {
        rule = format!("remembered: {}", answer.seq);
        (verdict, advice) = if answer.approved {
            (Verdict::Allow, " The person approved it earlier.")
        } else {
            (Verdict::Deny, " The person refused it earlier.")
        };
    }
    let host_decides =
        verdict == Verdict::Ask && (left || session.host.as_ref().is_some_and(|host| host.asks));
    Ruling {
        verdict,
        band,
        rule,
        reason: format!("{why}.{advice}"),
        decisive,
        listed: met,
        host_decides,
    }
}

struct Judge<'a> {
    frame: Frame<'a>,
    rules: Rules<'a>,
    permissions: &'a Permissions,
    can: Capabilities,
    by_shell: bool,
}

impl<'a> Judge<'a> {
    fn need<T: AsRef<str>>(&self, need: &Need<T>) -> Finding<'a> {
        match need {
            Need::Read(Place { snag: Some(Snag::Protected), .. })
            | Need::Write(Place { snag: Some(Snag::Protected), .. }) => {
                return found(
                    Band::Protected,
                    "this is, or holds, a path that governs the session, and is closed to it",
                );
            }
            Need::Run { is: Conduct::Governs, .. } => {
                return found(Band::Protected, "only a person may run Assent's changing commands");
            }
            _ => {}
        }
        if let Some(denial) = self.denial(need) {
            return denial;
        }
        let finding = self.table(need);
        let listed = |list, why| {
            Some(Finding(
                Band::Within,
                why,
                Some((
                    list,
                    self.rules.list(list)?.into_iter().find(|rule| self.vouches(rule, need))?,
                )),
            ))
        };
        let may_be_read_only = match need {
            Need::Run { is, .. } => self.can.shell > Shell::None && *is == Conduct::Unknown,
            Need::Mcp(_) => true,
            Need::Network(_) => self.can.network > Network::None,
            _ => false,
        };
        let read_only = || {
            listed("permissions.read_only", "it is listed as read-only")
                .filter(|_| may_be_read_only)
        };
        match finding.0 {
            Band::Within => finding,
            Band::Consent | Band::Edge => read_only()
                .or_else(|| listed("permissions.allow", "an allow rule covers it"))
                .unwrap_or(finding),
            _ => read_only().unwrap_or(finding),
        }
    }

    fn denial<T: AsRef<str>>(&self, need: &Need<T>) -> Option<Finding<'a>> {
        const LIST: &str = "permissions.deny";
        let unreadable =
            "a deny rule cannot be read, so everything is denied until a person mends it";
        let Some(rules) = self.rules.list(LIST) else {
            return self
                .rules
                .given(LIST)
                .next()
                .map(|_| Finding(Band::Denied, unreadable, Some((LIST, "not a list of rules"))));
        };
        rules.into_iter().find_map(|text| {
            let Ok(Rule { subject, pattern }) = Rule::parse(text) else {
                return Some(Finding(Band::Denied, unreadable, Some((LIST, text))));
            };
            // The log holds a rule that names a credential only in masked form.
            let pattern = &pattern.replace(MASK, "*");
            let fits = match (subject, need) {
                (Subject::Shell, Need::Run { text, via, .. }) => {
                    via.iter().chain([text]).any(|form| fits_command(pattern, form.as_ref()))
                }
                (Subject::Read, Need::Read(place) | Need::Write(place))
                | (Subject::Write, Need::Write(place)) => self.frame.reaches(pattern, place),
                (Subject::Mcp, Need::Mcp(name)) => {
                    fits_tool(&pattern.to_lowercase(), &name.as_ref().to_lowercase())
                }
                (Subject::Network, Need::Network(host)) => fits_host(pattern, host.as_ref()),
                _ => false,
            };
            fits.then_some(Finding(Band::Denied, "a deny rule forbids it", Some((LIST, text))))
        })
    }

    /// Whether an allow or read-only rule covers a need.
    fn vouches<T: AsRef<str>>(&self, rule: &str, need: &Need<T>) -> bool {
        let Ok(Rule { subject, pattern }) = Rule::parse(rule) else { return false };
        match (subject, need) {
            (Subject::Shell, Need::Run { is: Conduct::Opaque, .. }) => false,
            (Subject::Shell, Need::Run { text, via, .. }) => {
                via.iter().chain([text]).any(|form| fits_command(pattern, form.as_ref()))
            }
            (Subject::Write, Need::Write(place)) => {
                place.path.is_some() && place.forms().all(|path| self.frame.admits(pattern, path))
            }
            (Subject::Mcp, Need::Mcp(name)) => fits_tool(pattern, name.as_ref()),
            (Subject::Network, Need::Network(host)) => fits_host(pattern, host.as_ref()),
            _ => false,
        }
    }

    fn table<T: AsRef<str>>(&self, need: &Need<T>) -> Finding<'a> {
        let Capabilities { writes, shell, network, planning, .. } = self.can;
        match need {
            Need::Read(_) => found(Band::Within, "it is a read"),
            Need::Write(place) => self.write(place),
            Need::Run { is, .. } => match (shell, is) {
                (Shell::None, _) => found(Band::Out, "this session may run no commands"),
                (_, Conduct::ReadOnly) => found(Band::Within, "it is read-only"),
                (Shell::ReadOnly, Conduct::Changes) => {
                    found(Band::Out, "it writes, and the shell is read_only")
                }
                (Shell::ReadOnly, Conduct::Interactive) => {
                    found(Band::Out, "it takes typed commands, and the shell is read_only")
                }
                (_, Conduct::Changes) if writes == Writes::None => {
                    found(Band::Out, "it writes, and this session may write nothing")
                }
                (Shell::ReadOnly, _) => found(
                    Band::Unproven,
                    "it is not known to be read-only, and the shell is read_only",
                ),
                (Shell::Workspace, _) => found(Band::Consent, "it is not known to be read-only"),
                (Shell::All, _) => found(Band::Within, "any command may run"),
            },
            Need::Mcp(_) if writes <= Writes::Scoped => found(
                Band::Unproven,
                "an MCP tool may write, and this session's writes are restricted",
            ),
            Need::Mcp(_) => found(Band::Consent, "an MCP tool may do anything"),
            Need::Network(_) => match network {
                Network::None => found(Band::Out, "this session may not use the network"),
                // The command is what gets asked about.
                Network::Ask if !self.by_shell || shell == Shell::All => {
                    found(Band::Edge, "the network needs approval")
                }
                _ => found(Band::Within, "the network is allowed"),
            },
            Need::Child { role: Role::Code | Role::Worker | Role::Documentor, .. }
                if planning == Planning::PlanOnly =>
            {
                found(
                    Band::Out,
                    "that role changes files, and planning is plan_only; explore, review and research do not",
                )
            }
            Need::Child { depth: Some(depth), .. } if *depth > self.rules.max_depth() => {
                found(Band::Out, "sub-agents may not nest that deep (subagents.max_depth)")
            }
            Need::Child { .. } => {
                found(Band::Within, "the child is bound by this session's limits")
            }
        }
    }

    fn write<T: AsRef<str>>(&self, place: &Place<T>) -> Finding<'a> {
        let limits = &self.permissions.limits;
        let all = |holds: &dyn Fn(&str) -> bool| place.path.is_some() && place.forms().all(holds);
        // A folder is within a scope only if whatever may be beneath it is.
        let admits = |glob: &String, path: &str| {
            self.frame
                .admits(glob, &if place.tree { format!("{path}/a/b") } else { path.to_owned() })
        };
        let in_scope =
            |globs: &Vec<String>| all(&|path| globs.iter().any(|glob| admits(glob, path)));
        let in_area = |path: &str| {
            !path.starts_with('/')
                || self
                    .rules
                    .trusted_paths()
                    .iter()
                    .any(|folder| self.frame.is_within(path, folder))
        };
        match place.snag {
            _ if self.can.writes == Writes::None => {
                found(Band::Out, "this session may write nothing")
            }
            _ if self.by_shell && self.can.shell <= Shell::ReadOnly => {
                found(Band::Out, "the command writes it, and the shell is read_only")
            }
            Some(Snag::Dangling) => found(Band::Out, "it leads through a link to nothing"),
            Some(Snag::Device) => found(Band::Out, "it is a device, a pipe or a socket"),
            Some(_) => found(Band::Out, "where it leads cannot be worked out"),
            None if !limits.iter().filter_map(|limit| limit.paths.as_ref()).all(in_scope) => {
                found(Band::Out, "it is not within write_paths, both as written and after links")
            }
            None if place
                .forms()
                .any(|path| is_project_settings(path, place.tree || !self.by_shell)) =>
            {
                found(Band::Edge, "it holds a host's project settings")
            }
            None if limits.iter().any(|limit| limit.levels.writes == Writes::Workspace)
                && !all(&in_area) =>
            {
                found(Band::Edge, "it is not within the workspace, both as written and after links")
            }
            None if place.forms().any(steers_git) => {
                found(Band::Consent, "it decides what git runs")
            }
            None => found(Band::Within, "it is in the writable area"),
        }
    }
}

/// A rule that names only a server is about all its tools.
fn fits_tool(pattern: &str, name: &str) -> bool {
    let part = if pattern.contains('/') { Some(name) } else { name.split('/').next() };
    part.is_some_and(|part| wildcard(pattern, part))
}

fn fits_host(pattern: &str, host: &str) -> bool {
    wildcard(pattern.to_lowercase().trim_end_matches('.'), host)
}
