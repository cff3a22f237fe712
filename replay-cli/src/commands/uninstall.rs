//! `uninstall`: taking Assent's entries out of a host.

use assent_service::Code;
use assent_service::hosts::{Host, Installation, Setup, Uninstall};
use serde_json::json;

use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::terminal::screen;
use crate::{prompt, show};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[arg(help = Host::names("or"))]
    host: Host,
    /// People try it, and should hear why it is not enough.
    #[arg(long, short, hide = true)]
    yes: bool,
    /// Only stop confining its shell commands, and leave the hooks
    #[arg(long)]
    sandbox: bool,
}

pub(crate) async fn run(context: &Context, Args { host, sandbox, .. }: Args) -> CliResult {
    let mut setup = Setup::for_uninstall(host);
    if sandbox {
        setup = setup.only_sandbox()?;
    }
    let part = if sandbox { "Assent's sandbox" } else { "Assent" };
    let nothing_done = json!({ "seq": null, "files": [] });
    let afterwards = match setup.installation() {
        Installation::Automatic(_) if sandbox => None,
        Installation::Automatic(install) => install.after_uninstall,
        Installation::Manual(manual) => {
            return context.print(&nothing_done, |_| manual.removal.into());
        }
    };
    let uninstall = Uninstall::prepare(&context.options(), &setup).await?;
    if uninstall.files.is_empty() {
        return context.print(&nothing_done, |_| format!("{part} is not installed in {host}."));
    }
    confirm(host, if sandbox { part } else { "Assent's gate" }, &uninstall)?;
    let seq = match uninstall.confirm().await? {
        Some(written) if uninstall.unrecorded.is_none() => Some(written.seq),
        _ => None,
    };
    context.print(&json!({ "seq": seq, "files": uninstall.files }), |_| match afterwards {
        Some(afterwards) => format!("{part} is out of {host}.\n{afterwards}"),
        None => format!("{part} is out of {host}."),
    })
}

fn confirm(host: Host, loss: &str, uninstall: &Uninstall) -> CliResult {
    for file in &uninstall.files {
        screen::note(show::file_change(file));
    }
    if let Some(why) = &uninstall.unrecorded {
        screen::warn(format_args!("this will not be recorded: {why}"));
    }
    let refusal = |hint| Failure::refused(Code::NeedsConfirmation, "nothing was taken out", hint);
    if !prompt::at_terminal() {
        return Err(refusal(
            "run it at a terminal and confirm there: no flag can take this protection away",
        ));
    }
    if !prompt::yes(&format!("{host} will work without {loss}. Take this out?"))? {
        return Err(refusal("run the command again if you want it after all"));
    }
    Ok(())
}
