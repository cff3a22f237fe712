use serde_json::json;

use crate::context::Context;
use crate::failure::Outcome;

pub(crate) fn run(context: &Context) -> Outcome {
    let checkpoint = context.audit(false)?.checkpoint()?;
    context.print(&checkpoint, |checkpoint| json!(checkpoint).to_string())
}
