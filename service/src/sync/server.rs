//! A connection to a server whose tables are in place.

use std::error::Error as _;
use std::time::Duration;

use assent_core::{Code, Error};
use tokio_postgres::{Client, IsolationLevel, Transaction};

use super::Address;
use super::schema::{self, VERSION};

const CONNECT_WITHIN: Duration = Duration::from_secs(20);

/// The team's PostgreSQL.
pub struct Server {
    pub(super) client: Client,
}

impl Server {
    /// Connects, and creates the tables on first use.
    pub async fn connect(address: &Address) -> Result<Self, Error> {
        let within = address.config.get_connect_timeout().copied().unwrap_or(CONNECT_WITHIN);
        let (client, connection) =
            tokio::time::timeout(within, address.config.connect(address.tls.clone()))
                .await
                .map_err(|_| unreachable(format!("no answer in {} s", within.as_secs())))?
                .map_err(fault)?;
        tokio::spawn(connection);
        let mut server = Self { client };
        match server.prepare().await.map_err(fault)? {
            VERSION => Ok(server),
            other => Err(Error::new(
                Code::Conflict,
                format!(
                    "the server's tables have version {other}, and this Assent knows {VERSION}"
                ),
            )
            .with_hint("upgrade Assent")),
        }
    }

    async fn prepare(&mut self) -> Result<i32, tokio_postgres::Error> {
        // `to_regclass` could answer from a cache that is older than the lock.
        let exists = "SELECT EXISTS (SELECT FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
                      WHERE relname = 'assent_schema' AND nspname = ANY (current_schemas(false)))";
        let transaction = self.begin().await?;
        if !transaction.query_one(exists, &[]).await?.try_get::<_, bool>(0)? {
            transaction
                .batch_execute("SELECT pg_advisory_xact_lock(hashtext('assent_schema'))")
                .await?;
            if !transaction.query_one(exists, &[]).await?.try_get::<_, bool>(0)? {
                transaction.batch_execute(&schema::sql()).await?;
            }
        }
        let version = transaction.query_one("SELECT version FROM assent_schema", &[]).await?;
        transaction.commit().await?;
        version.try_get(0)
    }

    /// Whatever the server's default, a statement must see what was committed while it waited for a lock.
    pub(super) async fn begin(&mut self) -> Result<Transaction<'_>, tokio_postgres::Error> {
        self.client.build_transaction().isolation_level(IsolationLevel::ReadCommitted).start().await
    }
}

fn unreachable(why: String) -> Error {
    Error::new(Code::Io, format!("cannot reach PostgreSQL: {why}")).with_hint(
        "check the server and ASSENT_SYNC_URL. Nothing is lost, and decisions go on here",
    )
}

/// [`Code::Io`] is for what may pass by itself.
pub(super) fn fault(error: tokio_postgres::Error) -> Error {
    const SIGN_IN: &str = "check the user, the password and the database in ASSENT_SYNC_URL";
    let Some(refusal) = error.as_db_error() else {
        let why = error.source().map_or(error.to_string(), |cause| format!("{error}: {cause}"));
        // The library gives its errors no kind.
        if why.starts_with("invalid configuration") {
            return Error::new(Code::Denied, why).with_hint(SIGN_IN);
        }
        return unreachable(why);
    };
    let mut message = refusal.message().to_owned();
    let (code, hint) = match (&refusal.code().code()[..2], refusal.code().code()) {
        // Connections, roll-backs, resources, a shutdown, system errors, timeouts, and a standby.
        ("08" | "40" | "53" | "57" | "58", _) | (_, "55P03" | "25P03" | "25006") => {
            return unreachable(message);
        }
        ("28" | "3D", _) => {
            // A misplaced password would be among the names that it quotes.
            message = message.split('"').step_by(2).collect::<Vec<_>>().join("…");
            (Code::Denied, SIGN_IN)
        }
        (_, "42501") => (
            Code::Denied,
            "only a log's own role sends it, --list and --pull need a reading role, and the database's owner makes the tables: see the manual's page on teams",
        ),
        _ => (Code::InvalidRequest, "check the database that ASSENT_SYNC_URL names"),
    };
    Error::new(code, format!("PostgreSQL refused: {message}")).with_hint(hint)
}
