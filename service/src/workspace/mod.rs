//! A workspace's files on disk, and their contents in the store. It reads no event, and does not
//! know whose a change is or what should be undone.

mod coverage;
mod folder;
mod git;
mod known;
mod scan;
mod store;
mod write;

pub(crate) use coverage::Coverage;
pub(crate) use git::read_head;
pub(crate) use scan::{ScanLimits, Scanned, scan};
pub(crate) use store::ContentStore;
pub(crate) use write::FileWriter;
