//! A command that has an entry in the table: its subcommand, its flags, and the paths that it writes.

use std::path::Path;

use super::arguments::{Arguments, names};
use super::command::Call;
use super::table::{Otherwise, Script, Spec, TABLE, Written};
use super::walk::Walker;
use super::word::Word;
use super::{Conduct, Touch, scripts};
use crate::gate::host_of;

impl Walker<'_> {
    /// A command of the table, or the subcommand that its words lead to.
    pub(super) fn listed(
        &mut self,
        name: &str,
        mut arguments: &[Word],
        call: &Call,
        text: &mut String,
    ) -> (Conduct, bool) {
        let (mut name, folders) = (name.to_owned(), self.folders.clone());
        while let Some((own, spec)) = TABLE.command(&name).filter(|(own, _)| own.group) {
            let read = Arguments::read(spec, arguments, true);
            let Some(sub) = arguments.get(read.end).filter(|sub| sub.known) else { break };
            let longer = format!("{name} {}", sub.text);
            if TABLE.command(&longer).is_none() && name.contains(' ') {
                break;
            }
            if read.uncertain || !read.all_listed(spec) {
                self.part(text, Some(&call.whole), Conduct::Unknown);
            }
            for folder in read.values(|flag| own.chdir.as_deref() == Some(flag)) {
                self.change_folder("cd", &[folder]);
            }
            (name, arguments) = (longer, &arguments[read.end + 1..]);
            *text = [name.clone(), Word::join(arguments)].join(" ").trim_end().to_owned();
        }
        let joined = name.replace(' ', ":");
        if TABLE.networked.has(&joined) || TABLE.fetching.has(&joined) {
            self.reach(arguments);
        }
        let before = self.found.operands.len();
        let found = match TABLE.command(&name) {
            Some((own, _))
                if arguments.first().is_some_and(|first| {
                    own.not_first.has(&first.text)
                        || own.not_first.iter().next().is_some() && first.may_be_flag
                }) =>
            {
                (Conduct::Unknown, false)
            }
            Some((_, spec)) => {
                let runs_on_files = spec.script == Some(Script::Find)
                    && arguments.iter().any(|word| word.text.starts_with("-exec"));
                (self.by_spec(spec, arguments, call), spec.searches || runs_on_files)
            }
            None if TABLE.changing.has(&joined) || TABLE.fetching.has(&joined) => {
                (Conduct::Changes, false)
            }
            None => (Conduct::Unknown, false),
        };
        if found.0 == Conduct::Changes
            && self.found.operands.len() == before
            && !TABLE.recording.has(&joined)
        {
            self.unnamed_writes(&joined, arguments);
        }
        // git names a file of a revision as `REV:path`.
        for path in arguments
            .iter()
            .filter(|_| name.starts_with("git "))
            .filter_map(|word| Some(word.with_text(word.text.split_once(':')?.1)))
        {
            self.touch(&path, Touch::Mention);
        }
        if self.folders != folders {
            arguments.iter().for_each(|word| self.touch(word, Touch::Search));
            self.folders = folders;
        }
        found
    }

    /// The writes of a command that changes files without a flag or operand that the table knows to name them.
    fn unnamed_writes(&mut self, command: &str, arguments: &[Word]) {
        let files: Vec<_> = arguments
            .iter()
            .filter(|word| !word.text.starts_with('-') && TABLE.changing_operands.has(command))
            .collect();
        files.iter().for_each(|file| self.touch(file, Touch::Write));
        if files.is_empty()
            || command == "git:checkout" && !arguments.iter().any(|word| word.is("--"))
        {
            self.touch(&Word::literal("."), Touch::Write);
        }
    }

    fn reach(&mut self, arguments: &[Word]) {
        let before = self.found.hosts.len();
        self.found.hosts.extend(
            arguments
                .iter()
                .filter(|word| word.text.contains("://"))
                .filter_map(|word| host_of(&word.text)),
        );
        if self.found.hosts.len() == before {
            let bare = arguments.iter().filter(|word| !word.text.starts_with(['-', '.', '/']));
            self.found.hosts.extend(
                bare.filter_map(|word| host_of(word.text.split(':').next()?))
                    .filter(|host| host.contains('.')),
            );
        }
        if self.found.hosts.len() == before {
            self.found.hosts.push(String::new());
        }
    }

    fn by_spec(&mut self, spec: &Spec, arguments: &[Word], call: &Call) -> Conduct {
        let own_words = if spec.script == Some(Script::Find) {
            &self.find_actions(arguments, call)
        } else {
            arguments
        };
        let mut read = Arguments::read(spec, own_words, false);
        let mut conduct = match spec.script {
            Some(Script::Sed) => {
                script_of(&mut read).map_or(Conduct::Unknown, |script| scripts::sed(&script))
            }
            Some(Script::Awk) => {
                script_of(&mut read).map_or(Conduct::Unknown, |program| scripts::awk(&program))
            }
            Some(Script::Dd) if read.operands.iter().any(|word| !word.known) => Conduct::Unknown,
            _ => Conduct::ReadOnly,
        };
        // After `--`, a word that looks like a flag has been checked as one, if the entry lists its flags.
        let counted = read
            .operands
            .iter()
            .filter(|word| {
                spec.only.is_none() || spec.first_operand_ends_flags || !word.text.starts_with("--")
            })
            .count();
        let unlisted = spec.only.is_some() && !read.all_listed(spec);
        // With the right flag before it, an index in a variable's name is evaluated.
        let shielded = spec.takes_anything
            && !arguments.iter().any(|word| word.known && word.text.contains('['));
        let many = read.operands.iter().any(|word| word.may_split);
        let too_many = spec.operands.is_some_and(|most| counted > most || many)
            && !read.any_exactly(&spec.lists);
        let odd = |word: &Word| {
            spec.no_plus && word.text.starts_with('+')
                || spec.no_at && word.text.starts_with('@')
                || spec.no_colon && word.text.contains(':')
        };
        let restricted = spec.only.is_some()
            || [&spec.writes, &spec.in_place, &spec.changes, &spec.runs]
                .iter()
                .any(|list| list.iter().next().is_some());
        if read.any(&spec.runs)
            || arguments.iter().any(odd)
            || read.uncertain && restricted && !shielded
            || unlisted
        {
            conduct = conduct.max(Conduct::Unknown);
        }
        if spec.never
            || too_many
            || spec.needs.as_ref().is_some_and(|needs| !read.any_exactly(needs))
        {
            conduct = conduct.max(if spec.otherwise == Otherwise::Changes {
                Conduct::Changes
            } else {
                Conduct::Unknown
            });
        }
        if spec.network && conduct != Conduct::ReadOnly {
            self.reach(arguments);
        }
        let before = self.found.operands.len();
        self.writes(spec, &read);
        if read.any(&spec.changes) || self.found.operands.len() > before {
            conduct.max(Conduct::Changes)
        } else {
            conduct
        }
    }

    /// Notes the paths that a command evidently writes.
    fn writes(&mut self, spec: &Spec, read: &Arguments) {
        let (touch, operands) =
            (if spec.removes { Touch::Remove } else { Touch::Write }, &read.operands[..]);
        let mut named = read.values(|flag| names(&spec.writes, flag));
        named.retain(|word| !(spec.network && word.is("-")));
        let written = match spec.written {
            _ if read.any(&spec.in_place) => operands,
            Some(Written::All) => operands,
            Some(Written::AfterFirst) => {
                operands.get(usize::from(operands.len() > 1)..).unwrap_or_default()
            }
            Some(Written::Extra) => operands
                .get(spec.operands.unwrap_or(0)..)
                .filter(|extra| !matches!(extra, [only] if only.is("-")))
                .unwrap_or_default(),
            Some(Written::Last) => {
                let (into, sources) = match (named.pop(), operands) {
                    (Some(folder), _) => (folder, operands),
                    (None, [sources @ .., last]) if !sources.is_empty() => (last.clone(), sources),
                    (None, _) => (Word::literal("."), operands),
                };
                self.copy(sources, &into);
                if spec.removes { sources } else { &[] }
            }
            None if spec.script == Some(Script::Dd) => {
                named.extend(operands.iter().filter_map(|word| {
                    Some(Word { known: word.known, ..self.guess(word.text.strip_prefix("of=")?) })
                }));
                &[]
            }
            // `find` deletes beneath the folders that it starts from.
            None if spec.script == Some(Script::Find) && read.any(&spec.changes) => {
                let starts = operands.iter().take_while(|word| !word.is("(") && !word.is("!"));
                named
                    .extend(starts.cloned().chain(operands.is_empty().then(|| Word::literal("."))));
                &[]
            }
            None => &[],
        };
        written.iter().for_each(|word| self.touch(word, touch));
        named.iter().for_each(|word| self.touch(word, Touch::Write));
    }

    /// Into a folder, what is written is each source's name within it.
    fn copy(&mut self, sources: &[Word], into: &Word) {
        let is_folder = |from: &Option<_>| {
            from.as_deref()
                .is_some_and(|from: &Path| self.surroundings.is_folder(&from.join(&into.text)))
        };
        if !into.known || !self.folders.iter().all(is_folder) {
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

    /// Walks the commands that `find` would run, and returns its other words.
    fn find_actions(&mut self, arguments: &[Word], call: &Call) -> Vec<Word> {
        let (mut own, mut rest) = (Vec::new(), arguments.iter());
        while let Some(word) = rest.next() {
            if !["-exec", "-execdir", "-ok", "-okdir"].contains(&word.text.as_str()) {
                own.push(word.clone());
                continue;
            }
            let mut words: Vec<Word> = Vec::new();
            for word in rest.by_ref() {
                if word.is(";")
                    || word.is("+") && words.last().is_some_and(|last| last.text == "{}")
                {
                    break;
                }
                // A word that is known only later may be the `;` that lets more of find's own follow.
                own.extend((!word.known).then(|| Word::anything("")));
                let found = word.text.contains("{}");
                words.push(Word {
                    known: word.known && !found,
                    may_split: word.may_split || found,
                    ..word.clone()
                });
            }
            let folders = self.folders.clone();
            self.may_be_in(word.text.ends_with("dir").then_some(None).into_iter().collect());
            self.call(Call { redirected: false, ..call.inner(&words) });
            self.folders = folders;
        }
        own
    }
}

/// The script of `sed` or `awk`: the values of `-e`, else the first operand, which is then no file.
fn script_of(read: &mut Arguments) -> Option<String> {
    let mut pieces = read.values(|flag| flag == "-e" || flag == "--expression");
    if pieces.is_empty() {
        // BSD's `-i ''` puts an empty word before the script.
        read.operands.retain(|word| !word.is(""));
        pieces.extend((!read.operands.is_empty()).then(|| read.operands.remove(0)));
    }
    pieces
        .iter()
        .map(|piece| (piece.known && !piece.glob).then(|| piece.text.clone() + "\n"))
        .collect()
}
