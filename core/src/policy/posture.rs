//! The words that people use for a mode and a profile, and how a change of those is shown.

use itertools::Itertools;

use super::OwnSettings;
use crate::base::{Class, Code, Effect, Error, Row, comparable};
use crate::model::{Label, Mode, ModeChange, Posture, Profile};

/// The words to offer for a mode. [`choose_posture`] takes a few more for `agent`.
pub const MODE_WORDS: [&str; 4] = ["plan", "build", "agent", "yolo"];

/// Where a typed mode and a typed profile lead from `now`.
pub fn choose_posture(
    settings: OwnSettings<'_>,
    now: &Posture,
    mode: Option<&str>,
    profile: Option<&str>,
) -> Result<Posture, Error> {
    let (mode, implied_profile) = match mode {
        Some(word) => read_mode_word(word, now, profile)?,
        None => (now.mode, None),
    };
    let profile = match (profile, implied_profile) {
        (Some(typed), _) => typed_profile(settings, typed)?,
        (None, Some(implied)) => settings.profile(implied)?,
        (None, None) => now.profile.clone(),
    };
    Ok(Posture { mode, profile })
}

/// The mode that a word means, and the profile that it brings along.
fn read_mode_word(
    word: &str,
    now: &Posture,
    profile: Option<&str>,
) -> Result<(Mode, Option<&'static str>), Error> {
    match comparable(word).as_str() {
        "plan" => Ok((Mode::Plan, None)),
        "build" => Ok((Mode::Build, None)),
        "agent" | "normal" | "act" | "work" => {
            let has_full_access = now.profile.name == Profile::FULL_ACCESS;
            Ok((Mode::Build, if has_full_access { Some(Profile::WORKSPACE) } else { None }))
        }
        "yolo" if profile.is_some_and(|name| comparable(name) != Profile::FULL_ACCESS) => {
            Err(Error::new(
                Code::InvalidValue,
                "that mode means the profile full_access, and another was named",
            )
            .with_hint("name the mode `build` with the profile you want"))
        }
        "yolo" => Ok((Mode::Build, Some(Profile::FULL_ACCESS))),
        _ => Err(Error::new(Code::UnknownMode, format!("unknown mode {word:?}"))
            .with_hint("use plan, build, agent (also normal, act, work) or yolo")),
    }
}

/// Letter case matters only where it tells two profiles apart.
fn typed_profile(settings: OwnSettings<'_>, typed: &str) -> Result<Profile, Error> {
    let alike =
        settings.profile_names().into_iter().filter(|name| comparable(name) == comparable(typed));
    match alike.exactly_one() {
        Ok(name) => settings.profile(&name),
        Err(_) => settings.profile(typed),
    }
}

impl Posture {
    /// As people read it: `Agent (workspace)`.
    pub fn describe(&self) -> String {
        format!("{} ({})", Label::of(self.mode, &self.profile), self.profile.name)
    }
}

impl ModeChange {
    /// The change as a person confirms it.
    pub fn row(&self) -> Row {
        let next = self.next();
        Row {
            key: "mode".into(),
            current: self.was.describe().into(),
            new: next.describe().into(),
            class: if next.loosens(&self.was) { Class::Elevating } else { Class::Ordinary },
            file: String::new(),
            scope: "session".into(),
            effect: Effect::Now,
            description: "This session's mode and profile.".into(),
            command: None,
            outcome: None,
        }
    }
}
