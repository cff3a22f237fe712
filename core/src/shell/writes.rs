//! The paths that a command of the table writes.

use std::path::PathBuf;

use super::arguments::{Arguments, is_named_in};
use super::table::{Entry, Script, TABLE, WrittenOperands};
use super::walker::Walker;
use super::word::Word;
use super::{MKTEMP_PATH, Touch};

impl Walker<'_> {
    /// Notes the paths that a command evidently writes.
    pub(super) fn writes(&mut self, name: &str, entry: &Entry, read: &Arguments) {
        if name == "mktemp" && read.operands.is_empty() && read.all_listed(entry) {
            return self.touch(&Word::literal(MKTEMP_PATH), Touch::Write);
        }
        let operands = &read.operands[..];
        let mut named = read.values(|flag| is_named_in(&entry.writes, flag));
        named.retain(|word| !(entry.network && word.is("-")));
        let written = match entry.written {
            _ if read.any(&entry.in_place) => operands,
            Some(WrittenOperands::All) => operands,
            Some(WrittenOperands::AfterFirst) if operands.len() > 1 => &operands[1..],
            Some(WrittenOperands::AfterFirst) => operands,
            Some(WrittenOperands::Extra) => match operands.get(entry.operands.unwrap_or(0)..) {
                Some([only]) if only.is("-") => &[],
                extra => extra.unwrap_or_default(),
            },
            Some(WrittenOperands::Last) => {
                let (into, sources) = match (named.pop(), operands) {
                    (Some(folder), _) => (folder, operands),
                    (None, [sources @ .., last]) if !sources.is_empty() => (last.clone(), sources),
                    (None, _) => (Word::literal("."), operands),
                };
                self.copy(sources, &into);
                if entry.removes { sources } else { &[] }
            }
            None => {
                named.extend(self.written_by_script(entry, read));
                &[]
            }
        };
        let touch = match name {
            "mkdir" => Touch::MakeFolder,
            _ if read.any(&entry.deletes) => Touch::Delete,
            _ if entry.removes => Touch::Remove,
            _ => Touch::Write,
        };
        self.touch_all(written, touch);
        self.touch_all(&named, Touch::Write);
    }

    /// `dd` writes its `of=`, and `find` deletes beneath the folders that it starts from.
    fn written_by_script(&self, entry: &Entry, read: &Arguments) -> Vec<Word> {
        let operands = read.operands.iter();
        match entry.script {
            Some(Script::Dd) => {
                let output = |word: &Word| {
                    let path = word.text.strip_prefix("of=")?;
                    Some(Word { known: word.known, ..self.guess(path) })
                };
                operands.filter_map(output).collect()
            }
            Some(Script::Find) if read.any(&entry.changes) => {
                if read.operands.is_empty() {
                    return vec![Word::literal(".")];
                }
                operands.take_while(|word| !word.is("(") && !word.is("!")).cloned().collect()
            }
            _ => vec![],
        }
    }

    /// Into a folder, what is written is each source's name within it.
    fn copy(&mut self, sources: &[Word], into: &Word) {
        let is_folder_from = |from: &Option<PathBuf>| {
            from.as_ref().is_some_and(|from| self.surroundings.is_folder(&from.join(&into.text)))
        };
        if !into.known || !self.folders.iter().all(is_folder_from) {
            return self.touch(into, Touch::Remove);
        }
        for source in sources {
            let name = source.text.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
            // A wildcard in the name is matched among the sources, not in the folder that they go to.
            self.touch(
                &Word { glob: false, ..source.with_text(format!("{}/{name}", into.text)) },
                Touch::Remove,
            );
        }
    }

    /// The writes of a command that changes files without a flag or operand that the table knows to name them.
    pub(super) fn unnamed_writes(&mut self, command: &str, arguments: &[Word]) {
        let mut files: Vec<&Word> = Vec::new();
        if TABLE.changing_operands.has(command) {
            files.extend(arguments.iter().filter(|word| !word.text.starts_with('-')));
        }
        let may_switch_branch =
            command == "git:checkout" && !arguments.iter().any(|word| word.is("--"));
        if may_switch_branch {
            // Only the first operand can be a branch, but for the start of a new one.
            let makes_branch = arguments.iter().any(|word| word.is("-b") || word.is("-B"));
            if makes_branch {
                files.clear();
            } else if files.first().is_some_and(|first| !self.looks_like_path(first)) {
                files.remove(0);
            }
        }
        let whole_folder = Word::literal(".");
        if files.is_empty() || may_switch_branch {
            files.push(&whole_folder);
        }
        self.touch_all(files, Touch::Write);
    }
}

/// Whether `mktemp` with these words makes its file or folder in the usual place.
pub(super) fn is_plain_mktemp(flags: &[&str]) -> bool {
    flags.iter().all(|flag| ["-d", "-q", "--directory", "--quiet"].contains(flag))
}
