//! The rules of `permissions.allow`, `.deny` and `.read_only`.

use crate::words::words;

words! {
    /// What a rule is about.
    Subject, "kind of rule" { Shell = "shell", Read = "read", Write = "write", Mcp = "mcp", Network = "network", }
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

/// Whether `text` fits `pattern`, in which `*` stands for any run of characters.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = tail.rsplit_once('*').unwrap_or(("", tail));
    let between = text.strip_prefix(head).and_then(|rest| rest.strip_suffix(last));
    between
        .and_then(|between| {
            middle.split('*').try_fold(between, |rest, piece| Some(rest.split_once(piece)?.1))
        })
        .is_some()
}

/// The same for a command, where a final ` *` also stands for no further words.
pub fn fits_command(pattern: &str, command: &str) -> bool {
    let words = pattern.split_whitespace().collect::<Vec<_>>().join(" ");
    wildcard(&words, command)
        || words.strip_suffix(" *").is_some_and(|alone| wildcard(alone, command))
}
