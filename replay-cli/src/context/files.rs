//! Whose files a command means, and which of them.

use std::path::{Path, PathBuf};

use assent_core::base::FilePath;
use assent_service::hosts::hosts_that_are_off;
use assent_service::{Code, ListChanges, Person, SessionState};

use super::Context;
use crate::failure::{CliResult, Failure};
use crate::terminal::screen;

/// How many other sessions are asked whether they changed files.
const MOST_ASKED: usize = 10;

impl Context {
    /// The usual session. If the current folder has none, the latest whose repository holds it.
    pub(crate) async fn session_of_files(&self, person: &Person) -> CliResult<SessionState> {
        if !self.json && self.session.is_none() {
            self.warn_of_hosts_that_are_off();
        }
        match self.find_session(person).await? {
            Some(session) => Ok(session),
            None => sessions_covering_here(person, 1).await?.pop().ok_or_else(no_record),
        }
    }

    /// What such a host did here is not on record, and the person may be looking for just that.
    pub(crate) fn warn_of_hosts_that_are_off(&self) {
        let (Ok(binary), Ok(here)) = (std::env::current_exe(), std::env::current_dir()) else {
            return;
        };
        for (host, why) in hosts_that_are_off(&self.options(), &binary, &here) {
            screen::warn(format_args!(
                "what {host} does here may not be recorded: {why}. Run `assent doctor`"
            ));
        }
    }

    /// A person who has started the agent again may mean the session before. This says how to name it.
    pub(crate) async fn hint_at_other_session(
        &self,
        person: &Person,
        chosen: &SessionState,
    ) -> CliResult<Option<String>> {
        if self.session.is_some() {
            return Ok(None);
        }
        let sessions = sessions_covering_here(person, MOST_ASKED + 1).await?;
        let others = sessions.iter().filter(|other| other.session != chosen.session);
        for other in others.take(MOST_ASKED) {
            if !person.file_changes(ListChanges::new(other.session)).await?.changes.is_empty() {
                let id = other.session.short();
                return Ok(Some(format!("session {id} changed files here: add `--session {id}`")));
            }
        }
        Ok(None)
    }
}

fn no_record() -> Failure {
    Failure::refused(
        Code::UnknownSession,
        "no agent's session is recorded for this folder",
        "for another folder's session, or a deleted one's, give --session an id from `assent session list`\n\
         if there is none, recording starts with `assent install`",
    )
}

async fn sessions_covering_here(person: &Person, limit: usize) -> CliResult<Vec<SessionState>> {
    Ok(person.sessions_covering(std::env::current_dir()?, limit).await?)
}

/// Typed paths as the service takes them. Outside the covered root, a relative one is from that root.
pub(crate) fn named_paths(session: &SessionState, typed: &[PathBuf]) -> CliResult<Vec<String>> {
    let here = std::env::current_dir()?;
    let base = if here.starts_with(session.covered_root()) { &here } else { Path::new("") };
    Ok(typed.iter().map(|path| FilePath::from(base.join(path).as_path()).to_string()).collect())
}
