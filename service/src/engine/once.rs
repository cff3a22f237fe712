//! The engine for a process that makes one call and exits, as a hook does. It runs on the caller's thread.

use assent_core::{ActorKind, Error};

use super::{Engine, STACK};
use crate::platform::options::Options;

/// Each such process folds the events after the cached state again.
const CACHE_EVERY: u64 = 24;

/// Opens a home for one call, and commits it.
/// With `more_to_come`, folding the write-ahead log into the main file is left to a later one.
pub(crate) fn run_once<T>(
    options: Options,
    more_to_come: bool,
    call: impl FnOnce(&mut Engine) -> Result<T, Error>,
) -> Result<T, Error> {
    run_opened(options, Engine::open, more_to_come, call)
}

/// The same for a call that records nothing of its own, and so can do with a home that a host's
/// sandbox has made read-only. Outside edits then count as far as the host's hook has seen them.
pub(crate) fn read_once<T>(
    options: Options,
    call: impl FnOnce(&mut Engine) -> Result<T, Error>,
) -> Result<T, Error> {
    let open = |options: Options| {
        Engine::open(options.clone())
            .or_else(|error| Engine::open_read_only(options).map_err(|_| error))
    };
    run_opened(options, open, true, |engine| {
        engine.catch_up()?;
        call(engine)
    })
}

fn run_opened<T>(
    options: Options,
    open: impl FnOnce(Options) -> Result<Engine, Error>,
    more_to_come: bool,
    call: impl FnOnce(&mut Engine) -> Result<T, Error>,
) -> Result<T, Error> {
    let cache_every = options.cache_every.min(CACHE_EVERY);
    stacker::grow(STACK, || {
        let mut engine = open(Options { cache_every, ..options })?;
        let result = engine.call(ActorKind::Host, call);
        let committed = engine.end();
        if more_to_come {
            engine.audit.log.close_lazily();
        }
        committed.and(result)
    })
}
