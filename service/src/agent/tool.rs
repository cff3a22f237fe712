//! The model's `settings` tool.

use assent_core::event::Event;
use assent_core::secrets::Masker;
use assent_core::{Card, Change, Code, Error, Propose, Target, Who, decide};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::Agent;

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Call {
    Search { query: String, target: Option<Target> },
    Read { key: String, target: Option<Target> },
    Propose { changes: Vec<Change>, reason: String, target: Option<Target> },
}

impl Call {
    pub(crate) fn read(arguments: Value) -> Result<Self, Error> {
        serde_json::from_value(arguments).map_err(|error| {
            Error::new(Code::InvalidRequest, error.to_string())
                .with_hint("`action` is search (with `query`), read (with `key`) or propose (with `changes` and `reason`)")
                .masked(&Masker::default())
        })
    }
}

/// A call that has its result, or that waits for a person.
pub(crate) enum Begun {
    Done(Value),
    Open(Box<Card>),
}

/// A result or a refusal, as the model sees it.
pub(crate) fn shown(result: Result<Value, Error>) -> Value {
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

    pub(crate) async fn begin_tool(&self, arguments: Value) -> Result<Begun, Error> {
        Ok(match Call::read(arguments)? {
            Call::Search { query, target } => {
                Begun::Done(json!({ "settings": self.search_settings(query, target).await? }))
            }
            Call::Read { key, target } => {
                Begun::Done(json!(self.read_setting(key, target, None).await?))
            }
            Call::Propose { changes, reason, target } => {
                let mut command = Propose::new(changes, reason);
                command.target = target;
                Begun::Open(Box::new(self.propose(command).await?))
            }
        })
    }

    pub(crate) async fn finish_tool(&self, begun: Result<Begun, Error>) -> Value {
        let outcome = |Card { proposal, status, rows, .. }| json!({ "proposal": proposal, "status": status, "rows": rows });
        let mut result = shown(match begun {
            Ok(Begun::Open(card)) => self.wait(card.proposal).await.map(outcome),
            Ok(Begun::Done(result)) => Ok(result),
            Err(refusal) => Err(refusal),
        });
        // If the tag cannot be recorded, the next result or turn carries it.
        if let Ok(Some(tag)) = self.renew_tag().await {
            result["tag"] = tag.into();
        }
        result
    }

    async fn renew_tag(&self) -> Result<Option<String>, Error> {
        let link = self.link.with_request(None);
        link.change(
            Who::Host,
            "tag.renew",
            self.session(),
            |engine, &id| decide::renew_tag(&engine.state, id),
            |_, events| {
                Ok(events.iter().find_map(|logged| match &logged.event {
                    Event::TagRenewed(renewal) => Some(renewal.tag.clone()),
                    _ => None,
                }))
            },
        )
        .await
    }
}
