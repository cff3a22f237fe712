//! What `assent doctor` says.

use assent_core::Error;
use assent_core::base::Masker;
use chrono::{DateTime, Utc};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Health {
    Good,
    Note,
    Problem,
}

#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// `log`, `config`, `exec`, or a host.
    pub about: &'static str,
    pub health: Health,
    pub message: String,
    pub hint: Option<String>,
    /// The time that the message ends with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<DateTime<Utc>>,
}

/// The findings about one thing.
pub(crate) struct Findings {
    about: &'static str,
    pub(crate) all: Vec<Finding>,
}

impl Findings {
    pub(crate) fn about(about: &'static str) -> Self {
        Self { about, all: Vec::new() }
    }

    pub(crate) fn add(&mut self, health: Health, message: impl Into<String>, hint: Option<&str>) {
        let (message, hint) = (message.into(), hint.map(String::from));
        self.all.push(Finding { about: self.about, health, message, hint, at: None });
    }

    pub(crate) fn add_time(&mut self, message: &str, at: DateTime<Utc>) {
        let (about, message) = (self.about, message.into());
        self.all.push(Finding { about, health: Health::Good, message, hint: None, at: Some(at) });
    }

    pub(crate) fn add_error(&mut self, error: Error) {
        let error = error.masked(&Masker::default());
        self.add(Health::Problem, error.to_string(), error.hint());
    }
}
