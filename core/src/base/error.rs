//! The one error type: a kind, a cause, and a hint at what to do next.

use std::fmt;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::{Masker, Row, words};

words! {
    /// What kind of refusal or fault an [`Error`] is.
    #[non_exhaustive]
    Code, "code" {
        UnknownKey = "unknown_key",
        InvalidValue = "invalid_value",
        Secret = "secret",
        NotInteractive = "not_interactive",
        NeedsConfirmation = "needs_confirmation",
        Closed = "closed",
        Conflict = "conflict",
        NotReversible = "not_reversible",
        NothingToUndo = "nothing_to_undo",
        UnknownMode = "unknown_mode",
        UnknownProfile = "unknown_profile",
        UnknownSession = "unknown_session",
        UnknownTarget = "unknown_target",
        UnknownProposal = "unknown_proposal",
        UnknownEvent = "unknown_event",
        Denied = "denied",
        RequestReused = "request_reused",
        InvalidRequest = "invalid_request",
        BadFile = "bad_file",
        TooLarge = "too_large",
        DamagedLog = "damaged_log",
        Io = "io",
        CannotConfine = "cannot_confine",
    }
}

/// One bad row of a refused change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Problem {
    /// The key as it was given.
    pub key: String,
    /// What is wrong with the row.
    pub code: Code,
    /// For an unknown key, the closest one that exists.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub nearest: Option<String>,
    /// The problem in words. It never holds the refused value, and the log leaves it out.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub message: String,
}

impl Problem {
    pub(crate) fn new(key: &str, code: Code) -> Self {
        Self { key: key.chars().take(200).collect(), code, nearest: None, message: String::new() }
    }
}

/// A refusal or a fault: its kind, its cause, and what to do next.
///
/// It serializes to a JSON-RPC error's `data`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(rename = "Refusal"))]
pub struct Error(Box<Details>);

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema), schemars(inline))]
struct Details {
    code: Code,
    #[serde(skip)]
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    problems: Vec<Problem>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    rows: Vec<Row>,
}

impl Error {
    /// An error with no hint yet.
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self(Box::new(Details {
            code,
            message: message.into(),
            hint: None,
            problems: vec![],
            rows: vec![],
        }))
    }

    /// Says what to do next.
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    /// The kind of error.
    pub fn code(&self) -> Code {
        self.0.code
    }

    /// What to do next.
    pub fn hint(&self) -> Option<&str> {
        self.0.hint.as_deref()
    }

    /// Each bad row of a refused change.
    pub fn problems(&self) -> &[Problem] {
        &self.0.problems
    }

    /// With [`Code::NeedsConfirmation`], every row of the change, to show to the person.
    pub fn rows(&self) -> &[Row] {
        &self.0.rows
    }

    pub(crate) fn with_rows(mut self, rows: Vec<Row>) -> Self {
        self.0.rows = rows;
        self
    }

    /// Names the row that this refusal is about, unless it names some already.
    pub(crate) fn with_problem(mut self, key: &str, nearest: Option<String>) -> Self {
        if self.0.problems.is_empty() {
            let message = self.0.message.clone();
            self.0.problems.push(Problem { nearest, message, ..Problem::new(key, self.0.code) });
        }
        self
    }

    /// Names the rows that this refusal is about, each with its own message.
    pub(crate) fn with_problems(
        mut self,
        rows: impl Iterator<Item = (String, &'static str)>,
    ) -> Self {
        let code = self.0.code;
        let problem = |(key, message): (String, &str)| Problem {
            message: message.into(),
            ..Problem::new(&key, code)
        };
        self.0.problems = rows.map(problem).collect();
        self
    }

    /// Adds another row's refusal to this one, which keeps its code and hint.
    pub(crate) fn and(mut self, other: Self) -> Self {
        self.0.message = format!("{}\n{}", self.0.message, other.0.message);
        self.0.problems.extend(other.0.problems);
        self
    }

    /// Errors quote their input, so each passes through here before it leaves the service.
    #[doc(hidden)]
    pub fn masked(mut self, masker: &Masker) -> Self {
        let mask = |text: &mut String| *text = masker.mask(text).to_string();
        mask(&mut self.0.message);
        self.0.hint.iter_mut().for_each(mask);
        for problem in &mut self.0.problems {
            mask(&mut problem.key);
            mask(&mut problem.message);
            problem.nearest.iter_mut().for_each(mask);
        }
        self
    }
}

/// Every value, or one error that lists each bad row.
pub(crate) fn all_or_problems<T>(
    results: impl IntoIterator<Item = Result<T, Error>>,
) -> Result<Vec<T>, Error> {
    let (values, errors): (Vec<T>, Vec<Error>) = results.into_iter().partition_result();
    match errors.into_iter().reduce(Error::and) {
        Some(error) => Err(error),
        None => Ok(values),
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}
