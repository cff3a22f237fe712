//! A machine that is only what it can enforce, and a confined command as it starts on that.

use std::path::Path;

use assent_core::decide::{self, StartingCommand};
use assent_core::gate::{Confinement, Enforcement, Machine};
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
    StartingCommand { text: command.into(), line: command.into(), folder: WORKSPACE.into() }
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

    /// Whose a command is taken to be, when it could be any session's.
    pub(crate) fn caller_of(&self, command: &str) -> Option<SessionId> {
        let calls: Vec<_> = self.state().confined_calls.iter().collect();
        let ids =
            decide::possible_callers(&self.facts(ActorKind::Host), &calls, &starting(command));
        let callers: Vec<_> = ids.iter().map(|id| self.lineage(*id).unwrap()).collect();
        decide::strictest(self.state(), &callers)
    }
}
