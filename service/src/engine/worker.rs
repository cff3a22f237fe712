//! The thread that owns the engine. Calls that arrive together share one transaction and one sync.

use std::path::PathBuf;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use assent_core::base::limits;
use assent_core::decide::Decision;
use assent_core::model::LoggedEvent;
use assent_core::{ActorKind, Code, Error};
use serde::Serialize;
use tokio::sync::oneshot;

use super::{Engine, Request, STACK};
use crate::platform::fault;
use crate::platform::options::Options;

const LARGEST_BATCH: usize = 256;
const ALERT_FOR: Duration = Duration::from_micros(200);

/// Sends a call's result, unless the commit that it rests on failed.
type Reply = Box<dyn FnOnce(&Result<(), Error>)>;

/// Whether a call may share a transaction with those before it.
#[derive(Clone, Copy, PartialEq)]
enum Batching {
    Shared,
    /// A read may fold the whole log, so the calls before it are committed first.
    Alone,
}

struct Job {
    batching: Batching,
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
    while let Some(first) = next(jobs) {
        run_batch(&mut engine, first, jobs);
    }
}

/// Runs a job and those that arrive meanwhile, in rounds, and commits them together.
fn run_batch(engine: &mut Engine, first: Job, jobs: &mpsc::Receiver<Job>) {
    let mut replies = Vec::new();
    let mut round = vec![first];
    loop {
        let room = LARGEST_BATCH.saturating_sub(replies.len() + round.len());
        round.extend(jobs.try_iter().take(room));
        if round.is_empty() {
            return commit_and_reply(engine, &mut replies);
        }
        // Every call of a round was made before this moment, so one look at the files serves them all.
        engine.forget_disk_reads();
        for job in round.drain(..) {
            if job.batching == Batching::Alone {
                commit_and_reply(engine, &mut replies);
            }
            replies.push((job.run)(engine));
        }
    }
}

fn commit_and_reply(engine: &mut Engine, replies: &mut Vec<Reply>) {
    let committed = engine.end();
    for reply in replies.drain(..) {
        reply(&committed);
    }
}

/// A handle's way to the worker.
#[derive(Clone, Debug)]
pub(crate) struct WorkerHandle {
    worker: Arc<Worker>,
    request_id: Option<String>,
}

impl WorkerHandle {
    pub(crate) fn open(options: Options) -> Result<Self, Error> {
        let home = options.home_path()?;
        let engine = Engine::open(options)?;
        let (sender, jobs) = mpsc::channel();
        let builder = std::thread::Builder::new().name("assent".into()).stack_size(STACK);
        let thread = builder
            .spawn(move || work(engine, &jobs))
            .map_err(fault::io("start a thread for", &home))?;
        let worker = Worker { running: Some((sender, thread)), home };
        Ok(Self { worker: Arc::new(worker), request_id: None })
    }

    pub(crate) fn home(&self) -> &std::path::Path {
        &self.worker.home
    }

    pub(crate) fn with_request_id(&self, request_id: Option<String>) -> Self {
        Self { request_id, ..self.clone() }
    }

    /// Runs `look` on a state that is level with the log. It makes no change of its own, but may
    /// record an outside edit, or that a card has expired.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        look: impl FnOnce(&mut Engine) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        self.run_alone(ActorKind::Host, move |engine| {
            engine.prepare_to_read()?;
            look(engine)
        })
        .await
    }

    /// Runs a changing method: `decide` gives its events, and `reply` gives its result from them.
    pub(crate) async fn change<C: Serialize + Send + 'static, T: Send + 'static>(
        &self,
        actor: ActorKind,
        method: &'static str,
        command: C,
        decide: fn(&mut Engine, &C) -> Result<Decision, Error>,
        reply: fn(&mut Engine, &[LoggedEvent]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let content = serde_json::to_string(&(method, &command)).map_err(|error| {
            Error::new(Code::InvalidValue, error.to_string())
                .with_hint("use paths that are UTF-8 text")
        })?;
        limits::within("the request", content.len(), limits::REQUEST_BYTES, "bytes")?;
        let request = self.request_id.clone().map(|id| Request { id, content });
        self.run(actor, move |engine| {
            let events = engine.change(request.as_ref(), |engine| decide(engine, &command))?;
            reply(engine, &events)
        })
        .await
    }

    /// Runs a call that may share its transaction with others.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        actor: ActorKind,
        call: impl FnOnce(&mut Engine) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        self.submit(Batching::Shared, actor, call).await
    }

    /// Runs a call that may take long, once those before it are committed.
    pub(crate) async fn run_alone<T: Send + 'static>(
        &self,
        actor: ActorKind,
        call: impl FnOnce(&mut Engine) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        self.submit(Batching::Alone, actor, call).await
    }

    async fn submit<T: Send + 'static>(
        &self,
        batching: Batching,
        actor: ActorKind,
        call: impl FnOnce(&mut Engine) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let (sender, receiver) = oneshot::channel();
        let run = Box::new(move |engine: &mut Engine| -> Reply {
            let result = engine.call(actor, call);
            // A caller that has gone no longer wants the result.
            Box::new(move |committed| drop(sender.send(committed.clone().and(result))))
        });
        if let Some((jobs, _)) = &self.worker.running {
            // If the thread has died the job is dropped, which the receiver sees.
            let _ = jobs.send(Job { batching, run });
        }
        receiver.await.unwrap_or_else(|_| {
            Err(Error::new(Code::Io, "Assent's worker has stopped")
                .with_hint("open the home again"))
        })
    }
}
