//! The causes that only the state before an event shows: what set each rule and permission that mattered.

use std::collections::BTreeMap;

use assent_core::gate::{Ruling, judge_again};
use assent_core::model::{
    Config, DecidingRule, Lineage, LoggedEvent, Receipt, Requirement, RiskTier, RuleList,
    SessionStart, Sessions, WholeState,
};
use assent_core::policy::{OwnSettings, effective};
use assent_core::{Error, Layer, Seq, Target};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::describe::{Cause, Description, RestsOn};
use super::origins::Field;

/// The event that put each listed rule in force. It follows the config from the first event.
#[derive(Default, Serialize, Deserialize)]
pub struct RuleOrigins {
    last_changes: BTreeMap<Target, Seq>,
    added: BTreeMap<Target, BTreeMap<RuleList, BTreeMap<String, Seq>>>,
}

impl RuleOrigins {
    pub fn follow(&mut self, config: &Config) {
        for (target, known) in config.targets.iter().filter(|(target, _)| target.layer().is_some())
        {
            if self.last_changes.get(target) == Some(&known.since) {
                continue;
            }
            self.last_changes.insert(target.clone(), known.since);
            let earlier = self.added.remove(target).unwrap_or_default();
            let mut added: BTreeMap<_, BTreeMap<_, _>> = BTreeMap::new();
            for &list in RuleList::ALL {
                let lists = known.own_keys.get(list.key()).into_iter().flatten();
                let items = lists.filter_map(|sourced| sourced.value.as_array()).flatten();
                for text in items.filter_map(|item| item.as_str()) {
                    let since = earlier.get(&list).and_then(|rules| rules.get(text));
                    let since = since.copied().unwrap_or(known.since);
                    added.entry(list).or_default().insert(text.to_owned(), since);
                }
            }
            self.added.insert(target.clone(), added);
        }
    }

    /// The deny rules behind a denial by rule, and behind any other verdict the rules of the other lists.
    fn causes_of(&self, ruling: &Ruling<'_>) -> Vec<Cause> {
        let is_denied_by_rule = ruling.tier == RiskTier::DenyRule;
        let mut causes = Vec::new();
        for rule in ruling.rules_met.iter().sorted().dedup() {
            if (rule.list == RuleList::Deny) == is_denied_by_rule
                && let Some(added) = self.added.get(rule.source)
                && let Some(&since) = added.get(&rule.list).and_then(|rules| rules.get(rule.text))
            {
                let whose = match rule.layer() {
                    Layer::Person => "your".to_owned(),
                    layer => format!("the {layer}'s"),
                };
                let relation = format!("in {whose} file, the rule `{}` was added by", rule.text);
                causes.push(Cause::new(relation, since));
            }
        }
        causes
    }
}

pub fn grounds(
    before: &WholeState,
    rules: &RuleOrigins,
    logged: &LoggedEvent,
    description: &Description<'_>,
) -> Result<Vec<Cause>, Error> {
    let Some(id) = logged.session else { return Ok(Vec::new()) };
    let config = &before.state.config;
    let mut causes = Vec::new();
    match description.rests_on {
        RestsOn::Nothing => {}
        RestsOn::Source(start) => causes.extend(source_of(&before.sessions, start)?),
        RestsOn::Permissions => {
            add_permissions(&mut causes, config, before.sessions.lineage(id)?, &Field::ALL)
        }
        RestsOn::Verdict(receipt) => {
            let lineage = before.sessions.lineage(id)?;
            let ruling = judge_again(config, lineage, receipt);
            causes = rules.causes_of(&ruling);
            add_circumstances(&mut causes, config, lineage, receipt);
            add_permissions(&mut causes, config, lineage, &fields_that_decided(receipt, &ruling));
        }
    }
    Ok(causes)
}

fn source_of(sessions: &Sessions, start: &SessionStart) -> Result<Option<Cause>, Error> {
    let (relation, source) = match (start.fork, start.parent) {
        (Some(fork), _) => ("forked from the session of", fork.source),
        (None, Some(parent)) => ("spawned by the session of", parent),
        (None, None) => return Ok(None),
    };
    Ok(Some(Cause::new(relation, sessions.lineage(source)?.session().started_at)))
}

/// What bore on a verdict beside the rules and the levels.
fn add_circumstances(
    causes: &mut Vec<Cause>,
    config: &Config,
    lineage: Lineage<'_>,
    receipt: &Receipt,
) {
    let settings = OwnSettings::of_session(config, lineage.session());
    if let Some(file) = settings.unreadable_file() {
        causes
            .push(Cause::new(format!("the {}'s file was found broken by", file.layer), file.since));
    }
    for end in lineage.members().filter_map(|member| member.ended_at) {
        causes.push(Cause::new("the session was ended by", end));
    }
    if receipt
        .requirements
        .iter()
        .any(|one| matches!(one, Requirement::Child { depth: Some(_), .. }))
    {
        for depth in settings.sources("subagents.max_depth") {
            causes.push(Cause::new(format!("{} was set by", depth.key), depth.since));
        }
    }
    if let DecidingRule::Remembered(answer) = receipt.rule {
        causes.push(Cause::new("the remembered answer was given by", answer));
    }
    if writes_outside_workspace(receipt) {
        for trusted in settings.sources("permissions.trusted_paths") {
            causes.push(Cause::new("the trusted paths were set by", trusted.since));
        }
    }
}

fn writes_outside_workspace(receipt: &Receipt) -> bool {
    receipt.requirements.iter().any(|requirement| match requirement {
        Requirement::Write(path) => path.forms().any(|form| form.starts_with('/')),
        _ => false,
    })
}

fn add_permissions(
    causes: &mut Vec<Cause>,
    config: &Config,
    lineage: Lineage<'_>,
    fields: &[Field],
) {
    let permissions = effective(config, lineage);
    for field in fields {
        let level = format!("{}={}", field.name(), field.level(&permissions));
        for origin in field.origins(&permissions) {
            causes.push(Cause::new(
                format!("{level} comes from {}, set by", origin.source),
                origin.since,
            ));
        }
    }
    let root = lineage.root();
    if causes.iter().all(|cause| cause.seq != root.mode_since) {
        causes.push(Cause::new(format!("the mode {} was set by", root.mode), root.mode_since));
    }
}

fn fields_that_decided(receipt: &Receipt, ruling: &Ruling<'_>) -> Vec<Field> {
    let by_shell = receipt.requirements.iter().any(Requirement::is_command);
    let mut fields = match ruling.decisive.and_then(|position| receipt.requirements.get(position)) {
        // No level bears on what a rule, a protected path or the session's end has stopped.
        _ if ruling.tier > RiskTier::OutOfBounds => vec![],
        Some(Requirement::Write(_)) if by_shell => vec![Field::Writes, Field::Shell],
        Some(Requirement::Write(_) | Requirement::Mcp(_) | Requirement::UnknownTool(_)) => {
            vec![Field::Writes]
        }
        Some(Requirement::Run { .. }) => vec![Field::Shell],
        Some(Requirement::Network(_)) => vec![Field::Network],
        _ => vec![],
    };
    if receipt.askable.is_some() {
        fields.push(Field::Approvals);
    }
    fields
}
