//! `sync`: sending the log to PostgreSQL, and listing and fetching the logs there.

use std::time::{Duration, Instant};

use assent_service::sync::{Address, RemoteLog, Sender, Sent, Server};
use assent_service::{Code, Error};
use serde_json::json;

use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::show;
use crate::terminal::screen::{self, DIM, count, paint, plain};
use crate::terminal::{interrupt, progress};

const LOOK_EVERY: Duration = Duration::from_millis(500);
/// An idle follower still tells the server that it is there.
const HEARTBEAT: Duration = Duration::from_secs(60);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

#[derive(Debug, clap::Args)]
#[group(id = "job", multiple = false)]
#[command(
    after_help = "ASSENT_SYNC_URL names the server: postgres://USER:PASSWORD@HOST/DATABASE?sslmode=verify-full"
)]
pub(crate) struct Args {
    /// Keep sending, and wait for a server that is away
    #[arg(long)]
    follow: bool,
    /// Show the server's logs, and how far behind each is
    #[arg(long)]
    list: bool,
    /// Copy a log into an empty home, by the start of its id
    #[arg(long, value_name = "LOG")]
    pull: Option<String>,
}

pub(crate) async fn run(context: &Context, args: Args) -> CliResult {
    let address = Address::from_environment().map_err(Failure::Usage)?;
    let mut sender = Sender::new(&context.options())?;
    if args.follow {
        let _deferral = interrupt::Deferral::new()?;
        return tokio::select! {
            stopped = follow(context, &address, sender) => stopped,
            () = interrupt::raised() => Ok(()),
        };
    }
    let mut server = Server::connect(&address).await?;
    match args.pull {
        Some(log) => pull(context, &server, &log).await,
        None if args.list => list(context, server.list().await?, sender.local()),
        None => tell(context, &send(&mut sender, &mut server).await?),
    }
}

async fn send(sender: &mut Sender, server: &mut Server) -> Result<Sent, Error> {
    let bar = progress::bar(0);
    let progress = |held, goal| {
        if held < goal {
            bar.set_length(goal);
            bar.set_position(held);
        }
    };
    sender.send(server, progress).await
}

fn short(log: &str) -> String {
    plain(log.chars().take(8).collect::<String>())
}

fn tell(context: &Context, sent: &Sent) -> CliResult {
    if let Some(earlier) = &sent.replaces {
        screen::warn(format_args!(
            "this is a new log; the server keeps {}, which came from this home before",
            short(earlier)
        ));
    }
    context.print(sent, |Sent { log, sent, held, .. }| {
        format!(
            "Sent {}. The server holds {held} of log {}.",
            count(*sent as usize, "event", "events"),
            short(log)
        )
    })
}

async fn follow(context: &Context, address: &Address, mut sender: Sender) -> CliResult {
    let mut connection = None;
    let mut retry_wait = LOOK_EVERY;
    let mut has_said_it_waits = false;
    loop {
        let is_new_connection = connection.is_none();
        match connect_and_send(address, &mut connection, &mut sender).await {
            Ok(sent) => {
                if is_new_connection || sent.sent > 0 {
                    tell(context, &sent)?;
                }
                retry_wait = LOOK_EVERY;
                has_said_it_waits = false;
                wait_for_news(&sender).await;
            }
            // There is no log yet, or it has no event.
            Err(error) if error.code() == Code::UnknownEvent => {
                if !has_said_it_waits {
                    screen::note(plain(format_args!("Waiting, as {error}.")));
                }
                has_said_it_waits = true;
                tokio::time::sleep(LOOK_EVERY).await;
            }
            Err(error) if error.code() == Code::Io => {
                connection = None;
                retry_wait = LONGEST_WAIT.min(retry_wait * 2);
                screen::warn(format_args!("{error}; trying again in {} s", retry_wait.as_secs()));
                tokio::time::sleep(retry_wait).await;
            }
            Err(error) => return Err(error.into()),
        }
    }
}

async fn connect_and_send(
    address: &Address,
    connection: &mut Option<Server>,
    sender: &mut Sender,
) -> Result<Sent, Error> {
    let server = match connection {
        Some(server) => server,
        None => connection.insert(Server::connect(address).await?),
    };
    send(sender, server).await
}

async fn wait_for_news(sender: &Sender) {
    let start = Instant::now();
    tokio::time::sleep(LOOK_EVERY).await;
    while !sender.has_news() && start.elapsed() < HEARTBEAT {
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

fn list(context: &Context, mut logs: Vec<RemoteLog>, local: Option<(String, u64)>) -> CliResult {
    let (here, length) = local.unzip();
    let is_here = |remote: &RemoteLog| here.as_ref() == Some(&remote.log);
    for remote in logs.iter_mut().filter(|remote| is_here(remote)) {
        remote.lag = length.unwrap_or_default().saturating_sub(remote.held);
    }
    context.print(&json!({ "logs": logs, "here": here }), |_| {
        if logs.is_empty() {
            return "The server has no log yet.".into();
        }
        let width = logs.iter().map(|remote| remote.owner.chars().count()).fold(4, usize::max);
        let line = |log: &str, held: &str, lag: &str, heard: &str, role: &str, machine: &str| {
            plain(format_args!("{log:8} {held:>9} {lag:>7}  {heard:19}  {role:width$}  {machine}"))
        };
        let rows = logs.iter().map(|remote| {
            let RemoteLog { log, owner, machine, held, lag, heard_at } = remote;
            let machine = if is_here(remote) { "this home" } else { machine };
            line(
                &short(log),
                &held.to_string(),
                &lag.to_string(),
                &show::time(heard_at),
                owner,
                machine,
            )
        });
        let heading = paint(DIM, line("LOG", "EVENTS", "LAG", "LAST HEARD", "ROLE", "MACHINE"));
        std::iter::once(heading).chain(rows).collect::<Vec<_>>().join("\n")
    })
}

async fn pull(context: &Context, server: &Server, wanted: &str) -> CliResult {
    let start = wanted.trim().to_ascii_lowercase();
    let mut logs = server.list().await?;
    logs.retain(|remote| remote.log.starts_with(&start));
    let [remote] = &logs[..] else {
        let how_many = if logs.is_empty() { "no log" } else { "more than one log" };
        return Err(Failure::refused(
            Code::InvalidRequest,
            format!("the server has {how_many} whose id starts with `{wanted}`"),
            "`assent sync --list --json` shows the whole ids",
        ));
    };
    let bar = progress::bar(remote.held);
    let pulled = server.pull(&remote.log, &context.options(), |seq| bar.set_position(seq)).await;
    drop(bar);
    super::import::tell(context, &pulled?)
}
