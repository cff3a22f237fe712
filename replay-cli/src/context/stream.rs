//! Printing results as they come, from inside a visitor that cannot return an error.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::ops::ControlFlow;

use serde::Serialize;

use super::Context;
use crate::failure::CliResult;

pub(crate) struct Stream {
    output: BufWriter<anstream::AutoStream<io::Stdout>>,
    json: bool,
    live: bool,
    fault: Option<io::Error>,
    pub(crate) count: u64,
}

impl Stream {
    pub(crate) fn new(context: &Context) -> Self {
        let stdout = io::stdout();
        let json = context.json;
        let live = stdout.is_terminal();
        // JSON has no colour to strip, and its bytes must pass as they are.
        let output = if json {
            anstream::AutoStream::always_ansi(stdout)
        } else {
            anstream::AutoStream::auto(stdout)
        };
        Self {
            output: BufWriter::with_capacity(1 << 16, output),
            json,
            live,
            fault: None,
            count: 0,
        }
    }

    /// Breaks once the output has failed, as it does when the reader has had enough.
    pub(crate) fn print<T: Serialize>(
        &mut self,
        item: &T,
        text: impl FnOnce(&T) -> String,
    ) -> ControlFlow<()> {
        self.line(&if self.json { serde_json::json!(item).to_string() } else { text(item) })
    }

    pub(crate) fn line(&mut self, line: &str) -> ControlFlow<()> {
        self.count += 1;
        self.fault = writeln!(self.output, "{line}")
            .and_then(|()| if self.live { self.output.flush() } else { Ok(()) })
            .err();
        if self.fault.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }

    /// Flushes. The output's own fault comes before that of whatever was feeding it.
    pub(crate) fn finish<T>(&mut self, fed: Result<T, assent_service::Error>) -> CliResult<T> {
        if let Some(fault) = self.fault.take() {
            return Err(fault.into());
        }
        self.output.flush()?;
        Ok(fed?)
    }
}
