//! `serve`: JSON-RPC over standard input and output, or over HTTP.

use std::net::{IpAddr, Ipv4Addr};

use assent_service::http::Server;
use assent_service::{Door, Person, rpc};
use serde_json::json;
use tokio::io::{BufReader, stdin, stdout};

use crate::context::Context;
use crate::failure::CliResult;
use crate::terminal::interrupt;
use crate::terminal::screen::{self, INFO, paint};

#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("door").args(["stdio", "port"]).required(true))]
pub(crate) struct Args {
    /// Speak JSON-RPC 2.0 on standard input and output, one message a line
    #[arg(long)]
    stdio: bool,
    /// Speak HTTP on this port, and offer the page; 0 picks one
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Listen on this address instead of loopback. There is no TLS
    #[arg(long, value_name = "ADDRESS", conflicts_with = "stdio")]
    listen: Option<IpAddr>,
    /// Also answer to this host name, as behind a proxy; may be repeated
    #[arg(long, value_name = "HOST", conflicts_with = "stdio")]
    name: Vec<String>,
}

pub(crate) async fn run(context: &Context, args: Args) -> CliResult {
    let Some(port) = args.port else {
        let person = Person::open(context.options().door(Door::Stdio))?;
        return Ok(rpc::serve(person, BufReader::new(stdin()), stdout()).await?);
    };
    let _deferral = interrupt::Deferral::new()?;
    tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_target(false)
        .log_internal_errors(false)
        .init();
    let address = args.listen.unwrap_or(Ipv4Addr::LOCALHOST.into());
    let person = Person::open(context.options().door(Door::Http))?;
    let server = Server::bind(person, (address, port).into(), &args.name).await?;
    if !address.is_loopback() {
        screen::warn("tokens cross the network in the clear unless a proxy adds TLS");
    }
    // A browser sends no fragment, so the token stays out of requests and their logs.
    let link = format!("{}/#token={}", server.url(), server.token());
    context.print(&json!({ "url": server.url(), "token": server.token() }), |_| {
        format!(
            "Open this link to review and replay. It signs you in, so keep it to yourself.\n{}",
            paint(INFO, link)
        )
    })?;
    server.run(interrupt::raised()).await;
    Ok(())
}
