//! `checkpoint`: the log's id, length and head hash.

use serde_json::json;

use crate::context::Context;
use crate::failure::Outcome;

pub(crate) fn run(context: &Context) -> Outcome {
    let checkpoint = context.audit()?.checkpoint()?;
    context.print(&checkpoint, |checkpoint| json!(checkpoint).to_string())
}
