//! Telling the hooks and the server that an install wrote from everyone else's.

use serde_json::{Value, json};

use super::HOOKS;
use crate::base::Target;

/// For a host that does not tell a hook its event, the hook's own command sets this.
pub const EVENT_VARIABLE: &str = "ASSENT_HOOK_EVENT";

/// What the command of one of Assent's hooks names.
pub struct HookCommand {
    pub binary: String,
    /// An administrator's entry names none, so that each user has their own.
    pub home: Option<String>,
}

impl HookCommand {
    /// `None` unless the hook is one that Assent wrote for this host, for whichever binary and home.
    fn of(hook: &Value, host: &Target) -> Option<Self> {
        let command = hook["command"].as_str()?;
        let words = match hook["args"].as_array() {
            Some(rest) => {
                let rest = rest.iter().filter_map(Value::as_str);
                [command].into_iter().chain(rest).map(String::from).collect()
            }
            None => shlex::split(command)?,
        };
        // After `||` comes what turns a crash into a refusal.
        let words: Vec<_> = words
            .iter()
            .map(String::as_str)
            .skip_while(|word| word.starts_with(EVENT_VARIABLE))
            .take_while(|word| *word != "||")
            .collect();
        match words[..] {
            [binary, "--home", home, "hook", name] if name == host.as_str() => {
                Some(Self { binary: binary.into(), home: Some(home.into()) })
            }
            [binary, "hook", name] if name == host.as_str() && binary.ends_with("assent") => {
                Some(Self { binary: binary.into(), home: None })
            }
            _ => None,
        }
    }

    /// That of the first such hook at any depth. In a plugin's text, it is written as JSON too.
    pub fn first_in(value: &Value, host: &Target) -> Option<Self> {
        let within = |inner: &Value| Self::first_in(inner, host);
        match value {
            Value::Object(fields) => {
                Self::of(value, host).or_else(|| fields.values().find_map(within))
            }
            Value::Array(items) => items.iter().find_map(within),
            Value::String(text) => text.match_indices('{').find_map(|(at, _)| {
                let mut values = serde_json::Deserializer::from_str(&text[at..]).into_iter();
                Self::of(&values.next()?.ok()?, host)
            }),
            _ => None,
        }
    }
}

/// Whether the `command` and `args` of an MCP server's entry start Assent's.
pub fn is_own_server(fields: &Value) -> bool {
    let words = fields["args"].as_array().map(Vec::as_slice).unwrap_or_default();
    let is_assent = fields["command"].as_str().is_some_and(|binary| binary.ends_with("assent"));
    words.contains(&"mcp".into()) && (is_assent || words[0] == "--home")
}

/// Whether an install wrote a hook.
pub fn is_installed(hook: &Value, host: &Target) -> bool {
    HookCommand::of(hook, host).is_some_and(|command| command.home.is_some())
}

/// A list, parted into what is Assent's and what is not.
pub(super) struct Parted {
    pub(super) own: Option<Value>,
    pub(super) others: Vec<Value>,
    /// Where among the others Assent's goes, so that none of them moves.
    pub(super) place: usize,
}

/// For an event's groups of hooks. `own` is the first group that has one of Assent's, with only those.
pub(super) fn part_groups(groups: &[Value], host: &Target) -> Parted {
    let (mut first_own, mut place) = (None, None);
    let mut other_groups = Vec::new();
    for group in groups {
        let hooks = group[HOOKS].as_array().into_iter().flatten();
        let (own, others): (Vec<_>, Vec<_>) = hooks.partition(|hook| is_installed(hook, host));
        if own.is_empty() {
            other_groups.push(group.clone());
            continue;
        }
        let with_hooks = |hooks: &[&Value]| {
            let mut group = group.clone();
            group[HOOKS] = json!(hooks);
            group
        };
        first_own.get_or_insert_with(|| with_hooks(&own));
        if others.is_empty() {
            place.get_or_insert(other_groups.len());
        } else {
            other_groups.push(with_hooks(&others));
        }
    }
    Parted { own: first_own, place: place.unwrap_or(other_groups.len()), others: other_groups }
}

/// For one list of the hooks of every event. `own` is a list too.
pub(super) fn part_list(hooks: &[Value], host: &Target) -> Parted {
    let (own, others): (Vec<_>, Vec<_>) =
        hooks.iter().cloned().partition(|hook| is_installed(hook, host));
    let own = if own.is_empty() { None } else { Some(own.into()) };
    Parted { own, place: others.len(), others }
}
