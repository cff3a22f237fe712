//! The log as server-sent events. An event's id is its position, so any server of the home can resume a stream.

use std::convert::Infallible;

use assent_core::{Error, Seq, SessionId};
use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_stream::{Stream, StreamExt};

use super::guard::{Bearer, refuse};
use super::routes::bad_query;
use crate::log;
use crate::transport::rpc::refusal;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Wanted {
    after: Option<String>,
    session: Option<SessionId>,
    kind: Option<String>,
}

pub(super) async fn stream(
    bearer: Bearer,
    headers: HeaderMap,
    query: Result<Query<Wanted>, QueryRejection>,
) -> Response {
    let length = match bearer.caller().audit(|audit| audit.length()).await {
        Ok(length) => length,
        Err(error) if bearer.info.session.is_some() => return refuse(StatusCode::FORBIDDEN, error),
        Err(error) => return refuse(StatusCode::INTERNAL_SERVER_ERROR, error),
    };
    let Ok(Query(Wanted { after, session, kind })) = query else {
        return bad_query("the query takes `after`, `kind`, and `session` with a whole id");
    };
    // A browser that reconnects names the last event that it had.
    let resumed = headers
        .get("last-event-id")
        .map(|id| id.to_str().unwrap_or("?"))
        .filter(|id| !id.is_empty());
    let Some(after) = start_of_stream(resumed.or(after.as_deref()), length) else {
        return bad_query("the position to resume from is not one of this log");
    };
    let events = match bearer.shared.person.subscribe(&log::Query::of(Some(after), session, kind)) {
        Ok(events) => events,
        Err(error) => return refuse(StatusCode::INTERNAL_SERVER_ERROR, error),
    };
    tracing::info!(route = %"/events", token = %bearer.info.id, after = after.0);

    let (sender, receiver) = mpsc::channel(64);
    tokio::spawn(async move {
        let mut closed = bearer.shared.closed.clone();
        tokio::select! {
            _ = forward(&bearer, events, &sender) => {}
            _ = closed.changed() => {}
            () = sender.closed() => {}
            () = bearer.revoked() => {}
        }
    });
    let stream = ReceiverStream::new(receiver).map(Ok::<_, Infallible>);
    Sse::new(stream).keep_alive(KeepAlive::default()).into_response()
}

/// A position past the end is another log's, and waiting for it would skip events in silence.
fn start_of_stream(after: Option<&str>, length: Seq) -> Option<Seq> {
    match after {
        None => Some(Seq(0)),
        Some("latest") => Some(length),
        Some(text) => text.parse().ok().filter(|after| *after <= length),
    }
}

async fn forward(
    bearer: &Bearer,
    mut events: impl Stream<Item = Result<log::Event, Error>> + Unpin,
    sender: &mpsc::Sender<Event>,
) -> Result<(), mpsc::error::SendError<Event>> {
    // A proxy may hold the head back until there is a body.
    sender.send(Event::default().comment("open")).await?;
    while let Some(event) = events.next().await
        && bearer.is_still_good()
    {
        let sent = match event {
            Ok(event) => Event::default().id(event.seq.to_string()).data(json!(event).to_string()),
            Err(error) => Event::default().event("error").data(refusal(error)["error"].to_string()),
        };
        sender.send(sent).await?;
    }
    Ok(())
}
