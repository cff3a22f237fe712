//! A verdict as the log keeps it, with what is needed to judge it again.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::{DecidingRule, Operation, Requirement, RiskTier, RulesVersion};
use crate::base::{Masked, words};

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
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub dropped: bool,
    pub verdict: Verdict,
    pub rule: DecidingRule,
    pub reason: Masked,
    /// For an action that a person could answer for: its tier, and a keyed digest of the whole of it.
    pub question: Option<(RiskTier, String)>,
    /// The new tag, if the model had an older one.
    pub tag: Option<String>,
    /// The question went to the host's own prompts, so it does not wait for an answer here.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub host_decides: bool,
    /// The host's id for the tool call.
    pub call: Option<Masked>,
    #[serde(default)]
    pub rules_version: RulesVersion,
}
