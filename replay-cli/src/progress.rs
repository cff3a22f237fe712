//! A bar on standard error for long work. It shows only on a terminal, and clears itself when dropped.

use std::io::IsTerminal;

use assent_service::Audit;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::context::Context;
use crate::failure::Outcome;

pub(crate) fn bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%  {eta} left")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}

impl Context {
    /// The log, with a bar. A command that `streams` gets none while its lines go to the same terminal.
    pub(crate) fn audit(&self, streams: bool) -> Outcome<Audit> {
        let audit = Audit::open(&self.options())?;
        if streams && std::io::stdout().is_terminal() {
            return Ok(audit);
        }
        let bar = bar(audit.length().unwrap_or_default().0);
        Ok(audit.with_progress(move |seq| bar.set_position(seq.0)))
    }
}
