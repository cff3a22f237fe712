//! What every request must pass: the name that it came to, the page that it came from, and its token.

use std::net::IpAddr;
use std::sync::Arc;

use assent_core::{Code, Error};
use axum::extract::{FromRequestParts, Request, State};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::Value;

use super::Shared;
use crate::api::tokens::TokenInfo;
use crate::transport::rpc::{Caller, refusal};

pub(super) fn json(status: StatusCode, body: &Value) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], body.to_string()).into_response()
}

/// A JSON-RPC error with no id, so that a client has one shape to read.
pub(super) fn refuse(status: StatusCode, error: Error) -> Response {
    tracing::warn!(status = status.as_u16(), code = %error.code(), "refused");
    json(status, &refusal(error))
}

impl Shared {
    /// A page elsewhere can point a name of its own at this address, or have a browser send a request here.
    fn admits(&self, headers: &HeaderMap) -> Result<(), Error> {
        let text = |name| {
            headers
                .get(name)
                .map(|value: &HeaderValue| value.to_str().unwrap_or("?").to_lowercase())
        };
        let host = text(header::HOST).unwrap_or_default();
        if !self.goes_by(&host) {
            return Err(Error::new(Code::Denied, "this server does not go by that Host")
                .with_hint("behind a proxy, start it with --name"));
        }
        if text(header::ORIGIN).is_some_and(|origin| !self.is_own_origin(&origin, &host)) {
            return Err(Error::new(Code::Denied, "requests from another Origin are refused")
                .with_hint("use the page that this server gives"));
        }
        Ok(())
    }

    fn goes_by(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        let name = authority.host();
        let listening = self.address.ip();
        let is_own_address = name
            .trim_matches(['[', ']'])
            .parse::<IpAddr>()
            .is_ok_and(|ip| ip.is_loopback() || ip == listening || listening.is_unspecified());
        let is_given_name = self.names.iter().any(|given| given == host || given == name);
        !host.contains('@') && (name == "localhost" || is_own_address || is_given_name)
    }

    fn is_own_origin(&self, origin: &str, host: &str) -> bool {
        let from = origin.strip_prefix("http://").or(origin.strip_prefix("https://"));
        from.is_some_and(|from| from == host || self.names.iter().any(|name| name == from))
    }

    /// The token that a server printed dies with that server, also if it was killed.
    pub(super) fn check(&self, token: &str) -> Option<TokenInfo> {
        self.tokens
            .check(self.person.home(), token)
            .filter(|found| found.server.is_none() || found.id == self.token.info.id)
    }
}

pub(super) async fn same_site(
    State(shared): State<Arc<Shared>>,
    request: Request,
    next: Next,
) -> Response {
    let mut response = match shared.admits(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(error) => refuse(StatusCode::FORBIDDEN, error),
    };
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

/// A request with a good token.
pub(super) struct Bearer {
    pub(super) shared: Arc<Shared>,
    token: String,
    pub(super) info: TokenInfo,
}

impl Bearer {
    pub(super) fn caller(&self) -> Caller {
        Caller::new(self.shared.person.clone(), self.info.session, self.shared.closed.clone())
    }

    /// Completes once the token has been revoked, for a request that goes on.
    pub(super) async fn revoked(&self) {
        loop {
            tokio::time::sleep(std::time::Duration::from_millis(500)).await;
            if !self.is_still_good() {
                return;
            }
        }
    }

    pub(super) fn is_still_good(&self) -> bool {
        self.shared.check(&self.token).is_some()
    }
}

pub(super) fn unauthorized() -> Response {
    let error = Error::new(Code::Denied, "the token is missing, wrong or revoked").with_hint(
        "send `Authorization: Bearer TOKEN`, with the token that `assent serve` printed",
    );
    ([(header::WWW_AUTHENTICATE, "Bearer")], refuse(StatusCode::UNAUTHORIZED, error))
        .into_response()
}

impl FromRequestParts<Arc<Shared>> for Bearer {
    type Rejection = Response;

    async fn from_request_parts(parts: &mut Parts, shared: &Arc<Shared>) -> Result<Self, Response> {
        let token = bearer_token(&parts.headers).ok_or_else(unauthorized)?;
        let info = shared.check(token).ok_or_else(unauthorized)?;
        Ok(Self { shared: shared.clone(), token: token.to_owned(), info })
    }
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") { Some(token.trim()) } else { None }
}
