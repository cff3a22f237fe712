//! `check`: asking the gate about an action.

use assent_service::{Action, Verdict};

use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::show;

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Reading a file
    Read { path: String },
    /// Listing the names in a folder
    List { path: String },
    /// Searching the files in a folder, as a host's own tool does
    Search {
        path: String,
        /// Only the files that fit this glob
        #[arg(long)]
        glob: Option<String>,
    },
    /// Writing a file
    Write { path: String },
    /// Moving a file or a folder
    Move { from: String, to: String },
    /// Running a command: one quoted line, or its words
    Shell {
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<String>,
    },
    /// Running a command in PowerShell
    Powershell { command: String },
    /// Calling an MCP server's tool
    Mcp {
        /// The server, or SERVER/TOOL
        server: String,
        tool: Option<String>,
    },
    /// Reaching a host
    Network { host: String },
    /// Reading a resource of an MCP server
    McpResource { server: String },
    /// Loading a skill
    Skill { name: String },
    /// Calling a host's tool that Assent does not know
    Tool { name: String },
}

pub(crate) async fn run(context: &Context, command: Command) -> CliResult {
    let action = match command {
        Command::Read { path } => Action::read(path),
        Command::Write { path } => Action::write(path),
        Command::Move { from, to } => Action::moving(from, to),
        Command::Shell { command } if command.len() == 1 => Action::shell(command.concat()),
        // An argument cannot hold the NUL that would make quoting fail.
        Command::Shell { command } => {
            Action::shell(shlex::try_join(command.iter().map(String::as_str)).unwrap_or_default())
        }
        Command::Mcp { server, tool: Some(tool) } => Action::mcp(server, tool),
        Command::Mcp { server, tool: None } => {
            let (server, tool) = server.split_once('/').ok_or_else(|| {
                Failure::usage("the tool is missing", "give SERVER TOOL, or SERVER/TOOL")
            })?;
            Action::mcp(server, tool)
        }
        Command::Network { host } => Action::network(host),
        Command::List { path } => Action::list(path),
        Command::Search { path, glob: Some(glob) } => Action::search(path).glob(glob),
        Command::Search { path, glob: None } => Action::search(path),
        Command::Powershell { command } => Action::powershell(command),
        Command::McpResource { server } => Action::mcp_resource(server),
        Command::Skill { name } => Action::skill(name),
        Command::Tool { name } => Action::tool(name),
    };
    let person = context.person()?;
    let session = context.session(&person).await?;
    let here = std::env::current_dir()?;
    let beneath = here.starts_with(&session.workspace) && here != session.workspace;
    let action = if beneath { action.cwd(here.to_string_lossy()) } else { action };
    let checked = person.agent(session.session).check(action).await?;
    context.print(&checked, show::checked)?;
    if checked.verdict == Verdict::Allow { Ok(()) } else { Err(Failure::Told) }
}
