//! `rules`: listing the rules in force, and importing a host's.

use assent_service::{ImportRules, Person};

use crate::context::Context;
use crate::failure::CliResult;
use crate::terminal::screen;
use crate::{prompt, show};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Offer the rules of your own and this project's Claude Code settings, as one card
    Import {
        /// claude
        host: String,
        /// Take only the project's shared settings, and put them in its .assent/config.toml
        #[arg(long)]
        project: bool,
    },
}

pub(crate) async fn run(context: &Context, args: Args) -> CliResult {
    let person = context.person()?;
    let folder = match context.named_session(&person).await? {
        Some(session) => session.workspace,
        None => std::env::current_dir()?,
    };
    if let Some(Command::Import { host, project }) = args.command {
        return import(context, &person, ImportRules::new(host, folder).project(project)).await;
    }
    let rules = person.rules(folder).await?;
    context.print(&rules, show::rules)?;
    if !context.json {
        rules.warnings.iter().for_each(screen::warn);
    }
    Ok(())
}

async fn import(context: &Context, person: &Person, command: ImportRules) -> CliResult {
    let imported = person.import_rules(command).await?;
    context.print(&imported, show::imported_rules)?;
    match &imported.card {
        Some(card) if !context.json && prompt::at_terminal() => {
            super::review::answer_card(person, card, false).await
        }
        Some(card) if !context.json => {
            screen::say(format_args!("\n{}", show::card(card)))?;
            screen::note("\nNothing is added yet. To answer, run `assent review` at a terminal.");
            Ok(())
        }
        _ => Ok(()),
    }
}
