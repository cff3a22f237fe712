//! Rules that would spare the person a question that they keep approving.
//!
//! The past is read twice: [`Approvals`] finds the rules, and a [`Trial`] of each shows what it would have changed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use assent_core::gate::{Candidate, GuardedPreset, is_covered};
use assent_core::model::{
    DecidingRule, Event, LoggedEvent, Look, Receipt, Requirement, RiskTier, Session, Subject,
    WholeState, Workspace,
};
use assent_core::rules::to_claude;
use assent_core::{CallOutcome, Error, RuleList, Seq, SessionId, Target, Verdict};
use itertools::Itertools;
use serde::Serialize;

use super::{WhatIf, ending_in, is_tried_by_hand};

const FEWEST_APPROVALS: usize = 3;
const MOST_SUGGESTIONS: usize = 10;
const MOST_EXAMPLES: usize = 5;
const CLAUDE: &str = "claude";

/// A rule, and the evidence for it. The person refused no call like those, and none was seen to change a file.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Suggestion {
    /// Whose list it is for: Assent's, or a host's own.
    pub target: Target,
    /// Which list.
    pub list: RuleList,
    /// The rule, as that list spells it.
    pub rule: String,
    /// How many asks about it were approved. For a host's list: how often the host let it run, with no rule for it.
    pub asks: usize,
    /// How many past calls it would have let pass with no question.
    pub would_pass: usize,
    /// A few of those that are not among the approved ones.
    pub would_also_pass: Vec<String>,
}

/// The list in which a rule would spare a question.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Destination {
    Own(RuleList),
    /// Claude Code's own allow list. Assent's would change nothing, as it has left the call to the host.
    Claude,
}

impl Destination {
    fn of(receipt: &Receipt, session: &Session) -> Option<Self> {
        use RiskTier::{AtTheEdge, Unproven, WantingConsent};
        match receipt.rule {
            _ if receipt.verdict == Verdict::Allow => None,
            DecidingRule::Tier(WantingConsent | AtTheEdge) => Some(Self::Own(RuleList::Allow)),
            DecidingRule::Tier(Unproven) => Some(Self::Own(RuleList::ReadOnly)),
            DecidingRule::LeftToHost(WantingConsent | AtTheEdge)
                if session.target.as_str() == CLAUDE =>
            {
                Some(Self::Claude)
            }
            _ => None,
        }
    }

    fn list(self) -> RuleList {
        match self {
            Self::Own(list) => list,
            Self::Claude => RuleList::Allow,
        }
    }
}

/// The rules that a destination has today for a workspace, in Assent's spelling.
type RulesInForce<'a> = dyn FnMut(Destination, &Workspace) -> Vec<String> + 'a;

/// A call that was asked about.
struct Question {
    destination: Destination,
    /// Those that a rule may be suggested for, and that none covers yet.
    candidates: Vec<Candidate>,
    /// Whether a run counts as a yes, as the host put the question.
    host_decides: bool,
    is_approved: bool,
    has_failed: bool,
    /// Its root session, and that one's turn.
    turn: (SessionId, u32),
}

/// Takes each event with the state before it.
pub struct Approvals<'a> {
    guard: GuardedPreset,
    rules_in_force: &'a mut RulesInForce<'a>,
    questions: BTreeMap<Seq, Question>,
    /// The stems in each call, asked about or not.
    stems: BTreeMap<Seq, Vec<Candidate>>,
    /// Those of a call that was refused, or that changed a file.
    ruled_out: BTreeSet<Candidate>,
}

impl<'a> Approvals<'a> {
    pub fn new(rules_in_force: &'a mut RulesInForce<'a>) -> Result<Self, Error> {
        let (questions, stems, ruled_out) = Default::default();
        Ok(Self { guard: GuardedPreset::new()?, rules_in_force, questions, stems, ruled_out })
    }

    pub fn fold(&mut self, before: &WholeState, logged: &LoggedEvent) {
        match (&logged.event, ending_in(logged)) {
            (Event::ActionChecked(receipt), _) => self.fold_call(before, logged, receipt),
            (Event::FilesChanged(look), _) => self.fold_look(look),
            (_, Some((call, CallOutcome::Refused))) => self.rule_out(call),
            (_, Some((call, ending))) => {
                if let Some(question) = self.questions.get_mut(&call) {
                    question.is_approved |=
                        question.host_decides || ending == CallOutcome::Approved;
                    question.has_failed = ending == CallOutcome::Failed;
                }
            }
            _ => {}
        }
    }

    fn fold_call(&mut self, before: &WholeState, logged: &LoggedEvent, receipt: &Receipt) {
        let mut candidates = Candidate::all_in(receipt);
        let Some(caller) = logged.session.and_then(|id| before.sessions.find(id)) else { return };
        let root = caller.root();
        if candidates.is_empty() || is_tried_by_hand(logged, root.host.is_some()) {
            return;
        }
        self.stems.insert(logged.seq, candidates.iter().map(|(_, one)| one.stem()).collect());

        let workspace = &root.workspace;
        let known = before.state.files.roots.get(workspace.covered_root());
        let were_files_watched = known.is_some_and(|known| known.gap.is_none());
        if let Some(destination) = Destination::of(receipt, root)
            && receipt.verdict == Verdict::Ask
            && were_files_watched
            && is_evidence(receipt, destination)
            && !self.guard.asks_about(workspace, receipt)
        {
            let rules = (self.rules_in_force)(destination, workspace);
            candidates.retain(|(position, _)| !is_covered(&rules, workspace, receipt, *position));
            let question = Question {
                destination,
                candidates: candidates.into_iter().map(|(_, one)| one).sorted().dedup().collect(),
                host_decides: receipt.host_decides,
                is_approved: false,
                has_failed: false,
                turn: (root.id, root.turn),
            };
            self.questions.insert(logged.seq, question);
        }
    }

    fn fold_look(&mut self, look: &Look) {
        let hides_work = look.uncovered.iter().any(|path| path.reason.may_hide_work());
        if look.changed.count == 0 && look.head == look.head_before && !hides_work {
            return;
        }
        for author in &look.authors {
            match author.call {
                Some(call) => self.rule_out(call),
                // This is the person's work, or that of any earlier call of the turn, going on in the background.
                None => {
                    let turn = (author.session, author.turn);
                    self.questions.retain(|_, question| question.turn != turn);
                }
            }
        }
    }

    fn rule_out(&mut self, call: Seq) {
        self.ruled_out.extend(self.stems.remove(&call).unwrap_or_default());
    }

    /// The rules with the most approvals, each ready to be tried on the past.
    pub fn finish(self) -> Result<Vec<Trial>, Error> {
        let mut by_stem: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (&call, question) in &self.questions {
            for candidate in &question.candidates {
                let approved = by_stem.entry((question.destination, candidate.stem())).or_default();
                if question.is_approved {
                    approved.push((call, candidate));
                } else if question.host_decides {
                    // It did not run, so the person may have said no in the host. The count starts again.
                    approved.clear();
                }
            }
        }
        let mut trials = Vec::new();
        for ((destination, stem), approved) in by_stem {
            if !self.ruled_out.contains(&stem) {
                for (pattern, calls) in self.patterns_for(&approved) {
                    trials.extend(Trial::new(destination, &pattern, calls)?);
                }
            }
        }
        trials.sort_by_key(|trial| Reverse(trial.suggestion.asks));
        trials.truncate(MOST_SUGGESTIONS);
        Ok(trials)
    }

    /// One pattern for all the approved calls of a stem. If that would be too wide, one for each exact command.
    fn patterns_for(&self, approved: &[(Seq, &Candidate)]) -> BTreeMap<Candidate, BTreeSet<Seq>> {
        let shared = Candidate::covering(approved.iter().map(|(_, candidate)| *candidate));
        let shared = shared.filter(|pattern| !self.guard.may_ask_within(pattern));
        let mut patterns: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
        for &(call, candidate) in approved {
            patterns.entry(shared.as_ref().unwrap_or(candidate).clone()).or_default().insert(call);
        }
        // A command that has always failed has not shown what it does.
        let has_worked = |call: &Seq| !self.questions[call].has_failed;
        patterns.retain(|_, calls| calls.len() >= FEWEST_APPROVALS && calls.iter().any(has_worked));
        patterns
    }
}

/// That no file changed says nothing of what a call did elsewhere, nor of a part that was not recorded.
fn is_evidence(receipt: &Receipt, destination: Destination) -> bool {
    let requirements = &receipt.requirements;
    let is_command = requirements.iter().any(Requirement::is_command);
    let is_local = if is_command {
        !requirements.iter().any(Requirement::needs_network)
    } else {
        destination != Destination::Own(RuleList::ReadOnly)
    };
    is_local && !receipt.lossy
}

/// A suggested rule, judged on the past. It takes each event with the state before it.
pub struct Trial {
    destination: Destination,
    stem: Candidate,
    approved: BTreeSet<Seq>,
    what_if: WhatIf,
    pub suggestion: Suggestion,
}

impl Trial {
    fn new(
        destination: Destination,
        pattern: &Candidate,
        approved: BTreeSet<Seq>,
    ) -> Result<Option<Self>, Error> {
        let (target, rule) = match destination {
            Destination::Own(_) => (Target::own(), Some(pattern.rule())),
            Destination::Claude => (CLAUDE.parse()?, to_claude(pattern.subject, &pattern.text)),
        };
        let Some(rule) = rule else { return Ok(None) };
        let list = destination.list();
        let what_if =
            WhatIf::new(&[format!("{}+={}", list.key(), pattern.rule())], &Target::own())?;
        let (asks, would_also_pass) = (approved.len(), Vec::new());
        let suggestion = Suggestion { target, list, rule, asks, would_pass: 0, would_also_pass };
        Ok(Some(Self { destination, stem: pattern.stem(), approved, what_if, suggestion }))
    }

    pub fn fold(&mut self, before: &WholeState, logged: &LoggedEvent) -> Result<(), Error> {
        let (Event::ActionChecked(receipt), Some(id)) = (&logged.event, logged.session) else {
            return Ok(());
        };
        let root = before.sessions.lineage(id)?.root();
        if Destination::of(receipt, root) != Some(self.destination)
            || is_tried_by_hand(logged, root.host.is_some())
            || !self.may_bear_on(receipt)
        {
            return Ok(());
        }
        let change = self.what_if.judge(before, logged)?;
        if let Some(change) = change.filter(|change| change.would == Some(Verdict::Allow)) {
            self.suggestion.would_pass += 1;
            let others = &mut self.suggestion.would_also_pass;
            if !self.approved.contains(&logged.seq)
                && others.len() < MOST_EXAMPLES
                && !others.contains(&change.action)
            {
                others.push(change.action);
            }
        }
        Ok(())
    }

    /// A short cut that spares most calls a second judging.
    fn may_bear_on(&self, receipt: &Receipt) -> bool {
        let mut subjects = receipt.requirements.iter().filter_map(Requirement::subject);
        self.stem.subject != Subject::Shell
            || subjects.any(|text| text.starts_with(&self.stem.text))
    }
}
