//! `install`: adding Assent's entries to one host, or to all that are on the machine.

mod managed;
mod offers;
mod plan;

use assent_service::hosts::{self, Host, Setup};
use assent_service::{Code, Person};
use itertools::Itertools;
use serde_json::json;

use super::doctor;
use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::prompt;
use crate::terminal::screen;
use plan::HostPlan;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[arg(help = format!("{}. With none, every agent on this machine", Host::names("or")), value_name = "HOST")]
    hosts: Vec<Host>,
    /// Add Assent's entries without asking. With one HOST, that agent's own `mcp add` is printed, and not run
    #[arg(long, short)]
    yes: bool,
    /// Also apply the preset `guarded`, which asks you before what is hard to take back
    #[arg(long)]
    guarded: bool,
    /// Also have Claude Code run every shell command confined, as `assent exec` would
    #[arg(long)]
    sandbox: bool,
    /// Install nothing, and print the files that an administrator deploys so that users cannot remove the hooks
    #[arg(long, conflicts_with_all = ["yes", "guarded", "sandbox"])]
    managed: bool,
}

pub(crate) async fn run(context: &Context, args: Args) -> CliResult {
    match args.hosts[..] {
        _ if args.managed => managed::print(context, &args.hosts),
        [host] => install_one(context, host, &args).await,
        _ => install_all(context, &args).await,
    }
}

fn setup_for(context: &Context, host: Host, with_sandbox: bool) -> CliResult<Setup> {
    let setup = Setup::new(&context.options(), host, &std::env::current_exe()?)?;
    Ok(if with_sandbox { setup.with_sandbox()? } else { setup })
}

async fn install_one(context: &Context, host: Host, args: &Args) -> CliResult {
    let setup = setup_for(context, host, args.sandbox)?;
    if !args.yes
        && !prompt::at_terminal()
        && let Some(entries) = setup.entries_by_hand()
    {
        return print_entries(context, &setup, &entries, args.guarded).await;
    }
    let person = context.person()?;
    // A script that names its host may go on to run the printed command itself.
    let runs_commands = !args.yes && prompt::at_terminal();
    let plans = &mut [HostPlan::new(setup, &person, runs_commands).await?];
    let preset = confirm(context, &person, plans, args).await?;
    let [plan] = plans;
    plan.carry_out(&person).await?;
    context.print(&plan.result(), |_| {
        let undo = format!(
            "`assent doctor` checks it all, and `assent uninstall {}` takes it out.",
            host.name()
        );
        format!("{}\n{undo}", plan.describe_result())
    })?;
    preset.carry_out(context, &person).await
}

/// What a script gets that has no terminal to confirm at, and may add the entries itself.
async fn print_entries(
    context: &Context,
    setup: &Setup,
    entries: &str,
    guarded: bool,
) -> CliResult {
    let (host, server) = (setup.host, setup.server_command().iter().join(""));
    context.print(&json!({ "entries": entries, "mcp_command": server }), |_| {
        format!("Nothing was installed. Pass --yes, or add this to {host}'s settings:\n\n{entries}\n\nThen register the settings tool:\n\n{server}")
    })?;
    if guarded {
        offers::Preset::Wanted.carry_out(context, &context.person()?).await
    } else {
        Ok(())
    }
}

/// One host's broken file does not hold up the others.
async fn install_all(context: &Context, args: &Args) -> CliResult {
    let found = found_hosts(context, args)?;
    let person = context.person()?;
    let mut plans = Vec::new();
    for &host in &found {
        let setup = setup_for(context, host, args.sandbox && host.takes_sandbox())?;
        match HostPlan::new(setup, &person, true).await {
            Ok(plan) => plans.push(plan),
            Err(error) => warn_of(host, &error),
        }
    }
    let mut has_failed = plans.len() < found.len();
    let preset = confirm(context, &person, &mut plans, args).await?;
    for plan in &mut plans {
        match plan.carry_out(&person).await {
            Ok(()) if context.json => {}
            Ok(()) => screen::say(plan.describe_result())?,
            Err(error) => {
                warn_of(plan.setup.host, &error);
                has_failed = true;
            }
        }
    }
    preset.carry_out(context, &person).await?;
    let findings = hosts::doctor(&context.options(), None, &std::env::current_exe()?)?;
    let results: Vec<_> = plans.iter().map(HostPlan::result).collect();
    context.print(&json!({ "hosts": results, "findings": findings }), |_| {
        format!("\n`assent doctor` says:\n{}", doctor::describe_all(context, &findings))
    })?;
    if has_failed { Err(Failure::Told) } else { Ok(()) }
}

fn warn_of(host: Host, error: &assent_service::Error) {
    let hint = error.hint().map(|hint| format!(" ({hint})")).unwrap_or_default();
    screen::warn(format_args!("{host}: {error}{hint}"));
}

fn found_hosts(context: &Context, args: &Args) -> CliResult<Vec<Host>> {
    let mut found = args.hosts.iter().copied().unique_by(|host| host.name()).collect_vec();
    if found.is_empty() {
        found.extend(Host::ALL.iter().filter(|host| host.is_on_machine(&context.options())));
    }
    if found.is_empty() {
        let hint = format!("install one first, or name it: {}", Host::names("or"));
        return Err(Failure::refused(
            Code::UnknownTarget,
            "no coding agent was found on this machine",
            hint,
        ));
    }
    if args.sandbox && !found.iter().any(|host| host.takes_sandbox()) {
        let message = "no agent on this machine can be made to confine every command";
        return Err(Failure::refused(Code::CannotConfine, message, "leave out --sandbox"));
    }
    Ok(found)
}

/// Shows what would change, and asks unless told not to. Returns what to do about the preset.
async fn confirm(
    context: &Context,
    person: &Person,
    plans: &mut [HostPlan],
    args: &Args,
) -> CliResult<offers::Preset> {
    if !context.json {
        for text in plans.iter().flat_map(|plan| plan.describe_changes(args.hosts.len() != 1)) {
            screen::say(text)?;
        }
    }
    let mut preset = offers::Preset::new(person, args.guarded).await?;
    let changed =
        plans.iter().filter(|plan| plan.has_changes()).map(|plan| plan.setup.host).collect_vec();
    if changed.is_empty() || args.yes {
        return Ok(preset);
    }
    if changed.len() > 1 {
        let lines = plans.iter().flat_map(HostPlan::list_changes).join("\n");
        screen::note(format_args!("In all, the install\n{lines}\n"));
    }
    preset = offers::confirm_install(&changed, preset)?;
    if args.hosts.len() != 1 {
        for plan in plans {
            offers::offer_sandbox(plan, person).await?;
        }
    }
    Ok(preset)
}
