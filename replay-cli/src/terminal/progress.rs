//! A bar on standard error for long work. It shows only on a terminal, and clears itself when dropped.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub(crate) fn bar(length: u64) -> ProgressBar {
    let style =
        ProgressStyle::with_template("Reading the log {wide_bar} {percent:>3}%  {eta} left")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length).with_style(style).with_finish(ProgressFinish::AndClear)
}
