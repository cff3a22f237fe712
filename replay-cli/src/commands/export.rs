//! `export`: the log as JSON Lines.

use assent_service::{Code, Error};

use crate::context::Context;
use crate::context::stream::Stream;
use crate::failure::CliResult;

pub(crate) fn run(context: &Context) -> CliResult {
    let mut output = Stream::new(&Context { json: true, ..Context::default() });
    // The stream keeps the real fault, and reports it first.
    let exported = context.audit_to_stream()?.export(|line| {
        output.line(line).continue_value().ok_or_else(|| Error::new(Code::Io, "the output failed"))
    });
    output.finish(exported).map(drop)
}
