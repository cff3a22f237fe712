//! The thread that owns the engine. Calls that arrive together share one transaction and one sync.

use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use assent_core::decide::Decision;
use assent_core::event::Logged;
use assent_core::{Code, Error, Who, limits};
use serde::Serialize;
use tokio::sync::oneshot;

use crate::engine::{Engine, Request};
use crate::fault;
use crate::options::Options;

const LARGEST_BATCH: usize = 256;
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

fn work(mut engine: Engine, jobs: &mpsc::Receiver<Job>) {
    let finish = |engine: &mut Engine, replies: &mut Vec<Reply>| {
        let committed = engine.end();
        replies.drain(..).for_each(|reply| reply(&committed));
    };
    while let Ok(first) = jobs.recv() {
        let mut replies = Vec::new();
        for job in std::iter::once(first).chain(jobs.try_iter()).take(LARGEST_BATCH) {
            if job.alone {
                finish(&mut engine, &mut replies);
            }
            replies.push((job.run)(&mut engine));
        }
        finish(&mut engine, &mut replies);
    }
}

/// A handle's way to the worker.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    worker: Arc<Worker>,
    request: Option<String>,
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
        Ok(Self { worker: Arc::new(Worker { running, home }), request: None })
    }

    pub(crate) fn home(&self) -> &std::path::Path {
        &self.worker.home
    }

    pub(crate) fn with_request(&self, request: Option<String>) -> Self {
        Self { worker: self.worker.clone(), request }
    }

    /// Runs `look` on a state that is level with the log.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        look: impl FnOnce(&mut Engine) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        self.run(true, Who::Host, |engine| engine.look().and_then(|()| look(engine))).await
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
        let request = self.request.clone().map(|id| Request { id, content });
        self.run(false, who, move |engine| {
            let events = engine.change(request.as_ref(), |engine| decide(engine, &command))?;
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
