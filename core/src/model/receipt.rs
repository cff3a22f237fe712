//! A verdict as the log keeps it, with what is needed to judge it again.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{ConfinedRun, DecidingRule, Operation, Requirement, RiskTier, RulesVersion};
use crate::base::{Masked, words};
use crate::shell::CommandEffect;

words! {
    /// The gate's answer.
    Verdict, "verdict" { Allow = "allow", Ask = "ask", Deny = "deny", }
}

#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Receipt {
    pub action: Operation<Masked>,
    pub cwd: Option<Masked>,
    #[serde(rename = "needs")]
    pub requirements: Vec<Requirement<Masked>>,
    /// Masking or truncation changed the requirements, so another rule cannot be tried on them for certain.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub lossy: bool,
    /// There were more requirements than it keeps.
    #[serde(rename = "dropped", default, skip_serializing_if = "std::ops::Not::not")]
    pub requirements_dropped: bool,
    pub verdict: Verdict,
    pub rule: DecidingRule,
    pub reason: Masked,
    /// Set for any action that a person could answer for, whatever its verdict was.
    #[serde(rename = "question")]
    pub askable: Option<Askable>,
    /// The new tag, if the model had an older one.
    pub tag: Option<String>,
    /// The ask waits for no answer here: it is left to the host's own rules, or the host shows Assent's question.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub host_decides: bool,
    /// The host's id for the tool call.
    #[serde(rename = "call")]
    pub call_id: Option<Masked>,
    #[serde(default)]
    pub rules_version: RulesVersion,
    /// Set if it may run, and some of it is confined.
    pub confined: Option<ConfinedRun>,
}

impl Receipt {
    /// Whether Assent had a question for the person, and did not leave the call to the host's own rules.
    pub fn asks_person(&self) -> bool {
        self.verdict == Verdict::Ask && !matches!(self.rule, DecidingRule::LeftToHost(_))
    }

    /// Whether every program in it that is not known to only read runs confined.
    pub fn is_wholly_confined(&self) -> bool {
        let runs_unconfined = |requirement: &Requirement<Masked>| match requirement {
            Requirement::Run { effect: CommandEffect::OpensNetwork, .. } => false,
            Requirement::Run { effect, confined, .. } => !confined && !effect.only_reads(),
            _ => false,
        };
        self.confined.is_some() && !self.requirements.iter().any(runs_unconfined)
    }
}

/// What an answer would cover. The log has it as a pair.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "(RiskTier, String)", into = "(RiskTier, String)")]
pub struct Askable {
    pub tier: RiskTier,
    /// A keyed digest of the whole action.
    pub digest: String,
}

impl From<(RiskTier, String)> for Askable {
    fn from((tier, digest): (RiskTier, String)) -> Self {
        Self { tier, digest }
    }
}

impl From<Askable> for (RiskTier, String) {
    fn from(askable: Askable) -> Self {
        (askable.tier, askable.digest)
    }
}
