//! What became of a call, which its verdict alone does not say.

use crate::base::words;

words! {
    /// What became of a tool call.
    #[non_exhaustive]
    CallOutcome, "outcome of a call" {
        /// The host reported that it ran.
        Ran = "ran",
        /// The host reported that it ran and failed.
        Failed = "failed",
        /// Assent denied it.
        Denied = "denied",
        /// Assent's question about it waits for the person.
        Waiting = "waiting",
        /// The person said yes to that question, and no run has been reported.
        Approved = "approved",
        /// The person said no.
        Refused = "refused",
        /// The question lapsed.
        Unanswered = "unanswered",
        /// Assent allowed it, to a program that has not said whether it ran.
        Allowed = "allowed",
        /// It was passed to the host, which has not reported yet.
        Passed = "passed",
        /// It was passed to the host, which went on without reporting a run: it refused the call, or was interrupted.
        NotRun = "not_run",
        /// The same, but files changed before the host went on.
        MayHaveRun = "may_have_run",
    }
}

impl CallOutcome {
    /// The outcome in a word or two.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Passed => "no result",
            Self::NotRun => "not run",
            Self::MayHaveRun => "may have run",
            other => other.as_str(),
        }
    }
}
