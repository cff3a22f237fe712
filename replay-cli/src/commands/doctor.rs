//! `doctor`: checking the log and the hosts.

use anstyle::Style;
use assent_service::hosts::{self, Finding, Health, Host};
use serde_json::json;

use crate::context::Context;
use crate::failure::{CliResult, Failure};
use crate::terminal::screen::{BAD, DIM, GOOD, paint, wrap};

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// Check only this host, which must be installed
    host: Option<Host>,
}

pub(crate) fn run(context: &Context, args: &Args) -> CliResult {
    let findings = hosts::doctor(&context.options(), args.host, &std::env::current_exe()?)?;
    context.print(&json!({ "findings": findings }), |_| {
        findings.iter().map(describe).collect::<Vec<_>>().join("\n")
    })?;
    if findings.iter().any(|finding| finding.health == Health::Problem) {
        Err(Failure::Told)
    } else {
        Ok(())
    }
}

fn describe(Finding { about, health, message, hint }: &Finding) -> String {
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
