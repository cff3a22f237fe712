//! `console`: one prompt for wishes and slash commands.

mod complete;
mod slash;

use assent_service::assistant::Conversation;
use assent_service::{Code, Person, RestoreSession, SessionKind, SessionState};
use clap::{CommandFactory, Parser};
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{CompletionType, Config, Editor};

use super::{Cli, Command, ask, settings};
use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::terminal::interrupt;
use crate::terminal::screen::{self, BOLD, DIM, paint};
use crate::{prompt, show};
use complete::Choices;
use slash::{Line, SLASHES};

pub(crate) async fn run(context: &Context) -> CliResult {
    if !prompt::at_terminal() {
        return Err(Failure::usage(
            "the console needs a terminal",
            "in a script, use the commands themselves",
        ));
    }
    let person = context.person()?;
    let state = session_to_use(context, &person).await?;
    let hint =
        format!("Say what you want of {}'s settings. /help lists the commands.", state.target);
    screen::say(format_args!("{}\n{}", show::headline(&state), paint(DIM, hint)))?;

    let broken = |error: ReadlineError| std::io::Error::other(error.to_string());
    let config = Config::builder().completion_type(CompletionType::List).build();
    let mut editor = Editor::<Choices, FileHistory>::with_config(config).map_err(broken)?;
    let history = person.home().join("console.history");
    let mut conversation = Conversation::default();
    // There is none at first, and the console works without.
    let _ = editor.load_history(&history);
    while !interrupt::must_leave() {
        let state = person.agent(state.session).state().await?;
        editor.set_helper(Some(choices(&person, &state).await));
        let line = match editor.readline(&prompt_for(&state)) {
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => break,
            line => line.map_err(broken)?,
        };
        let done = match slash::read(&line) {
            Ok(Line::Empty) => continue,
            Ok(Line::Quit) => break,
            Ok(Line::Clear) => {
                conversation = Conversation::default();
                Ok(screen::say("The model has forgotten the earlier wishes.")?)
            }
            Ok(Line::Help) => Ok(screen::say(help())?),
            Ok(Line::Command(words)) => perform(context, &state, words, &mut conversation).await,
            Err(why) => Err(Failure::usage(why, "/help lists the commands")),
        };
        if !may_hold_secret(&person, &line, &done).await {
            let _ = editor.add_history_entry(&line).and_then(|_| editor.append_history(&history));
        }
        if let Err(failure) = done {
            failure.report(false);
        }
    }
    Ok(())
}

async fn session_to_use(context: &Context, person: &Person) -> CliResult<SessionState> {
    let Some(named) = context.named_session(person).await? else {
        return ask::usual_or_new(context, person).await;
    };
    ask::same_target(context, &named)?;
    Ok(person.restore_session(RestoreSession::new(named.session, SessionKind::Interactive)).await?)
}

/// The prompt as the editor measures it, and as it shows it.
fn prompt_for(state: &SessionState) -> (String, String) {
    let plain = format!("{}> ", state.label);
    let has_colour =
        anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never;
    let styled = if has_colour { format!("{}> ", show::label(state.label)) } else { plain.clone() };
    (plain, styled)
}

/// Such a line stays out of the history file.
async fn may_hold_secret(person: &Person, line: &str, done: &CliResult) -> bool {
    matches!(done, Err(Failure::Refused(error)) if error.code() == Code::Secret)
        || slash::names_secret(line.trim())
        || person.holds_secret(line).await
}

/// Runs the command line that a slash command stands for, in this session.
async fn perform(
    outer: &Context,
    state: &SessionState,
    words: Vec<String>,
    conversation: &mut Conversation,
) -> CliResult {
    let Cli { mut context, command } =
        match Cli::try_parse_from(["assent".to_owned()].into_iter().chain(words)) {
            Ok(parsed) => parsed,
            Err(help_or_fault) => return Ok(help_or_fault.print()?),
        };
    context.home = context.home.or(outer.home.clone());
    context.session.get_or_insert(state.session.to_string());
    let _deferral = interrupt::Deferral::new()?;
    match command {
        Command::Settings(settings::Args {
            command: settings::Command::Ask { wish },
            project: false,
        }) => ask::run(&context, &wish.join(" "), conversation).await,
        command => Box::pin(command.run(&context)).await,
    }
}

/// What cannot be read is only not offered.
async fn choices(person: &Person, state: &SessionState) -> Choices {
    Choices {
        settings: person.search_settings("", Some(state.target.clone())).await.unwrap_or_default(),
        own: person.search_settings("", None).await.unwrap_or_default(),
        profiles: person.profiles().await.unwrap_or_default(),
    }
}

fn help() -> String {
    let cli = Cli::command();
    let line = |(name, operands, words): (&str, &str, &[&str])| {
        let command = words.iter().try_fold(&cli, |command, word| command.find_subcommand(word));
        let about = command
            .and_then(|command| command.get_about())
            .map(ToString::to_string)
            .unwrap_or_default();
        format!("{} {about}", paint(BOLD, format_args!("{:<22}", format!("{name} {operands}"))))
    };
    let rest = "A line with no slash is a wish. /clear forgets the earlier ones, and /quit leaves.\nTab completes. Options such as --target assent come right after the command.";
    format!("{}\n{}", SLASHES.map(line).join("\n"), paint(DIM, rest).replace("\\n", "\n"))
}
