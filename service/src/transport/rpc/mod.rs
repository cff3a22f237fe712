//! The JSON-RPC 2.0 door: one request a line, one reply a line.

mod caller;
mod describe;
mod envelope;
mod methods;
mod params;
mod table;

use std::io;

use assent_core::Error;
use assent_core::base::limits;
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio_stream::StreamExt;

use crate::api::Person;
use crate::log::Query;
pub(crate) use caller::Caller;
pub(crate) use envelope::Request;
#[cfg(feature = "http")]
pub(crate) use {envelope::refusal, methods::NAMES};

/// Past this many unanswered requests, no more are read until one is done.
const IN_FLIGHT: usize = 4_096;

/// Serves a trusted host until its input ends. Requests run side by side.
///
/// Those that have been read are answered before this returns, but a wait or a subscription stops.
pub async fn serve(
    person: Person,
    input: impl AsyncBufRead + Unpin,
    mut output: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    let (replies, mut to_write) = mpsc::channel::<Value>(256);
    let write = async {
        while let Some(reply) = to_write.recv().await {
            output.write_all(format!("{reply}\n").as_bytes()).await?;
            if to_write.is_empty() {
                output.flush().await?;
            }
        }
        output.flush().await
    };
    tokio::try_join!(read(person, input, replies), write).map(drop)
}

async fn read(
    person: Person,
    mut input: impl AsyncBufRead + Unpin,
    replies: mpsc::Sender<Value>,
) -> io::Result<()> {
    let mut calls = JoinSet::new();
    let (open, closed) = watch::channel(());
    while let Some(line) = next_line(&mut input).await? {
        if !line.trim_ascii().is_empty() {
            calls.spawn(respond(
                person.clone(),
                Request::parse(&line),
                replies.clone(),
                closed.clone(),
            ));
        }
        while calls.try_join_next().is_some() {}
        if calls.len() >= IN_FLIGHT {
            calls.join_next().await;
        }
    }
    drop(open);
    calls.join_all().await;
    Ok(())
}

/// The next line. Of one past the limit, only enough is kept to refuse it.
async fn next_line(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<Vec<u8>>> {
    // The limit leaves out the line's ending, and one more byte shows that it was passed.
    let most = limits::REQUEST_BYTES as u64 + 3;
    let mut line = Vec::new();
    let mut rest = Vec::new();
    input.take(most).read_until(b'\n', &mut line).await?;
    let mut ended = line.ends_with(b"\n");
    while !ended {
        rest.clear();
        ended = input.take(most).read_until(b'\n', &mut rest).await? == 0 || rest.ends_with(b"\n");
    }
    Ok(if line.is_empty() { None } else { Some(line) })
}

async fn respond(
    person: Person,
    request: Result<Request, Value>,
    replies: mpsc::Sender<Value>,
    mut closed: watch::Receiver<()>,
) {
    // Sending fails only once the output has, and then the server is ending.
    let send = async |reply: Value| replies.send(reply).await.is_ok();
    let (reply, events) = match request {
        Ok(request) => {
            let mut caller = Caller::new(person.clone(), None, closed.clone());
            answer(&mut caller, request, |query| person.subscribe(query)).await
        }
        Err(refusal) => (Some(refusal), None),
    };
    if let Some(reply) = reply {
        send(reply).await;
    }
    let Some(mut events) = events else { return };
    while let Some(event) =
        tokio::select! { biased; _ = closed.changed() => None, event = events.next() => event }
    {
        let (method, params) = match event {
            Ok(event) => ("log.event", json!(event)),
            Err(error) => ("log.error", envelope::Failure::from(error).to_json()),
        };
        if !send(json!({ "jsonrpc": "2.0", "method": method, "params": params })).await {
            return;
        }
    }
}

/// The reply to a request, unless it is a notification, and what `subscribe` made of any subscription.
pub(crate) async fn answer<S>(
    caller: &mut Caller,
    Request { id, method, params }: Request,
    subscribe: impl FnOnce(&Query) -> Result<S, Error>,
) -> (Option<Value>, Option<S>) {
    let result = methods::call(caller, &method, params).await;
    let (result, events) = match (result, caller.subscription.as_ref().map(subscribe).transpose()) {
        (Ok(result), Ok(events)) => (Ok(result), events),
        (Err(failure), _) => (Err(caller.masked(failure).await), None),
        (_, Err(error)) => (Err(error.into()), None),
    };
    (id.map(|id| envelope::reply(id, result)), events)
}
