//! `doctor`: checking the log and the hosts.

use anstyle::Style;
use assent_service::hosts::{self, Finding, Health, Host};
use serde_json::json;

use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::show;
use crate::terminal::screen::{BAD, DIM, GOOD, paint, wrap};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Check only this host, which must be installed
    host: Option<Host>,
}

pub(crate) fn run(context: &Context, args: &Args) -> CliResult {
    let findings = hosts::doctor(&context.options(), args.host, &std::env::current_exe()?)?;
    context.print(&json!({ "findings": findings }), |_| describe_all(context, &findings))?;
    if findings.iter().any(|finding| finding.health == Health::Problem) {
        Err(Failure::Told)
    } else {
        Ok(())
    }
}

/// The agents that are not on this machine share one line.
pub(super) fn describe_all(context: &Context, findings: &[Finding]) -> String {
    let is_absent = |host: &&Host| {
        let mut own = findings.iter().filter(|finding| finding.about == host.name()).peekable();
        own.peek().is_some()
            && own.all(|finding| finding.health == Health::Note)
            && !host.is_on_machine(&context.options())
    };
    let absent: Vec<_> = Host::ALL.iter().filter(is_absent).map(|host| host.name()).collect();
    let shown = findings.iter().filter(|finding| !absent.contains(&finding.about));
    let mut lines: Vec<_> = shown.map(describe).collect();
    if !absent.is_empty() {
        lines.push(paint(DIM, format_args!("Not found on this machine: {}.", absent.join(", "))));
    }
    lines.join("\n")
}

fn describe(Finding { about, health, message, hint, at }: &Finding) -> String {
    let message = match at {
        Some(at) => format!("{message} {}", show::when(*at)),
        None => message.clone(),
    };
    let mark = match health {
        Health::Good => paint(GOOD, "✓"),
        Health::Note => paint(DIM, "-"),
        Health::Problem => paint(BAD, "✗"),
    };
    let indent = " ".repeat(13);
    // A hint may be a command, so it stays on one line.
    let hint =
        hint.as_ref().map(|hint| format!("\n{indent}{}", paint(DIM, hint))).unwrap_or_default();
    format!("{mark} {about:<10} {}{hint}", wrap(&indent, Style::new(), message).trim_start())
}
