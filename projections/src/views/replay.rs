//! Deriving each recorded tag and verdict again, from the state just before it.

use assent_core::gate::{Ruling, judge_again};
use assent_core::model::{Event, LoggedEvent, Receipt, RulesVersion, WholeState};
use assent_core::policy::effective;
use assent_core::{Error, Seq};
use serde::Serialize;

/// A replay's memory must not grow with the log.
const MOST_LISTED: usize = 1_000;

/// What a replay checked, and where it stopped.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Replayed {
    /// How many events were folded.
    pub events: u64,
    /// How many tags were derived again and matched.
    pub tags: u64,
    /// How many verdicts were.
    pub verdicts: u64,
    /// How many verdicts rest on text that was masked or cut, and could not be derived from what is left.
    pub undecidable: u64,
    /// The first thing that did not match, although no earlier version of the rules gave it.
    pub difference: Option<Mismatch>,
    /// How many verdicts and tags were given under earlier rules, and would be decided differently today.
    #[serde(skip_serializing_if = "is_zero")]
    pub outdated_count: u64,
    /// The first thousand of those.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outdated: Vec<Mismatch>,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// A recorded tag or verdict that the rules do not give.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Mismatch {
    /// The event that recorded it.
    pub seq: Seq,
    /// What the event says.
    pub recorded: String,
    /// What the rules give.
    pub derived: String,
    /// The version of the rules that the event records.
    pub rules_version: u32,
}

impl Mismatch {
    /// Whether a later Assent recorded it, under rules that this one does not have.
    pub fn is_from_newer_rules(&self) -> bool {
        RulesVersion(self.rules_version) > RulesVersion::CURRENT
    }
}

impl Replayed {
    /// Checks one event against the state before it.
    #[doc(hidden)]
    pub fn check(&mut self, before: &WholeState, logged: &LoggedEvent) -> Result<(), Error> {
        self.events += 1;
        let Some(id) = logged.session else { return Ok(()) };
        let config = &before.state.config;
        let (tag, version) = match &logged.event {
            Event::TurnBegan(began) => (Some(&began.tag), began.rules_version),
            Event::TagRenewed(renewal) => (Some(&renewal.tag), renewal.rules_version),
            Event::ActionChecked(receipt) => {
                let ruling = judge_again(config, before.sessions.lineage(id)?, receipt);
                self.check_verdict(logged.seq, receipt, &ruling);
                (receipt.tag.as_ref(), receipt.rules_version)
            }
            // These record no tag and no verdict. They are named, so that the compiler asks about a new kind.
            Event::SessionStarted(_)
            | Event::SessionRestored(_)
            | Event::SessionEnded(_)
            | Event::SessionRenamed(_)
            | Event::ModeChanged(_)
            | Event::ChildFollowedUp(_)
            | Event::ActionAnswered(_)
            | Event::AnswerRevoked(_)
            | Event::HostReported(_)
            | Event::ToolSeen(_)
            | Event::ToolRan(_)
            | Event::PromptGiven(_)
            | Event::ContextCompacted(_)
            | Event::PlanSubmitted(_)
            | Event::PlanDecided(_)
            | Event::BaselineSeen(_)
            | Event::OutsideEditSeen(_)
            | Event::ProposalMade(_)
            | Event::ProposalRefused(_)
            | Event::ProposalDecided(_)
            | Event::ProposalExpired(_)
            | Event::ProposalCancelled(_)
            | Event::RowConfirmed(_)
            | Event::WriteBegan(_)
            | Event::SettingsApplied(_)
            | Event::SettingsUndone(_)
            | Event::SettingsRedone(_)
            | Event::TurnEnded(_)
            | Event::FilesSeen(_)
            | Event::FilesChanged(_)
            | Event::FilesMissed(_)
            | Event::FilesWriteBegan(_)
            | Event::FilesUndone(_)
            | Event::FilesRedone(_)
            | Event::FilesPruned(_)
            | Event::SettingsUnchanged(_) => return Ok(()),
        };
        let Some(tag) = tag else { return Ok(()) };
        let derived = effective(config, before.sessions.lineage(id)?).tag();
        if derived == *tag {
            self.tags += 1;
        } else {
            self.note_mismatch(logged.seq, version, tag.clone(), derived);
        }
        Ok(())
    }

    fn check_verdict(&mut self, seq: Seq, receipt: &Receipt, ruling: &Ruling<'_>) {
        let Ruling { verdict, rule, .. } = ruling;
        let same_rule = *rule == receipt.rule || receipt.rule.is_masked();
        if *verdict == receipt.verdict && same_rule {
            self.verdicts += 1;
        } else if receipt.lossy {
            self.undecidable += 1;
        } else {
            let recorded = format!("{} ({})", receipt.verdict, receipt.rule);
            self.note_mismatch(seq, receipt.rules_version, recorded, format!("{verdict} ({rule})"));
        }
    }

    /// Today's rules must give what they gave before. Earlier rules are gone, so any mismatch under
    /// those counts as outdated, whatever its cause: it is the chain that shows an edited event.
    fn note_mismatch(
        &mut self,
        seq: Seq,
        version: RulesVersion,
        recorded: String,
        derived: String,
    ) {
        let mismatch = Mismatch { seq, recorded, derived, rules_version: version.0 };
        if version >= RulesVersion::CURRENT {
            self.difference.get_or_insert(mismatch);
            return;
        }
        self.outdated_count += 1;
        if self.outdated.len() < MOST_LISTED {
            self.outdated.push(mismatch);
        }
    }
}
