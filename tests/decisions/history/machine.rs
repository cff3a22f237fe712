//! A machine that is only what it can enforce, and a confined command as it starts on that.

use std::path::Path;

use assent_core::decide::{self, HostSession, StartingCommand};
use assent_core::gate::{Confinement, Enforcement, Machine};
use assent_core::shell::command_text;
use assent_core::{ActorKind, Error, SessionId};

use super::{History, WORKSPACE};

pub(crate) struct FakeMachine(pub(crate) Enforcement);

impl Machine for FakeMachine {
    fn enforcement(&self) -> Enforcement {
        self.0.clone()
    }

    fn is_own_program(&self, path: &Path) -> bool {
        path == Path::new("/user/bin/assent")
    }

    fn exec_command(&self) -> String {
        "/user/bin/assent exec".into()
    }
}

fn starting(command: &str) -> StartingCommand {
    match shlex::split(command) {
        Some(words) if command_text(&words) == command => {
            StartingCommand::of_words(&words, WORKSPACE.into())
        }
        _ => StartingCommand::of_line(command.into(), WORKSPACE.into()),
    }
}

impl History {
    pub(crate) fn confinement(
        &mut self,
        session: SessionId,
        command: &str,
    ) -> Result<Confinement, Error> {
        self.observe();
        let facts = self.facts(ActorKind::Host);
        decide::confinement(self.state(), &facts, self.lineage(session)?, &starting(command))
    }

    /// Whose a command is taken to be, when a host's variables name only its root.
    pub(crate) fn caller_beneath(&self, root: SessionId, command: &str) -> Option<SessionId> {
        let (facts, named) =
            (self.facts(ActorKind::Host), [HostSession { id: root, may_be_sub_agent: true }]);
        let ids = decide::callers_in_hosts(self.state(), &facts, &named, &starting(command));
        let callers: Vec<_> = ids.iter().map(|id| self.lineage(*id).unwrap()).collect();
        decide::strictest(self.state(), &callers)
    }

    /// The same when it has no such variables.
    pub(crate) fn caller_here(&self, command: &str) -> SessionId {
        let facts = self.facts(ActorKind::Host);
        decide::caller_in_folder(self.state(), &facts, &self.whole.sessions, &starting(command))
            .unwrap()
    }
}
