//! `token`: making, listing and revoking tokens for HTTP.

use assent_service::TokenInfo;
use serde_json::json;

use crate::context::Context;
use crate::failure::CliResult;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Print a new token for the session's agent
    Create {
        /// Make one that can do all that you can
        #[arg(long, conflicts_with = "session")]
        person: bool,
    },
    /// List the tokens by their ids
    List,
    /// Revoke a token
    Revoke { id: String },
}

pub(crate) async fn run(context: &Context, command: Command) -> CliResult {
    let person = context.person()?;
    match command {
        Command::Create { person: own } => {
            let session = if own { None } else { Some(context.session(&person).await?.session) };
            context.print(&person.create_token(session).await?, |made| made.token.clone())
        }
        Command::List => {
            let tokens = person.tokens();
            let lines: Vec<_> = tokens.iter().map(describe).collect();
            context.print(&json!({ "tokens": tokens }), |_| {
                if lines.is_empty() { "There are no tokens.".into() } else { lines.join("\n") }
            })
        }
        Command::Revoke { id } => context
            .print(&person.revoke_token(&id)?, |token| format!("Revoked {}", describe(token))),
    }
}

fn describe(token: &TokenInfo) -> String {
    let whose = match (token.session, token.server) {
        (Some(session), _) => format!("agent of session {}", session.short()),
        (_, Some(process)) => format!("person, only for the server with process id {process}"),
        _ => "person".into(),
    };
    crate::terminal::screen::plain(format_args!(
        "{}  {}  {whose}",
        token.id,
        crate::show::time(&token.created.to_rfc3339())
    ))
}
