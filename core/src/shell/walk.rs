//! Walking the parser's tree: every command in it counts, whether or not it would be reached.

use std::path::{Path, PathBuf};

use brush_parser::ast::{
    AndOr, AndOrList, AssignmentName, AssignmentValue, BinaryPredicate, Command,
    CommandPrefixOrSuffixItem as Item, CompoundCommand, CompoundList, ExtendedTestExpr,
    IoFileRedirectKind, IoFileRedirectTarget, IoRedirect, Pipeline, Program, SimpleCommand,
    UnaryPredicate,
};
use brush_parser::{ParserOptions, Token};

use super::command::Call;
use super::table::TABLE;
use super::word::Word;
use super::{Analysis, Conduct, Operand, Part, Surroundings, Touch};

// The parser recurses and backtracks, so what it is given is bounded. Past a bound, a command is opaque.
const LONGEST: usize = 128 << 10;
const MOST_OPENERS: usize = 200;
pub(super) const DEEPEST: usize = 6;
const MOST_SCRIPTS: usize = 256;
const MOST_FOLDERS: usize = 8;

/// Writing to these stores nothing.
const SINKS: [&str; 5] = ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2"];

pub(super) struct Walker<'a> {
    pub(super) found: Analysis,
    pub(super) surroundings: &'a dyn Surroundings,
    /// Every folder that the shell may be in by now. `None` is one that cannot be known.
    pub(super) folders: Vec<Option<PathBuf>>,
    pub(super) start: &'a Path,
    depth: usize,
    /// How many more scripts may be parsed: braces and loops walk the same one again and again.
    budget: usize,
}

/// The greatest depth of brackets in some text, or in a run of tokens.
pub(super) fn nesting(steps: impl Iterator<Item = isize>) -> usize {
    steps
        .fold((0, 0), |(now, most): (usize, usize), step| {
            (now.saturating_add_signed(step), most.max(now.saturating_add_signed(step)))
        })
        .1
}

fn parse(text: &str) -> Option<Program> {
    if text.len() > LONGEST
        || text.contains('\0')
        || text.matches("$(").count() + text.matches("${").count() + text.matches("$[").count()
            > MOST_OPENERS
    {
        return None;
    }
    let options = ParserOptions::default();
    let parse = || {
        let tokens =
            brush_parser::uncached_tokenize_str(text, &options.tokenizer_options()).ok()?;
        let opener = |token: &&Token| {
            ["(", "{", "if", "for", "while", "until", "case", "coproc", "function", "!", "[["]
                .contains(&token.to_str())
        };
        let step = |token: &Token| match token.to_str() {
            "(" | "{" | "if" | "case" | "do" => 1,
            ")" | "}" | "fi" | "esac" | "done" => -1,
            _ => 0,
        };
        let bounded = tokens.iter().filter(opener).count() <= MOST_OPENERS
            && nesting(tokens.iter().map(step)) <= DEEPEST;
        bounded.then(|| brush_parser::parse_tokens(&tokens, &options).ok())?
    };
    std::panic::catch_unwind(parse).ok()?
}

impl<'a> Walker<'a> {
    pub(super) fn new(cwd: &'a Path, surroundings: &'a dyn Surroundings) -> Self {
        Self {
            found: Analysis::default(),
            surroundings,
            folders: vec![Some(cwd.to_owned())],
            start: cwd,
            depth: 0,
            budget: MOST_SCRIPTS,
        }
    }

    /// A whole script, in a shell of its own.
    pub(super) fn script(&mut self, text: &str) {
        let Some(budget) = self.budget.checked_sub(1) else {
            return self.part("…", None, Conduct::Opaque);
        };
        self.budget = budget;
        let Some(program) = parse(text).filter(|_| self.depth < DEEPEST) else {
            return self.opaque(text);
        };
        let folders = self.folders.clone();
        self.depth += 1;
        program.complete_commands.iter().for_each(|list| self.list(list));
        self.depth -= 1;
        self.folders = folders;
    }

    /// Text that cannot be parsed is still searched for what a deny rule or a protected path would stop.
    pub(super) fn opaque(&mut self, text: &str) {
        self.part(text.lines().next().unwrap_or_default(), None, Conduct::Opaque);
        for piece in text
            .split([';', '|', '&', '\n', '(', ')', '`'])
            .filter(|piece| !piece.trim().is_empty())
        {
            let bare = piece
                .split([' ', '\t', '<', '>'])
                .map(|word| word.trim_matches(['"', '\'']))
                .filter(|word| !word.is_empty());
            let words: Vec<_> = bare.map(|word| self.guess(word)).collect();
            words.iter().for_each(|word| self.touch(word, Touch::Search));
            let conduct = if super::own::is_run_within(&words, true) {
                Conduct::Governs
            } else {
                Conduct::Opaque
            };
            self.part(&Word::join(&words), None, conduct);
        }
    }

    pub(super) fn part(&mut self, text: &str, via: Option<&str>, conduct: Conduct) {
        let part = Part {
            text: text.to_owned(),
            via: via.filter(|via| *via != text).map(str::to_owned),
            conduct,
        };
        if self.found.parts.last() != Some(&part) {
            self.found.parts.push(part);
        }
    }

    /// Notes a word as a path, from each folder that the shell may be in.
    pub(super) fn touch(&mut self, word: &Word, touch: Touch) {
        let writes = matches!(touch, Touch::Write | Touch::Remove);
        if word.known
            && (word.text.is_empty()
                || SINKS.contains(&word.text.as_str()) && touch != Touch::Remove)
        {
            return;
        }
        for folder in &self.folders {
            let from =
                if word.text.starts_with('/') { Some(Path::new("/")) } else { folder.as_deref() };
            let path = from.filter(|_| word.known).map(|from| from.join(&word.text));
            if path.is_some() || writes {
                self.found.operands.push(Operand { path, touch, glob: word.glob });
            }
        }
    }

    pub(super) fn may_be_in(&mut self, folders: Vec<Option<PathBuf>>) {
        self.folders.extend(folders);
        self.folders.sort();
        self.folders.dedup();
        if self.folders.len() > MOST_FOLDERS {
            self.folders.truncate(MOST_FOLDERS - 1);
            self.folders.push(None);
        }
    }

    fn list(&mut self, list: &CompoundList) {
        list.0.iter().for_each(|item| self.chain(&item.0));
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
                self.redirect_all(redirects.iter().flat_map(|list| &list.0));
                self.compound(compound);
            }
            Command::ExtendedTest(test, redirects) => {
                self.redirect_all(redirects.iter().flat_map(|list| &list.0));
                self.test(&test.expr);
            }
            // A function can take the name of a read-only command.
            Command::Function(function) => {
                self.part(&format!("{}()", function.fname.value), None, Conduct::Opaque);
                self.redirect_all(function.body.1.iter().flat_map(|list| &list.0));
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
                [&clause.initializer, &clause.condition, &clause.updater]
                    .into_iter()
                    .flatten()
                    .for_each(|sum| self.arithmetic(&sum.value));
                self.repeated(|walker| walker.list(&clause.body.list));
            }
            CompoundCommand::ForClause(clause) => {
                self.assign(&clause.variable_name);
                clause.values.iter().flatten().for_each(|value| self.mention(&value.value));
                self.repeated(|walker| walker.list(&clause.body.list));
            }
            CompoundCommand::WhileClause(clause) | CompoundCommand::UntilClause(clause) => self
                .repeated(|walker| {
                    walker.list(&clause.0);
                    walker.list(&clause.1.list);
                }),
            CompoundCommand::IfClause(clause) => {
                let others = clause
                    .elses
                    .iter()
                    .flatten()
                    .flat_map(|other| other.condition.iter().chain([&other.body]));
                [&clause.condition, &clause.then]
                    .into_iter()
                    .chain(others)
                    .for_each(|list| self.list(list));
            }
            CompoundCommand::CaseClause(clause) => {
                self.expand(&clause.value.value);
                for case in &clause.cases {
                    case.patterns.iter().for_each(|pattern| drop(self.expand(&pattern.value)));
                    case.cmd.iter().for_each(|list| self.list(list));
                }
            }
            CompoundCommand::Coprocess(coprocess) => {
                self.part("coproc", None, Conduct::Opaque);
                self.command(&coprocess.body, true);
            }
        }
    }

    fn subshell(&mut self, list: &CompoundList) {
        let folders = self.folders.clone();
        self.list(list);
        self.folders = folders;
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

    /// Bash evaluates a variable in a sum as a sum of its own, and an index in that can run a command.
    pub(super) fn arithmetic(&mut self, sum: &str) {
        if !sum.chars().all(|c| c.is_ascii_digit() || " +-*/%()<>=!&|".contains(c)) {
            self.opaque(sum);
        }
    }

    fn test(&mut self, test: &ExtendedTestExpr) {
        use BinaryPredicate as Is;
        match test {
            ExtendedTestExpr::And(left, right) | ExtendedTestExpr::Or(left, right) => {
                [left, right].into_iter().for_each(|side| self.test(side))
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
        self.expand(raw).iter().for_each(|word| self.touch(word, Touch::Mention));
    }

    /// A variable of the shell's own.
    pub(super) fn assign(&mut self, name: &str) {
        let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !plain
            || TABLE.steering_variables.matches(name) && !TABLE.harmless_variables.matches(name)
        {
            self.part(&format!("{name}="), None, Conduct::Unknown);
        }
    }

    fn simple(&mut self, simple: &SimpleCommand, piped: bool) {
        let mut call = Call { fed: piped, ..Call::default() };
        let prefix = simple.prefix.iter().flat_map(|prefix| &prefix.0);
        let name = simple.word_or_name.clone().map(Item::Word);
        let mut redirects = Vec::new();
        for item in prefix.chain(&name).chain(simple.suffix.iter().flat_map(|suffix| &suffix.0)) {
            match item {
                Item::IoRedirect(redirect) => redirects.push(redirect),
                Item::AssignmentWord(assignment, whole) if call.words.is_empty() => {
                    let (AssignmentName::VariableName(name), AssignmentValue::Scalar(value)) =
                        (&assignment.name, &assignment.value)
                    else {
                        self.opaque(&whole.value);
                        continue;
                    };
                    let value = self.expand(&value.value);
                    value.iter().for_each(|value| self.touch(value, Touch::Mention));
                    call.variables.push((name.clone(), Word::join(&value)));
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    call.words.extend(self.expand(&word.value))
                }
                Item::ProcessSubstitution(_, subshell) => {
                    self.subshell(&subshell.list);
                    call.words.push(Word::literal("/dev/fd/63"));
                }
            }
        }
        for redirect in redirects {
            self.redirect(redirect, &mut call);
        }
        self.call(call);
    }

    fn redirect_all<'r>(&mut self, redirects: impl Iterator<Item = &'r IoRedirect>) {
        let mut call = Call::default();
        redirects.for_each(|redirect| self.redirect(redirect, &mut call));
        self.call(call);
    }

    fn redirect(&mut self, redirect: &IoRedirect, call: &mut Call) {
        let (raw, reads, duplicates) = match redirect {
            IoRedirect::HereDocument(_, document) => {
                if document.requires_expansion {
                    self.here_document(&document.doc.value);
                }
                call.feed(&document.doc.value);
                return;
            }
            IoRedirect::HereString(_, word) => {
                return call.feed(&Word::join_bare(&self.expand(&word.value)));
            }
            // `/dev/stderr` would then open that file for writing.
            IoRedirect::File(
                Some(1 | 2),
                IoFileRedirectKind::Read | IoFileRedirectKind::DuplicateInput,
                _,
            ) => {
                return self.part("<", None, Conduct::Opaque);
            }
            IoRedirect::OutputAndError(word, _) => (word, false, false),
            IoRedirect::File(_, kind, target) => match target {
                IoFileRedirectTarget::Fd(_) => return,
                IoFileRedirectTarget::ProcessSubstitution(_, subshell) => {
                    return self.subshell(&subshell.list);
                }
                IoFileRedirectTarget::Filename(word) | IoFileRedirectTarget::Duplicate(word) => (
                    word,
                    matches!(kind, IoFileRedirectKind::Read | IoFileRedirectKind::DuplicateInput),
                    matches!(
                        kind,
                        IoFileRedirectKind::DuplicateInput | IoFileRedirectKind::DuplicateOutput
                    ),
                ),
            },
        };
        for word in self.expand(&raw.value) {
            // `>&name` is a file unless the name is a number.
            if duplicates && word.known && word.text.chars().all(|c| c.is_ascii_digit() || c == '-')
            {
                continue;
            }
            if let Some(address) =
                word.text.strip_prefix("/dev/tcp/").or(word.text.strip_prefix("/dev/udp/"))
            {
                self.found.hosts.push(address.split('/').next().unwrap_or_default().to_owned());
                self.part(&word.text, None, Conduct::Opaque);
            } else if reads {
                call.fed |= word.text != "/dev/tty" && word.text != "/dev/stdin";
                self.touch(&word, Touch::Mention);
            } else {
                let before = self.found.operands.len();
                self.touch(&word, Touch::Write);
                call.redirected |= self.found.operands.len() > before;
            }
        }
    }
}
