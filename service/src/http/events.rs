//! The log as server-sent events. An event's id is its position, so any server of the home can resume a stream.

use std::convert::Infallible;

use assent_core::{Seq, SessionId};
use axum::extract::Query;
use axum::extract::rejection::QueryRejection;
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::json;
use tokio_stream::StreamExt;
use tokio_stream::wrappers::ReceiverStream;

use super::guard::{Bearer, refuse};
use super::routes::bad_query;
use crate::rpc::refusal;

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
    let resumed = headers
        .get("last-event-id")
        .map(|id| id.to_str().unwrap_or("?"))
        .filter(|id| !id.is_empty());
    let after = match resumed.or(after.as_deref()) {
        None => Seq(0),
        Some("latest") => length,
        // A position past the end is another log's, and waiting for it would skip events in silence.
        Some(text) => match text.parse().ok().filter(|after| *after <= length) {
            Some(after) => after,
            None => return bad_query("the position to resume from is not one of this log"),
        },
    };
    let mut events =
        match bearer.shared.person.subscribe(&crate::Query::of(Some(after), session, kind)) {
            Ok(events) => events,
            Err(error) => return refuse(StatusCode::INTERNAL_SERVER_ERROR, error),
        };
    tracing::info!(route = %"/events", token = %bearer.info.id, after = after.0);

    let (sender, receiver) = tokio::sync::mpsc::channel::<Result<_, Infallible>>(64);
    tokio::spawn(async move {
        let mut closed = bearer.shared.closed.clone();
        let forward = async {
            // A proxy may hold the head back until there is a body.
            sender.send(Ok(Event::default().comment("open"))).await?;
            while let Some(event) = events.next().await.filter(|_| bearer.holds()) {
                let sent = match event {
                    Ok(event) => {
                        Event::default().id(event.seq.to_string()).data(json!(event).to_string())
                    }
                    Err(error) => {
                        Event::default().event("error").data(refusal(error)["error"].to_string())
                    }
                };
                sender.send(Ok(sent)).await?;
            }
            Ok::<_, tokio::sync::mpsc::error::SendError<_>>(())
        };
        tokio::select! { _ = forward => {}, _ = closed.changed() => {}, () = sender.closed() => {}, () = bearer.revoked() => {} }
    });
    Sse::new(ReceiverStream::new(receiver)).keep_alive(KeepAlive::default()).into_response()
}
