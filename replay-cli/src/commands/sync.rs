use std::time::{Duration, Instant};

use assent_service::sync::{Address, Copied, Sender, Sent, Server};
use assent_service::{Code, Error};
use serde_json::json;

use crate::context::Context;
use crate::failure::{Failure, Outcome};
use crate::screen::{self, DIM, count, paint, plain};
use crate::{interrupt, progress, show};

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

pub(crate) async fn run(context: &Context, args: Args) -> Outcome {
    let address = Address::from_environment().map_err(Failure::Usage)?;
    let mut sender = Sender::new(&context.options())?;
    if args.follow {
        let _held = interrupt::Held::new()?;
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

fn tell(context: &Context, sent: &Sent) -> Outcome {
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

async fn follow(context: &Context, address: &Address, mut sender: Sender) -> Outcome {
    let (mut connected, mut wait, mut waiting) = (None, LOOK_EVERY, false);
    loop {
        let fresh = connected.is_none();
        let round = async {
            let mut server = match connected.take() {
                Some(server) => server,
                None => Server::connect(address).await?,
            };
            let sent = send(&mut sender, &mut server).await;
            connected = Some(server);
            sent
        };
        match round.await {
            Ok(sent) => {
                if fresh || sent.sent > 0 {
                    tell(context, &sent)?;
                }
                let heard = Instant::now();
                (wait, waiting) = (LOOK_EVERY, false);
                tokio::time::sleep(LOOK_EVERY).await;
                while !sender.has_news() && heard.elapsed() < HEARTBEAT {
                    tokio::time::sleep(LOOK_EVERY).await;
                }
            }
            Err(error) if error.code() == Code::UnknownEvent => {
                if !std::mem::replace(&mut waiting, true) {
                    screen::note(plain(format_args!("Waiting, as {error}.")));
                }
                tokio::time::sleep(LOOK_EVERY).await;
            }
            Err(error) if error.code() == Code::Io => {
                (connected, wait) = (None, LONGEST_WAIT.min(wait * 2));
                screen::warn(format_args!("{error}; trying again in {} s", wait.as_secs()));
                tokio::time::sleep(wait).await;
            }
            Err(error) => return Err(error.into()),
        }
    }
}

fn list(context: &Context, mut logs: Vec<Copied>, local: Option<(String, u64)>) -> Outcome {
    let (here, length) = local.unzip();
    let is_here = |copied: &Copied| here.as_ref() == Some(&copied.log);
    for copied in logs.iter_mut().filter(|copied| is_here(copied)) {
        copied.lag = length.unwrap_or_default().saturating_sub(copied.held);
    }
    context.print(&json!({ "logs": logs, "here": here }), |_| {
        if logs.is_empty() {
            return "The server has no log yet.".into();
        }
        let width = logs.iter().map(|copied| copied.owner.chars().count()).fold(4, usize::max);
        let line = |log: &str, held: &str, lag: &str, heard: &str, role: &str, machine: &str| {
            plain(format_args!("{log:8} {held:>9} {lag:>7}  {heard:19}  {role:width$}  {machine}"))
        };
        let rows = logs.iter().map(|copied| {
            let Copied { log, owner, machine, held, lag, heard_at } = copied;
            let machine = if is_here(copied) { "this home" } else { machine };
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

async fn pull(context: &Context, server: &Server, wanted: &str) -> Outcome {
    let (mut logs, start) = (server.list().await?, wanted.trim().to_ascii_lowercase());
    logs.retain(|copied| copied.log.starts_with(&start));
    let [copied] = &logs[..] else {
        let how_many = if logs.is_empty() { "no log" } else { "more than one log" };
        return Err(Failure::refused(
            Code::InvalidRequest,
            format!("the server has {how_many} whose id starts with `{wanted}`"),
            "`assent sync --list --json` shows the whole ids",
        ));
    };
    let bar = progress::bar(copied.held);
    let pulled = server.pull(&copied.log, &context.options(), |seq| bar.set_position(seq)).await;
    drop(bar);
    super::import::tell(context, &pulled?)
}
