//! The MCP door: the `settings` tool, and a prompt that hosts offer as a slash command.
//!
//! The command line is its interface: `assent mcp`.

mod caller;
mod forms;
mod interview;

use std::collections::HashMap;

use assent_core::policy::Audience;
use assent_core::{Card, CardStatus, Code, Error, Prompt, SessionId, Target};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, GetPromptRequestParams,
    GetPromptResponse, GetPromptResult, InputRequiredResult, ListPromptsResult, ListToolsResult,
    PaginatedRequestParams, ProtocolVersion, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::Mutex;

use crate::api::agent::{ToolProgress, for_model};
use crate::api::{Agent, Person};
use crate::hosts::Host;
use forms::FormSize;
use interview::{Interview, Next};

const NAME: &str = "settings";
const FORM: &str = "card";

type Context = RequestContext<RoleServer>;

struct Server {
    person: Person,
    /// Who is calling when no hook says.
    session: Option<SessionId>,
    target: Option<Target>,
    /// The interviews that wait for the host to call again, by the random state that it was given.
    waiting: Mutex<HashMap<String, Interview>>,
}

/// Serves one host until its input ends.
pub async fn serve(
    person: Person,
    session: Option<SessionId>,
    target: Option<Target>,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> Result<(), Error> {
    let server = Server { person, session, target, waiting: Mutex::default() };
    match server.serve((input, output)).await {
        Ok(running) => drop(running.waiting().await),
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(_) => {
            return Err(Error::new(Code::InvalidRequest, "the client did not begin as MCP asks")
                .with_hint("a host starts this command; `assent install HOST` sets that up"));
        }
    }
    Ok(())
}

/// rmcp's type for what the specification writes as this JSON.
fn typed<T: serde::de::DeserializeOwned>(json: Value) -> Result<T, ErrorData> {
    serde_json::from_value(json).map_err(|error| ErrorData::internal_error(error.to_string(), None))
}

fn complete(result: &Value) -> Result<CallToolResponse, ErrorData> {
    let content = json!([{ "type": "text", "text": result.to_string() }]);
    typed::<CallToolResult>(json!({ "content": content, "isError": result.get("error").is_some() }))
        .map(Into::into)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let mut info = ServerConfig::default();
        info.capabilities = typed(json!({ "tools": {}, "prompts": {} })).unwrap_or_default();
        info.server_info.name = "assent".into();
        info.server_info.version = env!("CARGO_PKG_VERSION").into();
        info
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Result<ListToolsResult, ErrorData> {
        let tool = |tool: &Value| {
            let about = &tool["description"];
            let schema = &tool["input_schema"];
            json!({ "name": NAME, "description": about, "inputSchema": schema })
        };
        let tools: Vec<_> = Prompt::new(Audience::Root).tools.iter().map(tool).collect();
        typed(json!({ "tools": tools }))
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        context: Context,
    ) -> Result<ListPromptsResult, ErrorData> {
        // The prompt starts a proposal, which needs a session.
        let is_anonymous =
            host_of(&context).is_some_and(|host| host.mcp_habits().call_id_field.is_none());
        if is_anonymous && self.session.is_none() {
            return typed(json!({ "prompts": [] }));
        }
        let wish = json!({ "name": "wish", "description": "What you want, in your own words", "required": false });
        let about = "Say what you want of your settings, and approve each change";
        typed(json!({ "prompts": [{ "name": NAME, "description": about, "arguments": [wish] }] }))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        if request.name != NAME {
            return Err(ErrorData::invalid_params("the only prompt is `settings`", None));
        }
        let wish = request.arguments.as_ref().and_then(|given| given.get("wish")?.as_str());
        let cuts_argument =
            host_of(&context).is_some_and(|host| host.mcp_habits().cuts_prompt_argument);
        let wish = match wish {
            Some(word) if cuts_argument && !word.contains(' ') => {
                "see the arguments of my command."
            }
            wish => wish.unwrap_or_default(),
        };
        let content = json!({ "type": "text", "text": Prompt::wish(wish) });
        typed::<GetPromptResult>(json!({ "messages": [{ "role": "user", "content": content }] }))
            .map(Into::into)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        if request.name != NAME {
            return Err(ErrorData::invalid_params("the only tool is `settings`", None));
        }
        tokio::select! {
            biased;
            // The host has given up. The card stays open for `assent review` until its deadline.
            () = context.ct.cancelled() => Err(ErrorData::internal_error("the call was cancelled", None)),
            response = self.call(request, &context) => response,
        }
    }
}

impl Server {
    async fn call(
        &self,
        request: CallToolRequestParams,
        context: &Context,
    ) -> Result<CallToolResponse, ErrorData> {
        if let Some(state) = &request.request_state {
            let mut interview = self.waiting.lock().await.remove(state).ok_or_else(|| {
                ErrorData::invalid_params(
                    "that form is no longer open; `assent review` shows any card that is",
                    None,
                )
            })?;
            let reply = request.input_responses.and_then(|mut replies| replies.remove(FORM));
            let next = interview.take_reply(&reply.unwrap_or_default());
            return self.go_on(interview, next, context).await;
        }
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let session = match caller::identify(&self.person, &json!(context.meta)).await {
            Ok(found) => found.or(self.session),
            Err(error) => return complete(&for_model(Err(error))),
        };
        let Some(agent) = session.map(|id| self.person.agent(id)) else {
            let result = caller::unidentified(&self.person, &self.target(context), arguments).await;
            return complete(&for_model(result));
        };
        match agent.begin_tool(arguments).await {
            Ok(ToolProgress::Waiting(card)) => {
                self.go_on(Interview::new(*card, form_size(context)), Next::Ask, context).await
            }
            progress => complete(&agent.finish_tool(progress).await),
        }
    }

    fn target(&self, context: &Context) -> Target {
        self.target.clone().or(host_of(context).map(Host::target)).unwrap_or_default()
    }

    /// Asks until the card is closed, here or elsewhere, or until the host must be asked to call again.
    async fn go_on(
        &self,
        mut interview: Interview,
        mut next: Next,
        context: &Context,
    ) -> Result<CallToolResponse, ErrorData> {
        let Card { proposal, session, .. } = interview.card;
        let agent = self.person.agent(session);
        let closed = loop {
            match next {
                Next::Decide(decision) => break self.person.decide(decision).await.map(drop),
                Next::Cancel => break agent.cancel(proposal).await.map(drop),
                Next::Ask if !has_forms(context) || !is_open(&agent, &interview.card).await => {
                    break Ok(());
                }
                Next::Ask if context.protocol_version() >= Some(ProtocolVersion::V_2026_07_28) => {
                    return self.ask_by_retry(interview).await;
                }
                Next::Ask => {}
                Next::Wait => break Ok(()),
            }
            let reply = tokio::select! {
                reply = context.peer.create_elicitation(typed(interview.form())?) => reply,
                _ = agent.wait(proposal) => break Ok(()),
            };
            // If the host cannot show the form after all, `assent review` can.
            let Ok(reply) = reply else { break Ok(()) };
            next = interview.take_reply(&json!(reply));
        };
        let progress = match closed {
            Err(error) if error.code() != Code::Closed => Err(error),
            _ => Ok(ToolProgress::Waiting(Box::new(interview.card))),
        };
        complete(&agent.finish_tool(progress).await)
    }

    async fn ask_by_retry(&self, interview: Interview) -> Result<CallToolResponse, ErrorData> {
        let state = uuid::Uuid::new_v4().to_string();
        let mut waiting = self.waiting.lock().await;
        let requests =
            typed(json!({ FORM: { "method": "elicitation/create", "params": interview.form() } }))?;
        let stale = chrono::Utc::now() - chrono::TimeDelta::days(1);
        waiting.retain(|_, open| open.card.deadline > stale);
        waiting.insert(state.clone(), interview);
        Ok(InputRequiredResult::new(Some(requests), Some(state)).into())
    }
}

fn host_of(context: &Context) -> Option<Host> {
    let client = context.client_info()?.name;
    Host::ALL.iter().copied().find(|host| client.starts_with(host.mcp_habits().client_name))
}

fn form_size(context: &Context) -> FormSize {
    match host_of(context) {
        Some(host) if host.mcp_habits().has_small_forms => FormSize::Small,
        _ => FormSize::Large,
    }
}

/// An empty capability means forms.
fn has_forms(context: &Context) -> bool {
    let elicitation = &json!(context.client_capabilities())["elicitation"];
    elicitation.is_object()
        && (elicitation.get("form").is_some() || elicitation.get("url").is_none())
}

async fn is_open(agent: &Agent, card: &Card) -> bool {
    let proposal = card.proposal;
    let now = agent.worker.read(move |engine| engine.card(proposal, None)).await;
    now.is_ok_and(|card| card.status == CardStatus::Pending)
}
