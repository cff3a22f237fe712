//! A hook's input and output. It never answers `allow`, which would skip the host's own prompt.

use std::io::Read;

use assent_core::gate::LEFT_TO_HOST;
use assent_core::secrets::Masker;
use assent_core::{Door, Error, Verdict, limits};
use serde_json::{Value, json};

use super::drive::{Told, drive};
use super::payload::{BEFORE_TOOL, Payload, unreadable};
use super::visit::{Moment, Visit};
use super::{Host, claude, codewhale, codex};
use crate::Options;
use crate::worker::once;

/// How a hook's process ends.
#[derive(Debug)]
pub enum Reply {
    /// With status 0, and this on standard output.
    Print(Option<Value>),
    /// With status 2 and this on standard error, which every host takes as a refusal.
    Refuse(String),
}

/// Runs one call of a hook.
pub fn hook(options: Options, host: Host, input: impl Read) -> Reply {
    let (event, visit) = match read(host, input) {
        Ok(read) => read,
        Err(error) => return Reply::Refuse(way_out(host, &error, "refused this call")),
    };
    let run = |visit: Visit| {
        let more_to_come = !matches!(visit.moment, Moment::Ended);
        once(options.door(Door::Hook), more_to_come, |engine| drive(engine, host, &visit))
    };
    match visit.and_then(|visit| visit.map(run).transpose()) {
        Ok(told) => Reply::Print(told.and_then(|told| output(host, &event, told))),
        Err(error) if event == BEFORE_TOOL => {
            Reply::Refuse(way_out(host, &error, "refused this call"))
        }
        // The gate will stop the next tool call, so the person can still talk to the host.
        Err(error) => {
            let notice = Some(way_out(host, &error, "recorded nothing"));
            Reply::Print(output(host, &event, Told { notice, ..Told::default() }))
        }
    }
}

/// The event's name, and what it amounts to.
fn read(host: Host, input: impl Read) -> Result<(String, Result<Option<Visit>, Error>), Error> {
    if host == Host::CodeWhale {
        return Ok((BEFORE_TOOL.into(), codewhale::visit().map(Some)));
    }
    let mut bytes = Vec::new();
    input.take(limits::HOOK_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    limits::within("the hook's payload", bytes.len(), limits::HOOK_BYTES, "bytes")?;
    // The parser's own message may quote a file's contents.
    let payload: Payload<'_> = serde_json::from_slice(
        bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&bytes),
    )
    .map_err(|error| {
        unreadable(format_args!("it is not the JSON of a hook (column {})", error.column()))
    })?;
    let visit = if host == Host::Codex { codex::visit(&payload) } else { claude::visit(&payload) };
    Ok((payload.hook_event_name, visit))
}

fn way_out(host: Host, error: &Error, what: &str) -> String {
    let error = error.clone().masked(&Masker::default());
    format!(
        "Assent {what}: {error}. If this goes on, the person can run `assent doctor` at a terminal to find the cause, or `assent uninstall {}` to work without Assent.",
        host.word()
    )
}

fn output(
    host: Host,
    event: &str,
    Told { context, notice, receipt, to_child }: Told,
) -> Option<Value> {
    let decision = receipt.and_then(|receipt| {
        let left = receipt.rule.as_str().starts_with(LEFT_TO_HOST);
        let (decision, more) = match (receipt.verdict, receipt.host_decides) {
            (Verdict::Deny, _) => ("deny", ""),
            (Verdict::Ask, true) if !left => ("ask", ""),
            // Its question would lapse as it stops to pass the word on.
            (Verdict::Ask, false) if to_child => ("deny", " Report this to your parent, which can make the call itself."),
            (Verdict::Ask, false) => (
                "deny",
                " Ask them to run `assent review` in another terminal; once they approve it there, make exactly the same call again.",
            ),
            _ => return None,
        };
        Some((decision, format!("Assent: {}{more}", receipt.reason)))
    });
    let (mut own, context) = (json!({}), context.join("\n"));
    if let Some((decision, reason)) = decision {
        let [verdict, why] = match host {
            Host::CodeWhale => ["decision", "reason"],
            _ => ["permissionDecision", "permissionDecisionReason"],
        };
        (own[verdict], own[why]) = (decision.into(), reason.into());
    }
    if !context.is_empty() {
        own["additionalContext"] = context.into();
    }
    let said = |fields: &Value| *fields != json!({});
    if host == Host::CodeWhale {
        return Some(own).filter(said);
    }
    let mut reply = json!({});
    if said(&own) {
        own["hookEventName"] = event.into();
        reply["hookSpecificOutput"] = own;
    }
    notice.into_iter().for_each(|notice| reply["systemMessage"] = notice.into());
    Some(reply).filter(said)
}
