//! Whether a change loosens. Whatever cannot be ordered does.

use std::collections::BTreeMap;

use serde_json::Value;

use super::entry::{Entry, Loosens};
use super::{Catalog, Match};
use crate::Class;
use crate::config::{Values, find_profile};

pub(super) const UNSET: &str = "(unset)";

/// The target's other keys, before and after the change.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub catalog: &'a Catalog,
    pub before: &'a Values,
    pub after: &'a Values,
}

/// Whether Assent's own keys loosen when another program's key stops implying `old` and implies `new`.
pub fn implications_loosen(old: &BTreeMap<String, Value>, new: &BTreeMap<String, Value>) -> bool {
    old.iter().any(|(key, value)| {
        let (Ok(own), none) = (Catalog::own(), Values::new()) else { return true };
        let context = Context { catalog: &own, before: &none, after: &none };
        key.parse()
            .ok()
            .and_then(|key| own.find(&key))
            .is_some_and(|found| found.loosens(Some(value), new.get(key), context))
    })
}

impl Match<'_> {
    pub fn class_of(
        &self,
        old: Option<&Value>,
        new: Option<&Value>,
        context: Context<'_>,
    ) -> Class {
        let implies =
            |value: Option<&Value>| value.map(|value| self.implies(value)).unwrap_or_default();
        match self.entry.class {
            class if class > Class::Elevating => class,
            _ if self.loosens(old, new, context)
                || implications_loosen(&implies(old), &implies(new)) =>
            {
                Class::Elevating
            }
            _ => Class::Ordinary,
        }
    }

    /// True if the key's own value loosens, in use or not, or if what takes effect does.
    pub fn loosens(&self, old: Option<&Value>, new: Option<&Value>, context: Context<'_>) -> bool {
        let entry = self.entry;
        let inherited = self.overridden.as_ref().and_then(|top| context.before.get(top));
        // What an unset key amounts to: by the defaults alone, and as the other keys stand.
        let unset = [
            Some(entry.when_unset(context.catalog, &Values::new())),
            Some(entry.when_unset(context.catalog, context.before)),
            inherited.map(|top| Some(top.clone())),
        ];
        old != new
            && unset
                .iter()
                .flatten()
                .any(|unset| entry.raises(old.or(unset.as_ref()), new.or(unset.as_ref()), context))
    }

    /// The value to keep in force when an edit from `old` to `new` loosens: of a list, its tightening half.
    pub fn stricter(&self, old: Option<&Value>, new: Option<&Value>) -> Option<Value> {
        let list = |value: Option<&Value>| self.entry.items(value.or(self.entry.default.as_ref()));
        let (Some(was), Some(now)) = (list(old), list(new)) else { return old.cloned() };
        let kept: Vec<Value> = match self.entry.loosens {
            Some(Loosens::Add) => was.iter().filter(|item| now.contains(item)).cloned().collect(),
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

    fn raises(&self, old: Option<&Value>, new: Option<&Value>, context: Context<'_>) -> bool {
        let ranks = || self.rank(old).zip(self.rank(new));
        let lists = || self.items(old).zip(self.items(new));
        let profile = |values, name: Option<&Value>| find_profile(values, name?.as_str()?);
        let raised = match self.loosens {
            None => Some(false),
            Some(_) if old == new => Some(false),
            Some(Loosens::Up) => ranks().map(|(old, new)| new > old),
            Some(Loosens::Down) => ranks().map(|(old, new)| new < old),
            Some(Loosens::Add) => {
                lists().map(|(old, new)| new.iter().any(|item| !old.contains(item)))
            }
            Some(Loosens::Remove) => {
                lists().map(|(old, new)| old.iter().any(|item| !new.contains(item)))
            }
            Some(Loosens::Ranked) => lists().and_then(|(old, new)| self.weakens(&old, &new)),
            Some(Loosens::Profile) => profile(context.before, old)
                .zip(profile(context.after, new))
                .map(|(old, new)| new.exceeds(&old)),
            Some(Loosens::Any) => None,
        };
        // Nothing is tighter than the tightest value, even where the old one cannot be placed.
        raised.unwrap_or_else(|| {
            !(self.loosens == Some(Loosens::Up)
                && !self.order.is_empty()
                && self.rank(new) == Some(0.0))
        })
    }

    fn rank(&self, value: Option<&Value>) -> Option<f64> {
        let value = value.map_or(Some(UNSET.into()), |value| self.understood(value))?;
        let holds =
            |step: &Value| step.as_array().map_or(*step == value, |tie| tie.contains(&value));
        if self.order.is_empty() {
            value.as_f64()
        } else {
            self.order.iter().position(holds).map(|at| at as f64)
        }
    }

    fn items(&self, value: Option<&Value>) -> Option<Vec<Value>> {
        let items =
            value.map_or(Some(Vec::new()), |value| self.understood(value)?.as_array().cloned());
        items.filter(|_| self.is_list())
    }

    fn weakens(&self, old: &[Value], new: &[Value]) -> Option<bool> {
        let (name, field) = self.fields.iter().find(|(_, field)| !field.values.is_empty())?;
        let split = |table: &Value| {
            let mut rest = table.as_object()?.clone();
            let word = rest.remove(name).or_else(|| field.default.as_deref().map(Value::from))?;
            Some((field.values.iter().position(|value| word == **value)?, rest))
        };
        // Only what differs needs a rank, so a table that this catalog does not understand may stay.
        let only = |these: &[Value], those: &[Value]| {
            these
                .iter()
                .filter(|table| !those.contains(table))
                .map(split)
                .collect::<Option<Vec<_>>>()
        };
        let (dropped, added, grants) = (only(old, new)?, only(new, old)?, field.values.len() - 1);
        let replaced = |(rank, rest): &(usize, _)| {
            added.iter().any(|(tighter, same)| tighter <= rank && same == rest)
        };
        Some(
            added.iter().any(|(rank, _)| *rank == grants)
                || dropped.iter().any(|table| table.0 < grants && !replaced(table)),
        )
    }
}
