//! What came of a command, and what a test may say of it.

use assent_core::model::{Event, LoggedEvent, Receipt};
use assent_core::{Code, Error, Outcome, ProposalId, Row, Seq, SessionId, Verdict};

pub(crate) struct Then(pub(super) Result<Vec<LoggedEvent>, Error>);

impl Then {
    pub(crate) fn is_accepted(&self) -> bool {
        self.0.is_ok()
    }

    #[track_caller]
    pub(crate) fn then_accepted(&self) -> &[LoggedEvent] {
        match &self.0 {
            Ok(events) => events,
            Err(refusal) => panic!("refused as {}: {refusal}", refusal.code()),
        }
    }

    /// Every refusal must also say what to do next.
    #[track_caller]
    pub(crate) fn then_refused(self, code: Code) -> Error {
        let refusal = self.0.unwrap_err();
        assert_eq!(refusal.code(), code, "{refusal}");
        assert!(refusal.hint().is_some(), "no hint in: {refusal}");
        refusal
    }

    #[track_caller]
    pub(crate) fn then_events(&self, kinds: &[&str]) {
        let events = self.then_accepted().iter();
        assert_eq!(events.map(|logged| logged.event.kind()).collect::<Vec<_>>(), kinds);
    }

    #[track_caller]
    pub(crate) fn then_verdict(&self, verdict: Verdict) {
        let receipt = self.receipt();
        assert_eq!(receipt.verdict, verdict, "{}: {}", receipt.action, receipt.reason);
    }

    /// What became of each row of a card.
    #[track_caller]
    pub(crate) fn then_outcomes(&self, outcomes: &[Outcome]) {
        let Event::ProposalDecided(closing) = &self.then_accepted()[0].event else {
            panic!("no card was decided")
        };
        assert_eq!(closing.rows.iter().map(|row| row.outcome).collect::<Vec<_>>(), outcomes);
    }

    #[track_caller]
    pub(crate) fn last(&self) -> &LoggedEvent {
        self.then_accepted().last().unwrap()
    }

    #[track_caller]
    pub(crate) fn seq(&self) -> Seq {
        self.last().seq
    }

    #[track_caller]
    pub(crate) fn session(&self) -> SessionId {
        self.last().session.unwrap()
    }

    #[track_caller]
    pub(crate) fn card(&self) -> ProposalId {
        ProposalId(self.seq())
    }

    #[track_caller]
    pub(crate) fn receipt(&self) -> Receipt {
        match &self.last().event {
            Event::ActionChecked(receipt) => receipt.clone(),
            other => panic!("{} has no receipt", other.kind()),
        }
    }

    /// The rows of a new card or of a write.
    #[track_caller]
    pub(crate) fn rows(&self) -> Vec<Row> {
        match &self.last().event {
            Event::ProposalMade(proposal) => proposal.rows.clone(),
            Event::SettingsUnchanged(unchanged) => unchanged.rows.clone(),
            other => other.write_outcome().unwrap().rows.clone(),
        }
    }
}
