//! Rules that cannot match anything, and what their writers likely meant.

use std::fmt;

use itertools::Itertools;
use strsim::damerau_levenshtein as distance;

use super::claude::{ClaudeSettings, translate};
use crate::base::{comparable, host_of};
use crate::model::{Rule, RuleList, Subject, with_plain_ending};
use crate::shell::ShellPattern;

/// Other tools' words for the kinds.
const OTHER_WORDS: [(&str, Subject); 5] = [
    ("bash sh zsh cmd command run exec", Subject::Shell),
    ("edit", Subject::Write),
    ("file path", Subject::Read),
    ("web webfetch fetch url domain host net http https", Subject::Network),
    ("task subagent", Subject::Agent),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Mistake {
    pub rule: String,
    /// It completes "the rule ...".
    pub why: String,
    pub likely: Option<String>,
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`, which {}", self.rule, self.why)?;
        match &self.likely {
            Some(likely) => write!(f, "; did you mean `{likely}`?"),
            None => Ok(()),
        }
    }
}

struct Fault {
    why: String,
    likely: Option<String>,
}

fn fault(why: &str, likely: Option<String>) -> Option<Fault> {
    Some(Fault { why: why.to_owned(), likely })
}

/// What is wrong with a rule by itself.
pub fn find_mistake(list: RuleList, text: &str) -> Option<Mistake> {
    let Fault { why, likely } = match Rule::parse(text) {
        None => unreadable(list, text.trim()),
        Some(rule) => misplaced(list, rule).or_else(|| with_kind(rule, in_pattern(list, rule)?)),
    }?;
    Some(Mistake { rule: text.to_owned(), why, likely })
}

/// Makes a whole rule of a likely pattern.
fn with_kind(rule: Rule<'_>, Fault { why, likely }: Fault) -> Option<Fault> {
    let mark = if rule.exempts { "!" } else { "" };
    fault(&why, likely.map(|pattern| format!("{mark}{}:{pattern}", rule.subject)))
}

/// The same for each rule of a list, and each exemption that has nothing to lift.
pub fn mistakes_in(list: RuleList, rules: &[&str]) -> Vec<Mistake> {
    let mut mistakes = Vec::new();
    let mut earlier: Vec<Rule<'_>> = Vec::new();
    for text in rules {
        match (find_mistake(list, text), Rule::parse(text)) {
            (Some(mistake), _) => mistakes.push(mistake),
            (None, Some(rule)) if !rule.exempts => earlier.push(rule),
            (None, Some(rule)) if !earlier.iter().any(|other| rule.can_exempt_from(*other)) => {
                let why = format!(
                    "lifts nothing: put it after a `{}:` rule in the same list, or take it out",
                    rule.subject
                );
                mistakes.push(Mistake { rule: text.to_string(), why, likely: None });
            }
            _ => {}
        }
    }
    mistakes
}

fn unreadable(list: RuleList, text: &str) -> Option<Fault> {
    let (kind, pattern) = text.trim_start_matches('!').split_once(':').unwrap_or(("", text));
    if kind.parse::<Subject>().is_ok() {
        let why = if pattern.trim().is_empty() {
            "has no pattern"
        } else {
            "has a `[` that is not closed"
        };
        return fault(why, None);
    }
    let kinds = Subject::ALL.iter().map(|subject| format!("{subject}:")).join(" ");
    fault(&format!("does not start with a kind ({kinds})"), likely_rule(list, text))
}

fn likely_rule(list: RuleList, text: &str) -> Option<String> {
    if text.starts_with('!') {
        return Some(format!("!{}", likely_rule(list, text.trim_start_matches('!'))?));
    }
    if let Ok(rules) = translate(list, text, ClaudeSettings::Project) {
        return rules.into_iter().next();
    }
    if let Some((kind, pattern)) = text.split_once([':', '('])
        && let Some(subject) = likely_subject(kind)
    {
        let is_url = pattern.starts_with("//");
        let pattern = if is_url { &host_of(text)? } else { pattern.trim_end_matches(')').trim() };
        return Some(format!("{subject}:{pattern}"));
    }
    if !text.contains(' ') && text.contains(['.', '/']) {
        return Some(format!("read:{text}"));
    }
    let ending = if list.restricts() && !text.ends_with('*') { " *" } else { "" };
    Some(format!("shell:{text}{ending}"))
}

fn likely_subject(kind: &str) -> Option<Subject> {
    let kind = comparable(kind);
    let named = OTHER_WORDS.iter().find(|(words, _)| words.split(' ').any(|word| word == kind));
    let is_near = |subject: &Subject| kind.len() > 2 && distance(subject.as_str(), &kind) <= 1;
    named.map(|(_, subject)| *subject).or_else(|| Subject::ALL.iter().copied().find(is_near))
}

/// A rule that its list never looks at.
fn misplaced(list: RuleList, rule: Rule<'_>) -> Option<Fault> {
    if list.restricts() {
        None
    } else if rule.exempts {
        fault("is an exemption, and only `permissions.deny` and `permissions.ask` have those", None)
    } else if rule.subject == Subject::Delete {
        let likely = if list == RuleList::Allow {
            Some(format!("shell:rm -rf {}", rule.pattern))
        } else {
            None
        };
        fault("is of a kind that works only in `permissions.deny` and `permissions.ask`", likely)
    } else if list == RuleList::ReadOnly && rule.subject.is_path() {
        fault("names a path, and this list is of commands, tools and hosts", None)
    } else {
        None
    }
}

/// The likely spelling that it gives is of the pattern alone.
fn in_pattern(list: RuleList, Rule { subject, pattern, .. }: Rule<'_>) -> Option<Fault> {
    if let Some(unmarked) = pattern.strip_prefix('!') {
        return fault(
            &format!("has its `!` after the kind; an exemption is `!{subject}:{unmarked}`"),
            None,
        );
    }
    if let Some(inner) = without_wrapping(pattern, subject) {
        return fault("has its whole pattern in quotes or brackets", Some(inner.to_owned()));
    }
    match subject {
        Subject::Shell => in_command(list, pattern),
        Subject::Read | Subject::Write | Subject::Delete => in_path(pattern),
        Subject::Mcp => in_mcp_name(pattern),
        Subject::Network => in_host(pattern),
        Subject::Tool if pattern.contains([' ', '(']) => {
            fault("has more than a tool's name", pattern.split([' ', '(']).next().map(String::from))
        }
        Subject::Skill | Subject::Agent | Subject::Tool => None,
    }
}

fn without_wrapping(pattern: &str, subject: Subject) -> Option<&str> {
    let mut pairs = [('"', '"'), ('\'', '\''), ('(', ')')].into_iter();
    let inner = pairs.find_map(|(open, close)| pattern.strip_prefix(open)?.strip_suffix(close))?;
    // A program's path may be in quotes, and a folder's name in brackets.
    let is_program = subject == Subject::Shell && inner.contains('/') && !inner.contains(" -");
    let is_folder = subject.is_path() && pattern.starts_with('(');
    if is_program || is_folder || inner.contains(['"', '\'', ')']) { None } else { Some(inner) }
}

fn in_command(list: RuleList, pattern: &str) -> Option<Fault> {
    if pattern.contains('\u{a0}') {
        let likely = pattern.replace('\u{a0}', " ");
        return fault("has a non-breaking space, as text copied from a page may", Some(likely));
    }
    let has_regex_space = pattern.contains(r"\s") && !pattern.contains(['"', '\'']);
    if pattern.starts_with('^') || has_regex_space || pattern.ends_with(".*$") {
        let plain = pattern.replace(r"\s+", " ").replace(r"\s", " ").replace(".*", "*");
        let likely = plain.trim_start_matches('^').trim_end_matches('$').to_owned();
        return fault("is a regular expression, and only `*` is special here", Some(likely));
    }
    let Some(read) = ShellPattern::read(&with_plain_ending(pattern), None) else {
        // Between two wildcards, it may be any piece of a command's text, such as a script.
        if pattern.starts_with('*') && pattern.ends_with('*') {
            return None;
        }
        let why =
            "is no whole command: a piece of a loop or an `if`, or one with `<`, `&` or brackets";
        return fault(why, None);
    };
    let is_more_than_a_command =
        read.commands.len() > 1 || read.has_idle_redirect || !read.writes.is_empty();
    let has_any_program = read.commands.iter().any(|command| command.text.starts_with('*'));
    if list.restricts() && read.has_idle_redirect {
        fault("has a redirect such as `2>&1`, and Assent keeps no trace of those", None)
    } else if !list.restricts() && is_more_than_a_command && has_any_program {
        fault("would allow every program; name each one in a rule of its own", None)
    } else {
        None
    }
}

fn in_path(pattern: &str) -> Option<Fault> {
    if pattern.contains('\\') {
        return fault("has a backslash", Some(pattern.replace('\\', "/")));
    }
    if let Some((start, rest)) = pattern.split_once('{')
        && let Some((choices, end)) = rest.split_once('}')
        && let Some((first, _)) = choices.split_once(',')
    {
        let why = "has braces; give each name a rule of its own";
        return fault(why, Some(format!("{start}{first}{end}")));
    }
    if let Some((first, _)) = pattern.split_once(", ") {
        return fault("lists several paths; give each a rule of its own", Some(first.to_owned()));
    }
    if let Some(path) = pattern.strip_suffix(":*") {
        return fault("ends with `:*`, which is for commands", Some(path.to_owned()));
    }
    let (first, rest) = pattern.split_once('/')?;
    if first.starts_with('$') && !["$HOME", "${HOME}"].contains(&first) {
        return fault(
            "starts with a variable, and only `$HOME` and `~` are known",
            Some(rest.to_owned()),
        );
    }
    None
}

fn in_mcp_name(pattern: &str) -> Option<Fault> {
    let name = pattern.strip_prefix("mcp__").unwrap_or(pattern);
    let has_other_separator = !name.contains('/') && name.contains("__");
    if name != pattern || has_other_separator {
        return fault(
            "is spelled as a host's name for the tool",
            Some(name.replacen("__", "/", 1)),
        );
    }
    if let Some(server) = name.strip_suffix(":*").or(name.strip_suffix('/')) {
        return fault("is not `SERVER` or `SERVER/TOOL`", Some(server.to_owned()));
    }
    if name.starts_with('/') {
        return fault("names no server", Some(format!("*{name}")));
    }
    None
}

fn in_host(pattern: &str) -> Option<Fault> {
    if let Some(domain) = pattern.strip_prefix('.') {
        return fault("starts with a dot", Some(format!("*.{domain}")));
    }
    let is_address = pattern.matches(':').count() > 1 && !pattern.contains('/');
    if is_address || !pattern.contains([':', '/', ' ']) {
        return None;
    }
    let rest = pattern.split_once("://").map_or(pattern, |(_, rest)| rest);
    let host = rest.trim_start_matches("domain:").split([':', '/', ' ']).next();
    fault("has more than a host's name", host.map(String::from))
}
