//! One simple command: its wrappers, its variables, and the shell's own commands.

use std::path::Path;

use super::arguments::Arguments;
use super::table::{Spec, TABLE};
use super::walk::Walker;
use super::word::Word;
use super::{Conduct, Touch, own};
use crate::gate::normalized;

const SHELLS: [&str; 8] = ["sh", "bash", "zsh", "dash", "ksh", "fish", "csh", "tcsh"];
const SYSTEM_FOLDERS: [&str; 5] =
    ["/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin", "/usr/sbin"];
const MOST_WRAPPERS: usize = 16;

#[derive(Clone, Debug, Default)]
pub(super) struct Call {
    pub(super) variables: Vec<(String, String)>,
    pub(super) words: Vec<Word>,
    /// Its output goes to a file.
    pub(super) redirected: bool,
    /// Its input is a pipe, a file or a here-document, not whatever may be typed later.
    pub(super) fed: bool,
    pub(super) input: Option<String>,
    /// The whole command as it was written, and how many wrappers have been taken off it.
    pub(super) whole: String,
    pub(super) unwrapped: usize,
}

impl Call {
    pub(super) fn feed(&mut self, input: &str) {
        (self.fed, self.input) = (true, Some(input.to_owned()));
    }

    pub(super) fn inner(&self, words: &[Word]) -> Self {
        Self {
            variables: vec![],
            words: words.to_vec(),
            unwrapped: self.unwrapped + 1,
            ..self.clone()
        }
    }
}

impl Walker<'_> {
    pub(super) fn call(&mut self, mut call: Call) {
        if call.unwrapped == 0 {
            let variables = call.variables.iter().map(|(name, value)| format!("{name}={value} "));
            call.whole = variables.chain([Word::join(&call.words)]).collect();
        }
        let Some((first, arguments)) = call.words.split_first() else {
            call.variables.iter().for_each(|(name, _)| self.assign(name));
            return if call.redirected {
                self.part(">", None, Conduct::Changes)
            };
        };
        if call.unwrapped > MOST_WRAPPERS || !first.known || first.glob {
            return self.opaque(&call.whole);
        }
        let (folder, name) = first
            .text
            .rsplit_once('/')
            .map_or((None, &*first.text), |(folder, name)| (Some(folder), name));
        // A program elsewhere may be anything, whatever it is called. Its name still counts against it.
        let foreign = folder.is_some_and(|folder| !SYSTEM_FOLDERS.contains(&folder));
        if foreign || call.variables.iter().any(|(name, value)| !is_harmless(name, value)) {
            let written =
                if call.variables.is_empty() { &Word::join(&call.words) } else { &call.whole };
            self.part(written, Some(&call.whole), Conduct::Unknown);
        }
        if folder.is_some() && !own::is_assent(first) {
            self.touch(first, Touch::Mention);
        }

        let mut text = Word::join(&[&[Word::literal(name)], arguments].concat());
        let (conduct, searches) = self.conduct(name, arguments, &call, &mut text);
        let scripted = runs_scripts(name);
        let handed = call
            .input
            .iter()
            .filter(|_| scripted)
            .map(Word::literal)
            .chain(arguments.iter().cloned())
            .collect::<Vec<_>>();
        // What a pipe brings to a shell or an interpreter may be the words of the commands before it.
        let piped = self
            .found
            .parts
            .iter()
            .filter(|_| scripted && call.fed && call.input.is_none())
            .map(|part| Word::literal(&part.text));
        let governs = matches!(conduct, Conduct::Unknown | Conduct::Interactive)
            && own::is_run_within(&piped.chain(handed).collect::<Vec<_>>(), scripted);
        let conduct = if governs { Conduct::Governs } else { conduct };
        self.found.scripts.extend(call.input.clone().filter(|_| scripted));
        let passes_on = conduct == Conduct::ReadOnly
            && (TABLE.wrappers.contains_key(name) || SHELLS.contains(&name));
        let redirected = call.redirected && !passes_on;
        self.part(
            &text,
            Some(&call.whole),
            if redirected { conduct.max(Conduct::Changes) } else { conduct },
        );

        let touch =
            if searches || conduct != Conduct::ReadOnly { Touch::Search } else { Touch::Mention };
        if searches && self.folders != [Some(self.start.to_owned())] {
            self.touch(&Word::literal("."), Touch::Search);
        }
        for word in arguments.iter().filter(|_| !["echo", "printf"].contains(&name)) {
            let value =
                word.text.split_once('=').map(|(_, value)| value).or(word.text.strip_prefix('@'));
            let attached = word
                .text
                .find('/')
                .filter(|&at| at == 2 && word.text.starts_with('-'))
                .map(|at| &word.text[at..]);
            value.or(attached).into_iter().for_each(|value| {
                self.touch(&Word { known: word.known, ..self.guess(value) }, touch)
            });
            self.touch(word, touch);
        }
        if matches!(name, "cd" | "pushd" | "popd") {
            self.change_folder(name, arguments);
        }
    }

    /// What a command does, and whether it reads inside folders. `text` loses the flags before a subcommand.
    fn conduct(
        &mut self,
        name: &str,
        arguments: &[Word],
        call: &Call,
        text: &mut String,
    ) -> (Conduct, bool) {
        let asks_version = |word: &Word| {
            word.is("--version")
                || word.is("-version") && name.starts_with("java")
                || word.is("-V") && name.starts_with("python")
                || word.is("-v") && ["node", "npm"].contains(&name)
        };
        let conduct = match name {
            _ if matches!(arguments, [only] if asks_version(only)) && TABLE.versioned.has(name) => {
                Conduct::ReadOnly
            }
            _ if TABLE.searching.has(name) => return (Conduct::ReadOnly, true),
            _ if TABLE.plain.has(name) => Conduct::ReadOnly,
            _ if SHELLS.contains(&name) => self.shell(name, arguments, call),
            _ if TABLE.interactive.has(name) => Conduct::Interactive,
            _ if TABLE.interpreters.has(name) && is_prompt(name, arguments, call) => {
                Conduct::Interactive
            }
            "cd" | "pushd" | "popd" => Conduct::ReadOnly,
            "set" if arguments.iter().all(is_safe_option) => Conduct::ReadOnly,
            "assent" => own::conduct(arguments),
            "command" if arguments.first().is_some_and(|flag| flag.is("-v") || flag.is("-V")) => {
                Conduct::ReadOnly
            }
            "eval" => {
                self.script(&Word::join_bare(arguments));
                self.may_be_in(vec![None]);
                Conduct::Opaque
            }
            "source" | "." => {
                self.may_be_in(vec![None]);
                Conduct::Unknown
            }
            "export"
                if arguments.iter().all(|word| {
                    word.text.split_once('=').is_some_and(|(name, value)| is_harmless(name, value))
                }) =>
            {
                Conduct::ReadOnly
            }
            "read"
                if arguments
                    .iter()
                    .all(|word| word.known && (word.is("-r") || !word.text.starts_with('-'))) =>
            {
                arguments
                    .iter()
                    .filter(|word| !word.is("-r"))
                    .for_each(|word| self.assign(&word.text));
                Conduct::ReadOnly
            }
            _ => match TABLE.wrappers.get(name) {
                Some(spec) => self.wrapper(name, spec, arguments, call),
                None => return self.listed(name, arguments, call, text),
            },
        };
        (conduct, false)
    }

    pub(super) fn change_folder(&mut self, name: &str, arguments: &[Word]) {
        let home = self.surroundings.variable("HOME");
        let to = match arguments {
            [] if name == "cd" => home.as_deref(),
            [to] if name != "popd" && to.known && !to.glob && !to.text.starts_with(['-', '+']) => {
                Some(Path::new(&to.text))
            }
            _ => None,
        };
        let step = |from: Option<_>| {
            Some(normalized(
                &to.filter(|to| to.is_absolute())
                    .map(Path::to_owned)
                    .or_else(|| Some(Path::join(from?, to?)))?,
            ))
        };
        let folders = std::mem::take(&mut self.folders);
        self.may_be_in(folders.iter().map(|folder| step(folder.as_deref())).collect());
    }

    fn shell(&mut self, name: &str, arguments: &[Word], call: &Call) -> Conduct {
        let flags = arguments.iter().take_while(|word| {
            word.known && word.text.starts_with('-') && !word.text.starts_with("--")
        });
        let (letters, count) = flags.fold((String::new(), 0), |(letters, count), word| {
            (letters + &word.text[1..], count + 1)
        });
        let script = arguments.get(count).filter(|_| letters.contains('c'));
        match (script, &call.input) {
            (Some(script), _) if script.known => self.script(&script.text),
            (Some(script), _) => self.opaque(&script.text),
            (None, Some(input)) => self.script(input),
            (None, None) => {}
        }
        let reads_commands =
            arguments.iter().all(|word| word.text.starts_with('-')) || letters.contains('s');
        match script {
            _ if letters.contains('i') || reads_commands && call.input.is_none() => {
                Conduct::Interactive
            }
            Some(_) if call.redirected => Conduct::Changes,
            // Other shells read the same text another way.
            Some(script)
                if letters.chars().all(|letter| "celux".contains(letter))
                    && reads_like_bash(name, &script.text) =>
            {
                Conduct::ReadOnly
            }
            _ => Conduct::Unknown,
        }
    }

    fn wrapper(&mut self, name: &str, spec: &Spec, arguments: &[Word], call: &Call) -> Conduct {
        let read = Arguments::read(spec, arguments, true);
        let (own, rest) = arguments[read.end..]
            .split_at(spec.operands.unwrap_or(0).min(arguments.len() - read.end));
        let mut inner = call.inner(rest);
        while let Some((name, value)) = inner
            .words
            .first()
            .and_then(|word| word.text.split_once('='))
            .filter(|_| ["env", "sudo"].contains(&name))
        {
            inner.variables.push((name.to_owned(), value.to_owned()));
            inner.words.remove(0);
        }
        if name == "xargs" && !inner.words.is_empty() {
            match read.values(|flag| flag == "-I").pop() {
                Some(mark) => {
                    let filled =
                        inner.words.iter_mut().filter(|word| word.text.contains(&mark.text));
                    filled.for_each(|word| {
                        *word = Word {
                            known: false,
                            may_be_flag: word.text.starts_with(&mark.text)
                                || word.text.starts_with('-'),
                            ..word.clone()
                        }
                    });
                }
                None => inner.words.push(Word::anything("…")),
            }
        }
        let (folders, alone) = (self.folders.clone(), inner.words.is_empty());
        self.call(inner);
        // Only some wrappers let a `cd` reach the shell.
        self.may_be_in(folders);
        let sure = !spec.never
            && !read.uncertain
            && read.all_listed(spec)
            && own.iter().all(|word| !word.may_split);
        match sure {
            true => Conduct::ReadOnly,
            false if alone && name == "sudo" => Conduct::Interactive,
            false => Conduct::Unknown,
        }
    }
}

/// Whether a program takes lines of code or commands to run.
pub(super) fn runs_scripts(name: &str) -> bool {
    SHELLS.contains(&name)
        || TABLE.interpreters.has(name)
        || TABLE.interactive.has(name)
        || ["ssh", "watch", "flock", "expect"].contains(&name)
}

/// To `dash`, `[[ a > b ]]` is a redirect. To `zsh`, a glob's parentheses may hold a command.
fn reads_like_bash(shell: &str, script: &str) -> bool {
    match shell {
        "bash" => true,
        "sh" | "dash" => !["[[", "((", "&>", "$'", "$[", "<(", ">(", "<<<"]
            .iter()
            .any(|syntax| script.contains(syntax)),
        "zsh" => !script.contains(['(', '$']),
        _ => false,
    }
}

fn is_safe_option(word: &Word) -> bool {
    let letters = word
        .text
        .strip_prefix(['-', '+'])
        .is_some_and(|letters| letters.chars().all(|letter| "euxvo".contains(letter)));
    word.known && (letters || ["pipefail", "errexit", "nounset", "xtrace"].contains(&&*word.text))
}

fn is_harmless(name: &str, value: &str) -> bool {
    TABLE.harmless_variables.matches(name)
        || ["PAGER", "GIT_PAGER"].contains(&name) && ["", "cat"].contains(&value)
        || name == "IFS" && value.is_empty()
}

/// Whether an interpreter would wait for typed commands.
fn is_prompt(name: &str, arguments: &[Word], call: &Call) -> bool {
    let asked = arguments.first().is_some_and(|first| {
        first.is("--interactive") || first.is("-i") && name != "perl" && name != "ruby"
    });
    asked
        || !call.fed && arguments.iter().all(|word| ["-", "-q", "-u"].contains(&word.text.as_str()))
}
