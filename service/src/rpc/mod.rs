//! The JSON-RPC 2.0 door: one request a line, one reply a line.

mod envelope;
mod methods;
mod params;

use std::io;

use assent_core::{Code, Error, limits};
use serde_json::{Value, json};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio_stream::StreamExt;

use crate::Person;
use envelope::Request;
use methods::Answer;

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
    let (mut calls, (open, closed)) = (JoinSet::new(), watch::channel(()));
    while let Some(line) = next_line(&mut input).await? {
        if !line.trim_ascii().is_empty() {
            calls.spawn(respond(
                person.clone(),
                Request::parse(&line),
                replies.clone(),
                closed.clone(),
            ));
        }
        while calls.try_join_next().is_some()
            || (calls.len() >= IN_FLIGHT && calls.join_next().await.is_some())
        {}
    }
    drop(open);
    calls.join_all().await;
    Ok(())
}

/// The next line. Of one past the limit, only enough is kept to refuse it.
async fn next_line(input: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<Vec<u8>>> {
    let (mut line, mut rest, most) = (Vec::new(), Vec::new(), limits::REQUEST_BYTES as u64 + 3);
    input.take(most).read_until(b'\n', &mut line).await?;
    let mut ended = line.ends_with(b"\n");
    while !ended {
        rest.clear();
        ended = input.take(most).read_until(b'\n', &mut rest).await? == 0 || rest.ends_with(b"\n");
    }
    Ok(Some(line).filter(|line| !line.is_empty()))
}

async fn respond(
    person: Person,
    request: Result<Request, Value>,
    replies: mpsc::Sender<Value>,
    mut closed: watch::Receiver<()>,
) {
    // Sending fails only once the output has, and then the server is ending.
    let send = async |reply: Value| replies.send(reply).await.is_ok();
    let Request { id, method, params } = match request {
        Ok(request) => request,
        Err(refusal) => {
            send(refusal).await;
            return;
        }
    };
    let mut events = None;
    let result = match methods::call(&person, &method, params).await {
        Ok(Answer::Result(result)) => Ok(result),
        Ok(Answer::Wait(proposal)) => tokio::select! {
            card = person.wait(proposal) => card.map(|card| json!(card)).map_err(Into::into),
            _ = closed.changed() => last_look(&person, proposal).await.map_err(Into::into),
        },
        Ok(Answer::WaitForPerson(agent, seq)) => tokio::select! {
            approved = agent.wait_for_answer(seq) => approved.map(|approved| json!({ "approved": approved })).map_err(Into::into),
            _ = closed.changed() => Err(input_ended().into()),
        },
        Ok(Answer::Subscribe(query)) => person
            .subscribe(&query)
            .map(|stream| events = Some(stream))
            .map(|()| json!({}))
            .map_err(Into::into),
        Err(failure) => Err(failure),
    };
    let result = match result {
        Err(failure) => Err(failure.masked_by(&person).await),
        result => result,
    };
    if let Some(id) = id {
        send(envelope::reply(id, result)).await;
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

async fn last_look(person: &Person, proposal: crate::ProposalId) -> Result<Value, Error> {
    let card = person.link.read(move |engine| engine.card(proposal, None)).await?;
    if card.status == crate::CardStatus::Pending { Err(input_ended()) } else { Ok(json!(card)) }
}

fn input_ended() -> Error {
    Error::new(Code::Closed, "the input ended during the wait")
        .with_hint("nothing was cancelled; wait again")
}
