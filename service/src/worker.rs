//! The thread that owns the engine. Calls that arrive together share one transaction and one sync.

use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use assent_core::decide::Decision;
use assent_core::event::Logged;
use assent_core::{Code, Error, SessionId, Who, limits};
use serde::Serialize;
use tokio::sync::oneshot;

use crate::engine::{Engine, Request};
use crate::fault;
use crate::options::Options;

const LARGEST_BATCH: usize = 256;
const ALERT_FOR: Duration = Duration::from_micros(200);
/// The shell parser recurses. Only the part of a stack that is used takes memory.
const STACK: usize = 64 << 20;

/// Sends a call's result, unless the commit that it rests on failed.
type Reply = Box<dyn FnOnce(&Result<(), Error>)>;

struct Job {
    /// A read may fold the whole log, so it does not run inside other calls' transaction.
    alone: bool,
    run: Box<dyn FnOnce(&mut Engine) -> Reply + Send>,
}

#[derive(Debug)]
struct Worker {
    running: Option<(mpsc::Sender<Job>, JoinHandle<()>)>,
    home: PathBuf,
}

impl Drop for Worker {
    /// Waits for the log to be closed, so that a process may exit right after its last handle goes.
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.running.take() {
            drop(jobs);
            let _ = thread.join();
        }
    }
}

/// A caller that has just had its reply often calls again at once, sooner than a sleeping thread would wake.
fn next(jobs: &mpsc::Receiver<Job>) -> Option<Job> {
    let start = Instant::now();
    while start.elapsed() < ALERT_FOR {
        match jobs.try_recv() {
            Err(mpsc::TryRecvError::Empty) => std::thread::yield_now(),
            received => return received.ok(),
        }
    }
    jobs.recv().ok()
}

fn work(mut engine: Engine, jobs: &mpsc::Receiver<Job>) {
    let finish = |engine: &mut Engine, replies: &mut Vec<Reply>| {
        let committed = engine.end();
        replies.drain(..).for_each(|reply| reply(&committed));
    };
    while let Some(first) = next(jobs) {
        let (mut replies, mut round) = (Vec::new(), vec![first]);
        loop {
            round.extend(
                jobs.try_iter().take(LARGEST_BATCH.saturating_sub(replies.len() + round.len())),
            );
            if round.is_empty() {
                break;
            }
            // Every call of a round was made before this moment, so one look at the files serves them all.
            engine.look_again();
            for job in round.drain(..) {
                if job.alone {
                    finish(&mut engine, &mut replies);
                }
                replies.push((job.run)(&mut engine));
            }
        }
        finish(&mut engine, &mut replies);
    }
}

/// Opens a home for one call, and commits it. This is for a process that does nothing else.
/// With `more_to_come`, folding the write-ahead log into the main file is left to a later one.
#[cfg(feature = "hosts")]
pub(crate) fn once<T>(
    options: Options,
    more_to_come: bool,
    call: impl FnOnce(&mut Engine) -> Result<T, Error>,
) -> Result<T, Error> {
    // Each such process folds the events after the cached state again.
    let cache_every = options.cache_every.min(24);
    stacker::grow(STACK, || {
        let mut engine = Engine::open(Options { cache_every, ..options })?;
        let result = engine.call(Who::Host, call);
        let committed = engine.end();
        if more_to_come {
            engine.audit.log.close_lazily();
        }
        committed.and(result)
    })
}

/// A handle's way to the worker.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    worker: Arc<Worker>,
    request: Option<String>,
    /// The session that every call is about.
    session: Option<SessionId>,
}

impl Link {
    pub(crate) fn open(options: Options) -> Result<Self, Error> {
        let home = options.home_path()?;
        let (engine, (sender, jobs)) = (Engine::open(options)?, mpsc::channel());
        let thread = std::thread::Builder::new()
            .name("assent".into())
            .stack_size(STACK)
            .spawn(move || work(engine, &jobs));
        let running = Some((sender, thread.map_err(fault::io("start a thread for", &home))?));
        Ok(Self { worker: Arc::new(Worker { running, home }), request: None, session: None })
    }

    pub(crate) fn home(&self) -> &std::path::Path {
        &self.worker.home
    }

    pub(crate) fn with_request(&self, request: Option<String>) -> Self {
        Self { request, ..self.clone() }
    }

    pub(crate) fn for_session(&self, session: SessionId) -> Self {
        Self { session: Some(session), ..self.clone() }
    }

    /// Runs `look` on a state that is level with the log.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        look: impl FnOnce(&mut Engine) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let session = self.session;
        self.run(true, Who::Host, move |engine| {
            engine.look().and_then(|()| engine.need(session)).and_then(|()| look(engine))
        })
        .await
    }

    /// Runs a changing method: `decide` gives its events, and `reply` gives its result from them.
    pub(crate) async fn change<C: Serialize + Send + 'static, T: Send + 'static>(
        &self,
        who: Who,
        method: &'static str,
        command: C,
        decide: fn(&mut Engine, &C) -> Result<Decision, Error>,
        reply: fn(&Engine, &[Logged]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let content = serde_json::to_string(&(method, &command)).map_err(|error| {
            Error::new(Code::InvalidValue, error.to_string())
                .with_hint("use paths that are UTF-8 text")
        })?;
        limits::within("the request", content.len(), limits::REQUEST_BYTES, "bytes")?;
        let (request, session) =
            (self.request.clone().map(|id| Request { id, content }), self.session);
        self.run(false, who, move |engine| {
            let events = engine.change(request.as_ref(), |engine| {
                engine.need(session).and_then(|()| decide(engine, &command))
            })?;
            reply(engine, &events)
        })
        .await
    }

    pub(crate) async fn run<T: Send + 'static>(
        &self,
        alone: bool,
        who: Who,
        call: impl FnOnce(&mut Engine) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (sender, receiver) = oneshot::channel();
        let run = Box::new(move |engine: &mut Engine| -> Reply {
            let result = engine.call(who, call);
            // A caller that has gone no longer wants the result.
            Box::new(move |committed| drop(sender.send(committed.clone().and(result))))
        });
        if let Some((jobs, _)) = &self.worker.running {
            // If the thread has died the job is dropped, which the receiver sees.
            let _ = jobs.send(Job { alone, run });
        }
        receiver.await.unwrap_or_else(|_| {
            Err(Error::new(Code::Io, "Assent's worker has stopped")
                .with_hint("open the home again"))
        })
    }
}
