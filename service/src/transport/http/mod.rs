//! The HTTP door: JSON-RPC, the log as server-sent events, and the page.
//!
//! The command line and the routes are its interface: `assent serve --port N`.

mod events;
mod guard;
mod routes;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use assent_core::{Code, Error};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::{Semaphore, watch};

use crate::api::Person;
use crate::api::tokens::{self, Token, TokenChecker};

const MOST_CONNECTIONS: usize = 256;
/// How long a client may take over a request's head or its body, or sit idle between requests.
const PATIENCE: Duration = Duration::from_secs(30);
/// How long the requests in hand get to finish once the server stops.
const GRACE: Duration = Duration::from_secs(5);

/// A server that listens, and does not answer yet.
pub struct Server {
    listener: TcpListener,
    shared: Arc<Shared>,
    open: watch::Sender<()>,
}

struct Shared {
    tokens: TokenChecker,
    person: Person,
    address: SocketAddr,
    /// More names by which it may be reached, in lower case.
    names: Vec<String>,
    /// The person's, for as long as this server runs.
    token: Token,
    closed: watch::Receiver<()>,
}

impl Drop for Shared {
    fn drop(&mut self) {
        // It may have been revoked already, and no other server takes it anyway.
        let _ = self.person.revoke_token(&self.token.info.id);
    }
}

impl Server {
    pub async fn bind(
        person: Person,
        address: SocketAddr,
        names: &[String],
    ) -> Result<Self, Error> {
        let failed = |error| {
            Error::new(Code::Io, format!("cannot listen on {address}: {error}"))
                .with_hint("name another port, or 0 for any that is free")
        };
        let listener = TcpListener::bind(address).await.map_err(failed)?;
        let address = listener.local_addr().map_err(failed)?;
        let token = tokens::create(person.home(), None, Some(std::process::id()))?;
        let names = names.iter().map(|name| name.to_lowercase()).collect();
        let (open, closed) = watch::channel(());
        let shared =
            Shared { tokens: TokenChecker::default(), person, address, names, token, closed };
        Ok(Self { listener, shared: Arc::new(shared), open })
    }

    pub fn url(&self) -> String {
        match self.shared.address {
            address if address.ip().is_unspecified() => {
                format!("http://localhost:{}", address.port())
            }
            address => format!("http://{address}"),
        }
    }

    pub fn token(&self) -> &str {
        &self.shared.token.token
    }

    /// Answers until `stop` completes. Waits and streams then end, and other requests finish.
    pub async fn run(self, stop: impl Future<Output = ()>) {
        let Self { listener, shared, open } = self;
        let router = routes::router(shared);
        let room = Arc::new(Semaphore::new(MOST_CONNECTIONS));
        let serving = GracefulShutdown::new();
        let mut http = hyper::server::conn::http1::Builder::new();
        http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(64 << 10);
        let accept = async {
            // With no room, a new connection waits in the kernel's queue.
            while let Ok(place) = room.clone().acquire_owned().await {
                let stream = match listener.accept().await {
                    Ok((stream, _)) => stream,
                    Err(error) => {
                        tracing::warn!(%error, "cannot accept a connection");
                        tokio::time::sleep(Duration::from_millis(100)).await;
                        continue;
                    }
                };
                let _ = stream.set_nodelay(true);
                let connection = serving.watch(http.serve_connection(
                    TokioIo::new(stream),
                    TowerToHyperService::new(router.clone()),
                ));
                tokio::spawn(async move { drop((connection.await, place)) });
            }
        };
        tokio::select! { () = accept => {}, () = stop => {} }
        tracing::info!("stopping");
        drop((listener, open));
        if tokio::time::timeout(GRACE, serving.shutdown()).await.is_err() {
            tracing::warn!("some requests had not finished");
        }
    }
}
