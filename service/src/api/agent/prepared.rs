//! A confined command, for a host that runs its model's commands itself.

use std::path::PathBuf;

use assent_core::{Action, CheckResult, Code, Error, PrepareCommand, Verdict, decide};
use serde::Serialize;

use super::Agent;
use crate::engine::Engine;

/// The gate's answer about a command, and how to run that confined.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
#[cfg_attr(feature = "rpc", derive(schemars::JsonSchema))]
pub struct PreparedCommand {
    /// If the verdict is to ask, wait for a yes before you run it.
    #[serde(flatten)]
    pub checked: CheckResult,
    /// Assent's binary and its arguments. There are none if the verdict is to deny.
    pub words: Vec<String>,
    /// The folder to run it in.
    pub cwd: PathBuf,
}

impl PreparedCommand {
    /// `None` if the verdict is to deny. Its streams, signals and exit status are the command's own.
    pub fn command(&self) -> Option<std::process::Command> {
        let (program, arguments) = self.words.split_first()?;
        let mut command = std::process::Command::new(program);
        command.args(arguments).current_dir(&self.cwd);
        Some(command)
    }
}

impl Agent {
    /// Asks the gate about running a command confined, and gives what to run. That is `assent exec`,
    /// so it needs [Assent's binary](crate::Options::program).
    ///
    /// Where this machine cannot confine the session, it is refused with [`Code::CannotConfine`].
    pub async fn prepare_command(&self, command: PrepareCommand) -> Result<PreparedCommand, Error> {
        let id = self.session;
        let look = move |engine: &mut Engine| {
            let (state, facts, lineage) = engine.observe_session(id)?;
            decide::check_can_confine(state, &facts, lineage)?;
            let workspace = lineage.session().workspace.path.clone();
            Ok((workspace, engine.program_and_home()))
        };
        let (workspace, (program, home)) = self.worker.read(look).await?;
        let mut arguments = vec!["--session".to_owned(), id.to_string()];
        if command.network == Some(true) {
            arguments.push("--network".into());
        }
        arguments.push("--".into());
        arguments.extend(command.words.iter().cloned());

        let line = match shlex::try_join(arguments.iter().map(String::as_str)) {
            Ok(line) if !command.words.is_empty() => line,
            _ => {
                let hint = r#"give a program and its arguments, such as ["sh", "-c", "make"]"#;
                return Err(Error::new(Code::InvalidValue, "the command is empty, or holds a NUL")
                    .with_hint(hint));
            }
        };
        let mut action = Action::shell(format!("assent exec {line}"));
        if let Some(cwd) = &command.cwd {
            action = action.cwd(cwd);
        }
        let checked = self.check(action).await?;
        let mut words = Vec::new();
        if checked.verdict != Verdict::Deny {
            let [program, home] = [program, home].map(|path| path.to_string_lossy().into_owned());
            words = [vec![program, "exec".into(), "--home".into(), home], arguments].concat();
        }
        let cwd = command.cwd.map_or(workspace.clone(), |cwd| workspace.join(cwd));
        Ok(PreparedCommand { checked, words, cwd })
    }
}
