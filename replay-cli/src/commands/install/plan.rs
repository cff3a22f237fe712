//! One host's part of an install: what it will change, and what came of it.

use anstyle::Style;
use assent_service::hosts::{FileChange, HostCommand, NextStep, Setup};
use assent_service::{Error, Person, Seq};
use serde_json::{Value, json};

use super::offers::about_sandbox;
use crate::show;
use crate::terminal::screen::{GOOD, INFO, paint, plain, wrap};

pub(super) struct HostPlan {
    pub(super) setup: Setup,
    pub(super) files: Vec<FileChange>,
    /// The host's own commands that the install runs, to register the MCP server.
    commands: Vec<HostCommand>,
    seq: Option<Seq>,
}

impl HostPlan {
    pub(super) async fn new(
        setup: Setup,
        person: &Person,
        runs_commands: bool,
    ) -> Result<Self, Error> {
        let files = setup.preview(person).await?;
        let mut commands = setup.server_steps();
        commands.retain(|command| runs_commands && command.can_run());
        Ok(Self { setup, files, commands, seq: None })
    }

    pub(super) fn has_changes(&self) -> bool {
        !self.files.is_empty() || !self.commands.is_empty()
    }

    pub(super) fn describe_changes(&self, is_brief: bool) -> Vec<String> {
        let mut texts: Vec<_> =
            self.files.iter().map(|file| show::file_change(file, is_brief)).collect();
        texts.extend(self.commands.iter().map(show::command_to_run));
        texts
    }

    /// One line for each file and each command.
    pub(super) fn list_changes(&self) -> Vec<String> {
        let files =
            self.files.iter().map(|file| format!("  changes {}", plain(file.path.display())));
        let commands = self.commands.iter().map(|command| format!("  runs    {}", plain(command)));
        files.chain(commands).collect()
    }

    pub(super) async fn carry_out(&mut self, person: &Person) -> Result<(), Error> {
        self.seq = self.setup.install(person).await?.map(|written| written.seq);
        self.commands.iter().try_for_each(HostCommand::run)
    }

    pub(super) fn result(&self) -> Value {
        let Self { setup, files, seq, .. } = self;
        let server = setup.server_command().map(|command| command.to_string());
        let mut result =
            json!({ "seq": seq, "files": files, "mcp_command": server, "host": setup.host.name() });
        if let Some(entries) = setup.entries_by_hand() {
            result["entries"] = entries.into();
        }
        result
    }

    /// What was done, and what is left to do.
    pub(super) fn describe_result(&self) -> String {
        let Self { setup, .. } = self;
        let done = if self.has_changes() { "Installed" } else { "Already installed" };
        let mut lines = vec![paint(GOOD, format_args!("{done} in {}.", setup.host))];
        if setup.confines_shell() {
            lines.push(wrap("", Style::new(), about_sandbox(setup.host)));
        }
        if let Some(NextStep { text, command }) = setup.next_step() {
            lines.push(text.to_owned());
            lines.extend(command.map(to_copy));
        }
        let mut steps = setup.server_steps();
        if setup.has_other_server() {
            lines.push(
                "Another MCP server has the name `assent`, and was left alone. Rename it.".into(),
            );
            steps.extend(setup.server_command());
        }
        if !steps.is_empty() {
            lines.push("To give the model the settings tool, run:".into());
            lines.extend(steps.iter().map(to_copy));
        }
        lines.join("\n")
    }
}

fn to_copy(command: impl std::fmt::Display) -> String {
    format!("  {}", paint(INFO, command))
}
