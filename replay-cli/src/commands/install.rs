//! `install`: adding Assent's entries to a host.

use anstyle::Style;
use assent_service::hosts::{Host, Installation, ManualInstall, NextStep, Setup};
use assent_service::{ApplyPreset, Code, Person, RuleList};
use serde_json::json;

use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::terminal::screen::{self, GOOD, INFO, paint, wrap};
use crate::{prompt, show};

const PRESET: &str = "guarded";
const ABOUT_PRESET: &str = "With the preset `guarded`, Assent also asks you before what is hard to take \
    back, such as discarding uncommitted work, force-pushing, deleting folders or reading credential files.";

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[arg(help = Host::names("or"))]
    host: Host,
    /// Add Assent's entries without asking
    #[arg(long, short)]
    yes: bool,
    /// Also apply the preset `guarded`, which asks you before what is hard to take back
    #[arg(long)]
    guarded: bool,
    /// Also have Claude Code run every shell command confined, as `assent exec` would
    #[arg(long)]
    sandbox: bool,
}

pub(crate) async fn run(context: &Context, args: Args) -> CliResult {
    let Args { host, yes, mut guarded, sandbox } = args;
    let mut setup = Setup::new(&context.options(), host, &std::env::current_exe()?)?;
    if sandbox {
        setup = setup.with_sandbox()?;
    }
    let server = setup.server_command();
    let next_step = match setup.installation() {
        Installation::Automatic(install) => install.next_step,
        Installation::Manual(manual) => {
            explain(context, host, &manual, &server)?;
            return if guarded {
                apply_preset(&context.person()?).await
            } else {
                mention_preset(context)
            };
        }
    };
    let person = context.person()?;
    let files = setup.preview(&person).await?;
    if !context.json {
        for file in &files {
            screen::say(show::file_change(file))?;
        }
    }
    // Someone who has ask rules already need not hear of the preset.
    let is_offered =
        !guarded && !person.read_setting(RuleList::Ask.key(), None, None).await?.is_set;
    let is_asked = !files.is_empty() && !yes;
    if is_asked {
        guarded |= confirm(host, is_offered)?;
    }
    let seq = setup.install(&person).await?.map(|written| written.seq);
    context.print(&json!({ "seq": seq, "files": files, "mcp_command": server }), |_| {
        let done = if seq.is_some() { "Installed" } else { "Already installed" };
        let lead = paint(GOOD, format_args!("{done} in {host}."));
        format!("{lead}\n{}", what_is_left(host, &setup, next_step))
    })?;
    if guarded {
        apply_preset(&person).await?;
    } else if is_offered && !is_asked {
        mention_preset(context)?;
    }
    Ok(())
}

async fn apply_preset(person: &Person) -> CliResult {
    person.apply_preset(ApplyPreset::new(PRESET)).await?;
    screen::note(format_args!("The preset `{PRESET}` is on. `assent rules` lists its rules."));
    Ok(())
}

fn mention_preset(context: &Context) -> CliResult {
    if !context.json {
        let command = paint(INFO, format_args!("assent settings preset {PRESET}"));
        screen::say(format_args!("\n{}\n  {command}", wrap("", Style::new(), ABOUT_PRESET)))?;
    }
    Ok(())
}

fn explain(context: &Context, host: Host, manual: &ManualInstall, server: &str) -> CliResult {
    let ManualInstall { file, entries, .. } = manual;
    let add = format!("Add this to {host}'s {file}:\n\n{entries}");
    context.print(&json!({ "entries": entries, "mcp_command": server }), |_| {
        format!("{add}\n\nThen register the settings tool:\n\n{server}")
    })
}

/// Returns whether the person wants the preset too.
fn confirm(host: Host, offers_preset: bool) -> CliResult<bool> {
    let refusal = |hint| Failure::refused(Code::NeedsConfirmation, "nothing was installed", hint);
    if !prompt::at_terminal() {
        return Err(refusal("run it at a terminal, or pass --yes"));
    }
    let mut question = format!("Add this to {host}? [y/N]");
    if offers_preset {
        screen::note(format_args!("{}\n", wrap("", Style::new(), ABOUT_PRESET)));
        question += ", or [g] to add it with `guarded`:";
    }
    match prompt::choose(&question, &["yes", PRESET, "no"])? {
        "no" => Err(refusal("run the command again if you want it after all")),
        answer => Ok(answer == PRESET),
    }
}

fn what_is_left(host: Host, setup: &Setup, next_step: NextStep) -> String {
    let to_copy = |command| format!("  {}", paint(INFO, command));
    let mut lines = Vec::new();
    if setup.confines_shell() {
        lines.push(wrap("", Style::new(), about_sandbox(host)));
    }
    lines.push(next_step.text.to_owned());
    lines.extend(next_step.command.map(to_copy));
    if !setup.has_server() {
        lines.push("To give the model the settings tool, run:".into());
        lines.push(to_copy(setup.server_command()));
    }
    let name = host.name();
    lines.push(format!(
        "`assent doctor` checks it all, and `assent uninstall {name}` takes it out."
    ));
    lines.join("\n")
}

fn about_sandbox(host: Host) -> String {
    format!(
        "In new sessions its shell commands run confined, yours after `!` too: they write only where the session may, leave nothing running, and most have no network. `assent uninstall {} --sandbox` switches that off.",
        host.name()
    )
}
