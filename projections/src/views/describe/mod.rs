//! Each kind of event as people read it. The log, the timeline, `why` and the filters all use [`describe`].

mod files;
mod settings;

use assent_core::model::{
    AskAnswer, DecidingRule, Event, HostReport, LoggedEvent, ModeChange, PlanAnswer, PlanText,
    Posture, Receipt, SessionStart, ToolRun, WriteCause,
};
use assent_core::{Door, Seq, Target, Verdict};

pub(super) use settings::write_cause;

const LONGEST_PLAN_TITLE: usize = 100;

/// All that is said of one event.
#[derive(Debug, Default)]
pub struct Description<'a> {
    /// What happened, in one line that needs no other to be understood.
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
            Description::new(format!("session resumed, {}", restore.kind)).reaching(Reach::All)
        }
        Event::SessionEnded(_) => Description::new("session ended").reaching(Reach::Running),
        Event::SessionRenamed(_) => Description::new("session renamed"),
        Event::PromptGiven(_) => Description::new("the model was given Assent's instructions"),
        Event::ContextCompacted(_) => Description::new("the model's context was compacted"),
        Event::ModeChanged(change) => mode_change(logged, change).reaching(Reach::Running),
        Event::TurnBegan(start) if start.goes_on => {
            Description::new(format!("went on with turn {}", start.turn))
                .reaching(Reach::Own)
                .resting_on(RestsOn::Permissions)
        }
        Event::TurnBegan(start) => Description::new(format!("began turn {}", start.turn))
            .marked(Mark::Turn)
            .reaching(Reach::Own)
            .resting_on(RestsOn::Permissions),
        Event::TurnEnded(end) => Description::new(format!("ended turn {}", end.turn)),
        Event::TagRenewed(_) => Description::new("the model was told its new permissions")
            .resting_on(RestsOn::Permissions),
        Event::ChildFollowedUp(follow_up) => {
            Description::new(format!("sub-agent given more work by {}", follow_up.by.short()))
        }
        Event::ActionChecked(receipt) => verdict(receipt),
        Event::ActionAnswered(answer) => ask_answer(answer),
        Event::AnswerRevoked(revocation) => {
            Description::new(format!("took back the answer at {}", revocation.answer))
                .caused("takes back", revocation.answer)
        }
        Event::HostReported(report) => host_report(report),
        Event::ToolSeen(call) => Description::new(format!("left to the host: tool {}", call.tool)),
        Event::ToolRan(run) => tool_run(run),
        Event::PlanSubmitted(plan) => plan_text(plan),
        Event::PlanDecided(answer) => plan_answer(answer),
        Event::BaselineSeen(observed) => settings::first_reading(observed),
        Event::OutsideEditSeen(observed) => settings::outside_edit(observed).marked(Mark::Outside),
        Event::ProposalMade(proposal) => settings::new_card(logged.seq, proposal),
        Event::ProposalRefused(refusal) => settings::proposal_refusal(refusal),
        Event::ProposalDecided(closing) => settings::card_decision(closing),
        Event::ProposalExpired(closing) => settings::unanswered_card(closing, "expired"),
        Event::ProposalCancelled(closing) => settings::unanswered_card(closing, "was cancelled"),
        Event::RowConfirmed(row) => settings::confirmation(row),
        Event::WriteBegan(intent) => settings::write_intent(intent),
        Event::SettingsApplied(outcome) | Event::SettingsRedone(outcome) => {
            settings::write_outcome(outcome).marked(Mark::Apply)
        }
        Event::SettingsUndone(outcome) => settings::write_outcome(outcome).marked(Mark::Undo),
        Event::SettingsUnchanged(unchanged) => settings::no_change(unchanged),
        Event::FilesSeen(look) => files::first_look(look),
        Event::FilesChanged(look) => files::look(look),
        Event::FilesMissed(missed) => files::missed_look(missed),
        Event::FilesWriteBegan(intent) => files::undo_intent(intent),
        Event::FilesUndone(outcome) | Event::FilesRedone(outcome) => files::undo_outcome(outcome),
        Event::FilesPruned(pruning) => files::pruning(pruning),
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
        format!("forked from {} at event {}", fork.source.short(), fork.at)
    } else if let (Some(parent), Some(role)) = (start.parent, start.role) {
        return format!("sub-agent ({role}) started by {}", parent.short());
    } else if start.imported {
        "imported".to_owned()
    } else {
        start.kind.to_string()
    };
    let posture = Posture { mode: start.mode, profile: start.profile.clone() }.describe();
    format!("session started for {}: {posture}, {how}", start.target)
}

fn host_report(report: &HostReport) -> Description<'_> {
    let said = format!("the host is in its mode `{}`", report.said);
    match &report.profile {
        Some(profile) => Description::new(format!("{said}, which counts as the profile {profile}")),
        None => Description::new(said),
    }
}

fn mode_change<'a>(logged: &LoggedEvent, change: &ModeChange) -> Description<'a> {
    let step = format!("mode changed: {} → {}", change.was.describe(), change.next().describe());
    // A plan's approval or a host's report is appended right before the change that it makes.
    let previous = logged.seq.previous();
    let description = match (change.undoes, change.plan) {
        (Some(of), _) => {
            Description::new(format!("{step}, undoing event {of}")).caused("reverses", of)
        }
        (None, Some(plan)) => {
            Description::new(format!("{step}, by {plan}")).caused("approved by", previous)
        }
        (None, None) if logged.actor.door == Door::Hook => {
            let why = change.why.map(|why| format!(", because {}", why.explanation()));
            Description::new(step + &why.unwrap_or_default()).caused("follows", previous)
        }
        (None, None) => Description::new(step),
    };
    description.marked(Mark::Mode)
}

fn verdict(receipt: &Receipt) -> Description<'_> {
    let Receipt { verdict, action, rule, reason, .. } = receipt;
    let word = match verdict {
        Verdict::Allow => "allowed",
        Verdict::Ask if receipt.asks_person() => "asked",
        Verdict::Ask => "left to the host",
        Verdict::Deny => "denied",
    };
    let why = match rule {
        DecidingRule::LeftToHost(tier) => tier.explanation().to_owned(),
        _ => rule.explanation(),
    };
    let confined = how_confined(receipt).map(|how| format!("; {how}")).unwrap_or_default();
    let description = Description::new(format!("{word}: {action} ({why}{confined})"))
        .noting(Note::Reason(reason.as_str()))
        .resting_on(RestsOn::Verdict(receipt));
    if *verdict == Verdict::Deny { description.marked(Mark::Denial) } else { description }
}

/// `None` if no part of the call is confined.
pub fn how_confined(receipt: &Receipt) -> Option<String> {
    let run = receipt.confined.as_ref()?;
    let extent = if receipt.is_wholly_confined() { "confined" } else { "partly confined" };
    let network = if run.network { ", with the network" } else { "" };
    Some(format!("{extent}{network}"))
}

fn ask_answer(answer: &AskAnswer) -> Description<'_> {
    let word = if answer.approve { "yes" } else { "no" };
    let kept = if answer.remember { ", remembered" } else { "" };
    Description::new(format!("said {word} to call {}{kept}", answer.ask))
        .caused("asked by", answer.ask)
}

fn tool_run(run: &ToolRun) -> Description<'_> {
    let end = if run.failed { "failed" } else { "finished" };
    match run.receipt {
        Some(seq) => Description::new(format!("call {seq} {end} ({})", run.tool))
            .caused("let through by", seq),
        None => Description::new(format!("a call {end} ({})", run.tool)),
    }
}

fn plan_text(plan: &PlanText) -> Description<'_> {
    let text = plan.text.as_str();
    let first_line = text.trim().lines().next().unwrap_or_default();
    let title: String = first_line.chars().take(LONGEST_PLAN_TITLE).collect();
    Description::new(format!("submitted a plan: {title}"))
        .marked(Mark::Proposal)
        .noting(Note::Plan(text))
}

fn plan_answer(answer: &PlanAnswer) -> Description<'_> {
    let word = if answer.approve { "approved" } else { "rejected" };
    Description::new(format!("{word} {}", answer.plan)).caused("submitted by", answer.plan.0)
}
