//! When a session follows the mode and the sandbox that its host reports.
//!
//! A report that tightens is always followed. One that loosens may be no more than the host's default.
//! So the first report loosens only a profile that nobody chose, and the first after a resume or
//! a compaction loosens only if something shows that a person chose it. Each loosening records why.

use super::{ChoiceEvidence, HostFacts, ReportedMode, logged_name};
use crate::base::Error;
use crate::decide::{Decision, Facts};
use crate::model::{
    Event, HostReport, Lineage, LooseningCause, ModeChange, Profile, Session, State,
};
use crate::policy::OwnSettings;

pub(super) fn follow(
    state: &State,
    facts: &Facts<'_>,
    host: &dyn HostFacts,
    lineage: Lineage<'_>,
    reported: &ReportedMode,
) -> Result<Decision, Error> {
    let session = lineage.running()?;
    let last = session.host_state.last_report.as_ref();
    let report = HostReport {
        said: logged_name(facts.masker, &reported.said),
        mode: reported.mode,
        profile: reported.profile.or(last_profile(session)).map(String::from),
    };
    if last == Some(&report) && !session.host_state.may_fall_back {
        return Ok(Decision::default());
    }

    let was = session.posture();
    let mut next = was.clone();
    let mut why = None;
    if last.is_none_or(|last| last.said != report.said) {
        if report.mode > was.mode {
            why = cause_to_loosen(host, session, reported, reported.mode_evidence);
        }
        if report.mode < was.mode || why.is_some() {
            next.mode = report.mode;
        }
    }
    if let Some(name) = &report.profile {
        let settings = OwnSettings::of(&state.config, &session.target);
        let profile = settings.profile(name)?;
        if follows_tighter_profile(session, &profile) {
            next.profile = profile;
        } else if let Some(cause) = cause_to_widen(settings, host, session, reported, &profile) {
            next.profile = profile;
            why = why.or(Some(cause));
        }
    }

    let mut decision = Decision::of(session.id, Event::HostReported(report));
    if next != was {
        let change = ModeChange { why, ..ModeChange::new(was, next) };
        decision.push(session.id, Event::ModeChanged(change));
    }
    Ok(decision)
}

fn last_profile(session: &Session) -> Option<&str> {
    session.host_state.last_report.as_ref()?.profile.as_deref()
}

fn is_news(session: &Session, reported: &Profile) -> bool {
    reported.name != last_profile(session).unwrap_or(Profile::WORKSPACE)
}

fn has_starting_profile(session: &Session) -> bool {
    session.host_state.last_report.is_none() && session.profile_since == session.started_at
}

fn follows_tighter_profile(session: &Session, reported: &Profile) -> bool {
    // A first report of `workspace` is no news, but it does end a full access that was only a default.
    let ends_default_full_access =
        has_starting_profile(session) && session.profile.name == Profile::FULL_ACCESS;
    !reported.exceeds(&session.profile) && (is_news(session, reported) || ends_default_full_access)
}

/// `None` if the session is not to follow its host to a looser profile.
fn cause_to_widen(
    settings: OwnSettings<'_>,
    host: &dyn HostFacts,
    session: &Session,
    reported: &ReportedMode,
    profile: &Profile,
) -> Option<LooseningCause> {
    if !profile.exceeds(&session.profile) || !is_news(session, profile) {
        return None;
    }
    if !has_starting_profile(session) {
        return cause_to_loosen(host, session, reported, reported.profile_evidence);
    }
    // Nobody chose the profile that it started with, unless the settings did.
    if settings.is_set("permissions.profile") { None } else { Some(LooseningCause::FirstReport) }
}

/// `None` if nothing shows that a person chose what the host reports.
fn cause_to_loosen(
    host: &dyn HostFacts,
    session: &Session,
    reported: &ReportedMode,
    evidence: ChoiceEvidence,
) -> Option<LooseningCause> {
    session.host_state.last_report.as_ref()?;
    if !session.host_state.may_fall_back {
        return Some(LooseningCause::Switched);
    }
    let is_argument = |word: &str| host.launch_arguments().iter().any(|given| given == word);
    let is_value_of = |flag: &str| {
        host.launch_arguments().windows(2).any(|pair| pair[0] == flag && pair[1] == reported.said)
    };
    match evidence {
        ChoiceEvidence::ValueOf(flag) if is_value_of(flag) => Some(LooseningCause::Argument),
        ChoiceEvidence::Certain => Some(LooseningCause::Typed),
        ChoiceEvidence::Argument(word) | ChoiceEvidence::Unusual(word) if is_argument(word) => {
            Some(LooseningCause::Argument)
        }
        ChoiceEvidence::Unusual(word) if !host.settings_mention(&session.workspace, word) => {
            Some(LooseningCause::NoDefault)
        }
        _ => None,
    }
}

/// What to tell the person of a change that loosens. A session that has only just started has lost nothing.
pub(super) fn notice_of_looser(change: &ModeChange) -> Option<String> {
    let why = match change.why? {
        LooseningCause::FirstReport => return None,
        why => why.explanation(),
    };
    let (was, now) = (change.was.describe(), change.next().describe());
    Some(format!("Assent: this session went from {was} to {now}, because {why}."))
}

/// What to tell the person when the session stays stricter than its host says.
pub(super) fn notice_of_stricter(session: &Session, reported: &ReportedMode) -> Option<String> {
    let (kept, command) = if session.mode < reported.mode {
        ("in Plan", "mode build".to_owned())
    } else if let Some(name) = reported.profile
        && name != Profile::READ_ONLY
        && session.profile.name == Profile::READ_ONLY
    {
        ("read-only", format!("permissions {name}"))
    } else {
        return None;
    };
    let id = session.id.short();
    Some(format!(
        "Assent keeps this session {kept}. To change that: assent {command} --session {id}"
    ))
}
