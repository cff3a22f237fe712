//! `gc`: pruning the saved contents of files.

use indicatif::HumanBytes;

use crate::context::Context;
use crate::failure::CliResult;

pub(crate) async fn run(context: &Context) -> CliResult {
    context.print(&context.person()?.prune_files().await?, |pruned| {
        let (freed, kept) = (HumanBytes(pruned.freed_bytes), HumanBytes(pruned.kept_bytes));
        format!(
            "Freed {freed}. The saved contents of files take {kept}.\n\
             The keys files.keep_days and files.max_store_mb say how much is kept."
        )
    })
}
