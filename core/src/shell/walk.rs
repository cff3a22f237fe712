//! Walking the parser's tree: every command in it counts, whether or not it would be reached.

use brush_parser::ast::{
    AndOr, AndOrList, BinaryPredicate, CaseClauseCommand, Command, CompoundCommand, CompoundList,
    ExtendedTestExpr, ForClauseCommand, IfClauseCommand, Pipeline, SeparatorOperator,
    UnaryPredicate,
};

use super::walker::{Output, Walker};
use super::{CommandEffect, Touch};

impl Walker<'_> {
    pub(super) fn list(&mut self, list: &CompoundList) {
        for item in &list.0 {
            match item.1 {
                SeparatorOperator::Async => self.maybe(|walker| walker.chain(&item.0)),
                SeparatorOperator::Sequence => self.chain(&item.0),
            }
        }
    }

    /// Only `cd x && y` is sure to run `y` in `x`. Anywhere else the `cd` may have failed or been skipped.
    fn chain(&mut self, chain: &AndOrList) {
        let mut earlier = self.folders.clone();
        self.pipeline(&chain.first);
        let mut in_any_case = self.variables.clone();
        let mut after_or = false;
        for link in &chain.additional {
            let (AndOr::And(pipeline) | AndOr::Or(pipeline)) = link;
            earlier.extend(self.folders.clone());
            after_or |= matches!(link, AndOr::Or(_));
            if after_or {
                self.may_be_in(earlier.clone());
                self.variables.keep_common(&in_any_case);
            }
            self.pipeline(pipeline);
            in_any_case.keep_common(&self.variables);
        }
        self.may_be_in(earlier);
        self.variables = in_any_case;
    }

    fn pipeline(&mut self, pipeline: &Pipeline) {
        for (position, command) in pipeline.seq.iter().enumerate() {
            if !pipeline.bang && pipeline.seq.len() == 1 {
                return self.command(command, false);
            }
            let before = self.folders.clone();
            self.maybe(|walker| walker.command(command, position > 0));
            self.may_be_in(before);
        }
    }

    fn command(&mut self, command: &Command, piped: bool) {
        match command {
            Command::Simple(simple) => self.simple(simple, piped),
            Command::Compound(compound, redirects) => {
                self.redirects_alone(redirects.as_ref());
                self.compound(compound);
                self.output = Output::Unknown;
            }
            Command::ExtendedTest(test, redirects) => {
                self.redirects_alone(redirects.as_ref());
                self.test(&test.expr);
            }
            // A function can take the name of a read-only command.
            Command::Function(function) => {
                self.part(&format!("{}()", function.fname.value), None, CommandEffect::Opaque);
                self.has_functions = true;
                self.variables.forget_all();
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
            CompoundCommand::ForClause(clause) => self.for_clause(clause),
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
                self.maybe(|walker| walker.command(&coprocess.body, true));
            }
        }
    }

    /// The body is walked once for each value, unless there are too many.
    fn for_clause(&mut self, clause: &ForClauseCommand) {
        let name = &clause.variable_name;
        let mut values = Vec::new();
        for value in clause.values.iter().flatten() {
            values.extend(self.expand(&value.value));
        }
        self.assign(name);
        if values.is_empty() || values.len() > self.rounds_left {
            self.touch_all(&values, Touch::Mention);
            return self.repeated(|walker| walker.list(&clause.body.list));
        }
        self.rounds_left -= values.len();
        for value in values {
            self.touch(&value, Touch::Name);
            self.repeated(|walker| {
                if value.known || !value.may_split {
                    walker.bind(name, value.clone());
                }
                walker.list(&clause.body.list);
            });
        }
    }

    fn if_clause(&mut self, clause: &IfClauseCommand) {
        self.list(&clause.condition);
        self.maybe(|walker| walker.list(&clause.then));
        for branch in clause.elses.iter().flatten() {
            self.maybe(|walker| {
                if let Some(condition) = &branch.condition {
                    walker.list(condition);
                }
                walker.list(&branch.body);
            });
        }
    }

    fn case_clause(&mut self, clause: &CaseClauseCommand) {
        self.expand(&clause.value.value);
        for case in &clause.cases {
            for pattern in &case.patterns {
                self.expand(&pattern.value);
            }
            if let Some(list) = &case.cmd {
                self.maybe(|walker| walker.list(list));
            }
        }
    }

    pub(super) fn subshell(&mut self, list: &CompoundList) {
        self.in_subshell(|walker| walker.list(list));
    }

    /// A body that changes folder or sets a variable starts its next round with that unknown.
    fn repeated(&mut self, body: impl Fn(&mut Self)) {
        let folders = self.folders.clone();
        let variables = self.variables.clone();
        self.maybe(&body);
        let has_moved = self.folders != folders && !folders.contains(&None);
        if has_moved {
            self.may_be_in(vec![None]);
        }
        if has_moved || self.variables != variables {
            self.maybe(&body);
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
        self.touch_all(&words, Touch::Name);
    }
}
