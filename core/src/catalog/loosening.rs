//! Whether a change loosens. Whatever cannot be ordered does.

use std::collections::BTreeMap;

use serde_json::Value;

use super::entry::{Entry, Loosens};
use super::{Catalog, KeyMatch};
use crate::base::Class;
use crate::model::{Values, find_profile};
use crate::rules::{lifts_a_rule, stricter_list};

pub(super) const UNSET: &str = "(unset)";

/// The target's other keys, before and after the change.
#[derive(Clone, Copy)]
pub struct ChangeContext<'a> {
    pub catalog: &'a Catalog,
    pub before: &'a Values,
    pub after: &'a Values,
}

/// Whether Assent's own keys loosen when another program's key stops implying `old` and implies `new`.
pub fn implications_loosen(old: &BTreeMap<String, Value>, new: &BTreeMap<String, Value>) -> bool {
    let Ok(own) = Catalog::own() else { return !old.is_empty() };
    let no_values = Values::new();
    let context = ChangeContext { catalog: &own, before: &no_values, after: &no_values };
    old.iter().any(|(key, value)| {
        let found = key.parse().ok().and_then(|key| own.find(&key));
        found.is_some_and(|found| found.loosens(Some(value), new.get(key), context))
    })
}

impl KeyMatch<'_> {
    pub fn class_of(
        &self,
        old: Option<&Value>,
        new: Option<&Value>,
        context: ChangeContext<'_>,
    ) -> Class {
        let implies =
            |value: Option<&Value>| value.map(|value| self.implies(value)).unwrap_or_default();
        if self.entry.class > Class::Elevating {
            self.entry.class
        } else if self.loosens(old, new, context)
            || implications_loosen(&implies(old), &implies(new))
        {
            Class::Elevating
        } else {
            Class::Ordinary
        }
    }

    /// True if the key's own value loosens, in use or not, or if what takes effect does.
    pub fn loosens(
        &self,
        old: Option<&Value>,
        new: Option<&Value>,
        context: ChangeContext<'_>,
    ) -> bool {
        if old == new {
            return false;
        }
        // What an unset key amounts to: by the defaults alone, as the other keys stand, and by what it overrides.
        let mut meanings_of_unset = vec![
            self.entry.when_unset(context.catalog, &Values::new()),
            self.entry.when_unset(context.catalog, context.before),
        ];
        if let Some(inherited) = self.overridden.as_ref().and_then(|top| context.before.get(top)) {
            meanings_of_unset.push(Some(inherited.clone()));
        }
        meanings_of_unset
            .iter()
            .any(|unset| self.entry.raises(old.or(unset.as_ref()), new.or(unset.as_ref()), context))
    }

    /// The value to keep in force when an edit from `old` to `new` loosens: of a list, its tightening half.
    pub fn stricter(&self, old: Option<&Value>, new: Option<&Value>) -> Option<Value> {
        let list = |value: Option<&Value>| self.entry.items(value.or(self.entry.default.as_ref()));
        let (Some(was), Some(now)) = (list(old), list(new)) else { return old.cloned() };
        let kept: Vec<Value> = match self.entry.loosens {
            Some(Loosens::Add) => was.iter().filter(|item| now.contains(item)).cloned().collect(),
            Some(Loosens::Remove) if self.entry.list.is_some() => stricter_list(&was, &now),
            Some(Loosens::Remove) => {
                was.iter().chain(now.iter().filter(|item| !was.contains(item))).cloned().collect()
            }
            _ => return old.cloned(),
        };
        if kept == was { old.cloned() } else { Some(kept.into()) }
    }
}

impl Entry {
    fn when_unset(&self, catalog: &Catalog, others: &Values) -> Option<Value> {
        let followed = || {
            let follows = self.follows.as_ref()?;
            let other = catalog.find(&follows.key)?.entry;
            let value = other.understood(others.get(&follows.key).or(other.default.as_ref())?)?;
            follows.values.get(value.as_str()?).cloned()
        };
        followed().or_else(|| self.default.clone())
    }

    fn raises(&self, old: Option<&Value>, new: Option<&Value>, context: ChangeContext<'_>) -> bool {
        let Some(direction) = self.loosens else { return false };
        if old == new {
            return false;
        }
        // Nothing is tighter than the tightest value, even where the old one cannot be placed.
        let is_tightest =
            || direction == Loosens::Up && !self.order.is_empty() && self.rank(new) == Some(0.0);
        self.moves(direction, old, new, context).unwrap_or_else(|| !is_tightest())
    }

    /// Whether a change goes in that direction. `None` if the two values cannot be compared.
    fn moves(
        &self,
        direction: Loosens,
        old: Option<&Value>,
        new: Option<&Value>,
        context: ChangeContext<'_>,
    ) -> Option<bool> {
        match direction {
            Loosens::Up => Some(self.rank(new)? > self.rank(old)?),
            Loosens::Down => Some(self.rank(new)? < self.rank(old)?),
            Loosens::Add => Some(!only_in(&self.items(new)?, &self.items(old)?).is_empty()),
            Loosens::Remove if self.list.is_some() => {
                Some(lifts_a_rule(&self.items(old)?, &self.items(new)?))
            }
            Loosens::Remove => Some(!only_in(&self.items(old)?, &self.items(new)?).is_empty()),
            Loosens::Ranked => self.weakens(&self.items(old)?, &self.items(new)?),
            Loosens::Profile => {
                let old = find_profile(context.before, old?.as_str()?)?;
                Some(find_profile(context.after, new?.as_str()?)?.exceeds(&old))
            }
            Loosens::Any => None,
        }
    }

    /// A value's place in `order`, or without an order the number that it is.
    fn rank(&self, value: Option<&Value>) -> Option<f64> {
        let value = match value {
            Some(value) => self.understood(value)?,
            None => UNSET.into(),
        };
        if self.order.is_empty() {
            return value.as_f64();
        }
        self.place_in_order(&value).map(|at| at as f64)
    }

    pub(super) fn place_in_order(&self, value: &Value) -> Option<usize> {
        self.order.iter().position(|step| match step {
            Value::Array(tie) => tie.contains(value),
            _ => step == value,
        })
    }

    fn items(&self, value: Option<&Value>) -> Option<Vec<Value>> {
        if !self.is_list() {
            return None;
        }
        match value {
            Some(value) => self.understood(value)?.as_array().cloned(),
            None => Some(Vec::new()),
        }
    }

    /// For tables that a field ranks: whether one that grants is added, or one that restricts is lost.
    fn weakens(&self, old: &[Value], new: &[Value]) -> Option<bool> {
        let (name, field) = self.fields.iter().find(|(_, field)| !field.values.is_empty())?;
        let rank_and_rest = |table: &Value| {
            let mut rest = table.as_object()?.clone();
            let word = rest.remove(name).or_else(|| field.default.as_deref().map(Value::from))?;
            Some((field.values.iter().position(|value| word == **value)?, rest))
        };
        // Only what differs needs a rank, so a table that this catalog does not understand may stay.
        let dropped: Vec<_> =
            only_in(old, new).into_iter().map(rank_and_rest).collect::<Option<_>>()?;
        let added: Vec<_> =
            only_in(new, old).into_iter().map(rank_and_rest).collect::<Option<_>>()?;

        let granting = field.values.len() - 1;
        let adds_grant = added.iter().any(|(rank, _)| *rank == granting);
        let loses_restriction = dropped.iter().any(|(rank, rest)| {
            let is_replaced = added.iter().any(|(tighter, same)| tighter <= rank && same == rest);
            *rank < granting && !is_replaced
        });
        Some(adds_grant || loses_restriction)
    }
}

fn only_in<'a>(these: &'a [Value], those: &[Value]) -> Vec<&'a Value> {
    these.iter().filter(|item| !those.contains(item)).collect()
}
