//! `replay --step`.

use std::ops::ControlFlow;

use assent_service::{Audit, Event, Step};
use console::{Key, Term};
use serde_json::json;

use crate::context::stream::Stream;
use crate::context::{Context, no_session};
use crate::failure::CliResult;
use crate::terminal::screen::{self, DIM, paint};
use crate::{prompt, show};

pub(super) fn run(context: &Context) -> CliResult {
    let audit = context.audit_to_stream()?;
    let terminal = Term::stdout();
    let session = context.session_in(&audit, None)?.ok_or_else(no_session)?;
    if context.json || !terminal.is_term() || !prompt::at_terminal() {
        let mut output = Stream::new(context);
        let read = audit.steps(session, |step| match audit.event(step.seq) {
            Ok(event) => output.print(
                &json!({ "seq": step.seq, "event": event, "changes": step.changes }),
                |_| describe(&event, &step),
            ),
            Err(_) => ControlFlow::Break(()),
        });
        return output.finish(read);
    }
    let mut steps = Vec::new();
    let read = context.audit()?.steps(session, |step| {
        steps.push(step);
        ControlFlow::Continue(())
    });
    // What comes before any damage can still be walked.
    walk(&audit, &terminal, &steps)?;
    Ok(read?)
}

fn walk(audit: &Audit, terminal: &Term, steps: &[Step]) -> CliResult {
    let last = steps.len().saturating_sub(1);
    let mut at = 0;
    while let Some(step) = steps.get(at) {
        screen::say(describe(&audit.event(step.seq)?, step))?;
        screen::say(paint(
            DIM,
            format_args!(
                "{}/{}  → or n: next · ← or b: back · g, G: first, last · q: quit",
                at + 1,
                steps.len()
            ),
        ))?;
        let shown = at;
        while at == shown {
            at = match terminal.read_key_raw()? {
                Key::ArrowRight | Key::ArrowDown | Key::Enter | Key::Char('n' | ' ' | 'j') => {
                    last.min(at + 1)
                }
                Key::ArrowLeft | Key::ArrowUp | Key::Backspace | Key::Char('b' | 'p' | 'k') => {
                    at.saturating_sub(1)
                }
                Key::Home | Key::Char('g') => 0,
                Key::End | Key::Char('G') => last,
                Key::Escape | Key::CtrlC | Key::Char('q' | '\u{4}') => steps.len(),
                _ => at,
            };
        }
        terminal.clear_last_lines(1)?;
    }
    Ok(())
}

fn describe(event: &Event, step: &Step) -> String {
    let changes =
        step.changes.iter().map(|change| format!("\n       {}", show::difference(change)));
    [show::event(event, None, usize::MAX)].into_iter().chain(changes).collect()
}
