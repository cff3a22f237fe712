//! When a session follows the mode and the sandbox that its host reports.
//!
//! A report that tightens is always followed. One that loosens may be no more than the host's default.
//! So the first report loosens only a profile that nobody chose, and the first after a resume loosens
//! only if something shows that a person chose it.

use super::{ChoiceEvidence, HostFacts, ReportedMode, logged_name};
use crate::base::Error;
use crate::decide::{Decision, Facts};
use crate::model::{Event, HostReport, Lineage, ModeChange, Profile, Session, State};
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
    if last == Some(&report) && !session.host_state.just_resumed {
        return Ok(Decision::default());
    }

    let was = session.posture();
    let mut next = was.clone();
    let is_new_word = last.is_none_or(|last| last.said != report.said);
    if is_new_word && (report.mode < was.mode || may_loosen(host, session, reported.mode_evidence))
    {
        next.mode = report.mode;
    }
    if let Some(name) = &report.profile {
        let settings = OwnSettings::of(&state.config, &session.target);
        let profile = settings.profile(name)?;
        if follows_profile(settings, host, session, &profile, reported.profile_evidence) {
            next.profile = profile;
        }
    }

    let mut decision = Decision::of(session.id, Event::HostReported(report));
    if next != was {
        decision.push(session.id, Event::ModeChanged(ModeChange::new(was, next)));
    }
    Ok(decision)
}

fn last_profile(session: &Session) -> Option<&str> {
    session.host_state.last_report.as_ref()?.profile.as_deref()
}

fn follows_profile(
    settings: OwnSettings<'_>,
    host: &dyn HostFacts,
    session: &Session,
    reported: &Profile,
    evidence: ChoiceEvidence,
) -> bool {
    let is_news = reported.name != last_profile(session).unwrap_or(Profile::WORKSPACE);
    let has_starting_profile =
        session.host_state.last_report.is_none() && session.profile_since == session.started_at;
    if !reported.exceeds(&session.profile) {
        // A first report of `workspace` is no news, but it does end a full access that was only a default.
        let ends_default_full_access =
            has_starting_profile && session.profile.name == Profile::FULL_ACCESS;
        return is_news || ends_default_full_access;
    }
    if has_starting_profile {
        // Nobody chose the profile that it started with, unless the settings did.
        return is_news && !settings.is_set("permissions.profile");
    }
    is_news && may_loosen(host, session, evidence)
}

fn may_loosen(host: &dyn HostFacts, session: &Session, evidence: ChoiceEvidence) -> bool {
    if session.host_state.last_report.is_none() {
        return false;
    }
    if !session.host_state.just_resumed {
        return true;
    }
    let is_argument = |word: &str| host.launch_arguments().iter().any(|given| given == word);
    match evidence {
        ChoiceEvidence::None => false,
        ChoiceEvidence::Certain => true,
        ChoiceEvidence::Argument(word) => is_argument(word),
        ChoiceEvidence::Unusual(word) => {
            is_argument(word) || !host.settings_mention(&session.workspace.path, word)
        }
    }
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
