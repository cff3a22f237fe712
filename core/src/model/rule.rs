//! The listed rules, which people write in `permissions.allow`, `.deny` and `.read_only`.

use crate::base::words;

words! {
    /// Which list a rule is in.
    RuleList, "list of rules" { Allow = "allow", Deny = "deny", ReadOnly = "read_only", }
}

impl RuleList {
    /// The setting that holds the list.
    pub fn key(self) -> &'static str {
        match self {
            Self::Allow => "permissions.allow",
            Self::Deny => "permissions.deny",
            Self::ReadOnly => "permissions.read_only",
        }
    }
}

words! {
    /// What a rule is about.
    Subject, "kind of rule" {
        Shell = "shell",
        Read = "read",
        Write = "write",
        Mcp = "mcp",
        Network = "network",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule<'a> {
    pub subject: Subject,
    pub pattern: &'a str,
}

impl<'a> Rule<'a> {
    /// The error completes "the value ...".
    pub fn parse(text: &'a str) -> Result<Self, String> {
        let parts = text
            .split_once(':')
            .and_then(|(subject, pattern)| Some((subject.parse().ok()?, pattern.trim())));
        let (subject, pattern) = parts
            .filter(|(_, pattern)| !pattern.is_empty())
            .ok_or("holds a rule that is not `shell:`, `read:`, `write:`, `mcp:` or `network:` and then a pattern")?;
        if matches!(subject, Subject::Read | Subject::Write) {
            glob::Pattern::new(pattern)
                .map_err(|error| format!("holds a rule with a bad glob: {}", error.msg))?;
        }
        Ok(Self { subject, pattern })
    }
}
