//! The model's `settings` tool.

use assent_core::base::Masker;
use assent_core::model::{Event, LoggedEvent};
use assent_core::{ActorKind, Card, Change, Code, Error, Propose, SessionId, Target, decide};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Agent;
use crate::engine::Engine;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum ToolArguments {
    Search { query: String, target: Option<Target> },
    Read { key: String, target: Option<Target> },
    Propose { changes: Vec<Change>, reason: String, target: Option<Target> },
}

impl ToolArguments {
    pub(crate) fn read(arguments: Value) -> Result<Self, Error> {
        serde_json::from_value(arguments).map_err(|error| {
            Error::new(Code::InvalidRequest, error.to_string())
                .with_hint("`action` is search (with `query`), read (with `key`) or propose (with `changes` and `reason`)")
                .masked(&Masker::default())
        })
    }
}

/// A call that has its result, or that waits for a person.
pub(crate) enum ToolProgress {
    Done(Value),
    Waiting(Box<Card>),
}

/// A result or a refusal, as the model sees it.
pub(crate) fn for_model(result: Result<Value, Error>) -> Value {
    result.unwrap_or_else(|error| {
        let mut details = json!(error);
        details["message"] = error.to_string().into();
        json!({ "error": details })
    })
}

impl Agent {
    /// Runs one call of the model's `settings` tool, and returns the result to show the model.
    ///
    /// `propose` waits for the person. A refusal is a result too: `{"error": {..}}`. If the
    /// session's capabilities have changed since the model last saw its tag, the result has a `tag`.
    pub async fn settings_tool(&self, arguments: Value) -> Value {
        self.finish_tool(self.begin_tool(arguments).await).await
    }

    pub(crate) async fn begin_tool(&self, arguments: Value) -> Result<ToolProgress, Error> {
        Ok(match ToolArguments::read(arguments)? {
            ToolArguments::Search { query, target } => ToolProgress::Done(
                json!({ "settings": self.search_settings(query, target).await? }),
            ),
            ToolArguments::Read { key, target } => {
                ToolProgress::Done(json!(self.read_setting(key, target, None).await?))
            }
            ToolArguments::Propose { changes, reason, target } => {
                let mut command = Propose::new(changes, reason);
                command.target = target;
                ToolProgress::Waiting(Box::new(self.propose(command).await?))
            }
        })
    }

    pub(crate) async fn finish_tool(&self, progress: Result<ToolProgress, Error>) -> Value {
        let mut result = for_model(match progress {
            Ok(ToolProgress::Waiting(card)) => self.wait(card.proposal).await.map(card_outcome),
            Ok(ToolProgress::Done(result)) => Ok(result),
            Err(refusal) => Err(refusal),
        });
        // If the tag cannot be recorded, the next result or turn carries it.
        if let Ok(Some(tag)) = self.renew_tag().await {
            result["tag"] = tag.into();
        }
        result
    }

    async fn renew_tag(&self) -> Result<Option<String>, Error> {
        let decide = |engine: &mut Engine, &id: &SessionId| {
            let (state, _, lineage) = engine.load_session(id)?;
            Ok(decide::renew_tag(state, lineage))
        };
        let reply = |_: &mut Engine, events: &[LoggedEvent]| match events {
            [LoggedEvent { event: Event::TagRenewed(renewal), .. }] => {
                Ok(Some(renewal.tag.clone()))
            }
            _ => Ok(None),
        };
        let worker = self.worker.with_request_id(None);
        worker.change(ActorKind::Host, "tag.renew", self.session(), decide, reply).await
    }
}

fn card_outcome(card: Card) -> Value {
    json!({ "proposal": card.proposal, "status": card.status, "rows": card.rows })
}
