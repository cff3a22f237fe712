//! `rules`: listing the rules in force, importing a host's, and suggesting some.

use assent_service::{Card, ImportRules, Person, SuggestRules};

use crate::context::Context;
use crate::context::time::Time;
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
    /// Offer narrow rules for what you keep approving, as a card
    Suggest(SuggestArgs),
}

#[derive(Debug, clap::Args)]
struct SuggestArgs {
    /// Take the evidence from this time on: monday, 2w, or a date [default: 30d]
    #[arg(long, value_name = "TIME")]
    since: Option<Time>,
    /// Offer only this one of the suggested rules; may be repeated
    #[arg(long, value_name = "RULE")]
    only: Vec<String>,
    /// List the suggestions, and open no card
    #[arg(long)]
    dry_run: bool,
}

pub(crate) async fn run(context: &Context, args: Args) -> CliResult {
    if let Some(Command::Suggest(args)) = args.command {
        return suggest(context, args).await;
    }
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
    offer(context, person, imported.card.as_slice()).await
}

async fn suggest(context: &Context, args: SuggestArgs) -> CliResult {
    let person = context.person_looking_back()?;
    let mut command = SuggestRules::new().dry_run(args.dry_run);
    command.since = args.since.map(|time| time.first);
    if !args.only.is_empty() {
        command.only = Some(args.only);
    }
    let suggested = person.suggest_rules(command).await?;
    context.print(&suggested, |suggested| show::suggestions(&suggested.suggestions))?;
    if !context.json {
        suggested.warnings.iter().for_each(screen::warn);
    }
    if suggested.suggestions.len() > 1 && !context.json {
        screen::note("\nTo take only some of them, run this again with --only RULE for each.");
    }
    offer(context, &person, &suggested.cards).await
}

async fn offer(context: &Context, person: &Person, cards: &[Card]) -> CliResult {
    if context.json || cards.is_empty() {
        return Ok(());
    }
    if prompt::at_terminal() {
        for card in cards {
            super::review::answer_card(person, card, false).await?;
        }
        return Ok(());
    }
    for card in cards {
        screen::say(format_args!("\n{}", show::card(card)))?;
    }
    screen::note("\nNothing is added yet. To answer, run `assent review` at a terminal.");
    Ok(())
}
