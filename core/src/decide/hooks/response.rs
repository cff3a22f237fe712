//! What a hook tells its host.

use super::HookAbilities;
use crate::model::{DecidingRule, Receipt, Verdict};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct HookResponse {
    /// With none, the host's own rules decide. There is no way to allow, which would switch those off.
    pub decision: Option<CallDecision>,
    /// For the model.
    pub context: Vec<String>,
    /// For the person.
    pub notice: Option<String>,
}

impl HookResponse {
    pub fn denial(reason: &str) -> Self {
        Self { decision: Some(CallDecision::Deny(reason.into())), ..Self::default() }
    }
}

/// Each has its reason, for the model.
#[derive(Clone, Debug, PartialEq)]
pub enum CallDecision {
    Deny(String),
    /// The host is to put the question to the person.
    Ask(String),
}

const TELL_PARENT: &str = " Report this to your parent, which can make the call itself.";
const USE_REVIEW: &str = " For approval, ask them to run `assent review` in another terminal; once they approve it there, make exactly the same call again.";
const USE_REVIEW_FIRST: &str = "Assent: ask the person to approve this with `assent review` in another terminal, then repeat it.";

impl CallDecision {
    /// A hook cannot wait for an answer, so a question that the host cannot ask becomes a denial.
    pub(super) fn of(receipt: &Receipt, by_sub_agent: bool, host: HookAbilities) -> Option<Self> {
        let reason = format!("Assent: {}", receipt.reason);
        let is_left_to_host = matches!(receipt.rule, DecidingRule::LeftToHost(_));
        let host_shows_question = receipt.host_decides && !is_left_to_host;
        match receipt.verdict {
            Verdict::Allow => None,
            Verdict::Deny => Some(Self::Deny(reason)),
            Verdict::Ask if is_left_to_host => None,
            Verdict::Ask if host_shows_question => Some(Self::Ask(reason)),
            // A sub-agent's question would lapse as it stops to pass the word on.
            Verdict::Ask if by_sub_agent => Some(Self::Deny(reason + TELL_PARENT)),
            Verdict::Ask if host.takes_long_context => Some(Self::Deny(reason + USE_REVIEW)),
            Verdict::Ask => Some(Self::Deny(format!("{USE_REVIEW_FIRST} {}", receipt.reason))),
        }
    }
}
