//! The paths that govern a session, and so are closed to it. Letter case is ignored, as some file systems ignore it.

use std::path::{Path, PathBuf};

use super::Protected;
use super::paths::{holds_hook_switch, is_hook_switch};
use crate::base::{fits_wildcard, is_beneath, is_beneath_in_any_case};
use crate::catalog::{
    COMPANY_FOLDER, HOOK_SWITCHES, PROJECT_FILE, PROJECT_FOLDER, SWITCH_COMMANDS,
};
use crate::model::Workspace;
use crate::shell::{Analysis, CommandEffect, Touch};

pub(super) fn is_protected(
    protected: &Protected,
    workspace: &Workspace,
    path: &Path,
    touch: Touch,
) -> bool {
    let Protected { paths, folders, unwritable } = protected;
    let is_in = |closed: &PathBuf| is_beneath_in_any_case(path, closed);
    let holds = |closed: &PathBuf| is_beneath_in_any_case(closed, path);
    if paths.iter().any(is_in) {
        return true;
    }
    if touch == Touch::Search {
        return folders.iter().any(|folder| is_in(folder) && holds(folder))
            && !is_beneath(&workspace.path, path);
    }
    if touch.removes()
        && (paths.iter().chain(unwritable).any(holds)
            || is_named(path, PROJECT_FOLDER)
            || holds_hook_switch(&path.to_string_lossy()))
    {
        return true;
    }
    touch.writes() && is_unwritable(protected, path)
}

fn is_unwritable(protected: &Protected, path: &Path) -> bool {
    protected.unwritable.iter().any(|listed| is_within(path, listed))
        || is_layers_file(path)
        || is_hook_switch(&path.to_string_lossy())
}

/// A name in `listed` may have a `*`.
fn is_within(path: &Path, listed: &Path) -> bool {
    let lower = |name: &std::ffi::OsStr| name.to_string_lossy().to_lowercase();
    let mut names = path.iter();
    listed.iter().all(|pattern| {
        names
            .next()
            .is_some_and(|name| name == pattern || fits_wildcard(&lower(pattern), &lower(name)))
    })
}

fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name))
}

/// The company's or any project's, whether or not it is there yet.
fn is_layers_file(path: &Path) -> bool {
    let is_projects = |above: &Path| {
        is_named(above, PROJECT_FILE)
            && above.parent().is_some_and(|it| is_named(it, PROJECT_FOLDER))
    };
    path.ancestors().any(is_projects) || is_beneath_in_any_case(path, Path::new(COMPANY_FOLDER))
}

/// Whether a simple command is one with which a host's own program switches its hooks off.
pub(super) fn is_switch_command(text: &str) -> bool {
    let program = text.split(' ').next().unwrap_or_default();
    let mut own =
        SWITCH_COMMANDS.iter().filter_map(|listed| listed.strip_prefix(program)?.strip_prefix(' '));
    own.any(|subcommand| {
        let wanted: Vec<_> = subcommand.split(' ').collect();
        let words = shlex::split(text).unwrap_or_default();
        let operands: Vec<_> = words.iter().filter(|word| !word.starts_with('-')).collect();
        operands.windows(wanted.len()).any(|window| window == wanted)
    })
}

/// The commands that are not known, and the scripts that they are given.
fn unknown_texts(analysis: &Analysis) -> impl Iterator<Item = &String> {
    let unknown_parts = analysis.parts.iter().filter(|part| {
        matches!(part.effect, CommandEffect::Unknown | CommandEffect::Sends | CommandEffect::Opaque)
    });
    let texts = unknown_parts.map(|part| &part.text).chain(&analysis.scripts);
    texts.filter(|text| text.contains('/'))
}

/// A program that is not known may be handed a path inside a script or an expression.
pub(super) fn paths_quoted_in<'p>(
    protected: &'p Protected,
    workspace: &Workspace,
    analysis: &Analysis,
) -> Vec<&'p PathBuf> {
    let user_home = workspace.user_home.as_deref().unwrap_or(Path::new(""));
    let mut quoted = Vec::new();
    for text in unknown_texts(analysis) {
        for path in &protected.paths {
            let from_home = path.strip_prefix(user_home).map(|rest| Path::new("~").join(rest));
            if quotes_path(text, path) || from_home.is_ok_and(|path| quotes_path(text, &path)) {
                quoted.push(path);
            }
        }
    }
    quoted
}

/// The files that may only be read, where such a program has one in quotes or as an operand. It may write it.
pub(super) fn unwritable_named_in(
    protected: &Protected,
    workspace: &Workspace,
    analysis: &Analysis,
) -> Vec<PathBuf> {
    let project_file = Path::new(PROJECT_FOLDER).join(PROJECT_FILE);
    let absolute = |word| workspace.in_user_home(word).unwrap_or_else(|| workspace.path.join(word));
    let mut named = Vec::new();
    for text in unknown_texts(analysis) {
        let in_project = HOOK_SWITCHES.iter().map(Path::new).chain([&*project_file]);
        for file in in_project.filter(|file| quotes_path(text, file)) {
            named.push(workspace.covered_root().join(file));
        }
        if quotes_path(text, Path::new(COMPANY_FOLDER)) {
            named.push(COMPANY_FOLDER.into());
        }
        let words = text
            .split([' ', '\'', '"', '='])
            .filter(|word| is_unwritable(protected, &absolute(*word)));
        let is_operand = |word: &&str| {
            analysis
                .operands
                .iter()
                .filter_map(|one| one.path.as_ref())
                .any(|path| path.ends_with(word))
        };
        named.extend(
            words.filter(|word| word.starts_with(['/', '~']) || is_operand(word)).map(absolute),
        );
    }
    named
}

/// Whether `text` holds `path` in quotes, whole or as the start of a longer path.
fn quotes_path(text: &str, path: &Path) -> bool {
    let text = text.to_lowercase();
    text.match_indices(&path.to_string_lossy().to_lowercase()).any(|(at, found)| {
        text[..at].ends_with(['\'', '"']) && text[at + found.len()..].starts_with(['\'', '"', '/'])
    })
}
