//! The verdict on an action: its gravest requirement, then who can be asked, then any remembered answer.

use super::ListedRule;
use super::table::{Finding, Table, finding};
use crate::model::{
    Approvals, Config, DecidingRule, Lineage, Planning, Receipt, Remembered, Requirement, RiskTier,
    Session, Shell, Verdict, Writes,
};
use crate::policy::{Limit, LimitSource, OwnSettings, Permissions, effective};

#[derive(Clone, Debug, PartialEq)]
pub struct Ruling<'a> {
    pub verdict: Verdict,
    pub tier: RiskTier,
    pub rule: DecidingRule,
    pub reason: String,
    /// The index of the requirement that decided.
    pub decisive: usize,
    /// Each listed rule that a requirement met.
    pub rules_met: Vec<ListedRule<'a>>,
    /// The verdict is to ask, and the host's own prompts will.
    pub host_decides: bool,
}

/// A verdict, what gave it, and what the model should do next.
struct Conclusion {
    verdict: Verdict,
    rule: DecidingRule,
    advice: &'static str,
}

/// `digest` tells the action from any other. Without it, no remembered answer counts.
pub fn judge<'a, T: AsRef<str>>(
    config: &'a Config,
    lineage: Lineage<'a>,
    permissions: &Permissions,
    requirements: &[Requirement<T>],
    digest: Option<&str>,
) -> Ruling<'a> {
    let session = lineage.session();
    let table = Table {
        workspace: &session.workspace,
        settings: OwnSettings::of(config, &session.target),
        permissions,
        by_shell: requirements.iter().any(Requirement::is_command),
    };
    let findings: Vec<_> = requirements.iter().map(|requirement| table.find(requirement)).collect();
    let (decisive, gravest) = match gravest(&findings) {
        Some(found) if lineage.is_running() => found,
        _ => (0, finding(RiskTier::SessionEnded, "the session has ended")),
    };

    let mut conclusion = conclude(gravest, lineage.root(), permissions);
    if let Some(digest) = digest
        && let Some(answer) = remembered_answer(lineage, digest, gravest.tier, &conclusion)
    {
        conclusion = by_answer(answer);
    }
    let Conclusion { verdict, rule, advice } = conclusion;
    let host_can_ask = session.host.as_ref().is_some_and(|host| host.can_ask);
    Ruling {
        host_decides: verdict == Verdict::Ask
            && (host_can_ask || matches!(rule, DecidingRule::LeftToHost(_))),
        verdict,
        tier: gravest.tier,
        rule,
        reason: format!("{}.{advice}", gravest.why),
        decisive,
        rules_met: findings.iter().filter_map(|finding| finding.rule).collect(),
    }
}

/// What today's rules make of a receipt's requirements. They are not gathered again, as the disk has moved on.
pub fn judge_again<'a>(config: &'a Config, lineage: Lineage<'a>, receipt: &Receipt) -> Ruling<'a> {
    let digest = receipt.askable.as_ref().map(|askable| askable.digest.as_str());
    judge(config, lineage, &effective(config, lineage), &receipt.requirements, digest)
}

/// The first finding of the highest tier. One that a listed rule gave goes before the others.
fn gravest<'a>(findings: &[Finding<'a>]) -> Option<(usize, Finding<'a>)> {
    let last_to_first = findings.iter().copied().enumerate().rev();
    last_to_first.max_by_key(|(_, finding)| (finding.tier, finding.rule.is_some()))
}

fn conclude(finding: Finding<'_>, root: &Session, permissions: &Permissions) -> Conclusion {
    let tier = finding.tier;
    if is_left_to_host(root, permissions, tier) {
        return Conclusion {
            verdict: Verdict::Ask,
            rule: DecidingRule::LeftToHost(tier),
            advice: " The host decides.",
        };
    }
    let can = permissions.capabilities;
    let (verdict, advice) = match tier {
        RiskTier::WithinBounds => (Verdict::Allow, ""),
        RiskTier::WantingConsent if can.approvals == Approvals::NotNeeded => (Verdict::Allow, ""),
        RiskTier::WantingConsent | RiskTier::AtTheEdge | RiskTier::Unproven => {
            if can.approvals == Approvals::Available {
                (Verdict::Ask, " The person must approve it.")
            } else {
                (Verdict::Deny, " Nobody can be asked, so find another way or report it.")
            }
        }
        RiskTier::OutOfBounds if can.planning == Planning::PlanOnly => {
            (Verdict::Deny, " Keep to read-only investigation, and put this step in your plan.")
        }
        RiskTier::OutOfBounds | RiskTier::DenyRule => {
            (Verdict::Deny, " Do not work around this; tell the person if the task needs it.")
        }
        RiskTier::ProtectedPath => {
            (Verdict::Deny, " Use the `settings` tool to read settings or to propose a change.")
        }
        RiskTier::SessionEnded => (Verdict::Deny, ""),
    };
    let rule = match finding.rule {
        Some(ListedRule { list, text }) => DecidingRule::Listed { list, rule: text.to_owned() },
        None => DecidingRule::Tier(tier),
    };
    Conclusion { verdict, rule, advice }
}

/// A host with prompts and a sandbox of its own keeps the table's middle rows, whoever is present.
/// It keeps the unproven too if the only restrictions are its own.
fn is_left_to_host(root: &Session, permissions: &Permissions, tier: RiskTier) -> bool {
    if root.host.is_none() {
        return false;
    }
    match tier {
        RiskTier::WantingConsent | RiskTier::AtTheEdge => true,
        RiskTier::Unproven => {
            let mut restrictions = permissions.limits.iter().filter(|limit| is_restriction(limit));
            restrictions.all(|limit| is_the_hosts_own(limit, root))
        }
        _ => false,
    }
}

fn is_restriction(limit: &Limit) -> bool {
    limit.levels.writes <= Writes::Scoped || limit.levels.shell <= Shell::ReadOnly
}

/// Whether a limit stands for the host's sandbox, or for its type of sub-agent.
fn is_the_hosts_own(limit: &Limit, root: &Session) -> bool {
    let reported_profile =
        root.host_state.last_report.as_ref().and_then(|report| report.profile.as_ref());
    match &limit.source {
        LimitSource::Role(_) => true,
        LimitSource::Profile { name } => reported_profile == Some(name),
        _ => false,
    }
}

/// The answer that settles this action, given in its session or an ancestor. A no wins over a yes.
fn remembered_answer<'a>(
    lineage: Lineage<'a>,
    digest: &str,
    tier: RiskTier,
    conclusion: &Conclusion,
) -> Option<&'a Remembered> {
    let assent_asks = conclusion.verdict == Verdict::Ask
        && !matches!(conclusion.rule, DecidingRule::LeftToHost(_));
    let applies = |answer: &&Remembered| {
        if answer.approved {
            // A yes stands in for a question that is no graver than the one it answered.
            assent_asks && tier <= answer.tier
        } else {
            conclusion.verdict != Verdict::Deny && tier > RiskTier::WithinBounds
        }
    };
    let answers = lineage.members().flat_map(|member| &member.remembered);
    answers
        .filter(|answer| answer.digest == digest)
        .filter(applies)
        .min_by_key(|answer| answer.approved)
}

fn by_answer(answer: &Remembered) -> Conclusion {
    let rule = DecidingRule::Remembered(answer.seq);
    if answer.approved {
        Conclusion { verdict: Verdict::Allow, rule, advice: " The person approved it earlier." }
    } else {
        Conclusion { verdict: Verdict::Deny, rule, advice: " The person refused it earlier." }
    }
}
