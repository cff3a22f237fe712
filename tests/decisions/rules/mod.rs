//! The listed rules: what each kind matches, the ask list, mistakes, the preset and the import.

mod ask;
mod import;
mod mistakes;
mod names;
mod paths;
mod preset;
mod shell;

use assent_core::Verdict::{Allow, Deny};
use assent_core::model::Receipt;
use assent_core::{Action, SessionId, Verdict};

use crate::history::{ASSENT_CONFIG, Check, History, WORKSPACE, shell, start};

const FILES: [(&str, &str); 8] = [
    (".env", "TOKEN=made-up"),
    (".env.example", "TOKEN="),
    (".gitignore", ".env"),
    ("api/.env", "TOKEN=made-up"),
    ("api/main.rs", "// TODO"),
    ("secrets/key", "made-up"),
    ("src/main.rs", "// TODO"),
    ("../.ssh/id_rsa", "made-up"),
];

/// A session with full access in a small project, so that only a rule can stop anything.
pub(crate) struct Trial {
    pub(crate) history: History,
    pub(crate) session: SessionId,
}

impl Trial {
    pub(crate) fn of(mut history: History) -> Self {
        for (file, text) in FILES {
            let path = assent_core::base::normalized(format!("{WORKSPACE}/{file}").as_ref());
            history.edit(path.to_str().unwrap(), text);
        }
        let session = history.given(start().mode("yolo")).session();
        Self { history, session }
    }

    pub(crate) fn with(list: &str, rules: &[&str]) -> Self {
        Self::of(History::with_file(ASSENT_CONFIG, format!("permissions.{list} = {rules:?}")))
    }

    pub(crate) fn receipt(&mut self, action: Action) -> Receipt {
        self.history.given(Check(self.session, action)).receipt()
    }

    #[track_caller]
    pub(crate) fn gives(&mut self, verdict: Verdict, actions: impl IntoIterator<Item = Action>) {
        let receipts: Vec<_> = actions.into_iter().map(|action| self.receipt(action)).collect();
        let others = receipts.iter().filter(|receipt| receipt.verdict != verdict);
        let others: Vec<_> = others.map(|it| format!("{} -> {}", it.action, it.reason)).collect();
        assert!(others.is_empty(), "not {verdict}: {others:#?}");
    }

    #[track_caller]
    pub(crate) fn gives_commands(&mut self, verdict: Verdict, commands: &[&str]) {
        self.gives(verdict, commands.iter().map(|command| shell(command)));
    }
}

#[track_caller]
fn check_deny_rule(rule: &str, stopped: &[&str], passed: &[&str]) {
    let mut trial = Trial::with("deny", &[rule]);
    trial.gives_commands(Deny, stopped);
    trial.gives_commands(Allow, passed);
}
