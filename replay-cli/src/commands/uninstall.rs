use assent_service::Code;
use assent_service::hosts::{Host, Uninstall};
use serde_json::json;

use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::{prompt, screen, show};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// codex, claude or codewhale
    host: Host,
    /// People try it, and should hear why it is not enough.
    #[arg(long, short, hide = true)]
    yes: bool,
}

pub(crate) async fn run(context: &Context, Args { host, .. }: Args) -> Outcome {
    if host == Host::CodeWhale {
        let how = "Take the hook that runs `assent … hook codewhale` out of CodeWhale's config.toml,\nand run: codewhale mcp remove assent";
        return context.print(&json!({ "seq": null, "files": [] }), |_| how.into());
    }
    let uninstall = Uninstall::prepare(&context.options(), host).await?;
    let files = &uninstall.files;
    if files.is_empty() {
        return context.print(&json!({ "seq": null, "files": [] }), |_| {
            format!("Assent is not installed in {host}.")
        });
    }
    files.iter().for_each(|file| screen::note(show::file_change(file)));
    if let Some(why) = &uninstall.unrecorded {
        screen::warn(format_args!("this will not be recorded: {why}"));
    }
    let refusal = |hint| Failure::refused(Code::NeedsConfirmation, "nothing was taken out", hint);
    if !prompt::at_terminal() {
        return Err(refusal(
            "this loosens, so a person confirms it at a terminal; no flag stands in for that",
        ));
    }
    if !prompt::yes(&format!("{host} will work without Assent's gate. Take this out?"))? {
        return Err(refusal("run the command again if you want it after all"));
    }
    let written = uninstall.confirm().await?.filter(|_| uninstall.unrecorded.is_none());
    context.print(&json!({ "seq": written.map(|written| written.seq), "files": files }), |_| {
        let server = "\nIf you registered the settings tool: claude mcp remove -s user assent";
        format!("Assent is out of {host}.{}", if host == Host::Claude { server } else { "" })
    })
}
