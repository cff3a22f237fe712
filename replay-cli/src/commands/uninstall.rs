//! `uninstall`: taking Assent's entries out of one host, or out of all.

use assent_service::Code;
use assent_service::hosts::{Host, Setup, Uninstall};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::terminal::screen::{self, INFO, paint};
use crate::{prompt, show};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[arg(help = format!("{}. Without one, every agent that has Assent", Host::names("or")))]
    host: Option<Host>,
    /// People try it, and should hear why it is not enough.
    #[arg(long, short, hide = true)]
    yes: bool,
    /// Only stop confining its shell commands, and leave the hooks
    #[arg(long)]
    sandbox: bool,
}

pub(crate) async fn run(context: &Context, args: Args) -> CliResult {
    let part = if args.sandbox { "Assent's sandbox" } else { "Assent" };
    let Prepared { uninstalls, has_failed } = prepare(context, &args).await?;
    if !uninstalls.is_empty() {
        confirm(
            &uninstalls,
            args.host.is_none(),
            if args.sandbox { part } else { "Assent's gate" },
        )?;
    }
    let (mut results, mut lines) = (Vec::new(), Vec::new());
    for (host, uninstall) in &uninstalls {
        let written = uninstall.confirm().await?;
        let seq = if uninstall.unrecorded.is_none() { written.map(|it| it.seq) } else { None };
        results.push(json!({ "seq": seq, "files": uninstall.files, "host": host.name() }));
        lines.push(format!("{part} is out of {host}."));
        if let Some(command) = &uninstall.command
            && command.run().is_err()
        {
            lines.push(format!(
                "Its MCP server is still registered. Run:\n  {}",
                paint(INFO, command)
            ));
        }
    }
    if !uninstalls.is_empty() && args.host.is_none() && !args.sandbox {
        lines.push("The log and the copies of your files stay in Assent's home, until you delete that folder.".into());
    }
    if uninstalls.is_empty() && !has_failed {
        let host = args.host.map_or("any agent".into(), |host| host.to_string());
        lines.push(format!("{part} is not installed in {host}."));
    }
    let result: Value = match args.host {
        Some(_) => results.pop().unwrap_or_else(|| json!({ "seq": null, "files": [] })),
        None => json!({ "hosts": results }),
    };
    context.print(&result, |_| lines.join("\n"))?;
    if has_failed { Err(Failure::Told) } else { Ok(()) }
}

#[derive(Default)]
struct Prepared {
    uninstalls: Vec<(Host, Uninstall)>,
    /// Something of Assent's may stay in a host. The person has been told.
    has_failed: bool,
}

/// Those that have anything to take out. With no host named, one's broken file does not hold up the others.
async fn prepare(context: &Context, args: &Args) -> CliResult<Prepared> {
    let mut prepared = Prepared::default();
    for &host in if args.host.is_some() { args.host.as_slice() } else { Host::ALL } {
        if args.host.is_none() && !is_worth_a_look(context, host, args) {
            continue;
        }
        let mut setup = Setup::for_uninstall(host);
        if args.sandbox {
            setup = setup.only_sandbox()?;
        }
        let uninstall = match Uninstall::prepare(&context.options(), &setup).await {
            Ok(uninstall) => uninstall,
            Err(error) if args.host.is_some() => return Err(error.into()),
            Err(error) => {
                screen::warn(format_args!("nothing can be taken out of {host}: {error}"));
                prepared.has_failed = true;
                continue;
            }
        };
        if let Some(why) = &uninstall.server_stays {
            screen::warn(format_args!(
                "take the MCP server `assent` out of {host} yourself: {why}"
            ));
            prepared.has_failed = true;
        }
        if !uninstall.files.is_empty() || uninstall.command.is_some() {
            prepared.uninstalls.push((host, uninstall));
        }
    }
    Ok(prepared)
}

fn is_worth_a_look(context: &Context, host: Host, args: &Args) -> bool {
    host.is_on_machine(&context.options()) && (!args.sandbox || host.takes_sandbox())
}

fn confirm(uninstalls: &[(Host, Uninstall)], is_brief: bool, loss: &str) -> CliResult {
    for (_, uninstall) in uninstalls {
        for file in &uninstall.files {
            screen::note(show::file_change(file, is_brief));
        }
        if let Some(command) = uninstall.command.as_ref().filter(|command| command.can_run()) {
            screen::note(show::command_to_run(command));
        }
    }
    if let Some(why) = uninstalls.iter().find_map(|(_, uninstall)| uninstall.unrecorded.as_ref()) {
        screen::warn(format_args!("this will not be recorded: {why}"));
    }
    let refusal = |hint| Failure::refused(Code::NeedsConfirmation, "nothing was taken out", hint);
    if !prompt::at_terminal() {
        return Err(refusal(
            "run it at a terminal and confirm there: no flag can take this protection away",
        ));
    }
    let hosts = uninstalls.iter().map(|(host, _)| host).join(", ");
    if !prompt::yes(&format!("{hosts} will work without {loss}. Take this out?"))? {
        return Err(refusal("run the command again if you want it after all"));
    }
    Ok(())
}
