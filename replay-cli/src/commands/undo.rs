//! `undo` and `redo`: reversing a session's changes to files, once the person has seen what that does.

use std::path::PathBuf;

use assent_core::decide::Direction;
use assent_service::{Code, Error, RedoFiles, Seq, UndoFiles, UndoResult};

use crate::context::Context;
use crate::context::files::named_paths;
use crate::failure::{CliResult, Failure};
use crate::prompt;
use crate::show;
use crate::terminal::screen::{self, count};

#[derive(Debug, clap::Args)]
pub(crate) struct UndoArgs {
    /// This turn's changes [default: the last turn whose changes still stand]
    #[arg(long, value_name = "N", group = "range")]
    turn: Option<u32>,
    /// Those of the call with this number, from `assent changes`
    #[arg(long, value_name = "SEQ", group = "range")]
    call: Option<Seq>,
    /// Those of every turn
    #[arg(long, group = "range")]
    all: bool,
    /// Only these files and folders. This also takes their changes that may not be the agent's
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    consent: Consent,
}

// What the person agrees to beforehand. A doc comment would become the help of `redo`.
#[derive(Clone, Copy, Debug, clap::Args)]
pub(crate) struct Consent {
    /// Show what it would do, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask. A conflict still stops it
    #[arg(long, short)]
    yes: bool,
    /// Go on without the files that conflict with later edits
    #[arg(long)]
    skip_conflicts: bool,
}

/// What differs from one call of the service to the next.
#[derive(Default)]
struct Attempt {
    dry_run: bool,
    skip_conflicts: bool,
    shown: Option<String>,
}

pub(crate) async fn undo(context: &Context, args: UndoArgs) -> CliResult {
    let person = context.person()?;
    let session = context.session_of_files(&person).await?;
    let mut command =
        UndoFiles::new(session.session).all(args.all).paths(named_paths(&session, &args.paths)?);
    command.turn = args.turn;
    command.call = args.call;
    let call = async |Attempt { dry_run, skip_conflicts, shown }| {
        let mut command = command.clone().dry_run(dry_run).skip_conflicts(skip_conflicts);
        command.shown = shown;
        person.undo_files(command).await
    };
    match reverse(context, Direction::Undo, args.consent, call).await {
        Err(Failure::Refused(error)) if error.code() == Code::NothingToUndo => {
            match context.hint_at_other_session(&person, &session).await? {
                Some(other) => {
                    let hint = format!("{}\n{other}", error.hint().unwrap_or_default());
                    Err(error.with_hint(hint).into())
                }
                None => Err(error.into()),
            }
        }
        outcome => outcome,
    }
}

pub(crate) async fn redo(context: &Context, consent: Consent) -> CliResult {
    let person = context.person()?;
    let session = context.session_of_files(&person).await?.session;
    let call = async |Attempt { dry_run, skip_conflicts, shown }| {
        let mut command = RedoFiles::new(session).dry_run(dry_run).skip_conflicts(skip_conflicts);
        command.shown = shown;
        person.redo_files(command).await
    };
    reverse(context, Direction::Redo, consent, call).await
}

async fn reverse(
    context: &Context,
    direction: Direction,
    Consent { dry_run, yes, skip_conflicts }: Consent,
    call: impl AsyncFn(Attempt) -> Result<UndoResult, Error>,
) -> CliResult {
    if dry_run || yes {
        let result = call(Attempt { dry_run, skip_conflicts, shown: None }).await?;
        return context.print(&result, |result| {
            format!(
                "{}\n\n{}",
                show::undo_plan(direction, result),
                show::undo_end(direction, result)
            )
        });
    }
    let plan = call(Attempt { dry_run: true, ..Attempt::default() }).await?;
    confirm(context, direction, &plan)?;
    let agreed = Attempt { dry_run: false, skip_conflicts: true, shown: Some(plan.shown) };
    context.print(&call(agreed).await?, |result| show::undo_end(direction, result))
}

/// A yes is to the plan as it is shown, so it is also one to leaving the conflicts out.
fn confirm(context: &Context, direction: Direction, plan: &UndoResult) -> CliResult {
    let refusal = |hint| Failure::refused(Code::NeedsConfirmation, "no file was written", hint);
    if prompt::at_terminal() || !context.json {
        screen::note(format_args!("{}\n", show::undo_plan_in_brief(direction, plan)));
    }
    if !prompt::at_terminal() {
        return Err(refusal("run it at a terminal, or pass --yes"));
    }
    prompt::forget_typing();
    if prompt::yes(&question(direction, plan))? {
        Ok(())
    } else if context.json {
        Err(refusal("run the command again if you want it after all"))
    } else {
        screen::note("No file was written.");
        Err(Failure::Told)
    }
}

fn question(direction: Direction, plan: &UndoResult) -> String {
    let title = show::undo_title(direction);
    if plan.conflicts.is_empty() {
        format!("{title} these changes?")
    } else if plan.changes.is_empty() {
        format!("Skip these, so that the next {} goes past them?", title.to_lowercase())
    } else {
        let files = count(plan.conflicts.len(), "file that conflicts", "files that conflict");
        format!("Go on without the {files}?")
    }
}
