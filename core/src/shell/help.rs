//! Commands that only print their program's version or its help.

use super::table::TABLE;
use super::word::Word;

pub(super) fn asks_only_for_help(name: &str, arguments: &[Word]) -> bool {
    match arguments {
        [flag] if flag.is("--help") => TABLE.knows(name) && !TABLE.loading_project.has(name),
        [flag] => asks_for_version(name, flag) && TABLE.versioned.has(name),
        [subcommands @ .., flag] if flag.is("--help") => {
            subcommands.iter().all(is_subcommand) && TABLE.helping.has_command(name, subcommands)
        }
        // git would run an alias with this flag, but not one of its own commands.
        [subcommand, flag] if name == "git" && flag.is("-h") => {
            TABLE.knows_subcommand(name, subcommand)
        }
        _ => false,
    }
}

fn asks_for_version(name: &str, flag: &Word) -> bool {
    flag.is("--version")
        || flag.is("-version") && name.starts_with("java")
        || flag.is("-V") && name.starts_with("python")
        || flag.is("-v") && ["node", "npm"].contains(&name)
}

fn is_subcommand(word: &Word) -> bool {
    word.known
        && word.text.starts_with(|c: char| c.is_ascii_lowercase())
        && word.text.chars().all(|c| c.is_ascii_lowercase() || c == '-')
}
