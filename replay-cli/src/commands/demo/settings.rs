//! A model plans, builds and proposes settings, and the person takes them back.

use std::fs;
use std::path::{Path, PathBuf};

use assent_service::{
    Change, Code, Decide, Person, Propose, RestoreSession, Reverse, SessionId, SessionKind,
    SessionState, SetMode, StartSession, Target,
};

use super::{check, open, step};
use crate::failure::CliResult;
use crate::show;
use crate::terminal::screen::{BAD, DIM, say, wrap};

const SAMPLE: &str = "\
# CodeWhale, tuned by hand.
default_text_model = 'deepseek-v4-pro'
reasoning_effort   = 'medium'   # cheap and good enough
allow_shell        = true
api_key            = 'sk-made-up-for-the-demo-0001'

[projects.\"/home/me/site\"]
trust_level = \"trusted\"
";

/// Gives the session.
pub(super) async fn run(scratch: &Path, home: &Path) -> CliResult<SessionId> {
    let config = set_up(scratch, home)?;
    let person = open(home)?;
    let before = plan_then_build(&person, &scratch.join("project")).await?;
    propose_and_approve(&person, before.session).await?;
    step("8. Only the approved values differ in config.toml")?;
    say(show::changed_lines(SAMPLE, &fs::read_to_string(&config)?).join("\n"))?;

    step("9. Assent restarts, and the session is restored from the log")?;
    drop(person);
    let person = open(home)?;
    let restored = person
        .restore_session(RestoreSession::new(before.session, SessionKind::Interactive))
        .await?;
    say(show::headline(&restored))?;
    check(restored.tag == before.tag, "The tag has the same bytes as before.")?;

    step("10. The person undoes the apply")?;
    say(show::outcomes(&person.undo(Reverse::new().session(before.session)).await?.rows))?;
    check(fs::read(&config)? == SAMPLE.as_bytes(), "config.toml is back, byte for byte.")?;
    Ok(before.session)
}

/// The home keeps the target in the scratch folder, whatever `CODEWHALE_HOME` says.
fn set_up(scratch: &Path, home: &Path) -> CliResult<PathBuf> {
    let config = scratch.join("codewhale/config.toml");
    for folder in [home.join("catalogs"), scratch.join("codewhale")] {
        fs::create_dir(folder)?;
    }
    fs::write(home.join("catalogs/codewhale.toml"), "folders = [\"../codewhale\"]\n")?;
    fs::write(&config, SAMPLE)?;
    Ok(config)
}

async fn plan_then_build(person: &Person, workspace: &Path) -> CliResult<SessionState> {
    step("3. Another session starts in plan. You see a label; the model sees a tag")?;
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
    step("4. The person moves it to build")?;
    person.set_mode(SetMode::new(agent.session()).mode("build")).await?;
    turn().await
}

async fn propose_and_approve(person: &Person, session: SessionId) -> CliResult {
    let agent = person.agent(session);
    step("5. The model proposes a secret, and is refused")?;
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

    step("6. It proposes three changes. Nothing is written yet")?;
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

    step("7. The person picks \"Apply all\", and confirms row 2 by itself")?;
    let keys = |row: usize| vec![card.rows[row].key.clone()];
    let decided = person
        .decide(Decide::new(card.proposal).apply_all(true).confirm(keys(1)).accept(keys(2)))
        .await?;
    Ok(say(show::outcomes(&decided.rows))?)
}
