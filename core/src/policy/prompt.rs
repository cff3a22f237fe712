//! The static prompt and the tool's definition. They are the same in every mode, so a provider can cache them.

use serde::Serialize;
use serde_json::{Value, json};

use crate::base::SessionId;
use crate::model::Session;

const TEXT: &str = include_str!("../../data/prompt.md");
const ABOUT_EXEC: &str = include_str!("../../data/prompt-exec.md");
const ROOT_ONLY: &str = "\n## Posture and handoff";
const IN_A_HOST: &str = "
## In this host

The host's own sandbox and prompts apply too, and they decide whatever needs approval: try such an action even where approvals is `blocked`. Keep and submit plans in the host's own way.
";

/// What a host sends with every request.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
pub struct Prompt {
    /// For the system prompt.
    pub text: String,
    /// Each tool's `name`, `description` and `input_schema`.
    pub tools: Vec<Value>,
}

impl Prompt {
    /// A child has no handoff to make, and cannot propose.
    #[doc(hidden)]
    pub fn new(audience: Audience) -> Self {
        let text = match (audience, TEXT.split_once(ROOT_ONLY)) {
            (Audience::Child, Some((shared, _))) => shared,
            _ => TEXT,
        };
        Self { text: text.into(), tools: vec![settings_tool(audience)] }
    }

    /// The same for a session, whose model may have a shell.
    #[doc(hidden)]
    pub fn for_session(session: &Session, audience: Audience) -> Self {
        let mut prompt = Self::new(audience);
        if session.told_of_exec {
            let end_of_shared = prompt.text.find(ROOT_ONLY).unwrap_or(prompt.text.len());
            prompt.text.insert_str(end_of_shared, ABOUT_EXEC);
        }
        prompt
    }

    /// The text for a host that has permission prompts of its own.
    pub(crate) fn hosted(session: &Session, audience: Audience) -> String {
        Self::for_session(session, audience).text + IN_A_HOST
    }

    /// A person's wish about their settings, as a message to a model.
    #[doc(hidden)]
    pub fn wish(wish: &str) -> String {
        let how = "Use only the `settings` tool. Search for each thing that I want, in a few words, then propose all the changes at once. If a proposal is refused, mend it and try again. Do not repeat what I reject. End with a sentence on what came of it.";
        match wish.trim() {
            "" => format!("Ask me what I want of my settings. {how}"),
            wish => format!("{how}\n\nWhat I want of my settings: {wish}"),
        }
    }
}

/// Whose model a prompt is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    Root,
    Child,
}

impl Audience {
    pub fn of(parent: Option<SessionId>) -> Self {
        if parent.is_some() { Self::Child } else { Self::Root }
    }
}

fn settings_tool(audience: Audience) -> Value {
    let mut description = "Find and read settings. Search for a key before you use it.".to_owned();
    let mut properties = json!({
        "action": { "type": "string", "enum": ["search", "read"] },
        "query": { "type": "string", "description": "For search: a few words." },
        "key": { "type": "string", "description": "For read." },
        "target": { "type": "string", "description": "Leave out, or `assent` for permissions and rules." },
    });
    if audience == Audience::Root {
        description += " Propose changes only when the person wants them: it waits while they accept or reject each row. Secrets cannot be read or proposed.";
        properties["action"]["enum"] = json!(["search", "read", "propose"]);
        properties["reason"] =
            json!({ "type": "string", "description": "For propose: why, in a sentence." });
        properties["changes"] = json!({
            "type": "array",
            "description": "For propose: each has a key and one of value, unset, or add and remove for a list.",
            "items": {
                "type": "object",
                "properties": {
                    "key": { "type": "string" },
                    "value": { "description": "Any JSON value." },
                    "unset": { "type": "boolean" },
                    "add": { "type": "array", "items": {} },
                    "remove": { "type": "array", "items": {} },
                },
                "required": ["key"],
                "additionalProperties": false,
            },
        });
    }
    let schema = json!({ "type": "object", "properties": properties, "required": ["action"], "additionalProperties": false });
    json!({ "name": "settings", "description": description, "input_schema": schema })
}
