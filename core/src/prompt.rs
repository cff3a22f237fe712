//! The static prompt and the tool's definition. They are the same in every mode, so a provider can cache them.

use serde::Serialize;
use serde_json::{Value, json};

const TEXT: &str = include_str!("../data/prompt.md");
const ROOT_ONLY: &str = "\n## Posture and handoff";

/// What a host sends with every request.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Prompt {
    /// For the system prompt.
    pub text: String,
    /// Each tool's `name`, `description` and `input_schema`.
    pub tools: Vec<Value>,
}

impl Prompt {
    /// A child has no handoff to make, and cannot propose.
    #[doc(hidden)]
    pub fn new(child: bool) -> Self {
        let mut description =
            "Find and read settings. Search for a key before you use it.".to_owned();
        let mut properties = json!({
            "action": { "type": "string", "enum": ["search", "read"] },
            "query": { "type": "string", "description": "For search: a few words." },
            "key": { "type": "string", "description": "For read." },
            "target": { "type": "string", "description": "Leave out, or `assent` for permissions and rules." },
        });
        if !child {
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
        let text = TEXT.split_once(ROOT_ONLY).filter(|_| child).map_or(TEXT, |(shared, _)| shared);
        Self {
            text: text.into(),
            tools: vec![
                json!({ "name": "settings", "description": description, "input_schema": schema }),
            ],
        }
    }
}
