//! Walking the parser's tree: every command in it counts, whether or not it would be reached.

use brush_parser::ast::{
    AndOr, AndOrList, BinaryPredicate, CaseClauseCommand, Command, CompoundCommand, CompoundList,
    ExtendedTestExpr, IfClauseCommand, Pipeline, UnaryPredicate,
};

use super::walker::Walker;
use super::{CommandEffect, Touch};

impl Walker<'_> {
    pub(super) fn list(&mut self, list: &CompoundList) {
        for item in &list.0 {
            self.chain(&item.0);
        }
    }

    /// Only `cd x && y` is sure to run `y` in `x`. Anywhere else the `cd` may have failed or been skipped.
    fn chain(&mut self, chain: &AndOrList) {
        let mut earlier = self.folders.clone();
        self.pipeline(&chain.first);
        let mut after_or = false;
        for link in &chain.additional {
            let (AndOr::And(pipeline) | AndOr::Or(pipeline)) = link;
            earlier.extend(self.folders.clone());
            after_or |= matches!(link, AndOr::Or(_));
            if after_or {
                self.may_be_in(earlier.clone());
            }
            self.pipeline(pipeline);
        }
        self.may_be_in(earlier);
    }

    fn pipeline(&mut self, pipeline: &Pipeline) {
        for (position, command) in pipeline.seq.iter().enumerate() {
            let before = self.folders.clone();
            self.command(command, position > 0);
            if pipeline.bang || pipeline.seq.len() > 1 {
                self.may_be_in(before);
            }
        }
    }

    fn command(&mut self, command: &Command, piped: bool) {
        match command {
            Command::Simple(simple) => self.simple(simple, piped),
            Command::Compound(compound, redirects) => {
                self.redirects_alone(redirects.as_ref());
                self.compound(compound);
            }
            Command::ExtendedTest(test, redirects) => {
                self.redirects_alone(redirects.as_ref());
                self.test(&test.expr);
            }
            // A function can take the name of a read-only command.
            Command::Function(function) => {
                self.part(&format!("{}()", function.fname.value), None, CommandEffect::Opaque);
                self.redirects_alone(function.body.1.as_ref());
                self.repeated(|walker| walker.compound(&function.body.0));
            }
        }
    }

    fn compound(&mut self, compound: &CompoundCommand) {
        match compound {
            CompoundCommand::BraceGroup(group) => self.list(&group.list),
            CompoundCommand::Subshell(subshell) => self.subshell(&subshell.list),
            CompoundCommand::Arithmetic(arithmetic) => self.arithmetic(&arithmetic.expr.value),
            CompoundCommand::ArithmeticForClause(clause) => {
                let sums = [&clause.initializer, &clause.condition, &clause.updater];
                for sum in sums.into_iter().flatten() {
                    self.arithmetic(&sum.value);
                }
                self.repeated(|walker| walker.list(&clause.body.list));
            }
            CompoundCommand::ForClause(clause) => {
                self.assign(&clause.variable_name);
                for value in clause.values.iter().flatten() {
                    self.mention(&value.value);
                }
                self.repeated(|walker| walker.list(&clause.body.list));
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => {
                self.repeated(|walker| {
                    walker.list(&clause.0);
                    walker.list(&clause.1.list);
                });
            }
            CompoundCommand::IfClause(clause) => self.if_clause(clause),
            CompoundCommand::CaseClause(clause) => self.case_clause(clause),
            CompoundCommand::Coprocess(coprocess) => {
                self.part("coproc", None, CommandEffect::Opaque);
                self.command(&coprocess.body, true);
            }
        }
    }

    fn if_clause(&mut self, clause: &IfClauseCommand) {
        self.list(&clause.condition);
        self.list(&clause.then);
        for branch in clause.elses.iter().flatten() {
            if let Some(condition) = &branch.condition {
                self.list(condition);
            }
            self.list(&branch.body);
        }
    }

    fn case_clause(&mut self, clause: &CaseClauseCommand) {
        self.expand(&clause.value.value);
        for case in &clause.cases {
            for pattern in &case.patterns {
                self.expand(&pattern.value);
            }
            if let Some(list) = &case.cmd {
                self.list(list);
            }
        }
    }

    pub(super) fn subshell(&mut self, list: &CompoundList) {
        self.in_subshell(|walker| walker.list(list));
    }

    /// A body that changes folder starts its next round somewhere that cannot be known.
    fn repeated(&mut self, body: impl Fn(&mut Self)) {
        let before = self.folders.clone();
        body(self);
        if self.folders != before && !before.contains(&None) {
            self.may_be_in(vec![None]);
            body(self);
        }
    }

    fn test(&mut self, test: &ExtendedTestExpr) {
        use BinaryPredicate as Is;
        match test {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                self.test(left);
                self.test(right);
            }
            ExtendedTestExpr::Not(inner) | ExtendedTestExpr::Parenthesized(inner) => {
                self.test(inner)
            }
            ExtendedTestExpr::UnaryTest(
                UnaryPredicate::ShellVariableIsSetAndAssigned
                | UnaryPredicate::ShellVariableIsSetAndNameRef,
                word,
            ) => self.opaque(&word.value),
            ExtendedTestExpr::UnaryTest(_, word) => self.mention(&word.value),
            ExtendedTestExpr::BinaryTest(predicate, left, right) => {
                let numeric = matches!(
                    predicate,
                    Is::ArithmeticEqualTo
                        | Is::ArithmeticNotEqualTo
                        | Is::ArithmeticLessThan
                        | Is::ArithmeticLessThanOrEqualTo
                        | Is::ArithmeticGreaterThan
                        | Is::ArithmeticGreaterThanOrEqualTo
                );
                for side in [left, right] {
                    if numeric { self.arithmetic(&side.value) } else { self.mention(&side.value) }
                }
            }
        }
    }

    fn mention(&mut self, raw: &str) {
        let words = self.expand(raw);
        self.touch_all(&words, Touch::Mention);
    }
}
