//! An agent destroys uncommitted work, and the person gets it back.

use std::fs;
use std::path::Path;

use assent_core::decide::Direction;
use assent_service::{
    Action, ActionDone, Agent, Answer, ListChanges, Person, SessionId, SessionKind, StartSession,
    UndoFiles, Verdict,
};

use super::{check, step};
use crate::failure::CliResult;
use crate::show;
use crate::terminal::screen::say;

const APP: &str = "PORT = 8000\n\ndef main():\n    serve(PORT)\n";
const PERSONS_LATER_EDIT: &str = "\nmain()\n";
const DESTROYED: [(&str, &str); 2] = [
    (".env", "DATABASE_URL=postgres://localhost/site\n"),
    ("notes/ideas.md", "# Ideas\n\nNever committed.\n"),
];

/// Gives the session.
pub(super) async fn run(person: &Person, project: &Path) -> CliResult<SessionId> {
    fs::create_dir_all(project.join("notes"))?;
    fs::write(project.join("app.py"), APP)?;
    for (path, text) in DESTROYED {
        fs::write(project.join(path), text)?;
    }

    step("1. An agent tidies up too well. `assent changes` shows what it did")?;
    let start = StartSession::new(project).kind(SessionKind::Interactive);
    let session = person.start_session(start).await?.session;
    destroy(person, &person.agent(session), project).await?;
    say(show::file_changes(&person.file_changes(ListChanges::new(session)).await?))?;

    step("2. The person adds a line to app.py, then runs `assent undo`")?;
    let app = project.join("app.py");
    fs::write(&app, fs::read_to_string(&app)? + PERSONS_LATER_EDIT)?;
    let undone = person.undo_files(UndoFiles::new(session)).await?;
    say(show::undo_plan(Direction::Undo, &undone))?;
    let holds = |path, text| fs::read_to_string(project.join(path)).is_ok_and(|now| now == text);
    let is_all_back = DESTROYED.iter().all(|&(path, text)| holds(path, text.to_owned()))
        && holds("app.py", format!("{APP}{PERSONS_LATER_EDIT}"));
    check(is_all_back, "Every file is back, and the person's new line is still there.")?;
    Ok(session)
}

async fn destroy(person: &Person, agent: &Agent, project: &Path) -> CliResult {
    agent.begin_turn().await?;
    let edit = || fs::write(project.join("app.py"), APP.replace("8000", "80"));
    call(person, agent, Action::write("app.py"), edit).await?;
    let remove = || {
        fs::remove_file(project.join(".env"))?;
        fs::remove_dir_all(project.join("notes"))
    };
    call(person, agent, Action::shell("rm -rf .env notes"), remove).await?;
    agent.end_turn().await?;
    Ok(())
}

/// What a host does around a tool call, for a person who says yes to everything.
async fn call(
    person: &Person,
    agent: &Agent,
    action: Action,
    tool: impl FnOnce() -> std::io::Result<()>,
) -> CliResult {
    let checked = agent.check(action).await?;
    if checked.verdict == Verdict::Ask {
        person.answer(Answer::new(checked.seq, true)).await?;
    }
    tool()?;
    agent.action_done(ActionDone::new(checked.seq)).await?;
    Ok(())
}
