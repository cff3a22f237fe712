use assent_service::Code;
use assent_service::hosts::{Host, Setup};
use serde_json::json;

use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::screen::{self, GOOD, INFO, paint};
use crate::{prompt, show};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// codex, claude or codewhale
    host: Host,
    /// Add Assent's entries without asking
    #[arg(long, short)]
    yes: bool,
}

pub(crate) async fn run(context: &Context, Args { host, yes }: Args) -> Outcome {
    let setup = Setup::new(&context.options(), host, &std::env::current_exe()?)?;
    if host == Host::CodeWhale {
        let (entries, server) = (setup.codewhale_entries(), setup.server_command());
        return context.print(&json!({ "entries": entries, "mcp_command": server }), |_| {
            format!("Add this to CodeWhale's config.toml:\n\n{entries}\n\nThen register the settings tool:\n\n{server}")
        });
    }
    let person = context.person()?;
    let files = setup.preview(&person).await?;
    if !context.json {
        files.iter().try_for_each(|file| screen::say(show::file_change(file)))?;
    }
    if !files.is_empty() && !yes {
        let refusal =
            |hint| Failure::refused(Code::NeedsConfirmation, "nothing was installed", hint);
        if !prompt::at_terminal() {
            return Err(refusal("run it at a terminal, or pass --yes"));
        }
        if !prompt::yes(&format!("Add this to {host}?"))? {
            return Err(refusal("run the command again if you want it after all"));
        }
    }
    let seq = setup.install(&person).await?.map(|written| written.seq);
    let server = setup.server_command();
    context.print(&json!({ "seq": seq, "files": files, "mcp_command": server }), |_| {
        let done = if seq.is_some() { "Installed" } else { "Already installed" };
        let mut next = match host {
Host::Codex => "Codex skips hooks until you trust them: start `codex`, and trust Assent's\nwhen it asks, or under /hooks.".into(),
_ => format!("For a status line, set the command of `statusLine` to:\n  {}", paint(INFO, setup.status_command())),
};
if !setup.has_server() {
next += &format!("\nTo give the model the settings tool, run:\n  {}", paint(INFO, &server));
}
let lead = paint(GOOD, format_args!("{done} in {host}."));
        format!("{lead}\n{next}\n`assent doctor` checks it all, and `assent uninstall {}` takes it out.", host.word())
    })
}
