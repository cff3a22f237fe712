//! A command that has an entry in the table: its subcommand, and what its flags and operands make it do.

use std::path::Path;

use itertools::Itertools;

use super::arguments::Arguments;
use super::command::{Behaviour, Call};
use super::services::names_sending_method;
use super::table::{Entry, Otherwise, Script, TABLE, Words};
use super::walker::Walker;
use super::word::Word;
use super::wrappers::WORDS_FROM_INPUT;
use super::{CommandEffect, Touch, scripts};
use crate::base::host_of;

/// A command with its subcommands, such as `git stash list`, and the words after them.
struct Subcommand<'w> {
    name: String,
    arguments: &'w [Word],
    text: String,
}

impl Walker<'_> {
    pub(super) fn listed(
        &mut self,
        name: &str,
        arguments: &[Word],
        call: &Call,
        text: String,
    ) -> Behaviour {
        let folders_before = self.folders.clone();
        let command = Subcommand { name: name.to_owned(), arguments, text };
        let subcommand = self.descend(command, call);
        let global_words = &arguments[..arguments.len() - subcommand.arguments.len()];
        let Subcommand { name, arguments, mut text } = subcommand;
        if name == "git checkout" {
            text = self.checkout_with_paths_marked(arguments).unwrap_or(text);
        }
        let effect = self.effect_of_subcommand(&name, arguments, call);
        self.note_reads(&name, arguments, effect, call);
        // A flag such as git's `-C` moves this command alone.
        self.folders = folders_before;
        for word in global_words.iter().filter(|word| !name.split(' ').any(|own| word.is(own))) {
            let touch = if effect.only_reads() { Touch::Name } else { Touch::Search };
            self.touch_arguments(std::slice::from_ref(word), touch);
        }
        Behaviour { effect, text }
    }

    fn effect_of_subcommand(
        &mut self,
        name: &str,
        arguments: &[Word],
        call: &Call,
    ) -> CommandEffect {
        // The table's lists of words write `git push` as `git:push`.
        let listed_name = name.replace(' ', ":");
        let is_in = |list: &Words| list.has(&listed_name);
        if is_in(&TABLE.networked) || is_in(&TABLE.fetching) || is_in(&TABLE.sending) {
            self.note_hosts(arguments);
        }
        let operands_before = self.found.operands.len();
        let effect = match TABLE.command(name) {
            Some((own, _)) if starts_something_else(own, arguments) => CommandEffect::Unknown,
            Some((_, entry)) => self.effect_by_entry(name, entry, arguments, call),
            None if is_in(&TABLE.changing) || is_in(&TABLE.fetching) => CommandEffect::Changes,
            None if is_in(&TABLE.sending) => CommandEffect::Sends,
            None => CommandEffect::Unknown,
        };
        if effect != CommandEffect::Changes {
            return effect;
        }
        if is_in(&TABLE.patching) {
            self.note_patched_files(arguments, call);
        }
        let names_a_path =
            self.found.operands[operands_before..].iter().any(|one| one.touch.writes());
        if !names_a_path && !is_in(&TABLE.recording) {
            self.unnamed_writes(&listed_name, arguments);
        }
        effect
    }

    /// `git checkout a.rs` discards changes as `git checkout -- a.rs` does, so a rule sees it in that form.
    fn checkout_with_paths_marked(&self, arguments: &[Word]) -> Option<String> {
        let is_branch_flag =
            |word: &Word| ["--", "-b", "-B", "-t", "--track", "--orphan"].contains(&&*word.text);
        if arguments.iter().any(is_branch_flag) {
            return None;
        }
        let mut operands = arguments.iter().positions(|word| !word.text.starts_with('-'));
        let first = operands.next()?;
        let first_path =
            if self.looks_like_path(&arguments[first]) { first } else { operands.next()? };
        let (before, paths) = arguments.split_at(first_path);
        Some(format!(
            "git checkout {}",
            Word::join(&[before, &[Word::literal("--")], paths].concat())
        ))
    }

    /// A branch's name may have a dot too, as in `v1.2` or `release/1.x`.
    pub(super) fn looks_like_path(&self, word: &Word) -> bool {
        let extension = Path::new(&word.text).extension().and_then(|ending| ending.to_str());
        let has_extension = extension.is_some_and(|ending| {
            ending != "x" && ending.len() <= 5 && ending.starts_with(char::is_alphabetic)
        });
        let lists_files = word.text == WORDS_FROM_INPUT
            || word.text.contains("--name-only")
            || word.text.contains("ls-files");
        has_extension
            || lists_files
            || word.glob
            || word.text.starts_with('.')
            || word.text.ends_with('/')
            || self.paths_of(word).iter().any(|path| self.surroundings.exists(path))
    }

    /// Follows a command's words to the subcommand that they lead to.
    fn descend<'w>(&mut self, mut command: Subcommand<'w>, call: &Call) -> Subcommand<'w> {
        while let Some((own, entry)) = TABLE.command(&command.name)
            && own.group
        {
            let read = Arguments::up_to_first_operand(entry, command.arguments);
            let Some(next) = command.arguments.get(read.end).filter(|word| word.known) else {
                break;
            };
            let name = format!("{} {}", command.name, next.text);
            if TABLE.command(&name).is_none() && command.name.contains(' ') {
                break;
            }
            if read.uncertain || !read.all_listed(entry) {
                self.piped_part(
                    &command.text,
                    Some(&call.whole),
                    CommandEffect::Unknown,
                    call.piped,
                );
            }
            for folder in read.values(|flag| own.chdir.as_deref() == Some(flag)) {
                self.change_folder("cd", &[folder]);
            }
            let arguments = &command.arguments[read.end + 1..];
            let text = format!("{name} {}", Word::join(arguments)).trim_end().to_owned();
            command = Subcommand { name, arguments, text };
        }
        command
    }

    /// Notes the hosts of the URLs, else the words that look like hosts, else one with no name.
    fn note_hosts(&mut self, arguments: &[Word]) {
        let texts = || arguments.iter().map(|word| word.text.as_str());
        let mut hosts: Vec<_> =
            texts().filter(|text| text.contains("://")).filter_map(host_of).collect();
        if hosts.is_empty() {
            hosts = texts()
                .filter(|text| !text.starts_with(['-', '.', '/']))
                .filter_map(|text| host_of(text.split(':').next()?))
                .filter(|host| host.contains('.'))
                .collect();
        }
        if hosts.is_empty() {
            hosts.push(String::new());
        }
        self.found.hosts.extend(hosts);
    }

    fn effect_by_entry(
        &mut self,
        name: &str,
        entry: &Entry,
        arguments: &[Word],
        call: &Call,
    ) -> CommandEffect {
        let mut read = match entry.script {
            Some(Script::Find) => Arguments::all(entry, &self.find_actions(arguments, call)),
            _ => Arguments::all(entry, arguments),
        };
        let mut effect = effect_of_script(entry, &mut read);
        if may_run_code(entry, arguments, &read) {
            effect = effect.max(CommandEffect::Unknown);
        }
        if !is_read_only_form(entry, &read) {
            effect = effect.max(match entry.otherwise {
                Otherwise::Changes => CommandEffect::Changes,
                Otherwise::Unknown => CommandEffect::Unknown,
            });
        }
        if entry.network && effect != CommandEffect::ReadOnly {
            self.note_hosts(arguments);
            if read.any_exactly(&entry.sends) || names_sending_method(&read) == Some(true) {
                effect = effect.max(CommandEffect::Sends);
            }
        }
        let operands_before = self.found.operands.len();
        self.writes(name, entry, &read);
        let names_a_path = self.found.operands.len() > operands_before;
        if names_a_path && effect == CommandEffect::ReadOnly && TABLE.writing_operands.has(name) {
            CommandEffect::NamedWrites
        } else if names_a_path || read.any(&entry.changes) {
            effect.max(CommandEffect::Changes)
        } else {
            effect
        }
    }
}

fn starts_something_else(entry: &Entry, arguments: &[Word]) -> bool {
    let Some(first) = arguments.first() else { return false };
    entry.not_first.has(&first.text) || !entry.not_first.is_empty() && first.may_be_flag
}

/// Whether some word may make the command run other code, or do what its entry does not foresee.
fn may_run_code(entry: &Entry, arguments: &[Word], read: &Arguments) -> bool {
    let is_special = |word: &Word| {
        entry.no_plus && word.text.starts_with('+')
            || entry.no_at && word.text.starts_with('@')
            || entry.no_colon && word.text.contains(':')
    };
    let has_unlisted_flag = entry.only.is_some() && !read.all_listed(entry);
    let harmful_flags = [&entry.writes, &entry.in_place, &entry.changes, &entry.runs];
    let flags_matter = entry.only.is_some() || harmful_flags.iter().any(|list| !list.is_empty());
    // With the right flag before it, an index in a variable's name is evaluated.
    let takes_anything =
        entry.takes_anything && !arguments.iter().any(|word| word.known && word.text.contains('['));
    let may_gain_flag = read.uncertain && flags_matter && !takes_anything;
    read.any(&entry.runs) || arguments.iter().any(is_special) || has_unlisted_flag || may_gain_flag
}

fn is_read_only_form(entry: &Entry, read: &Arguments) -> bool {
    let lacks_flag = entry.needs.as_ref().is_some_and(|needs| !read.any_exactly(needs));
    !entry.never && !lacks_flag && !has_too_many_operands(entry, read)
}

fn has_too_many_operands(entry: &Entry, read: &Arguments) -> bool {
    let Some(most) = entry.operands else { return false };
    if read.any_exactly(&entry.lists) {
        return false;
    }
    // After `--`, a word that looks like a flag has been checked as one, if the entry lists its flags.
    let checks_flags = entry.only.is_some() && !entry.first_operand_ends_flags;
    let counted =
        read.operands.iter().filter(|word| !(checks_flags && word.text.starts_with("--")));
    counted.count() > most || read.operands.iter().any(|word| word.may_split)
}

fn effect_of_script(entry: &Entry, read: &mut Arguments) -> CommandEffect {
    let judge = match entry.script {
        Some(Script::Sed) => scripts::sed,
        Some(Script::Awk) => scripts::awk,
        Some(Script::Dd) if read.operands.iter().any(|word| !word.known) => {
            return CommandEffect::Unknown;
        }
        _ => return CommandEffect::ReadOnly,
    };
    match take_script(read) {
        Some(script) => judge(&script),
        None => CommandEffect::Unknown,
    }
}

/// The script of `sed` or `awk`, if it is known: the values of `-e`, else the first operand, which is then no file.
fn take_script(read: &mut Arguments) -> Option<String> {
    let mut pieces = read.values(|flag| flag == "-e" || flag == "--expression");
    if pieces.is_empty() {
        // BSD's `-i ''` puts an empty word before the script.
        read.operands.retain(|word| !word.is(""));
        if !read.operands.is_empty() {
            pieces.push(read.operands.remove(0));
        }
    }
    if pieces.iter().any(|piece| !piece.known || piece.glob) {
        return None;
    }
    Some(pieces.into_iter().map(|piece| piece.text + "\n").collect())
}
