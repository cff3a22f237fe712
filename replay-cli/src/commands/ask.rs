//! `settings ask`: a wish, put to a model.

use std::cell::RefCell;
use std::time::Duration;

use anstyle::Style;
use assent_service::assistant::{Conversation, Endpoint, Listener, Progress, WishResult};
use assent_service::{
    Card, Code, Error, ForkSession, Person, SessionKind, SessionState, StartSession, Target,
};
use indicatif::{ProgressBar, ProgressFinish};
use itertools::Itertools;
use serde_json::json;

use super::review::answer_card;
use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::terminal::interrupt;
use crate::terminal::screen::{self, DIM, paint, plain, wrap};
use crate::{prompt, show};

const HITS: usize = 5;
const NO_MODEL: &str = "To have a model propose the change, name any OpenAI-compatible endpoint:
  assent settings set model.base_url http://localhost:11434/v1
  assent settings set model.name qwen3
  assent settings set model.api_key_env VARIABLE    # if it wants a key";

/// The folder's latest interactive session for the target, unless a host drives that.
async fn usual(context: &Context, person: &Person) -> CliResult<Option<SessionState>> {
    Ok(person.own_session_near(std::env::current_dir()?, context.target.clone()).await?)
}

async fn start(
    person: &Person,
    kind: SessionKind,
    target: Option<Target>,
) -> CliResult<SessionState> {
    let mut command = StartSession::new(".").kind(kind);
    command.target = target;
    Ok(person.start_session(command).await?)
}

/// A model cannot be given one target's session to work on another.
pub(super) fn same_target(context: &Context, state: &SessionState) -> CliResult {
    if context.target.as_ref().is_none_or(|target| *target == state.target) {
        return Ok(());
    }
    let message = format!("session {} is for {}", state.session.short(), state.target);
    Err(Failure::usage(message, "name another session with --session, or leave out --target"))
}

/// That session, else a new one.
pub(super) async fn usual_or_new(context: &Context, person: &Person) -> CliResult<SessionState> {
    match usual(context, person).await? {
        Some(state) => Ok(state),
        None => start(person, SessionKind::Interactive, context.target.clone()).await,
    }
}

pub(super) async fn run(
    context: &Context,
    wish: &str,
    conversation: &mut Conversation,
) -> CliResult {
    if wish.trim().is_empty() {
        return Err(Failure::usage(
            "the wish is empty",
            "say what you want, as in \"show me the thinking\"",
        ));
    }
    let person = context.person()?;
    let known = match context.named_session(&person).await? {
        None => usual(context, &person).await?,
        named => named,
    };
    let target = context.target.clone().or(known.as_ref().map(|state| state.target.clone()));
    // Any session's model can reach Assent's own settings.
    if let Some(state) = &known
        && target != Some(Target::own())
    {
        same_target(context, state)?;
    }
    let Some(endpoint) = Endpoint::configured(&person).await? else {
        return without_model(context, &person, wish, target).await;
    };

    let _deferral = interrupt::Deferral::new()?;
    let at_terminal = prompt::at_terminal();
    let state = session_for_turn(&person, known, target.clone(), at_terminal).await?;
    let agent = person.agent(state.session);
    let terminal = Terminal {
        person: &person,
        model: &endpoint.name,
        json: context.json,
        spinner: RefCell::default(),
    };
    let result = conversation.ask(&agent, &endpoint, wish, target, &terminal).await;
    drop(terminal);
    if !at_terminal {
        agent.end().await?;
        screen::note(paint(DIM, "With no terminal, the model can only search and read."));
    }
    print_result(context, &result?)
}

/// With nobody to answer a card, the turn runs in a headless session of its own, which cannot propose.
async fn session_for_turn(
    person: &Person,
    known: Option<SessionState>,
    target: Option<Target>,
    at_terminal: bool,
) -> CliResult<SessionState> {
    match known {
        Some(state) if at_terminal => Ok(state),
        Some(state) => Ok(person.fork_session(ForkSession::new(state.session)).await?),
        None if at_terminal => start(person, SessionKind::Interactive, target).await,
        None => start(person, SessionKind::Headless, target).await,
    }
}

fn print_result(context: &Context, result: &WishResult) -> CliResult {
    if let Some(trouble) = &result.trouble {
        screen::warn(trouble);
    }
    if result.text.trim().is_empty() && !context.json {
        return Ok(());
    }
    context.print(result, |result| {
        let heading = paint(DIM, "The model (untrusted):");
        format!("{heading}\n{}", wrap("  │ ", Style::new(), result.text.trim()))
    })
}

async fn without_model(
    context: &Context,
    person: &Person,
    wish: &str,
    target: Option<Target>,
) -> CliResult {
    let whose = target.clone().unwrap_or_default();
    let mut settings = person.search_settings(wish, target).await?;
    settings.truncate(HITS);
    context.print(&json!({ "settings": settings }), |_| match &settings[..] {
        [] => format!(
            "No model is set, and no setting of {whose} fits. --target names another program."
        ),
        hits => {
            let hits: Vec<_> = hits.iter().map(show::setting_hit).collect();
            format!("No model is set. These settings of {whose} fit best:\n\n{}", hits.join("\n"))
        }
    })?;
    screen::note(format_args!("\n{NO_MODEL}"));
    Ok(())
}

struct Terminal<'a> {
    person: &'a Person,
    model: &'a str,
    json: bool,
    /// Dropping it clears its line.
    spinner: RefCell<Option<ProgressBar>>,
}

impl Listener for Terminal<'_> {
    fn progress(&self, progress: Progress<'_>) {
        self.spinner.take();
        let message = match progress {
            Progress::Thinking => format!("Asking {}…", self.model),
            Progress::Waiting(wait) => {
                format!("{} is busy; trying again in {} s…", self.model, wait.as_secs())
            }
            Progress::Called(result) => {
                if let Some(done) = describe_call(result) {
                    screen::note(wrap("  · ", DIM, done));
                }
                return;
            }
        };
        let spinner = ProgressBar::new_spinner()
            .with_message(plain(message))
            .with_finish(ProgressFinish::AndClear);
        spinner.enable_steady_tick(Duration::from_millis(100));
        self.spinner.replace(Some(spinner));
    }

    async fn card(&self, card: &Card) -> Result<(), Error> {
        self.spinner.take();
        prompt::forget_typing();
        match answer_card(self.person, card, self.json).await {
            // It expired, or was answered elsewhere, and the model hears which.
            Err(Failure::Refused(error)) if error.code() == Code::Closed => {
                screen::warn(
                    "the card had closed before you answered, so your answer changed nothing",
                );
                Ok(())
            }
            Err(Failure::Refused(error)) => Err(error),
            Err(_) => Err(Error::new(Code::Io, "the terminal has gone")),
            Ok(()) => Ok(()),
        }
    }

    async fn interrupted(&self) {
        interrupt::raised().await;
    }
}

/// What came of one call of the model's. A card that was decided has shown its own outcome.
fn describe_call(result: &serde_json::Value) -> Option<String> {
    if let Some(why) = result["error"]["message"].as_str() {
        return Some(format!("refused: {why}"));
    }
    if let Some(key) = result["key"].as_str() {
        return Some(format!("read {key}"));
    }
    if let Some(hits) = result["settings"].as_array() {
        let keys = hits.iter().take(3).filter_map(|hit| hit["key"].as_str()).join(", ");
        return Some(format!("found {}", if keys.is_empty() { "nothing" } else { &keys }));
    }
    match result["status"].as_str().unwrap_or_default() {
        "decided" => None,
        status => Some(format!("the card was {status}")),
    }
}
