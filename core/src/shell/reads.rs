//! The files whose contents a command may show, apart from the words that only name one.

use super::arguments::Arguments;
use super::command::Call;
use super::search_arguments::searcher_of;
use super::table::TABLE;
use super::walker::{Output, Walker};
use super::word::Word;
use super::wrappers::WORDS_FROM_INPUT;
use super::{CommandEffect, Printed, Search, Touch};

impl Walker<'_> {
    /// `command` is a program with its subcommands, such as `git log`.
    pub(super) fn note_reads(
        &mut self,
        command: &str,
        arguments: &[Word],
        effect: CommandEffect,
        call: &Call,
    ) {
        if matches!(command, "echo" | "printf") {
            return;
        }
        if only_names(command, arguments) {
            return self.touch_arguments(arguments, Touch::Name);
        }
        let entry = TABLE.command(command).map(|(_, entry)| entry);
        let searches = entry.is_some_and(|entry| entry.searches);
        if searches && self.folders != [Some(self.start.to_owned())] {
            self.touch(&Word::literal("."), Touch::Search);
        }
        let mut printed = Printed::Anything;
        if let (Some(searcher), Some(entry)) = (searcher_of(command), entry) {
            printed = self.search(searcher, &Arguments::all(entry, arguments), call);
        } else if TABLE.showing.has(command) {
            self.touch_arguments(arguments, Touch::Show);
        } else {
            let may_search = searches || !effect.only_reads();
            let files = without_names(command, &without_filter(command, arguments));
            self.touch_arguments(&files, if may_search { Touch::Search } else { Touch::Mention });
        }
        if command.starts_with("git ") {
            self.touch_files_of_revisions(arguments);
        }
        self.note_found_files(arguments, call, &printed);
    }

    pub(super) fn touch_arguments(&mut self, arguments: &[Word], touch: Touch) {
        for word in arguments {
            if let Some(path) = embedded_path(&word.text) {
                self.touch(&Word { known: word.known, ..self.guess(path) }, touch);
            }
            self.touch(word, touch);
        }
    }

    /// git names a file of a revision as `REV:path`.
    fn touch_files_of_revisions(&mut self, arguments: &[Word]) {
        for word in arguments {
            if let Some((revision, path)) = word.text.split_once(':')
                && !revision.starts_with('-')
                && !revision.contains(' ')
                && !path.starts_with(['!', '^', '('])
            {
                self.touch(&word.with_text(path), Touch::Show);
            }
        }
    }

    /// The files that `find` hands to the command, by `-exec` or through `xargs`.
    fn note_found_files(&mut self, arguments: &[Word], call: &Call, printed: &Printed) {
        let is_handed = |word: &Word| {
            !word.known && (word.text == WORDS_FROM_INPUT || word.text.contains("{}"))
        };
        if let Output::Names(found) = &call.piped_in
            && arguments.iter().any(is_handed)
        {
            let read = |search: &Search| Search { printed: printed.clone(), ..search.clone() };
            self.found.searches.extend(found.iter().map(read));
        }
    }
}

fn only_names(command: &str, arguments: &[Word]) -> bool {
    let listed_name = command.replace(' ', ":");
    if !TABLE.naming.has(&listed_name) && !TABLE.wrappers.contains_key(command) {
        return false;
    }
    let Some(flags) = TABLE.showing_flags.get(&listed_name) else { return true };
    !arguments.iter().any(|word| flags.matches(&word.text))
}

/// Leaves out the value of a flag such as `--exclude` or `--title`.
fn without_names(command: &str, arguments: &[Word]) -> Vec<Word> {
    let flags = TABLE.naming_flags.get(command.split(' ').next().unwrap_or(command));
    let is_naming_flag =
        |text: &str| text == "--exclude" || flags.is_some_and(|flags| flags.has(text));
    let is_name = |position: usize, word: &Word| {
        word.text.split_once('=').is_some_and(|(flag, _)| is_naming_flag(flag))
            || arguments[..position].last().is_some_and(|before| is_naming_flag(&before.text))
    };
    let others = arguments.iter().enumerate().filter(|(position, word)| !is_name(*position, word));
    others.map(|(_, word)| word.clone()).collect()
}

/// In `jq .env a.json`, the first operand is a filter and no file.
fn without_filter(command: &str, arguments: &[Word]) -> Vec<Word> {
    let mut words = arguments.to_vec();
    let reads_filter_from_file = words.iter().any(|word| word.is("-f") || word.is("--from-file"));
    if matches!(command, "jq" | "yq")
        && !reads_filter_from_file
        && let Some(first) = words.iter().position(|word| !word.text.starts_with('-'))
        && words[first].text.starts_with('.')
        && !words[first].text.contains('/')
    {
        words.remove(first);
    }
    words
}

/// The path in `name=PATH`, `@PATH` or `-I/PATH`.
fn embedded_path(word: &str) -> Option<&str> {
    if let Some((_, value)) = word.split_once('=') {
        return Some(value.trim_start_matches('@'));
    }
    if word.starts_with('-') && word.find('/') == Some(2) {
        return Some(&word[2..]);
    }
    word.strip_prefix('@')
}
