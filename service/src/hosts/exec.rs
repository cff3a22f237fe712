//! Running a command confined: for `assent exec`, and for a host that hands Assent each of its shell's scripts.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use assent_core::decide::hooks::session_id;
use assent_core::decide::{self, HostSession, StartingCommand};
use assent_core::policy::effective;
use assent_core::{Code, Door, Error, Network, SessionId};

use super::Host;
use super::adapter::{HostCaller, Script};
use crate::engine::{Engine, read_once};
use crate::platform::options::{Options, variable};
use crate::platform::{fault, home};
use crate::sandbox::{self, Ended, IS_CONFINED, NetworkAdvice, Task, ThisMachine};

/// What became of a command.
#[derive(Debug)]
pub enum ExecOutcome {
    Ended(Ended),
    /// It needs no confining, and has not been run. The caller becomes this program.
    RunUnchanged(Vec<OsString>),
}

/// `session` is as it was typed. This takes over the process's signals, so the process must do nothing else.
pub fn exec(
    options: Options,
    session: Option<&str>,
    asks_for_network: bool,
    words: Vec<OsString>,
) -> Result<ExecOutcome, Error> {
    if is_confined_already(&options) {
        return Ok(ExecOutcome::RunUnchanged(words));
    }
    let texts: Vec<_> = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let caller = match session {
        Some(typed) => Caller::Named(typed),
        None => Caller::by_variables(Host::ALL),
    };
    let command = StartingCommand::of_words(&texts, current_folder()?);
    confine(options, Request { caller, command, words, cwd_file: None, asks_for_network })
}

/// Runs a script that a host hands to the shell prefix which `install --sandbox` gave it.
pub fn exec_script(options: Options, host: Host, script: &str) -> Result<ExecOutcome, Error> {
    let prefix = host.shell_prefix()?;
    let Script { shell, command, cwd_file, is_hosts_own } = (prefix.read_script)(script);
    let words = vec![shell, "-c".into(), script.into()];
    if is_hosts_own {
        return Ok(ExecOutcome::RunUnchanged(words));
    }
    let command = StartingCommand::of_line(command, current_folder()?);
    let caller = Caller::by_variables(&[host]);
    confine(options, Request { caller, command, words, cwd_file, asks_for_network: false })
}

/// An unconfined process can inherit the variable, so the log must be hidden too.
fn is_confined_already(options: &Options) -> bool {
    variable(IS_CONFINED).is_some()
        && options.home_path().is_ok_and(|home| std::fs::File::open(home.join(home::LOG)).is_err())
}

fn current_folder() -> Result<String, Error> {
    let folder = std::env::current_dir().map_err(fault::io("find", Path::new(".")))?;
    Ok(folder.to_string_lossy().into_owned())
}

struct Request<'a> {
    caller: Caller<'a>,
    command: StartingCommand,
    words: Vec<OsString>,
    cwd_file: Option<PathBuf>,
    asks_for_network: bool,
}

fn confine(options: Options, request: Request<'_>) -> Result<ExecOutcome, Error> {
    let Request { caller, command, words, cwd_file, asks_for_network } = request;
    let machine = ThisMachine::new(&options.home_path()?);
    let task = read_once(options.door(Door::Cli), |engine| {
        let session = caller.session(engine, &command)?;
        let (state, facts, lineage) = engine.observe_session(session)?;
        let facts = decide::Facts { machine: &machine, ..facts };
        let network_advice = match effective(&state.config, lineage).capabilities.network {
            Network::Ask if asks_for_network => NetworkAdvice::WasNotApproved,
            Network::Ask => NetworkAdvice::Offer,
            Network::None | Network::Allowed => NetworkAdvice::None,
        };
        Ok(Task {
            words,
            confinement: decide::confinement(state, &facts, lineage, &command)?,
            root: lineage.root().id,
            cwd_file,
            session,
            network_advice,
        })
    })?;
    sandbox::run(&machine, &task).map(ExecOutcome::Ended)
}

/// What is known of the session that a command is of.
enum Caller<'a> {
    Named(&'a str),
    /// One host may run inside another, and each leaves its variables.
    InHosts(Vec<HostSession>),
    InThisFolder,
}

impl Caller<'_> {
    fn by_variables(hosts: &[Host]) -> Self {
        let in_host = |host: &Host| {
            let HostCaller { session, sub_agent, may_be_sub_agent } = host.0.caller()?;
            let id = session_id(&host.target(), &session, sub_agent.as_deref());
            Some(HostSession { id, may_be_sub_agent })
        };
        let sessions: Vec<_> = hosts.iter().filter_map(in_host).collect();
        if sessions.is_empty() { Self::InThisFolder } else { Self::InHosts(sessions) }
    }

    fn session(&self, engine: &mut Engine, command: &StartingCommand) -> Result<SessionId, Error> {
        match self {
            Self::Named(typed) => named_session(engine, typed),
            Self::InHosts(named) => hosted_session(engine, named, command),
            Self::InThisFolder => session_in_folder(engine, command),
        }
    }
}

fn named_session(engine: &mut Engine, typed: &str) -> Result<SessionId, Error> {
    if let Ok(whole) = typed.parse() {
        return Ok(whole);
    }
    engine.session_by_prefix(typed)
}

fn session_in_folder(engine: &mut Engine, command: &StartingCommand) -> Result<SessionId, Error> {
    let latest = engine.open_root_near(Path::new(&command.folder), &|root| !root.has_ended())?;
    let callers = engine.state().confined_calls.iter().map(|call| call.session);
    let ids: Vec<_> = callers.chain(latest).collect();
    let (state, facts, sessions) = engine.load_sessions(&ids, &[])?;
    decide::caller_in_folder(state, &facts, sessions, command)
}

fn hosted_session(
    engine: &mut Engine,
    named: &[HostSession],
    command: &StartingCommand,
) -> Result<SessionId, Error> {
    let ids = decide::callers_in_hosts(engine.state(), &engine.facts(), named, command);
    let (state, _, sessions) = engine.load_sessions(&ids, &[])?;
    let callers: Vec<_> = ids.iter().filter_map(|id| sessions.find(*id)).collect();
    decide::strictest(state, &callers).ok_or_else(|| {
        Error::new(Code::UnknownSession, "this home has no record of the agent's session")
            .with_hint("`assent doctor` checks its hooks; or name a session with --session")
    })
}
