//! The tool calls that a host has announced, and that have not been seen to run.

use assent_core::Seq;
use assent_core::secrets::Masked;
use assent_core::session::Session;

/// A call that the host refuses is never heard of again.
const MOST_OPEN: usize = 32;

pub(crate) fn called(session: &mut Session, seq: Seq, call: Option<&Masked>) {
    let calls = &mut session.heard.calls;
    calls.extend(call.map(|call| (call.clone(), seq)));
    calls.drain(..calls.len().saturating_sub(MOST_OPEN));
}
