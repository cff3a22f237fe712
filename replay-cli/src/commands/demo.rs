//! The real service, in a scratch home. Only what the model and the person say is scripted.

use std::fs;
use std::path::{Path, PathBuf};

use anstyle::Style;
use assent_service::{
    Change, Code, Decide, Door, Options, Person, Propose, Query, RestoreSession, Reverse,
    SessionId, SessionKind, SessionState, SetMode, StartSession, Target,
};

use crate::failure::{CliResult, Failure};
use crate::show;
use crate::terminal::screen::{BAD, BOLD, DIM, GOOD, WIDTH, paint, plain, say, wrap};

const SAMPLE: &str = "\
# CodeWhale, tuned by hand.
default_text_model = 'deepseek-v4-pro'
reasoning_effort   = 'medium'   # cheap and good enough
allow_shell        = true
api_key            = 'sk-made-up-for-the-demo-0001'

[projects.\"/home/me/site\"]
trust_level = \"trusted\"
";

pub(crate) async fn run() -> CliResult {
    let scratch = tempfile::Builder::new().prefix("assent-demo-").tempdir()?.keep();
    let (home, config) = set_up(&scratch)?;
    let open = || Person::open(Options::new().home(&home).door(Door::Cli));

    let person = open()?;
    let before = plan_then_build(&person, &scratch.join("project")).await?;
    propose_and_approve(&person, before.session).await?;
    step("6. Only the approved values differ in config.toml")?;
    say(show::changed_lines(SAMPLE, &fs::read_to_string(&config)?).join("\n"))?;

    step("7. Assent restarts, and the session is restored from the log")?;
    drop(person);
    let person = open()?;
    let restored = person
        .restore_session(RestoreSession::new(before.session, SessionKind::Interactive))
        .await?;
    say(show::headline(&restored))?;
    check(restored.tag == before.tag, "The tag has the same bytes as before.")?;

    step("8. The person undoes the apply")?;
    say(show::outcomes(&person.undo(Reverse::new().session(before.session)).await?.rows))?;
    check(fs::read(&config)? == SAMPLE.as_bytes(), "config.toml is back, byte for byte.")?;

    print_timeline(&person).await?;
    print_ways_to_explore(&home, before.session)
}

async fn print_timeline(person: &Person) -> CliResult {
    step("9. The timeline")?;
    for event in person.read_log(Query::new(), usize::MAX).await? {
        let who = event.actor.split(':').next().unwrap_or_default();
        let lead = paint(DIM, format_args!("{:>3} {who:<7} ", event.seq));
        let kind = paint(BOLD, format_args!("{:<17}", event.kind));
        let summary = wrap(&" ".repeat(30), Style::new(), event.summary());
        say(format!("{lead}{kind} {}", summary.trim_start()).trim_end())?;
    }
    Ok(())
}

fn print_ways_to_explore(home: &Path, session: SessionId) -> CliResult {
    step("Explore this home; nothing in it reaches your own settings")?;
    let quoted = |path: &Path| plain(shlex::try_quote(&path.to_string_lossy()).unwrap_or_default());
    let program = std::env::args_os().next().map(PathBuf::from).unwrap_or_else(|| "assent".into());
    say(format_args!("  export ASSENT_HOME={}", quoted(home)))?;
    for command in [
        "log".into(),
        format!("status --session {}", session.short()),
        "settings redo --target codewhale".into(),
    ] {
        say(format_args!("  {} {command}", quoted(&program)))?;
    }
    Ok(())
}

/// The home keeps the target in the scratch folder, whatever `CODEWHALE_HOME` says.
fn set_up(scratch: &Path) -> CliResult<(PathBuf, PathBuf)> {
    let home = scratch.join("home");
    let config = scratch.join("codewhale/config.toml");
    drop(Person::open(Options::new().home(&home))?);
    for folder in [home.join("catalogs"), scratch.join("codewhale"), scratch.join("project")] {
        fs::create_dir(folder)?;
    }
    fs::write(home.join("catalogs/codewhale.toml"), "folders = [\"../codewhale\"]\n")?;
    fs::write(&config, SAMPLE)?;
    Ok((home, config))
}

async fn plan_then_build(person: &Person, workspace: &Path) -> CliResult<SessionState> {
    step("1. A session starts in plan. You see a label; the model sees a tag")?;
    let start = StartSession::new(workspace)
        .kind(SessionKind::Interactive)
        .target("codewhale".parse::<Target>()?)
        .mode("plan");
    let agent = person.agent(person.start_session(start).await?.session);
    let turn = async || {
        let state = agent.begin_turn().await?;
        say(format_args!("{}\n{}", show::headline(&state), wrap("  ", DIM, &state.tag)))?;
        CliResult::Ok(state)
    };
    turn().await?;
    step("2. The person moves it to build")?;
    person.set_mode(SetMode::new(agent.session()).mode("build")).await?;
    turn().await
}

async fn propose_and_approve(person: &Person, session: SessionId) -> CliResult {
    let agent = person.agent(session);
    step("3. The model proposes a secret, and is refused")?;
    match agent
        .propose(Propose::new(
            [Change::set("api_key", "sk-made-up-for-the-demo-0002")],
            "Rotate the key.",
        ))
        .await
    {
        Err(refusal) if refusal.code() == Code::Secret => say(wrap("  ", BAD, refusal))?,
        other => check(other.map(|_| false)?, "The secret is refused.")?,
    }

    step("4. It proposes three changes. Nothing is written yet")?;
    let changes = [
        Change::set("reasoning_effort", "high"),
        Change::set("sandbox_network_access", true),
        Change::set("base_url", "https://example.com"),
    ];
    let card = agent
        .propose(Propose::new(
            changes,
            "Think harder, fetch dependencies, and use the team's proxy.",
        ))
        .await?;
    say(show::card(&card))?;

    step("5. The person picks \"Apply all\", and confirms row 2 by itself")?;
    let keys = |row: usize| vec![card.rows[row].key.clone()];
    let decided = person
        .decide(Decide::new(card.proposal).apply_all(true).confirm(keys(1)).accept(keys(2)))
        .await?;
    Ok(say(show::outcomes(&decided.rows))?)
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
