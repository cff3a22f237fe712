//! Questions for the person at the terminal. No flag or variable answers one.

use std::io::{self, IsTerminal, Write};

use assent_service::{Class, Code, Error, Row};

use crate::failure::{CliResult, Failure};
use crate::show;
use crate::terminal::interrupt;
use crate::terminal::screen::{self, BOLD, paint};

pub(crate) fn at_terminal() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// What was typed before a question could be seen is no answer to it.
pub(crate) fn forget_typing() {
    let _ = rustix::termios::tcflush(io::stdin(), rustix::termios::QueueSelector::IFlush);
}

/// Asks until the answer is one of the words or its first letter. An empty answer is the last word.
pub(crate) fn choose<'a>(question: &str, words: &[&'a str]) -> CliResult<&'a str> {
    loop {
        write!(anstream::stderr(), "{} ", paint(BOLD, question))?;
        let mut typed = String::new();
        if !interrupt::typed() || io::stdin().read_line(&mut typed)? == 0 {
            screen::note("");
            return Err(Failure::refused(
                Code::NeedsConfirmation,
                "the question was not answered",
                "nothing was changed by it; run the command again",
            ));
        }
        let typed = typed.trim().to_lowercase();
        let meant = if typed.is_empty() {
            words.last()
        } else {
            words.iter().find(|word| **word == typed || word[..1] == typed)
        };
        match meant {
            Some(word) => return Ok(word),
            None => screen::note(format_args!("Answer with one of: {}.", words.join(", "))),
        }
    }
}

pub(crate) fn yes(question: &str) -> CliResult<bool> {
    Ok(choose(&format!("{question} [y/N]"), &["yes", "no"])? == "yes")
}

/// One row's own confirmation.
pub(crate) fn confirm(row: &Row) -> CliResult<bool> {
    screen::note(format_args!("\n{}", show::row(None, row)));
    yes(match row.class {
        Class::Handoff => "This decides where data goes or what gets run. Confirm it?",
        _ => "This loosens what the agent may do. Confirm it?",
    })
}

/// Makes a call with no confirmations. If it needs some, asks for each and makes the call again
/// with the confirmed keys and the rows that were shown.
pub(crate) async fn confirmed<T>(
    call: impl AsyncFn(Vec<String>, Option<Vec<Row>>) -> Result<T, Error>,
) -> CliResult<T> {
    let refusal = match call(vec![], None).await {
        Err(error) if error.code() == Code::NeedsConfirmation => error,
        other => return Ok(other?),
    };
    if !at_terminal() {
        return Err(refusal
            .with_hint("run the same command at a terminal, where a person can confirm it")
            .into());
    }
    let mut keys = Vec::new();
    for row in refusal.rows().iter().filter(|row| row.class.is_confirmed_before_write()) {
        if !confirm(row)? {
            let message =
                format!("the change to `{}` was not confirmed, so nothing was changed", row.key);
            return Err(Failure::refused(
                Code::NeedsConfirmation,
                message,
                "run the command again if you want it after all",
            ));
        }
        keys.push(row.key.clone());
    }
    Ok(call(keys, Some(refusal.rows().to_vec())).await?)
}
