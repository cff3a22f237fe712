//! What decided a verdict. It is stored and shown as text, and code reads only the enum.

use std::convert::Infallible;
use std::fmt;
use std::str::FromStr;

use serde_with::{DeserializeFromStr, SerializeDisplay};

use super::RuleList;
use crate::base::{MASK, Masker, Seq, words};

words! {
    /// The rows of the verdict table, then what overrides it. An action is in the last tier that any of its requirements is in.
    RiskTier as "Band", "tier" {
        WithinBounds = "within_bounds",
        WantingConsent = "wanting_consent",
        AtTheEdge = "at_the_edge",
        AskRule = "ask_rule",
        Unproven = "unproven",
        OutOfBounds = "out_of_bounds",
        DenyRule = "deny_rule",
        ProtectedPath = "protected_path",
        SessionEnded = "session_ended",
    }
}

impl RiskTier {
    /// Why an action is in this tier, in words.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::WithinBounds => "within its permissions",
            Self::WantingConsent => "it may change things",
            Self::AtTheEdge => "it reaches beyond the workspace",
            Self::AskRule => "an ask rule",
            Self::Unproven => "not known to be read-only",
            Self::OutOfBounds => "beyond its permissions",
            Self::DenyRule => "a file of rules is broken",
            Self::ProtectedPath => "only a person may do this",
            Self::SessionEnded => "its session had ended",
        }
    }

    /// Whether a person's answer can settle an action of this tier.
    pub fn can_be_asked(self) -> bool {
        matches!(self, Self::WantingConsent | Self::AtTheEdge | Self::AskRule | Self::Unproven)
    }
}

const LEFT_TO_HOST: &str = "left_to_host";
const REMEMBERED: &str = "remembered";

#[derive(Clone, Debug, PartialEq, Eq, SerializeDisplay, DeserializeFromStr)]
pub enum DecidingRule {
    /// `wanting_consent`
    Tier(RiskTier),
    /// `left_to_host: at_the_edge`. Assent gave no decision.
    LeftToHost(RiskTier),
    /// `permissions.deny: shell:rm *`
    Listed { list: RuleList, rule: String },
    /// `remembered: 12`, with the position of the person's answer.
    Remembered(Seq),
    /// A stored spelling that is none of these: a later version's, or one that a mask fell on.
    Other(String),
}

impl DecidingRule {
    /// What decided, in words.
    pub fn explanation(&self) -> String {
        match self {
            Self::Tier(tier) => tier.explanation().to_owned(),
            Self::LeftToHost(_) => "the host's own rules".to_owned(),
            Self::Listed { list, rule } => format!("the {list} rule `{rule}`"),
            Self::Remembered(_) => "an earlier answer".to_owned(),
            Self::Other(text) => text.clone(),
        }
    }

    /// Only a listed rule is someone's text, which may hold a secret.
    pub(crate) fn masked(self, masker: &Masker) -> Self {
        match self {
            Self::Listed { list, rule } => {
                Self::Listed { list, rule: masker.mask(&rule).to_string() }
            }
            other => other,
        }
    }

    pub(crate) fn is_ask_rule(&self) -> bool {
        matches!(self, Self::Listed { list: RuleList::Ask, .. })
    }

    pub fn is_masked(&self) -> bool {
        matches!(self, Self::Listed { rule: text, .. } | Self::Other(text) if text.contains(MASK))
    }

    fn read(text: &str) -> Option<Self> {
        // Most receipts name a tier, and every rebuild reads them all.
        if let Some(tier) = RiskTier::exact(text) {
            return Some(Self::Tier(tier));
        }
        match text.split_once(": ")? {
            (LEFT_TO_HOST, tier) => RiskTier::exact(tier).map(Self::LeftToHost),
            (REMEMBERED, answer) => answer.parse().ok().map(Self::Remembered),
            (key, rule) => {
                let list = RuleList::of_key(key)?;
                Some(Self::Listed { list, rule: rule.to_owned() })
            }
        }
    }
}

impl fmt::Display for DecidingRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tier(tier) => write!(f, "{tier}"),
            Self::LeftToHost(tier) => write!(f, "{LEFT_TO_HOST}: {tier}"),
            Self::Listed { list, rule } => write!(f, "{}: {rule}", list.key()),
            Self::Remembered(answer) => write!(f, "{REMEMBERED}: {answer}"),
            Self::Other(text) => f.write_str(text),
        }
    }
}

impl FromStr for DecidingRule {
    type Err = Infallible;

    fn from_str(text: &str) -> Result<Self, Infallible> {
        Ok(Self::read(text).unwrap_or_else(|| Self::Other(text.to_owned())))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_stored_spelling_is_read_and_written_back_unchanged() {
        let listed = |list, rule: &str| DecidingRule::Listed { list, rule: rule.into() };
        for (stored, rule) in [
            ("within_bounds", DecidingRule::Tier(RiskTier::WithinBounds)),
            ("left_to_host: at_the_edge", DecidingRule::LeftToHost(RiskTier::AtTheEdge)),
            ("remembered: 12", DecidingRule::Remembered(Seq(12))),
            ("permissions.deny: shell:echo a: b", listed(RuleList::Deny, "shell:echo a: b")),
            ("permissions.allow: remembered: 1", listed(RuleList::Allow, "remembered: 1")),
            ("within_[masked]", DecidingRule::Other("within_[masked]".into())),
        ] {
            assert_eq!(stored.parse(), Ok(rule.clone()));
            assert_eq!(serde_json::to_value(rule).unwrap(), stored);
        }
    }
}
