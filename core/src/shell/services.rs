//! `data/services.toml`: the programs that talk to a service, and which of their uses only read it.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use super::CommandEffect;
use super::arguments::Arguments;
use super::table::{Entry, TABLE, Words};
use super::walker::Walker;
use super::word::Word;
use crate::base::host_of;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Service {
    /// Empty where its settings decide. With none, the service is on this machine.
    host: Option<String>,
    /// Of these, `only` and `values` may come before the subcommand. One of `runs` is never a read.
    flags: Entry,
    /// The subcommands that only read the service, written `pr:view`.
    reading: Words,
    /// Those that only read this machine.
    local: Words,
    /// Those that evidently change something.
    sending: Words,
    /// Operands that make a reading subcommand print a credential or change something.
    not_with: Words,
}

const SOURCE: &str = include_str!(concat!(env!("OUT_DIR"), "/services.json"));

/// Were it unreadable, none of these would be read-only. A test holds it to be readable.
static SERVICES: LazyLock<BTreeMap<String, Service>> =
    LazyLock::new(|| serde_json::from_str(SOURCE).unwrap_or_default());

/// These give an `api` call a body, and so make it a POST unless it says otherwise.
const BODY_FLAGS: [&str; 6] = ["-f", "-F", "--field", "--raw-field", "--form", "--input"];
const METHOD_FLAGS: [&str; 3] = ["-X", "--method", "--request"];

impl Walker<'_> {
    /// `None` unless the command is known to read a service or to change it.
    pub(super) fn service(&mut self, name: &str, arguments: &[Word]) -> Option<CommandEffect> {
        if !TABLE.services.has(name) {
            return None;
        }
        let service = SERVICES.get(name)?;
        let given = Arguments::all(&service.flags, arguments);
        if service.local.starts(&given.operands) && service.is_plain_read(arguments, &given) {
            return Some(if given.uncertain {
                CommandEffect::Unknown
            } else {
                CommandEffect::ReadOnly
            });
        }
        let is_api_call = given.operands.first().is_some_and(|word| word.is("api"));
        let effect = if service.sending.starts(&given.operands) || is_api_call && sends(&given) {
            CommandEffect::Sends
        } else if service.reading.starts(&given.operands)
            && service.is_plain_read(arguments, &given)
        {
            CommandEffect::ReadsService
        } else {
            return None;
        };
        self.found.hosts.extend(service.host.clone());
        Some(effect)
    }
}

impl Service {
    fn is_plain_read(&self, arguments: &[Word], given: &Arguments) -> bool {
        let is_api_call = given.operands.first().is_some_and(|word| word.is("api"));
        let may_gain_flag = given.uncertain && (is_api_call || !self.flags.takes_anything);
        !may_gain_flag
            && !given.any(&self.flags.runs)
            && !given.operands.iter().any(|word| self.not_with.matches(&word.text.to_lowercase()))
            && self.subcommand_is_sure(arguments)
            && !self.names_another_host(given)
    }

    /// The word after a flag that is not known may be its value, and so no subcommand.
    fn subcommand_is_sure(&self, arguments: &[Word]) -> bool {
        let mut rest = arguments;
        let mut subcommands = Vec::new();
        while !self.reading.starts(&subcommands) && !self.local.starts(&subcommands) {
            let before = Arguments::up_to_first_operand(&self.flags, rest);
            let Some(next) = rest.get(before.end) else { return false };
            if !before.all_listed(&self.flags) {
                return false;
            }
            subcommands.push(next.clone());
            rest = &rest[before.end + 1..];
        }
        true
    }

    /// By a URL, or as `HOST/OWNER/NAME`.
    fn names_another_host(&self, given: &Arguments) -> bool {
        let Some(own) = &self.host else { return false };
        let is_other = |text: &str| {
            let host = host_of(text.rsplit('@').next().unwrap_or(text)).unwrap_or_default();
            host != *own && host.strip_prefix("api.") != Some(own)
        };
        let repositories = given.values_of(&["-R", "--repo"]);
        let mut words = given.operands.iter().chain(&repositories);
        !own.is_empty() && words.any(|word| starts_with_host(&word.text) && is_other(&word.text))
    }
}

/// As `https://HOST/…`, `git@HOST:a/b` and `HOST/a/b` do, but not `@scope/package` or `repo:a/b`.
fn starts_with_host(text: &str) -> bool {
    let Some((first, rest)) = text.split_once('/') else { return false };
    let is_for_ssh = first.split_once('@').is_some_and(|(_, host)| host.contains(':'));
    let is_before_owner = first.trim_start_matches('.').contains(['.', ':']) && rest.contains('/');
    !first.contains(' ') && (first.ends_with(':') || is_for_ssh || is_before_owner)
}

/// Whether an `api` call is other than a GET or a GraphQL query.
fn sends(given: &Arguments) -> bool {
    let headers = given.values_of(&["-H", "--header"]);
    if headers.iter().any(|header| header.text.to_lowercase().contains("method")) {
        return true;
    }
    let fields = given.values_of(&BODY_FLAGS);
    if given.operands.get(1).is_some_and(|word| word.is("graphql")) {
        return given.has(&["--input"]) || fields.iter().any(may_hold_mutation);
    }
    match names_sending_method(given) {
        Some(sends) => sends,
        None => !fields.is_empty(),
    }
}

/// `None` if the command names no HTTP method.
pub(super) fn names_sending_method(given: &Arguments) -> Option<bool> {
    let method = given.values_of(&METHOD_FLAGS).pop()?;
    Some(!["GET", "HEAD"].contains(&method.text.to_uppercase().as_str()))
}

fn may_hold_mutation(field: &Word) -> bool {
    let is_query = field.text.starts_with("query=") || !field.text.contains('=');
    is_query && (!field.known || field.text.contains("mutation") || field.text.contains("=@"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_services_are_readable_and_are_those_that_the_table_names() {
        let services: BTreeMap<String, Service> = serde_json::from_str(SOURCE).unwrap();
        assert!(services.keys().eq(TABLE.services.iter()));
    }
}
