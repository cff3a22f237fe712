//! Each kind of event as people read it. The log, the timeline, `why` and the filters all use [`describe`].

use assent_core::formats::toml::show;
use assent_core::model::{
    AskAnswer, CardClosing, Confirmation, Event, LoggedEvent, ModeChange, ObservedChange,
    ObservedChanges, PlanAnswer, PlanText, Proposal, ProposalRefusal, Receipt, RecordedValue,
    SessionStart, ToolRun, WriteCause, WriteIntent, WriteOutcome,
};
use assent_core::{Door, Outcome, Row, Seq, Target, Verdict};
use itertools::Itertools;

const LONGEST_PLAN_TITLE: usize = 100;

/// All that is said of one event.
#[derive(Debug, Default)]
pub struct Description<'a> {
    /// What happened, in one line.
    pub summary: String,
    /// Set if it stands out on the timeline.
    pub mark: Option<Mark>,
    pub note: Option<Note<'a>>,
    /// The earlier events that it names.
    pub causes: Vec<Cause>,
    /// What else it rests on, which only the state before it shows.
    pub(super) rests_on: RestsOn<'a>,
    /// The settings that it is about, and whose they are where it says so.
    pub(super) keys: Vec<String>,
    pub(super) target: Option<&'a Target>,
    /// Whether it changes the values that the log has for the target.
    pub(super) changes_config: bool,
    pub(super) reach: Reach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Turn,
    Denial,
    Proposal,
    Apply,
    Undo,
    Outside,
    Mode,
}

impl Mark {
    /// The page's name for it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Turn => "turn",
            Self::Denial => "denial",
            Self::Proposal => "proposal",
            Self::Apply => "apply",
            Self::Undo => "undo",
            Self::Outside => "outside",
            Self::Mode => "mode",
        }
    }
}

/// A longer text that goes beneath the summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Note<'a> {
    /// Assent's own reason.
    Reason(&'a str),
    /// A model's reason for a card, which is not to be trusted.
    CardReason(&'a str),
    Plan(&'a str),
}

impl<'a> Note<'a> {
    /// What to call a model's words. Assent's own have no heading.
    pub fn heading(self) -> Option<&'static str> {
        match self {
            Self::Reason(_) => None,
            Self::CardReason(_) => Some("The model's reason"),
            Self::Plan(_) => Some("The model's plan"),
        }
    }

    pub fn text(self) -> &'a str {
        match self {
            Self::Reason(text) | Self::CardReason(text) | Self::Plan(text) => text,
        }
    }
}

/// An earlier event, and how it bears on a later one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cause {
    pub relation: String,
    pub seq: Seq,
}

impl Cause {
    pub fn new(relation: impl Into<String>, seq: Seq) -> Self {
        Self { relation: relation.into(), seq }
    }
}

/// Which sessions stand otherwise after an event, so that the timeline must draw them anew.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Reach {
    #[default]
    None,
    /// Its own session.
    Own,
    /// Its own session, and the running ones beneath it.
    Running,
    /// Its own session and all beneath it, as those may run again.
    All,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) enum RestsOn<'a> {
    #[default]
    Nothing,
    /// The session that it was forked from or spawned by.
    Source(&'a SessionStart),
    /// Every permission of its session.
    Permissions,
    /// The rules and permissions that gave this verdict.
    Verdict(&'a Receipt),
}

/// Name every kind here, with no `_`, so that the compiler asks for a new one.
pub fn describe(logged: &LoggedEvent) -> Description<'_> {
    match &logged.event {
        Event::SessionStarted(start) => Description::new(session_start(start))
            .resting_on(RestsOn::Source(start))
            .reaching(Reach::Own),
        Event::SessionRestored(restore) => {
            Description::new(format!("as {}", restore.kind)).reaching(Reach::All)
        }
        Event::SessionEnded(_) => Description::default().reaching(Reach::Running),
        Event::PromptGiven(_) | Event::ContextCompacted(_) => Description::default(),
        Event::ModeChanged(change) => mode_change(logged, change).reaching(Reach::Running),
        Event::TurnBegan(start) => Description::new(format!("turn {}", start.turn))
            .marked(Mark::Turn)
            .reaching(Reach::Own)
            .resting_on(RestsOn::Permissions),
        Event::TagRenewed(_) => {
            Description::new("the model was given the new tag").resting_on(RestsOn::Permissions)
        }
        Event::ChildFollowedUp(follow_up) => {
            Description::new(format!("by {}", follow_up.by.short()))
        }
        Event::ActionChecked(receipt) => verdict(receipt),
        Event::ActionAnswered(answer) => ask_answer(answer),
        Event::AnswerRevoked(revocation) => {
            Description::new(format!("the answer at {}", revocation.answer))
                .caused("takes back", revocation.answer)
        }
        Event::HostReported(report) => match &report.profile {
            Some(profile) => Description::new(format!("{}, {profile}", report.said)),
            None => Description::new(report.said.as_str()),
        },
        Event::ToolSeen(call) => Description::new(format!("{} (left to the host)", call.tool)),
        Event::ToolRan(run) => tool_run(run),
        Event::PlanSubmitted(plan) => plan_text(plan),
        Event::PlanDecided(answer) => plan_answer(answer),
        Event::BaselineSeen(observed) => {
            observation(observed, format!("{} keys", observed.changes.len()))
        }
        Event::OutsideEditSeen(observed) => {
            observation(observed, outside_edit(observed)).marked(Mark::Outside)
        }
        Event::ProposalMade(proposal) => new_card(proposal),
        Event::ProposalRefused(refusal) => proposal_refusal(refusal),
        Event::ProposalDecided(closing) => card_decision(closing),
        Event::ProposalExpired(closing) | Event::ProposalCancelled(closing) => {
            Description::new(closing.proposal.to_string()).caused("proposed by", closing.proposal.0)
        }
        Event::RowConfirmed(row) => confirmation(row),
        Event::WriteBegan(intent) => write_intent(intent),
        Event::SettingsApplied(outcome) | Event::SettingsRedone(outcome) => {
            write_outcome(outcome).marked(Mark::Apply)
        }
        Event::SettingsUndone(outcome) => write_outcome(outcome).marked(Mark::Undo),
        Event::SettingsUnchanged(unchanged) => list_of_rows(&unchanged.target, &unchanged.rows),
    }
}

impl<'a> Description<'a> {
    fn new(summary: impl Into<String>) -> Self {
        Self { summary: summary.into(), ..Self::default() }
    }

    fn marked(self, mark: Mark) -> Self {
        Self { mark: Some(mark), ..self }
    }

    fn noting(self, note: Note<'a>) -> Self {
        Self { note: Some(note), ..self }
    }

    fn reaching(self, reach: Reach) -> Self {
        Self { reach, ..self }
    }

    fn resting_on(self, rests_on: RestsOn<'a>) -> Self {
        Self { rests_on, ..self }
    }

    fn caused(mut self, relation: &str, seq: Seq) -> Self {
        self.causes.push(Cause::new(relation, seq));
        self
    }

    fn caused_as_write(self, cause: &WriteCause) -> Self {
        match *cause {
            WriteCause::Set
            | WriteCause::Install
            | WriteCause::Uninstall
            | WriteCause::Preset { .. } => self,
            WriteCause::Proposal { proposal } => self.caused("proposed by", proposal.0),
            WriteCause::Keep { of } => self.caused("confirms", of),
            WriteCause::Undo { of } | WriteCause::Redo { of } => self.caused("reverses", of),
        }
    }

    fn about_keys(self, target: &'a Target, keys: impl IntoIterator<Item = impl ToString>) -> Self {
        let keys = keys.into_iter().map(|key| key.to_string()).collect();
        Self { target: Some(target), keys, ..self }
    }
}

fn session_start(start: &SessionStart) -> String {
    let how = if let Some(fork) = start.fork {
        format!("forked from {} at {}", fork.source.short(), fork.at)
    } else if let (Some(parent), Some(role)) = (start.parent, start.role) {
        return format!("{role} child of {}", parent.short());
    } else if start.imported {
        "imported".to_owned()
    } else {
        start.kind.to_string()
    };
    format!("{} ({}), {how}, for {}", start.mode, start.profile.name, start.target)
}

fn mode_change<'a>(logged: &LoggedEvent, change: &ModeChange) -> Description<'a> {
    let step = format!("{} → {}", change.was.describe(), change.next().describe());
    // A plan's approval or a host's report is appended right before the change that it makes.
    let previous = Seq(logged.seq.0 - 1);
    let description = match (change.undoes, change.plan) {
        (Some(of), _) => Description::new(format!("{step}, undoing {of}")).caused("reverses", of),
        (None, Some(plan)) => {
            Description::new(format!("{step}, by {plan}")).caused("approved by", previous)
        }
        (None, None) if logged.actor.door == Door::Hook => {
            Description::new(step).caused("follows", previous)
        }
        (None, None) => Description::new(step),
    };
    description.marked(Mark::Mode)
}

fn verdict(receipt: &Receipt) -> Description<'_> {
    let Receipt { verdict, action, rule, reason, .. } = receipt;
    let description = Description::new(format!("{verdict}: {action} ({rule})"))
        .noting(Note::Reason(reason.as_str()))
        .resting_on(RestsOn::Verdict(receipt));
    if *verdict == Verdict::Deny { description.marked(Mark::Denial) } else { description }
}

fn ask_answer(answer: &AskAnswer) -> Description<'_> {
    let word = if answer.approve { "yes" } else { "no" };
    let kept = if answer.remember { ", remembered" } else { "" };
    Description::new(format!("{word} to {}{kept}", answer.ask)).caused("asked by", answer.ask)
}

fn tool_run(run: &ToolRun) -> Description<'_> {
    let failed = if run.failed { ", and failed" } else { "" };
    match run.receipt {
        Some(seq) => Description::new(format!("{}, after {seq}{failed}", run.tool))
            .caused("let through by", seq),
        None => Description::new(format!("{}{failed}", run.tool)),
    }
}

fn plan_text(plan: &PlanText) -> Description<'_> {
    let text = plan.text.as_str();
    let first_line = text.trim().lines().next().unwrap_or_default();
    let title: String = first_line.chars().take(LONGEST_PLAN_TITLE).collect();
    Description::new(title).marked(Mark::Proposal).noting(Note::Plan(text))
}

fn plan_answer(answer: &PlanAnswer) -> Description<'_> {
    let word = if answer.approve { "approved" } else { "rejected" };
    Description::new(format!("{} {word}", answer.plan)).caused("submitted by", answer.plan.0)
}

fn observation(observed: &ObservedChanges, what: String) -> Description<'_> {
    let mut summary = format!("{}: {what}", observed.target);
    for file in observed.files.iter().filter(|file| file.broken.is_some()) {
        summary += &format!(" ({} is broken)", file.file);
    }
    let keys = observed.changes.iter().map(|change| &change.leaf.key);
    Description {
        changes_config: true,
        ..Description::new(summary).about_keys(&observed.target, keys)
    }
}

fn outside_edit(observed: &ObservedChanges) -> String {
    if observed.changes.is_empty() && observed.files.iter().all(|file| file.broken.is_none()) {
        let files = observed.files.iter().map(|file| &file.file).join(", ");
        return format!("{files} can be read again");
    }
    observed.changes.iter().map(observed_change).join(", ")
}

fn observed_change(change: &ObservedChange) -> String {
    let value = |recorded: &Option<RecordedValue>| match recorded {
        Some(RecordedValue { value: None, .. }) => "(not recorded)".to_owned(),
        _ => show(&RecordedValue::shown(recorded.as_ref())),
    };
    let held = if change.held.is_some() { " (held)" } else { "" };
    let leaf = &change.leaf;
    format!("{} {} → {}{held}", leaf.key, value(&leaf.old), value(&leaf.new))
}

fn keys_of(rows: &[Row]) -> impl Iterator<Item = &String> {
    rows.iter().map(|row| &row.key)
}

fn list_of_rows<'a>(target: &'a Target, rows: &[Row]) -> Description<'a> {
    Description::new(format!("{target}: {}", keys_of(rows).join(", ")))
        .about_keys(target, keys_of(rows))
}

fn new_card(proposal: &Proposal) -> Description<'_> {
    list_of_rows(&proposal.target, &proposal.rows)
        .marked(Mark::Proposal)
        .noting(Note::CardReason(proposal.reason.as_str()))
}

fn proposal_refusal(refusal: &ProposalRefusal) -> Description<'_> {
    let problems = &refusal.problems;
    let summary =
        problems.iter().map(|problem| format!("{} ({})", problem.key, problem.code)).join(", ");
    Description::new(summary)
        .about_keys(&refusal.target, problems.iter().map(|problem| &problem.key))
}

fn card_decision(closing: &CardClosing) -> Description<'_> {
    let rows = closing.rows.iter().map(|row| format!("{} {}", row.key, row.outcome)).join(", ");
    let keys = closing.rows.iter().map(|row| row.key.clone()).collect();
    let description = Description::new(format!("{}: {rows}", closing.proposal));
    Description { keys, ..description.caused("proposed by", closing.proposal.0) }
}

fn confirmation(row: &Confirmation) -> Description<'_> {
    let summary = format!("{} {} → {}", row.key, show(&row.current), show(&row.new));
    let description = Description::new(summary).about_keys(&row.target, [&row.key]);
    match row.proposal {
        Some(card) => description.caused("proposed by", card.0),
        None => description,
    }
}

fn write_intent(intent: &WriteIntent) -> Description<'_> {
    let files = if intent.files.is_empty() {
        "no file changes".to_owned()
    } else {
        intent.files.iter().map(|edit| &edit.file).join(", ")
    };
    Description::new(format!("{}: {files}", intent.target))
        .about_keys(&intent.target, keys_of(&intent.rows))
        .caused_as_write(&intent.cause)
}

fn write_outcome(outcome: &WriteOutcome) -> Description<'_> {
    let WriteOutcome { target, cause, rows, .. } = outcome;
    let changes = match cause {
        WriteCause::Install | WriteCause::Uninstall => keys_of(rows).join(", "),
        _ => rows.iter().map(written_row).join(", "),
    };
    let summary = match cause {
        WriteCause::Set => format!("{target}: {changes}"),
        _ => format!("{target}: {changes} ({})", write_cause(cause)),
    };
    let description = Description::new(summary).about_keys(target, keys_of(rows));
    Description { changes_config: true, ..description.caused_as_write(cause) }
}

fn written_row(row: &Row) -> String {
    let change = format!("{} {} → {}", row.key, show(&row.current), show(&row.new));
    match row.outcome {
        None | Some(Outcome::Applied) => change,
        Some(outcome) => format!("{change} ({outcome})"),
    }
}

pub(super) fn write_cause(cause: &WriteCause) -> String {
    match cause {
        WriteCause::Set => "set".into(),
        WriteCause::Install => "install".into(),
        WriteCause::Uninstall => "uninstall".into(),
        WriteCause::Preset { name } => format!("preset {name}"),
        WriteCause::Proposal { proposal } => format!("card {proposal}"),
        WriteCause::Keep { of } => format!("confirms {of}"),
        WriteCause::Undo { of } | WriteCause::Redo { of } => format!("reverses {of}"),
    }
}
