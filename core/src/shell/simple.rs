//! Taking a simple command apart into its variables, words and redirects.

use brush_parser::ast::{
    self, Assignment, AssignmentName, AssignmentValue, CommandPrefixOrSuffixItem as Item,
    IoFileRedirectKind, IoFileRedirectTarget, IoRedirect, RedirectList, SimpleCommand,
};

use super::command::Call;
use super::walker::{Output, Walker};
use super::word::Word;
use super::{CommandEffect, Touch};

impl Walker<'_> {
    pub(super) fn simple(&mut self, simple: &SimpleCommand, piped: bool) {
        let output = std::mem::take(&mut self.output);
        let piped_in = if piped { output } else { Output::Unknown };
        let mut call = Call { fed: piped, piped, piped_in, ..Call::default() };
        let mut assigned = Vec::new();
        let mut redirects = Vec::new();
        let items = items_of(simple);
        for (position, item) in items.iter().enumerate() {
            match item {
                Item::IoRedirect(redirect) => redirects.push(redirect),
                Item::AssignmentWord(assignment, whole) if call.words.is_empty() => {
                    assigned.extend(self.assignment(assignment, whole, &mut call));
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    let words = self.expand(&word.value);
                    if items[..position].last().is_some_and(is_forced_redirect) {
                        self.touch_all(&words, Touch::Redirect);
                    }
                    call.piped |= words.iter().any(Word::is_substituted);
                    call.words.extend(words);
                }
                Item::ProcessSubstitution(_, subshell) => {
                    self.subshell(&subshell.list);
                    call.piped = true;
                    call.words.push(Word::literal("/dev/fd/63"));
                }
            }
        }
        for redirect in redirects {
            self.redirect(redirect, &mut call);
        }
        let only_assigns = call.words.is_empty();
        self.output = Output::Unknown;
        self.call(call);
        if only_assigns {
            for (name, value) in assigned {
                self.bind(&name, value);
            }
        }
    }

    /// The variable and its value, if that is one word as it stands.
    fn assignment(
        &mut self,
        assignment: &Assignment,
        whole: &ast::Word,
        call: &mut Call,
    ) -> Option<(String, Word)> {
        let (AssignmentName::VariableName(name), AssignmentValue::Scalar(value)) =
            (&assignment.name, &assignment.value)
        else {
            self.opaque(&whole.value);
            return None;
        };
        let words = self.expand(&value.value);
        self.touch_all(&words, Touch::Mention);
        self.variables.forget(name);
        call.variables.push((name.clone(), Word::join(&words)));
        // Away from its variable's name, the log could not tell a secret for one.
        if self.surroundings.holds_secret(&whole.value) {
            return None;
        }
        match &words[..] {
            [word] if !word.glob && !assignment.append => Some((name.clone(), word.clone())),
            _ => None,
        }
    }

    /// The redirects of a compound command count as a command with no words.
    pub(super) fn redirects_alone(&mut self, redirects: Option<&RedirectList>) {
        let mut call = Call::default();
        for redirect in redirects.iter().flat_map(|list| &list.0) {
            self.redirect(redirect, &mut call);
        }
        self.call(call);
    }

    fn redirect(&mut self, redirect: &IoRedirect, call: &mut Call) {
        match redirect {
            IoRedirect::HereDocument(_, document) => {
                if document.requires_expansion {
                    self.here_document(&document.doc.value);
                }
                call.feed(&document.doc.value);
            }
            IoRedirect::HereString(_, word) => {
                call.feed(&Word::join_bare(&self.expand(&word.value)))
            }
            // `/dev/stderr` would then open that file for writing.
            IoRedirect::File(Some(1 | 2), kind, _) if reads(kind) => {
                self.part("<", None, CommandEffect::Opaque);
            }
            IoRedirect::OutputAndError(word, _) => {
                self.redirect_to_word(&IoFileRedirectKind::Write, word, call);
            }
            IoRedirect::File(_, kind, target) => match target {
                IoFileRedirectTarget::Fd(_) => {}
                IoFileRedirectTarget::ProcessSubstitution(_, subshell) => {
                    self.subshell(&subshell.list);
                    call.piped |= reads(kind);
                }
                IoFileRedirectTarget::Filename(word) | IoFileRedirectTarget::Duplicate(word) => {
                    self.redirect_to_word(kind, word, call);
                }
            },
        }
    }

    fn redirect_to_word(&mut self, kind: &IoFileRedirectKind, raw: &ast::Word, call: &mut Call) {
        let duplicates = matches!(
            kind,
            IoFileRedirectKind::DuplicateInput | IoFileRedirectKind::DuplicateOutput
        );
        for word in self.expand(&raw.value) {
            // `>&name` is a file unless the name is a number.
            let is_descriptor =
                word.known && word.text.chars().all(|c| c.is_ascii_digit() || c == '-');
            if duplicates && is_descriptor {
                continue;
            }
            if let Some(address) =
                word.text.strip_prefix("/dev/tcp/").or(word.text.strip_prefix("/dev/udp/"))
            {
                self.found.hosts.push(address.split('/').next().unwrap_or_default().to_owned());
                self.part(&word.text, None, CommandEffect::Opaque);
            } else if reads(kind) {
                call.fed |= word.text != "/dev/tty" && word.text != "/dev/stdin";
                self.touch(&word, Touch::Show);
                call.input_file = Some(word);
            } else {
                let before = self.found.operands.len();
                self.touch(&word, Touch::Redirect);
                if let Some(forced) = word.text.strip_prefix('!') {
                    self.touch(&Word { known: word.known, ..self.guess(forced) }, Touch::Redirect);
                }
                call.redirected |= self.found.operands.len() > before;
            }
        }
    }
}

fn reads(kind: &IoFileRedirectKind) -> bool {
    matches!(kind, IoFileRedirectKind::Read | IoFileRedirectKind::DuplicateInput)
}

/// A command's variables, words and redirects, in the order written.
pub(super) fn items_of(simple: &SimpleCommand) -> Vec<Item> {
    let prefix = simple.prefix.iter().flat_map(|prefix| &prefix.0).cloned();
    let suffix = simple.suffix.iter().flat_map(|suffix| &suffix.0).cloned();
    prefix.chain(simple.word_or_name.clone().map(Item::Word)).chain(suffix).collect()
}

/// To bash, `>! a` writes a file named `!`. To zsh it writes `a`. Both readings count.
fn is_forced_redirect(item: &Item) -> bool {
    let Item::IoRedirect(redirect) = item else { return false };
    written_word(redirect).is_some_and(|word| word.value == "!")
}

/// The word after a redirect that writes.
pub(super) fn written_word(redirect: &IoRedirect) -> Option<&ast::Word> {
    match redirect {
        IoRedirect::OutputAndError(word, _) => Some(word),
        IoRedirect::File(
            _,
            kind,
            IoFileRedirectTarget::Filename(word) | IoFileRedirectTarget::Duplicate(word),
        ) if !reads(kind) => Some(word),
        _ => None,
    }
}
