//! Whether the meaning of a rule's pattern fits that of a command.

use super::meaning::{Meaning, PlainOperand};
use crate::base::fits_wildcard;

/// How a rule is compared with an action. In doubt, either way stops more.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// For a deny or ask rule: a command may have more flags and more paths than the rule.
    Wide,
    /// For a rule that lets something through, an exemption too: it may have only what the rule has.
    Strict,
}

impl Meaning {
    /// Whether this, as a pattern, fits a command, or widely the command that that one runs.
    pub fn fits(&self, command: &Self, comparison: Comparison) -> bool {
        self.fits_exactly_this(command, comparison)
            || command
                .inner
                .as_ref()
                .is_some_and(|inner| comparison == Comparison::Wide && self.fits(inner, comparison))
    }

    fn fits_exactly_this(&self, command: &Self, comparison: Comparison) -> bool {
        let has_variable =
            |wanted: &String| command.variables.iter().any(|own| fits_wildcard(wanted, own));
        let has_flag = |wanted: &String| command.flags.iter().any(|own| fits_wildcard(wanted, own));
        let takes_other_flags = comparison == Comparison::Wide || self.ends_with_star;
        self.variables.iter().all(has_variable)
            && self.program_fits(command, comparison)
            && self.flags.iter().all(has_flag)
            && (takes_other_flags || command.flags.is_subset(&self.flags))
            && self.inner_fits(command, comparison)
            && self.operands_fit(command, comparison)
    }

    /// A program's folder makes no difference, unless the pattern is for all that are in one: `scripts/*`.
    /// Widely, `mkfs` is `mkfs.ext4` too, and `prisma` is `prisma@5`.
    fn program_fits(&self, command: &Self, comparison: Comparison) -> bool {
        if self.path.contains('/') && self.program().contains('*') {
            return fits_wildcard(&self.path, &command.path);
        }
        let stem = command.program().split(['.', '@']).next().unwrap_or_default();
        self.path.is_empty()
            || fits_wildcard(self.program(), command.program())
            || comparison == Comparison::Wide && self.program() == stem
    }

    fn inner_fits(&self, command: &Self, comparison: Comparison) -> bool {
        match (&self.inner, &command.inner) {
            (Some(pattern), Some(inner)) => pattern.fits(inner, comparison),
            (Some(pattern), None) => pattern.fits(&Self::default(), comparison),
            (None, Some(_)) => self.takes_more_operands(comparison),
            (None, None) => true,
        }
    }

    /// `rm -rf` is meant of whatever follows it, and `rm -rf /` of `rm -rf / a` too.
    fn takes_more_operands(&self, comparison: Comparison) -> bool {
        let names_a_path = self.operands.iter().any(|pattern| may_stand_anywhere(&pattern.text));
        self.ends_with_star
            || comparison == Comparison::Wide && (self.ends_with_flag || names_a_path)
    }

    /// A flag's value is compared with that flag's, wherever it stands. The rest are compared in order.
    fn operands_fit(&self, command: &Self, comparison: Comparison) -> bool {
        let mut given: Vec<_> = command.operands.iter().collect();
        let mut in_order = Vec::new();
        for pattern in &self.operands {
            let follows_same_flag = |operand: &&PlainOperand| {
                operand.flag() == pattern.flag() && fits_wildcard(&pattern.text, &operand.text)
            };
            let same_value = given.iter().position(follows_same_flag);
            match (same_value, pattern.is_surely_value()) {
                (Some(at), true) => _ = given.remove(at),
                (Some(at), false) if pattern.flag().is_some() && pattern.text != "*" => {
                    _ = given.remove(at)
                }
                (None, true) if pattern.text != "*" => return false,
                _ => in_order.push(pattern.text.as_str()),
            }
        }
        if self.takes_more_operands(comparison) {
            in_order.push("*");
        }
        fit_in_order(&in_order, &given, comparison)
    }
}

/// Follows every way in which the patterns can take up the operands, one pattern after another.
///
/// ```text
/// operands          a (after -n)   delete   pod
/// next may be at    0                                  at the start
///                                           2          after `delete`, which passed over `a`
///                                           2     3    after `*`; 3 is the end, so they fit
/// ```
fn fit_in_order(patterns: &[&str], operands: &[&PlainOperand], comparison: Comparison) -> bool {
    let mut starts = vec![0];
    for &pattern in patterns {
        let Some(&first) = starts.first() else { return false };
        if pattern == "*" {
            starts = (first..=operands.len()).collect();
            continue;
        }
        let is_anywhere = comparison == Comparison::Wide && may_stand_anywhere(pattern);
        let mut next_starts = Vec::new();
        let mut is_reached = false;
        for (at, operand) in operands.iter().enumerate().skip(first) {
            is_reached |= starts.binary_search(&at).is_ok();
            let is_candidate = is_reached && (is_anywhere || !operand.is_surely_value());
            if is_candidate && fits_wildcard(pattern, &operand.text) {
                next_starts.push(at + 1);
            }
            is_reached &= is_anywhere || may_be_passed_over(operand, comparison);
        }
        starts = next_starts;
    }
    starts.last().is_some_and(|&last| operands[last..].iter().all(|rest| rest.is_surely_value()))
}

/// A flag's value is no operand. Widely, neither is a word that may be one.
fn may_be_passed_over(operand: &PlainOperand, comparison: Comparison) -> bool {
    operand.is_surely_value() || comparison == Comparison::Wide && operand.flag().is_some()
}

/// A path or a phrase, unlike a subcommand, has no fixed place among the operands.
fn may_stand_anywhere(pattern: &str) -> bool {
    pattern != "*" && (pattern.contains(['/', ' ']) || pattern.starts_with(['.', '~', '*']))
}
