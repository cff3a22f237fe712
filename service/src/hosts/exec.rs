//! Running a command confined: for `assent exec`, and for a host that hands Assent each of its shell's scripts.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use assent_core::decide::hooks::session_id;
use assent_core::decide::{self, StartingCommand};
use assent_core::model::{CallStage, ConfinedCall};
use assent_core::policy::effective;
use assent_core::shell::command_text;
use assent_core::{Code, Door, Error, Network, SessionId};

use super::Host;
use super::adapter::{AssentCommands, HostCaller, Script};
use crate::engine::{Engine, look_once};
use crate::platform::options::{Options, variable};
use crate::platform::{fault, home};
use crate::sandbox::{self, Ended, IS_CONFINED, Task, ThisMachine};

/// What became of a command.
#[derive(Debug)]
pub enum Execution {
    Ended(Ended),
    /// It needs no confining, and has not been run. The caller becomes this program.
    AsItIs(Vec<OsString>),
}

/// `session` is as it was typed. This takes over the process's signals, so the process must do nothing else.
pub fn exec(
    options: Options,
    session: Option<&str>,
    words: Vec<OsString>,
) -> Result<Execution, Error> {
    if is_confined_already(&options) {
        return Ok(Execution::AsItIs(words));
    }
    let texts: Vec<_> = words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    let line = AssentCommands::line(texts.iter().map(String::as_str));
    let caller = match session {
        Some(typed) => Caller::Named(typed),
        None => Caller::by_variables(Host::ALL),
    };
    confine(options, &caller, starting(command_text(&texts), line)?, words, None)
}

/// Runs a script that a host hands to the wrapper which `install --sandbox` gave it.
pub fn wrap(options: Options, host: Host, script: &str) -> Result<Execution, Error> {
    let wrapping = host.shell_wrapping()?;
    let Script { shell, command, report_file, is_hosts_own } = (wrapping.read_script)(script);
    let words = vec![shell, "-c".into(), script.into()];
    if is_hosts_own {
        return Ok(Execution::AsItIs(words));
    }
    let command = starting(command.clone(), command)?;
    confine(options, &Caller::by_variables(&[host]), command, words, report_file)
}

/// The variable alone could have been handed to an unconfined process, but from there the log can be seen.
fn is_confined_already(options: &Options) -> bool {
    variable(IS_CONFINED).is_some()
        && options.home_path().is_ok_and(|home| std::fs::File::open(home.join(home::LOG)).is_err())
}

fn starting(text: String, line: String) -> Result<StartingCommand, Error> {
    let folder = std::env::current_dir().map_err(fault::io("find", Path::new(".")))?;
    Ok(StartingCommand { text, line, folder: folder.to_string_lossy().into_owned() })
}

fn confine(
    options: Options,
    caller: &Caller<'_>,
    command: StartingCommand,
    words: Vec<OsString>,
    report_file: Option<PathBuf>,
) -> Result<Execution, Error> {
    let machine = ThisMachine::new(&options.home_path()?);
    let task = look_once(options.door(Door::Cli), |engine| {
        let session = caller.session(engine, &command)?;
        let (state, facts, lineage) = engine.observe_session(session)?;
        let facts = decide::Facts { machine: &machine, ..facts };
        let network = effective(&state.config, lineage).capabilities.network;
        Ok(Task {
            words,
            confinement: decide::confinement(state, &facts, lineage, &command)?,
            root: lineage.root().id,
            report_file,
            may_ask_for_network: network == Network::Ask,
        })
    })?;
    sandbox::run(&machine, &task).map(Execution::Ended)
}

/// What is known of the session that a command is of.
enum Caller<'a> {
    Named(&'a str),
    /// One host may run inside another, and each leaves its variables.
    InHosts(Vec<HostSession>),
    InThisFolder,
}

struct HostSession {
    id: SessionId,
    /// The host gives its sub-agents their root's variables.
    may_be_sub_agent: bool,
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
            Self::InHosts(sessions) => hosted_session(engine, sessions, command),
            Self::InThisFolder => session_here(engine, command),
        }
    }
}

fn named_session(engine: &mut Engine, typed: &str) -> Result<SessionId, Error> {
    if let Ok(whole) = typed.parse() {
        return Ok(whole);
    }
    let (_, _, sessions) = engine.load_all_sessions()?;
    SessionId::by_prefix(typed, sessions.iter().map(|session| session.id), |id| *id)
}

fn hosted_session(
    engine: &mut Engine,
    sessions: &[HostSession],
    command: &StartingCommand,
) -> Result<SessionId, Error> {
    let is_theirs = |call: &&ConfinedCall| {
        let is_of =
            |it: &HostSession| call.session == it.id || it.may_be_sub_agent && call.root == it.id;
        sessions.iter().any(is_of)
    };
    let calls: Vec<_> = engine.state().confined_calls.iter().filter(is_theirs).collect();
    let mut ids = decide::possible_callers(&engine.facts(), &calls, command);
    if ids.is_empty() {
        ids = sessions.iter().map(|session| session.id).collect();
    }
    let (state, _, callers) = engine.find_sessions(&ids)?;
    decide::strictest(state, &callers).ok_or_else(|| {
        Error::new(Code::UnknownSession, "this home has no record of the agent's session")
            .with_hint("`assent doctor` checks its hooks; or name a session with --session")
    })
}

/// One for which the gate has just let a confined command through, else the folder's latest.
fn session_here(engine: &mut Engine, command: &StartingCommand) -> Result<SessionId, Error> {
    let (state, facts, sessions) = engine.load_all_sessions()?;
    let here = Path::new(&command.folder);
    let is_open_here = |call: &&ConfinedCall| {
        let caller = sessions.find(call.session).filter(|caller| caller.is_running());
        call.stage != CallStage::Done
            && caller.is_some_and(|it| here.starts_with(it.session().workspace.covered_root()))
    };
    let calls: Vec<_> = state.confined_calls.iter().filter(is_open_here).collect();
    let ids = decide::possible_callers(&facts, &calls, command);
    let callers: Vec<_> = ids.iter().filter_map(|id| sessions.find(*id)).collect();
    let roots = sessions.iter().filter(|it| it.parent.is_none() && !it.has_ended());
    let latest = roots
        .filter(|root| here.starts_with(&root.workspace.path))
        .max_by_key(|root| (root.workspace.path.components().count(), root.kind_since));
    decide::strictest(state, &callers).or(latest.map(|root| root.id)).ok_or_else(|| {
        Error::new(Code::UnknownSession, "no session is running in this folder")
            .with_hint("start one with `assent session start`, or name one with --session")
    })
}
