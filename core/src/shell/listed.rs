//! A command that has an entry in the table: its subcommand, and what its flags and operands make it do.

use super::arguments::Arguments;
use super::command::{Behaviour, Call};
use super::table::{Entry, Otherwise, Script, TABLE};
use super::walker::Walker;
use super::word::Word;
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
        let Subcommand { name, arguments, text } = self.descend(command, call);
        // The table's lists of words write `git push` as `git:push`.
        let listed_name = name.replace(' ', ":");
        if TABLE.networked.has(&listed_name) || TABLE.fetching.has(&listed_name) {
            self.note_hosts(arguments);
        }

        let operands_before = self.found.operands.len();
        let (effect, searches) = match TABLE.command(&name) {
            Some((own, _)) if starts_something_else(own, arguments) => {
                (CommandEffect::Unknown, false)
            }
            Some((_, entry)) => {
                (self.effect_by_entry(entry, arguments, call), searches(entry, arguments))
            }
            None if TABLE.changing.has(&listed_name) || TABLE.fetching.has(&listed_name) => {
                (CommandEffect::Changes, false)
            }
            None => (CommandEffect::Unknown, false),
        };
        let names_no_path = self.found.operands.len() == operands_before;
        if effect == CommandEffect::Changes && names_no_path && !TABLE.recording.has(&listed_name) {
            self.unnamed_writes(&listed_name, arguments);
        }
        if name.starts_with("git ") {
            self.touch_files_of_revisions(arguments);
        }
        // A flag such as git's `-C` moves this command alone.
        if self.folders != folders_before {
            self.touch_all(arguments, Touch::Search);
            self.folders = folders_before;
        }
        Behaviour { effect, searches, text }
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
                self.part(&command.text, Some(&call.whole), CommandEffect::Unknown);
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

    /// git names a file of a revision as `REV:path`.
    fn touch_files_of_revisions(&mut self, arguments: &[Word]) {
        for word in arguments {
            if let Some((_, path)) = word.text.split_once(':') {
                self.touch(&word.with_text(path), Touch::Mention);
            }
        }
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

    fn effect_by_entry(&mut self, entry: &Entry, arguments: &[Word], call: &Call) -> CommandEffect {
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
        }
        let operands_before = self.found.operands.len();
        self.writes(entry, &read);
        if read.any(&entry.changes) || self.found.operands.len() > operands_before {
            effect = effect.max(CommandEffect::Changes);
        }
        effect
    }

    /// Walks the commands that `find` would run, and returns its other words.
    fn find_actions(&mut self, arguments: &[Word], call: &Call) -> Vec<Word> {
        let mut own_words = Vec::new();
        let mut rest = arguments.iter();
        while let Some(word) = rest.next() {
            if !["-exec", "-execdir", "-ok", "-okdir"].contains(&word.text.as_str()) {
                own_words.push(word.clone());
                continue;
            }
            let action = take_find_action(&mut rest, &mut own_words);
            self.in_subshell(|walker| {
                if word.text.ends_with("dir") {
                    walker.may_be_in(vec![None]);
                }
                walker.call(Call { redirected: false, ..call.inner(&action) });
            });
        }
        own_words
    }
}

/// The words of a command that `find` runs, through its `;` or `{} +`.
fn take_find_action<'w>(
    rest: impl Iterator<Item = &'w Word>,
    own_words: &mut Vec<Word>,
) -> Vec<Word> {
    let mut action: Vec<Word> = Vec::new();
    for word in rest {
        if word.is(";") || word.is("+") && action.last().is_some_and(|last| last.text == "{}") {
            break;
        }
        // A word that is known only later may be the `;` that lets more of find's own follow.
        if !word.known {
            own_words.push(Word::anything(""));
        }
        let mut word = word.clone();
        if word.text.contains("{}") {
            word.known = false;
            word.may_split = true;
        }
        action.push(word);
    }
    action
}

fn starts_something_else(entry: &Entry, arguments: &[Word]) -> bool {
    let Some(first) = arguments.first() else { return false };
    entry.not_first.has(&first.text) || !entry.not_first.is_empty() && first.may_be_flag
}

fn searches(entry: &Entry, arguments: &[Word]) -> bool {
    let runs_on_files = entry.script == Some(Script::Find)
        && arguments.iter().any(|word| word.text.starts_with("-exec"));
    entry.searches || runs_on_files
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
