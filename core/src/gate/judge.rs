//! The verdict on an action: its gravest requirement, then who can be asked, then any remembered answer.

use super::ListedRule;
use super::findings::Findings;
use super::reasons::{explain, scratch_advice, search_advice, unreadable_file};
use super::table::{Finding, Table, finding};
use crate::model::{
    Approvals, Config, DecidingRule, Lineage, Planning, Receipt, Remembered, Requirement, RiskTier,
    Session, SessionKind, Shell, Verdict, Writes,
};
use crate::policy::{Limit, LimitSource, OwnSettings, Permissions, effective};

#[derive(Clone, Debug, PartialEq)]
pub struct Ruling<'a> {
    pub verdict: Verdict,
    pub tier: RiskTier,
    pub rule: DecidingRule,
    pub reason: String,
    /// The index of the requirement that decided, unless none did.
    pub decisive: Option<usize>,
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
    let (session, root) = (lineage.session(), lineage.root());
    let settings = OwnSettings::of_session(config, session);
    if !lineage.is_running() {
        return Ruling::stopping_all(RiskTier::SessionEnded, "the session has ended.".into());
    }
    if let Some(reason) = unreadable_file(settings) {
        return Ruling::stopping_all(RiskTier::DenyRule, reason);
    }
    let table = Table::new(&session.workspace, settings, permissions, requirements);
    let Findings { by_requirement, ask } = Findings::of(table, requirements);

    let (mut decisive, mut found) = gravest(&by_requirement, requirements);
    let mut conclusion = conclude(found, root, permissions);
    let mut tier = found.tier;
    if let Some(asking) = ask
        && conclusion.verdict != Verdict::Deny
    {
        (decisive, found) = asking;
        conclusion = by_ask_rule(found, root, permissions);
        tier = tier.max(found.tier);
    }
    if let Some(digest) = digest
        && let Some(answer) = remembered_answer(lineage, digest, tier, &conclusion)
    {
        conclusion = by_answer(answer);
    }

    let Conclusion { verdict, rule, advice } = conclusion;
    let reason = explain(found)
        + &whole_advice(advice, found, requirements.get(decisive), root, permissions);
    let host_can_ask = session.host.as_ref().is_some_and(|host| host.can_ask);
    let all_findings = by_requirement.iter().chain(ask.iter().map(|(_, finding)| finding));
    Ruling {
        host_decides: verdict == Verdict::Ask
            && (host_can_ask || matches!(rule, DecidingRule::LeftToHost(_))),
        verdict,
        tier,
        rule,
        reason,
        decisive: Some(decisive),
        rules_met: all_findings.filter_map(|finding| finding.rule).collect(),
    }
}

/// A search can be narrowed, and a planner's output sent elsewhere.
fn whole_advice<T: AsRef<str>>(
    usual: &str,
    found: Finding<'_>,
    requirement: Option<&Requirement<T>>,
    root: &Session,
    permissions: &Permissions,
) -> String {
    let is_redirect = requirement.is_some_and(Requirement::is_redirect);
    match (found.tier, requirement.and_then(search_advice)) {
        (RiskTier::DenyRule, Some(narrowing)) => narrowing,
        (RiskTier::AskRule, Some(narrowing)) => narrowing + usual,
        (RiskTier::OutOfBounds, _) if is_redirect && permissions.shell_may_write_plans() => {
            usual.to_owned() + &scratch_advice(root)
        }
        _ => usual.to_owned(),
    }
}

impl Ruling<'_> {
    /// A denial that no requirement is the cause of.
    fn stopping_all(tier: RiskTier, reason: String) -> Self {
        Self {
            verdict: Verdict::Deny,
            tier,
            rule: DecidingRule::Tier(tier),
            reason,
            decisive: None,
            rules_met: Vec::new(),
            host_decides: false,
        }
    }
}

/// What today's rules make of a receipt's requirements. They are not gathered again, as the disk has moved on.
pub fn judge_again<'a>(config: &'a Config, lineage: Lineage<'a>, receipt: &Receipt) -> Ruling<'a> {
    let digest = receipt.askable.as_ref().map(|askable| askable.digest.as_str());
    judge(config, lineage, &effective(config, lineage), &receipt.requirements, digest)
}

/// The first finding of the highest tier. One that a listed rule or the company gave goes before the
/// others. So does a redirect that is out of bounds, as its command may be harmless without it.
/// And so does one that passes only because it is confined, which the receipt must say.
fn gravest<'a, T: AsRef<str>>(
    findings: &[Finding<'a>],
    requirements: &[Requirement<T>],
) -> (usize, Finding<'a>) {
    let last_to_first = findings.iter().copied().enumerate().rev();
    let gravest = last_to_first.max_by_key(|(position, finding)| {
        let is_bad_redirect =
            finding.tier == RiskTier::OutOfBounds && requirements[*position].is_redirect();
        (
            finding.tier,
            finding.rule.is_some(),
            finding.by_company,
            is_bad_redirect,
            finding.by_confinement,
        )
    });
    gravest.unwrap_or((0, finding(RiskTier::WithinBounds, "it shows only names")))
}

fn conclude(finding: Finding<'_>, root: &Session, permissions: &Permissions) -> Conclusion {
    let tier = finding.tier;
    // The host's own rules could lift the company's ceiling.
    let is_held_by_company = finding.by_company && tier > RiskTier::WantingConsent;
    if is_left_to_host(root, permissions, tier) && !is_held_by_company {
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
        RiskTier::WantingConsent | RiskTier::AtTheEdge | RiskTier::AskRule | RiskTier::Unproven => {
            ask_if(can.approvals == Approvals::Available)
        }
        RiskTier::OutOfBounds if can.planning == Planning::PlanOnly => {
            (Verdict::Deny, " Keep to read-only investigation, and put this step in your plan.")
        }
        RiskTier::OutOfBounds | RiskTier::DenyRule => {
            (Verdict::Deny, " Do not work around this; tell the person if the task needs it.")
        }
        RiskTier::ProtectedPath => (
            Verdict::Deny,
            " Use the `settings` tool to read settings or to propose a change, or else tell the person.",
        ),
        RiskTier::SessionEnded => (Verdict::Deny, ""),
    };
    Conclusion { verdict, rule: deciding_rule(finding), advice }
}

/// An ask rule is a question under full access too, and is never left to a host's own rules.
fn by_ask_rule(finding: Finding<'_>, root: &Session, permissions: &Permissions) -> Conclusion {
    let is_blocked = permissions.capabilities.approvals == Approvals::Blocked;
    let (verdict, advice) = ask_if(root.kind == SessionKind::Interactive && !is_blocked);
    Conclusion { verdict, rule: deciding_rule(finding), advice }
}

fn ask_if(someone_can_answer: bool) -> (Verdict, &'static str) {
    if someone_can_answer {
        (Verdict::Ask, " The person must approve it.")
    } else {
        (Verdict::Deny, " Nobody can be asked, so find another way or report it.")
    }
}

fn deciding_rule(finding: Finding<'_>) -> DecidingRule {
    match finding.rule {
        Some(ListedRule { list, text, .. }) => DecidingRule::Listed { list, rule: text.to_owned() },
        None => DecidingRule::Tier(finding.tier),
    }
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
            assent_asks
                && tier <= answer.tier
                && (answer.to_ask_rule || !conclusion.rule.is_ask_rule())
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
