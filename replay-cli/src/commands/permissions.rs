//! `permissions`: a session's profile, rules and remembered answers.

use assent_service::{Seq, SetMode, Status};
use serde_json::json;

use super::{mode, status};
use crate::context::Context;
use crate::failure::CliResult;
use crate::show;
use crate::terminal::screen::{self, DIM, paint, section};

const MOST_RULES: usize = 12;

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    /// read_only, workspace, full_access, or one defined under `profiles.<name>`
    profile: Option<String>,
    /// Take back a remembered answer
    #[arg(long, value_name = "SEQ", conflicts_with = "profile")]
    revoke: Option<Seq>,
}

pub(crate) async fn run(context: &Context, args: Args) -> CliResult {
    let person = context.person()?;
    if let Some(answer) = args.revoke {
        let seq = person.revoke(answer).await?;
        return context.print(&json!({ "seq": seq }), |_| {
            format!("The answer at {answer} is no longer remembered.")
        });
    }
    let session = context.session(&person).await?.session;
    if let Some(profile) = args.profile {
        return mode::change(context, &person, SetMode::new(session).profile(profile)).await;
    }
    let status = person.status(Some(session)).await?;
    status.warnings.iter().for_each(screen::warn);
    context.print(&status, |status| describe(context, status))
}

fn describe(context: &Context, status: &Status) -> String {
    let shown = status.rules.iter().take(MOST_RULES);
    let mut rules: Vec<_> = shown.map(|(list, rule)| show::listed_rule(list, rule)).collect();
    if status.rules.len() > MOST_RULES {
        let more = status.rules.len() - MOST_RULES;
        rules.push(paint(DIM, format_args!("  and {more} more, which `assent rules` lists")));
    }
    let answers = status.remembered.iter().map(show::remembered);
    let mut parts = vec![status::describe(context, status)];
    parts.extend(section("Rules", rules));
    parts.extend(section("Remembered answers (take one back with --revoke)", answers.collect()));
    parts.join("\n\n")
}
