//! `exec`: running a command confined. A host's shell prefix, and Assent inside a confinement, start here too.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use assent_service::Error;
use assent_service::hosts::{self, Ended, ExecOutcome, Exit, Host};

use crate::context::Context;
use crate::failure::Failure;
use crate::terminal::screen;

/// As for `env` and `timeout`, the status that says that Assent itself has failed.
const NOT_CONFINED: u8 = 125;
/// A shell gives this plus the signal's number for a command that a signal has ended.
const BY_SIGNAL: u8 = 128;

const DETAILS: &str = "It runs under the permissions of a session, which must be running. In plan, its writes are \
    discarded. In build, it writes only in the workspace, trusted paths, temporary folders and caches. The \
    network is closed unless it is allowed.\n\nThe exit status is the command's, or 125 if it could not be \
    confined, 126 if it could not be run and 127 if it was not found.";

#[derive(Debug, clap::Args)]
#[command(override_usage = "assent exec [OPTIONS] -- <COMMAND>...", after_help = DETAILS)]
pub(crate) struct Args {
    /// Makes an agent's command ask for the network. It has no effect on one that you type
    #[arg(long)]
    network: bool,
    /// The program and its arguments; for a pipeline, `sh -c '…'`
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub(crate) fn run(context: &Context, args: Args) -> ExitCode {
    let session = context.session.as_deref();
    finish(hosts::exec(context.options(), session, args.network, args.command), context.json)
}

/// Runs the command lines that Assent writes for itself, which need no parser: that of a host's
/// shell prefix, and that of the first process inside a confinement.
pub(crate) fn as_started_by_assent() -> Option<ExitCode> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    match &arguments[..] {
        [flag, rest @ ..] if flag == hosts::INSIDE => Some(match hosts::run_inside(rest) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => Failure::from(error).report(false),
        }),
        [flag, home, command, host, script] if flag == "--home" && command == "shell-prefix" => {
            let host: Host = host.to_str()?.parse().ok()?;
            let options = Context { home: Some(home.into()), ..Context::default() }.options();
            Some(finish(hosts::exec_script(options, host, &script.to_string_lossy()), false))
        }
        _ => None,
    }
}

fn finish(outcome: Result<ExecOutcome, Error>, json: bool) -> ExitCode {
    match outcome {
        Ok(ExecOutcome::Ended(Ended { exit, notice })) => {
            if let Some(notice) = notice {
                screen::note(format_args!("assent: {}", screen::plain(notice)));
            }
            exit_as(exit)
        }
        Ok(ExecOutcome::RunUnchanged(words)) => become_program(&words),
        Err(error) => {
            Failure::from(error).report(json);
            NOT_CONFINED.into()
        }
    }
}

fn exit_as(exit: Exit) -> ExitCode {
    match exit {
        Exit::Status(status) => status.into(),
        Exit::Signal(signal) => {
            // The command has dumped its core, if it was going to.
            let none = rustix::process::Rlimit { current: Some(0), maximum: Some(0) };
            let _ = rustix::process::setrlimit(rustix::process::Resource::Core, none);
            let _ = signal_hook::low_level::emulate_default_handler(signal);
            BY_SIGNAL.saturating_add(signal as u8).into()
        }
    }
}

fn become_program(words: &[OsString]) -> ExitCode {
    let Some((program, arguments)) = words.split_first() else { return NOT_CONFINED.into() };
    let error = Command::new(program).args(arguments).exec();
    screen::note(format_args!("assent: {}: {error}", screen::plain(program.display())));
    hosts::status_for_start(&error).into()
}
