//! `exec`: running a command confined. `wrap` does the same for a host's script.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use assent_service::Error;
use assent_service::hosts::{self, Ended, Execution, Exit, Host};

use crate::context::Context;
use crate::failure::Failure;
use crate::terminal::screen;

/// As for `env` and `timeout`, these three are not the command's own.
const NOT_CONFINED: u8 = 125;
const NOT_RUNNABLE: u8 = 126;
const NOT_FOUND: u8 = 127;
/// A shell gives this plus the signal's number for a command that a signal has ended.
const BY_SIGNAL: u8 = 128;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// For a model: have the gate ask the person to open the network for this command
    #[arg(long)]
    network: bool,
    /// The program and its arguments; for a pipeline, `sh -c '…'`
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

pub(crate) fn run(context: &Context, args: Args) -> ExitCode {
    let session = context.session.as_deref();
    finish(hosts::exec(context.options(), session, args.command), context.json)
}

/// Runs the command lines that Assent writes for itself, which need no parser: that of a host's
/// wrapper, and that of the first process inside a confinement.
pub(crate) fn as_started_by_assent() -> Option<ExitCode> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    match &arguments[..] {
        [flag, rest @ ..] if flag == hosts::INSIDE => Some(match hosts::run_inside(rest) {
            Ok(()) => ExitCode::SUCCESS,
            Err(error) => Failure::from(error).report(false),
        }),
        [flag, home, command, host, script] if flag == "--home" && command == "wrap" => {
            let host: Host = host.to_str()?.parse().ok()?;
            let options = Context { home: Some(home.into()), ..Context::default() }.options();
            Some(finish(hosts::wrap(options, host, &script.to_string_lossy()), false))
        }
        _ => None,
    }
}

fn finish(execution: Result<Execution, Error>, json: bool) -> ExitCode {
    match execution {
        Ok(Execution::Ended(Ended { exit, notice })) => {
            if let Some(notice) = notice {
                screen::note(format_args!("assent: {}", screen::plain(notice)));
            }
            exit_as(exit)
        }
        Ok(Execution::AsItIs(words)) => become_program(&words),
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
    let Some((program, arguments)) = words.split_first() else { return NOT_FOUND.into() };
    let error = Command::new(program).args(arguments).exec();
    screen::note(format_args!("assent: {}: {error}", screen::plain(program.display())));
    if error.kind() == std::io::ErrorKind::NotFound { NOT_FOUND } else { NOT_RUNNABLE }.into()
}
