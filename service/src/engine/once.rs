//! The engine for a process that makes one call and exits, as a hook does. It starts no thread.

use assent_core::{ActorKind, Error};

use super::{Engine, STACK};
use crate::platform::options::Options;

/// Opens a home for one call, and commits it.
/// With `more_to_come`, folding the write-ahead log into the main file is left to a later one.
pub(crate) fn run_once<T>(
    options: Options,
    more_to_come: bool,
    call: impl FnOnce(&mut Engine) -> Result<T, Error>,
) -> Result<T, Error> {
    // Each such process folds the events after the cached state again.
    let cache_every = options.cache_every.min(24);
    stacker::grow(STACK, || {
        let mut engine = Engine::open(Options { cache_every, ..options })?;
        let result = engine.call(ActorKind::Host, call);
        let committed = engine.end();
        if more_to_come {
            engine.audit.log.close_lazily();
        }
        committed.and(result)
    })
}
