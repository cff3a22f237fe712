//! `install`: adding Assent's entries to a host.

use assent_service::Code;
use assent_service::hosts::{Host, Installation, ManualInstall, NextStep, Setup};
use serde_json::json;

use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::terminal::screen::{self, GOOD, INFO, paint};
use crate::{prompt, show};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[arg(help = Host::names("or"))]
    host: Host,
    /// Add Assent's entries without asking
    #[arg(long, short)]
    yes: bool,
}

pub(crate) async fn run(context: &Context, Args { host, yes }: Args) -> CliResult {
    let setup = Setup::new(&context.options(), host, &std::env::current_exe()?)?;
    let server = setup.server_command();
    let next_step = match setup.installation() {
        Installation::Automatic(install) => install.next_step,
        Installation::Manual(manual) => return explain(context, host, &manual, &server),
    };
    let person = context.person()?;
    let files = setup.preview(&person).await?;
    if !context.json {
        for file in &files {
            screen::say(show::file_change(file))?;
        }
    }
    if !files.is_empty() && !yes {
        confirm(host)?;
    }
    let seq = setup.install(&person).await?.map(|written| written.seq);
    context.print(&json!({ "seq": seq, "files": files, "mcp_command": server }), |_| {
        let done = if seq.is_some() { "Installed" } else { "Already installed" };
        let lead = paint(GOOD, format_args!("{done} in {host}."));
        format!("{lead}\n{}", what_is_left(host, &setup, next_step))
    })
}

fn explain(context: &Context, host: Host, manual: &ManualInstall, server: &str) -> CliResult {
    let ManualInstall { file, entries, .. } = manual;
    let add = format!("Add this to {host}'s {file}:\n\n{entries}");
    context.print(&json!({ "entries": entries, "mcp_command": server }), |_| {
        format!("{add}\n\nThen register the settings tool:\n\n{server}")
    })
}

fn confirm(host: Host) -> CliResult {
    let refusal = |hint| Failure::refused(Code::NeedsConfirmation, "nothing was installed", hint);
    if !prompt::at_terminal() {
        return Err(refusal("run it at a terminal, or pass --yes"));
    }
    if !prompt::yes(&format!("Add this to {host}?"))? {
        return Err(refusal("run the command again if you want it after all"));
    }
    Ok(())
}

fn what_is_left(host: Host, setup: &Setup, next_step: NextStep) -> String {
    let to_copy = |command| format!("  {}", paint(INFO, command));
    let mut lines = vec![next_step.text.to_owned()];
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
