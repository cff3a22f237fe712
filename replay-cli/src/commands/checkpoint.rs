//! `checkpoint`: the log's id, length and head hash.

use serde_json::json;

use crate::context::Context;
use crate::failure::CliResult;

pub(crate) fn run(context: &Context) -> CliResult {
    let checkpoint = context.audit()?.checkpoint()?;
    context.print(&checkpoint, |checkpoint| json!(checkpoint).to_string())
}
