//! The listed rules, which people write in `permissions.deny`, `.ask`, `.allow` and `.read_only`.

use std::borrow::Cow;

use crate::base::words;

words! {
    /// Which list a rule is in.
    #[non_exhaustive]
    RuleList, "list of rules" {
        Deny = "deny",
        Ask = "ask",
        Allow = "allow",
        ReadOnly = "read_only",
    }
}

impl RuleList {
    /// The setting that holds the list.
    pub fn key(self) -> &'static str {
        match self {
            Self::Deny => "permissions.deny",
            Self::Ask => "permissions.ask",
            Self::Allow => "permissions.allow",
            Self::ReadOnly => "permissions.read_only",
        }
    }

    pub(crate) fn of_key(key: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|list| list.key() == key)
    }

    /// Its rules stop an action, so they are read widely, and may have exemptions.
    pub(crate) fn restricts(self) -> bool {
        matches!(self, Self::Deny | Self::Ask)
    }
}

words! {
    /// What a rule is about.
    Subject, "kind of rule" {
        Shell = "shell",
        Read = "read",
        Write = "write",
        Delete = "delete",
        Mcp = "mcp",
        Network = "network",
        Skill = "skill",
        Agent = "agent",
        Tool = "tool",
    }
}

impl Subject {
    pub fn is_path(self) -> bool {
        matches!(self, Self::Read | Self::Write | Self::Delete)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule<'a> {
    /// It starts with `!`, and lifts the rules before it in its list.
    pub exempts: bool,
    pub subject: Subject,
    pub pattern: &'a str,
}

impl<'a> Rule<'a> {
    /// `None` unless it is a kind, a colon and a pattern that can be read.
    pub fn parse(text: &'a str) -> Option<Self> {
        let unmarked = text.trim_start().strip_prefix('!');
        let (subject, pattern) = unmarked.unwrap_or(text).split_once(':')?;
        let subject = Subject::exact(subject).or_else(|| subject.parse().ok())?;
        let pattern = pattern.trim();
        let has_bad_brackets = subject.is_path()
            && pattern.contains('[')
            && glob::Pattern::new(&pattern.replace("**", "*")).is_err();
        if pattern.is_empty() || has_bad_brackets {
            return None;
        }
        Some(Self { exempts: unmarked.is_some(), subject, pattern })
    }

    /// Whether this is an exemption that can lift `rule`, if it comes after that in their list.
    pub(crate) fn can_exempt_from(self, rule: Rule<'_>) -> bool {
        self.exempts && !rule.exempts && self.subject == rule.subject
    }
}

/// A shell rule's pattern, with Claude Code's `:*` ending as the ` *` that it means.
/// After `folder/`, `name=` or `mkfs.`, what follows is more of the same word.
pub fn with_plain_ending(pattern: &str) -> Cow<'_, str> {
    let Some(prefix) = pattern.strip_suffix(":*") else { return pattern.into() };
    let names_a_folder =
        prefix.ends_with('/') && !prefix.ends_with(" /") && !prefix.ends_with(" ~/");
    let starts_a_program = prefix.len() > 1 && prefix.ends_with('.') && !prefix.contains(' ');
    if names_a_folder || starts_a_program || prefix.ends_with('=') {
        format!("{prefix}*").into()
    } else {
        format!("{} *", prefix.trim_end()).into()
    }
}
