//! The questions of an install: whether to make it, and whether to add the preset and the sandbox.

use anstyle::Style;
use assent_service::hosts::Host;
use assent_service::{ApplyPreset, Code, Person, RuleList};
use itertools::Itertools;

use super::plan::HostPlan;
use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::prompt;
use crate::terminal::screen::{self, INFO, paint, wrap};

const PRESET: &str = "guarded";
const ABOUT_PRESET: &str = "With the preset `guarded`, Assent also asks you before what is hard to take \
    back, such as discarding uncommitted work, force-pushing, deleting folders or reading credential files.";

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Preset {
    Wanted,
    NotYetOffered,
    NotWanted,
}

impl Preset {
    /// Someone who has ask rules already need not hear of it.
    pub(super) async fn new(person: &Person, is_wanted: bool) -> CliResult<Self> {
        Ok(if is_wanted {
            Self::Wanted
        } else if person.read_setting(RuleList::Ask.key(), None, None).await?.is_set {
            Self::NotWanted
        } else {
            Self::NotYetOffered
        })
    }

    pub(super) async fn carry_out(self, context: &Context, person: &Person) -> CliResult {
        match self {
            Self::Wanted => {
                person.apply_preset(ApplyPreset::new(PRESET)).await?;
                screen::note(format_args!(
                    "The preset `{PRESET}` is on. `assent rules` lists its rules."
                ));
            }
            Self::NotYetOffered if !context.json => {
                let command = paint(INFO, format_args!("assent settings preset {PRESET}"));
                screen::say(format_args!(
                    "\n{}\n  {command}",
                    wrap("", Style::new(), ABOUT_PRESET)
                ))?;
            }
            Self::NotYetOffered | Self::NotWanted => {}
        }
        Ok(())
    }
}

/// Refuses unless the person says yes. The same question offers the preset.
pub(super) fn confirm_install(hosts: &[Host], preset: Preset) -> CliResult<Preset> {
    let refusal = |hint| Failure::refused(Code::NeedsConfirmation, "nothing was installed", hint);
    if !prompt::at_terminal() {
        return Err(refusal("run it at a terminal, or pass --yes"));
    }
    let mut question = format!("Add this to {}? [y/N]", hosts.iter().join(", "));
    if preset == Preset::NotYetOffered {
        screen::note(format_args!("{}\n", wrap("", Style::new(), ABOUT_PRESET)));
        question += ", or [g] to add it with `guarded`:";
    }
    match prompt::choose(&question, &["yes", PRESET, "no"])? {
        "no" => Err(refusal("run the command again if you want it after all")),
        answer if answer == PRESET || preset == Preset::Wanted => Ok(Preset::Wanted),
        _ => Ok(Preset::NotWanted),
    }
}

/// Asks only where the host and the machine allow it, and it is not on already.
pub(super) async fn offer_sandbox(plan: &mut HostPlan, person: &Person) -> CliResult {
    if plan.setup.confines_shell() {
        return Ok(());
    }
    let Ok(confined) = plan.setup.clone().with_sandbox() else { return Ok(()) };
    let Ok(files) = confined.preview(person).await else { return Ok(()) };
    let host = confined.host;
    screen::note(format_args!(
        "\n{}",
        wrap(
            "",
            Style::new(),
            format_args!("Assent can also put {host} in its sandbox. {}", about_sandbox(host))
        )
    ));
    if prompt::yes(&format!("Confine {host}'s shell commands?"))? {
        (plan.setup, plan.files) = (confined, files);
    }
    Ok(())
}

pub(super) fn about_sandbox(host: Host) -> String {
    format!(
        "In new sessions its shell commands run confined, yours after `!` too: they write only where the session may, leave nothing running, and most have no network. `assent uninstall {} --sandbox` switches that off.",
        host.name()
    )
}
