//! A model that turns a person's wish into a proposal. Its only tool is `settings`.
//!
//! The command line is its interface: `settings ask` and `console`.

mod endpoint;
mod reply;

use std::time::Duration;

use assent_core::base::limits;
use assent_core::policy::Audience;
use assent_core::{
    Card, CardStatus, Code, Error, MessageFormat, Prompt, SessionKind, SessionState, Target, Turn,
    place_tags,
};
use serde::Serialize;
use serde_json::{Value, json};

pub use endpoint::Endpoint;
use endpoint::Fault;
use reply::Reply;

use crate::api::Agent;
use crate::api::agent::ToolProgress;

const MOST_STEPS: usize = 12;
/// How many replies in a row may hold no usable call.
const MOST_MALFORMED: usize = 3;
const BACK_OFF_SECS: [u64; 3] = [1, 2, 4];
const LONGEST_WAIT: Duration = Duration::from_secs(60);

pub enum Progress<'a> {
    Thinking,
    Waiting(Duration),
    /// The model made a call, and this came of it.
    Called(&'a Value),
}

/// The person's side of a wish.
#[allow(async_fn_in_trait)]
pub trait Listener {
    fn progress(&self, progress: Progress<'_>);
    /// Puts a card to the person. One that is left open is cancelled, and an error ends the wish.
    async fn card(&self, card: &Card) -> Result<(), Error>;
    /// Completes once the person wants to stop.
    async fn interrupted(&self);
}

/// What came of a wish.
#[derive(Debug, Default, Serialize)]
pub struct WishResult {
    /// The model's last words, masked but not to be trusted.
    pub text: String,
    pub proposals: Vec<Card>,
    /// What went wrong after a card had been decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trouble: Option<String>,
}

/// The wishes of one sitting. The log keeps no message, so this does.
#[derive(Default)]
pub struct Conversation {
    messages: Vec<Value>,
    turns: Vec<Turn>,
}

fn gave_up(why: impl Into<String>) -> Error {
    Error::new(Code::InvalidRequest, why)
        .with_hint("try other words or another model, or use `assent settings search`")
}

impl Conversation {
    pub async fn ask(
        &mut self,
        agent: &Agent,
        endpoint: &Endpoint,
        wish: &str,
        target: Option<Target>,
        listener: &impl Listener,
    ) -> Result<WishResult, Error> {
        limits::within("the wish", wish.chars().count(), limits::REASON_CHARS, "characters")?;
        let state = agent.begin_settings_turn().await?;
        let mut wish = masked(agent, wish).await?;
        if let Some(named) = target
            && named != state.target
        {
            wish += &format!(" (in the target `{named}`)");
        }
        let request = first_request(endpoint, &state);
        self.turns.push(Turn::new(state.turn, state.seq, state.tag));
        self.messages.push(json!({ "role": "user", "content": Prompt::wish(&wish) }));
        let mut proposals = Vec::new();
        let said = self.run(agent, endpoint, request, listener, &mut proposals).await;
        if self.messages.last().is_some_and(|last| last["role"] != "assistant") {
            // Chat templates want an assistant's message between two of the user's.
            self.messages.push(json!({ "role": "assistant", "content": "(stopped)" }));
        }
        // An error is masked on its way out of the engine.
        let (text, trouble) = match agent.worker.read(|_| said).await {
            Ok(text) => (masked(agent, &text).await?, None),
            Err(error)
                if proposals.last().is_some_and(|card| card.status == CardStatus::Decided) =>
            {
                (String::new(), Some(format!("your answer stands, but afterwards {error}")))
            }
            Err(error) => return Err(error),
        };
        Ok(WishResult { text, proposals, trouble })
    }

    /// Gives the model's last words.
    async fn run(
        &mut self,
        agent: &Agent,
        endpoint: &Endpoint,
        request: Value,
        listener: &impl Listener,
        proposals: &mut Vec<Card>,
    ) -> Result<String, Error> {
        let mut malformed = 0;
        for _ in 0..MOST_STEPS {
            let Reply { message, text, calls } =
                self.next_reply(endpoint, &request, listener).await?;
            if calls.is_empty() && text.trim().is_empty() && proposals.is_empty() {
                return Err(gave_up("the model's reply was empty, or was cut off before it began"));
            }
            self.messages.push(message);
            if calls.is_empty() {
                return Ok(text);
            }
            malformed += 1;
            for (id, arguments) in calls {
                let progress = match arguments {
                    Ok(arguments) => agent.begin_tool(arguments).await,
                    Err(refusal) => Err(refusal),
                };
                if !progress.as_ref().is_err_and(|refusal| refusal.code() == Code::InvalidRequest) {
                    malformed = 0;
                }
                let mut answered = Ok(());
                if let Ok(ToolProgress::Waiting(card)) = &progress {
                    answered = listener.card(card).await;
                    proposals.push(close(agent, card).await?);
                }
                let result = agent.finish_tool(progress).await;
                listener.progress(Progress::Called(&result));
                self.messages.push(
                    json!({ "role": "tool", "tool_call_id": id, "content": result.to_string() }),
                );
                answered?;
                // A card that was skipped or left to expire must not come straight back.
                if matches!(result["status"].as_str(), Some("cancelled" | "expired")) {
                    return Ok(String::new());
                }
            }
            if malformed == MOST_MALFORMED {
                return Err(gave_up("the model keeps making malformed tool calls"));
            }
        }
        Err(gave_up(format!("the model had not finished after {MOST_STEPS} steps")))
    }

    /// Only this wait can be cut short, so no card is ever open when it is.
    async fn next_reply(
        &self,
        endpoint: &Endpoint,
        request: &Value,
        listener: &impl Listener,
    ) -> Result<Reply, Error> {
        let tagged = place_tags(&self.messages, &self.turns, MessageFormat::OpenAi)?;
        let mut body = request.clone();
        body["messages"] = [request["messages"][0].clone()].into_iter().chain(tagged).collect();
        let message = tokio::select! {
            biased;
            () = listener.interrupted() => Err(Error::new(Code::Closed, "interrupted")),
            message = complete(endpoint, body.to_string(), listener) => message,
        };
        Ok(Reply::read(message?, self.messages.len()))
    }
}

/// The system prompt and the tools. A session that cannot propose gets a child's tool.
fn first_request(endpoint: &Endpoint, state: &SessionState) -> Value {
    let audience = Audience::of(state.parent);
    let tools_for = if state.kind == SessionKind::Interactive { audience } else { Audience::Child };
    let function = |tool: &Value| {
        let function = json!({
            "name": tool["name"],
            "description": tool["description"],
            "parameters": tool["input_schema"],
        });
        json!({ "type": "function", "function": function })
    };
    json!({
        "model": endpoint.name,
        "messages": [{ "role": "system", "content": Prompt::new(audience).text }],
        "tools": Prompt::new(tools_for).tools.iter().map(function).collect::<Vec<_>>(),
    })
}

async fn masked(agent: &Agent, text: &str) -> Result<String, Error> {
    let text = text.to_owned();
    agent.worker.read(move |engine| Ok(engine.facts().masker.mask(&text).to_string())).await
}

/// The card as it ends: cancelled, unless it has been closed.
async fn close(agent: &Agent, card: &Card) -> Result<Card, Error> {
    match agent.cancel(card.proposal).await {
        Err(error) if error.code() == Code::Closed => agent.wait(card.proposal).await,
        cancelled => cancelled,
    }
}

async fn complete(
    endpoint: &Endpoint,
    body: String,
    listener: &impl Listener,
) -> Result<Value, Error> {
    let mut back_off = BACK_OFF_SECS.map(Duration::from_secs).into_iter();
    loop {
        listener.progress(Progress::Thinking);
        let endpoint = endpoint.clone();
        let body = body.clone();
        let sent = tokio::task::spawn_blocking(move || endpoint.complete(&body)).await;
        let sent = sent.map_err(|_| Error::new(Code::Io, "the request to the model failed"))?;
        let wait = match (sent, back_off.next()) {
            (Ok(message), _) => return Ok(message),
            (Err(Fault::Busy(error, Some(asked))), _) if asked > LONGEST_WAIT => {
                return Err(error.with_hint(format!(
                    "it asks for a wait of {} seconds; try again then",
                    asked.as_secs()
                )));
            }
            (Err(Fault::Busy(_, asked)), Some(usual)) => asked.unwrap_or(usual),
            (Err(Fault::Busy(error, _) | Fault::Final(error)), _) => return Err(error),
        };
        listener.progress(Progress::Waiting(wait));
        tokio::time::sleep(wait).await;
    }
}
