//! Taking a simple command apart into its variables, words and redirects.

use brush_parser::ast::{
    self, AssignmentName, AssignmentValue, CommandPrefixOrSuffixItem as Item, IoFileRedirectKind,
    IoFileRedirectTarget, IoRedirect, RedirectList, SimpleCommand,
};

use super::command::Call;
use super::walker::Walker;
use super::word::Word;
use super::{CommandEffect, Touch};

impl Walker<'_> {
    pub(super) fn simple(&mut self, simple: &SimpleCommand, piped: bool) {
        let mut call = Call { fed: piped, ..Call::default() };
        let prefix = simple.prefix.iter().flat_map(|prefix| &prefix.0);
        let name = simple.word_or_name.clone().map(Item::Word);
        let mut redirects = Vec::new();
        for item in prefix.chain(&name).chain(simple.suffix.iter().flat_map(|suffix| &suffix.0)) {
            match item {
                Item::IoRedirect(redirect) => redirects.push(redirect),
                Item::AssignmentWord(assignment, whole) if call.words.is_empty() => {
                    let (AssignmentName::VariableName(name), AssignmentValue::Scalar(value)) =
                        (&assignment.name, &assignment.value)
                    else {
                        self.opaque(&whole.value);
                        continue;
                    };
                    let value = self.expand(&value.value);
                    self.touch_all(&value, Touch::Mention);
                    call.variables.push((name.clone(), Word::join(&value)));
                }
                Item::Word(word) | Item::AssignmentWord(_, word) => {
                    call.words.extend(self.expand(&word.value))
                }
                Item::ProcessSubstitution(_, subshell) => {
                    self.subshell(&subshell.list);
                    call.words.push(Word::literal("/dev/fd/63"));
                }
            }
        }
        for redirect in redirects {
            self.redirect(redirect, &mut call);
        }
        self.call(call);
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
                    self.subshell(&subshell.list)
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
                self.touch(&word, Touch::Mention);
            } else {
                let before = self.found.operands.len();
                self.touch(&word, Touch::Write);
                call.redirected |= self.found.operands.len() > before;
            }
        }
    }
}

fn reads(kind: &IoFileRedirectKind) -> bool {
    matches!(kind, IoFileRedirectKind::Read | IoFileRedirectKind::DuplicateInput)
}
