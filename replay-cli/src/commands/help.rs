//! The first page of help, with the commands grouped by task.

use std::fmt::Write;

/// A test holds every command to be in one.
const GROUPS: [(&str, &[&str]); 7] = [
    ("Get started", &["demo", "install", "doctor", "uninstall"]),
    ("See what the agents did", &["session", "summary", "changes", "report", "stats", "log"]),
    ("Get your files back", &["undo", "redo", "checkout", "gc"]),
    (
        "Decide what they may do",
        &["status", "review", "mode", "permissions", "rules", "settings", "console", "exec"],
    ),
    ("Find out why", &["why", "check", "tag", "show", "diff", "blame", "replay"]),
    ("Keep and share the record", &["verify", "checkpoint", "export", "import", "sync"]),
    ("Connect other programs", &["serve", "token", "mcp", "hook", "completions"]),
];

/// Clap can list subcommands only under one heading.
pub(crate) fn with_groups(command: clap::Command) -> clap::Command {
    let (heading, literal) =
        (command.get_styles().get_header(), command.get_styles().get_literal());
    let mut template = "{about}\n\n{usage-heading} {usage}\n".to_owned();
    for (title, names) in GROUPS {
        let _ = write!(template, "\n{heading}{title}:{heading:#}\n");
        for name in names {
            let about = command.find_subcommand(name).and_then(clap::Command::get_about);
            let about = about.map(ToString::to_string).unwrap_or_default();
            let _ = writeln!(template, "  {literal}{name:<12}{literal:#} {about}");
        }
    }
    let _ = write!(template, "\n{heading}Options:{heading:#}\n{{options}}{{after-help}}");
    command.help_template(template)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;
    use itertools::Itertools;

    use super::*;

    #[test]
    fn every_command_is_in_one_group() {
        let command = crate::commands::Cli::command();
        let all = command.get_subcommands().map(clap::Command::get_name).sorted().collect_vec();
        assert_eq!(
            GROUPS.iter().flat_map(|(_, names)| *names).copied().sorted().collect_vec(),
            all
        );
    }
}
