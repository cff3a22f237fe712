//! Which changes of a deny or ask list loosen it. An exemption lifts only the rules before it:
//!
//! ```text
//! [A]  →  [A, !x]       loosens: A no longer holds for x
//! [A]  →  [B, !x, A]    does not: only B, which is new, has the exemption
//! ```

use serde_json::Value;

use crate::model::Rule;

fn rule_of(item: &Value) -> Option<Rule<'_>> {
    Rule::parse(item.as_str()?)
}

fn is_exemption(item: &Value) -> bool {
    rule_of(item).is_some_and(|rule| rule.exempts)
}

/// The exemptions that lift a rule. `None` if the list does not hold the rule.
fn exemptions_of<'a>(item: &Value, list: &'a [Value]) -> Option<Vec<&'a Value>> {
    let later = &list[list.iter().rposition(|other| other == item)?..];
    let lifts = |other: &&Value| {
        rule_of(other).zip(rule_of(item)).is_some_and(|(other, rule)| other.can_exempt_from(rule))
    };
    Some(later.iter().filter(lifts).collect())
}

/// Whether a rule of `old` is gone from `new`, or has an exemption there that it did not have.
pub(crate) fn lifts_a_rule(old: &[Value], new: &[Value]) -> bool {
    old.iter().filter(|item| !is_exemption(item)).any(|item| {
        let had = exemptions_of(item, old).unwrap_or_default();
        exemptions_of(item, new).is_none_or(|has| has.iter().any(|one| !had.contains(one)))
    })
}

/// The rules of both lists, with only the exemptions that both have.
pub(crate) fn stricter_list(old: &[Value], new: &[Value]) -> Vec<Value> {
    let kept = old.iter().filter(|item| !is_exemption(item) || new.contains(item));
    let added = new.iter().filter(|item| !is_exemption(item) && !old.contains(item));
    kept.chain(added).cloned().collect()
}
