//! The routes, and the handlers of all but the stream of events.

use std::sync::Arc;
use std::time::Instant;

use assent_core::base::limits;
use assent_core::{Code, Error, Seq, SessionId};
use axum::Router;
use axum::body::Body;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Path, Query};
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::{get, post};
use serde::Deserialize;
use serde_json::json;

use super::guard::{self, Bearer, json, refuse};
use super::{PATIENCE, Shared, events};
use crate::transport::page;
use crate::transport::rpc::{self, Request};

pub(super) fn router(shared: Arc<Shared>) -> Router {
    Router::new()
        .route("/", get(home))
        .route("/health", get(async || json(StatusCode::OK, &json!({ "status": "ok" }))))
        .route("/rpc", post(call))
        .route("/events", get(events::stream))
        .route("/page/timeline", get(timeline))
        .route("/page/{module}", get(module))
        .method_not_allowed_fallback(async || {
            let error = Error::new(Code::InvalidRequest, "this route does not take that method");
            refuse(
                StatusCode::METHOD_NOT_ALLOWED,
                error.with_hint("/rpc takes POST, and the others GET"),
            )
        })
        .layer(axum::middleware::from_fn_with_state(shared.clone(), guard::same_site))
        .with_state(shared)
}

/// It holds no data, so it needs no token.
async fn home() -> Response {
    let headers = [
        (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'"),
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    (headers, Html(page::live())).into_response()
}

/// A module holds no data either.
async fn module(Path(name): Path<String>) -> Response {
    match page::module(&name) {
        Some(source) => {
            ([(header::CONTENT_TYPE, "text/javascript; charset=utf-8")], source).into_response()
        }
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

async fn call(bearer: Bearer, body: Body) -> Response {
    let bytes =
        match tokio::time::timeout(PATIENCE, axum::body::to_bytes(body, limits::REQUEST_BYTES))
            .await
        {
            Ok(Ok(bytes)) => bytes,
            Ok(Err(_)) => {
                let error = Error::new(Code::TooLarge, "the request is past the limit of 1 MiB")
                    .with_hint("make it smaller, or split it");
                return refuse(StatusCode::PAYLOAD_TOO_LARGE, error);
            }
            Err(_) => return StatusCode::REQUEST_TIMEOUT.into_response(),
        };
    let request = match Request::parse(&bytes) {
        Ok(request) => request,
        Err(reply) => return json(StatusCode::OK, &reply),
    };
    // Only a known name is traced: the rest is the client's text.
    let method = rpc::NAMES.iter().find(|name| **name == request.method).unwrap_or(&"(unknown)");
    let start = Instant::now();
    let mut caller = bearer.caller();
    let no_stream = |_: &crate::log::Query| {
        Err::<(), _>(
            Error::new(Code::InvalidRequest, "HTTP has no notifications")
                .with_hint("read `GET /events` instead"),
        )
    };
    let reply = tokio::select! {
        biased;
        (reply, _) = rpc::answer(&mut caller, request, no_stream) => reply,
        () = bearer.revoked() => return guard::unauthorized(),
    };
    let outcome =
        reply.as_ref().and_then(|reply| reply["error"]["data"]["code"].as_str()).unwrap_or("ok");
    tracing::info!(method = %method, token = %bearer.info.id, outcome = %outcome, micros = start.elapsed().as_micros() as u64);
    match reply {
        Some(reply) => json(StatusCode::OK, &reply),
        None => StatusCode::NO_CONTENT.into_response(),
    }
}

pub(super) fn bad_query(why: &str) -> Response {
    let error = Error::new(Code::InvalidRequest, why)
        .with_hint("the manual's page on HTTP lists the parameters");
    refuse(StatusCode::BAD_REQUEST, error)
}

#[derive(Deserialize)]
struct TimelineQuery {
    session: SessionId,
    #[serde(default)]
    after: Seq,
}

/// The page's own data, whose shape is not kept from release to release.
async fn timeline(bearer: Bearer, query: Result<Query<TimelineQuery>, QueryRejection>) -> Response {
    let Ok(Query(TimelineQuery { session, after })) = query else {
        return bad_query("the query names no session");
    };
    match bearer.caller().audit(move |audit| page::timeline(&audit, session, after)).await {
        Ok(text) => ([(header::CONTENT_TYPE, "application/json")], text).into_response(),
        Err(error) if error.code() == Code::Denied => refuse(StatusCode::FORBIDDEN, error),
        Err(error) => refuse(StatusCode::UNPROCESSABLE_ENTITY, error),
    }
}
