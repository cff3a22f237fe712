//! The real service, in a scratch home. Only what the model and the person do is scripted.

mod files;
mod settings;

use std::path::{Path, PathBuf};

use anstyle::Style;
use assent_service::{Code, Door, Options, Person, Query, SessionId};

use crate::failure::{CliResult, Failure};
use crate::terminal::screen::{BOLD, DIM, GOOD, WIDTH, paint, plain, say, wrap};

pub(crate) async fn run() -> CliResult {
    let scratch = tempfile::Builder::new().prefix("assent-demo-").tempdir()?.keep();
    let home = scratch.join("home");
    let with_files = files::run(&open(&home)?, &scratch.join("project")).await?;
    let with_settings = settings::run(&scratch, &home).await?;
    print_timeline(&open(&home)?).await?;
    print_ways_to_explore(&home, with_files, with_settings)
}

fn open(home: &Path) -> CliResult<Person> {
    Ok(Person::open(Options::new().home(home).door(Door::Cli))?)
}

async fn print_timeline(person: &Person) -> CliResult {
    step("11. The timeline")?;
    for event in person.read_log(Query::new(), usize::MAX).await? {
        let who = event.actor.split(':').next().unwrap_or_default();
        let lead = paint(DIM, format_args!("{:>3} {who:<7} ", event.seq));
        let kind = paint(BOLD, format_args!("{:<17}", event.kind));
        let summary = wrap(&" ".repeat(30), Style::new(), event.summary());
        say(format!("{lead}{kind} {}", summary.trim_start()).trim_end())?;
    }
    Ok(())
}

fn print_ways_to_explore(
    home: &Path,
    with_files: SessionId,
    with_settings: SessionId,
) -> CliResult {
    step("Explore this home; nothing in it reaches your own settings")?;
    let quoted = |path: &Path| plain(shlex::try_quote(&path.to_string_lossy()).unwrap_or_default());
    let program = std::env::args_os().next().map(PathBuf::from).unwrap_or_else(|| "assent".into());
    say(format_args!("  export ASSENT_HOME={}", quoted(home)))?;
    for command in [
        "log".into(),
        format!("redo --session {}", with_files.short()),
        format!("status --session {}", with_settings.short()),
        "settings redo --target codewhale".into(),
    ] {
        say(format_args!("  {} {command}", quoted(&program)))?;
    }
    Ok(())
}

fn step(title: &str) -> CliResult {
    let rule = "─".repeat((WIDTH - 4).saturating_sub(title.chars().count()));
    Ok(say(format_args!("\n{} {} {}", paint(DIM, "──"), paint(BOLD, title), paint(DIM, rule)))?)
}

fn check(holds: bool, claim: &str) -> CliResult {
    if !holds {
        return Err(Failure::refused(
            Code::Conflict,
            format!("this should hold and does not: {claim}"),
            "please report it as a bug",
        ));
    }
    Ok(say(paint(GOOD, format_args!("✓ {claim}")))?)
}
