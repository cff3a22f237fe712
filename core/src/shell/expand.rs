//! Expanding a word as the shell would, and walking the commands that are substituted into it.

use brush_parser::word::{Parameter, ParameterExpr, TildeExpr, WordPiece, WordPieceWithSource};

use super::parse::{parse_here_document, parse_word};
use super::table::TABLE;
use super::walker::Walker;
use super::word::Word;
use super::writes::is_plain_mktemp;
use super::{CommandEffect, MKTEMP_PATH, Touch};

impl Walker<'_> {
    /// The words that one becomes.
    pub(super) fn expand(&mut self, raw: &str) -> Vec<Word> {
        if raw.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./=:,+%@^".contains(&byte)) {
            return vec![Word::literal(raw)];
        }
        let Some(alternatives) = parse_word(raw) else {
            self.opaque(raw);
            return vec![Word::anything(raw)];
        };
        let mut words = Vec::new();
        for (source, pieces) in alternatives {
            let mut word = Word::literal("");
            self.pieces(&pieces, &source, false, &mut word);
            word.may_be_flag |= self.glob_may_give_flag(&word);
            words.push(word);
        }
        words
    }

    fn glob_may_give_flag(&self, word: &Word) -> bool {
        if !word.glob || !word.text.starts_with(['*', '?', '[', '-']) {
            return false;
        }
        self.folders.iter().any(|folder| match folder {
            Some(folder) => self.surroundings.holds_flag_like_name(folder),
            None => true,
        })
    }

    /// The body of a here-document whose end word is not quoted.
    pub(super) fn here_document(&mut self, body: &str) {
        if !body.contains(['$', '`']) {
            return;
        }
        match parse_here_document(body) {
            Some(pieces) => self.pieces(&pieces, body, true, &mut Word::default()),
            None => self.part("<<", None, CommandEffect::Opaque),
        }
    }

    /// A word of text that could not be parsed.
    pub(super) fn guess(&self, text: &str) -> Word {
        let (head, tail) = text.split_once('/').unwrap_or((text, ""));
        let variable = match head {
            "~" => Some("HOME"),
            _ => head.strip_prefix('$').map(|name| name.trim_matches(['{', '}'])),
        };
        match variable.and_then(|name| self.surroundings.variable(name)) {
            Some(folder) => Word::literal(folder.join(tail).display().to_string()),
            None => Word::literal(text),
        }
    }

    /// Adds each piece to `word`.
    fn pieces(
        &mut self,
        pieces: &[WordPieceWithSource],
        source: &str,
        quoted: bool,
        word: &mut Word,
    ) {
        for WordPieceWithSource { piece, start_index, end_index } in pieces {
            let written = source.get(*start_index..*end_index).unwrap_or(source);
            match piece {
                WordPiece::Text(text) => self.text(text, source, quoted, word),
                WordPiece::SingleQuotedText(text) => word.push_known(text),
                WordPiece::EscapeSequence(escape) => word
                    .push_known(escape.get(1..).filter(|rest| *rest != "\n").unwrap_or_default()),
                WordPiece::AnsiCQuotedText(text) => {
                    match text.replace("\\t", "\t").replace("\\n", "\n").replace("\\r", "\r") {
                        text if text.contains('\\') => word.push_unknown(written, true),
                        text => word.push_known(&text),
                    }
                }
                WordPiece::DoubleQuotedSequence(inner)
                | WordPiece::GettextDoubleQuotedSequence(inner) => {
                    self.pieces(inner, source, true, word)
                }
                WordPiece::TildeExpansion(TildeExpr::Home) => {
                    self.variable("HOME", written, true, word)
                }
                WordPiece::TildeExpansion(_) => word.push_unknown(written, true),
                WordPiece::ParameterExpansion(expression) => {
                    self.parameter(expression, written, quoted, word);
                }
                WordPiece::CommandSubstitution(script)
                | WordPiece::BackquotedCommandSubstitution(script) => {
                    self.substitution(script, written, quoted, word);
                }
                WordPiece::ArithmeticExpression(sum) => {
                    self.arithmetic(&sum.value);
                    word.push_unknown(written, true);
                }
            }
        }
    }

    fn text(&mut self, text: &str, source: &str, quoted: bool, word: &mut Word) {
        // What the parser left as text must not hold a substitution that bash would see.
        if text.contains('`') || text.contains("$(") || text.contains("${") {
            self.opaque(text);
        }
        let has_wildcard =
            text.contains(['*', '?', '(']) || text.contains('[') && source.contains(']');
        word.glob |= has_wildcard && !quoted;
        word.may_split |= word.glob;
        word.push_known(text);
    }

    fn substitution(&mut self, script: &str, written: &str, quoted: bool, word: &mut Word) {
        // Within backquotes, a backslash is read twice.
        if written.starts_with('`') && written.contains('\\') {
            self.opaque(script);
        }
        self.script(script);
        let words: Vec<_> = script.split_whitespace().collect();
        match words[..] {
            ["pwd"] => self.variable("PWD", written, quoted, word),
            ["mktemp", ref flags @ ..] if is_plain_mktemp(flags) => word.push_known(MKTEMP_PATH),
            _ if prints_no_flag(&words) => word.push_unknown_name(written),
            _ => word.push_unknown(written, quoted),
        }
    }

    fn parameter(
        &mut self,
        expression: &ParameterExpr,
        written: &str,
        quoted: bool,
        word: &mut Word,
    ) {
        let has_plain_default =
            !written.contains(['(', '`', '[']) && written.matches('{').count() == 1;
        match expression {
            ParameterExpr::Parameter { parameter: Parameter::Named(name), indirect: false } => {
                self.variable(name, written, quoted, word);
            }
            ParameterExpr::UseDefaultValues {
                parameter: Parameter::Named(name),
                indirect: false,
                ..
            } if has_plain_default && self.surroundings.variable(name).is_some() => {
                self.variable(name, written, quoted, word);
            }
            _ => {
                let values = self.variables.named_in(written);
                self.touch_all(&values, Touch::Mention);
                // An index, an offset, a default that assigns and a transform can each run or change something.
                let inner = written.trim_start_matches('$').replace(":-", "").replace(":+", "");
                if inner.len() > 1 && inner.contains(['$', '`', '[', '@', '!', '=', '(', ':']) {
                    self.opaque(written);
                }
                word.push_unknown(written, quoted && !written.contains('@'));
            }
        }
    }

    fn variable(&mut self, name: &str, written: &str, quoted: bool, word: &mut Word) {
        if let Some(value) = self.variables.get(name).cloned() {
            return self.own_variable(&value, written, quoted, word);
        }
        let value = match (name, &self.folders[..]) {
            ("PWD", [only]) => only.clone(),
            _ => self.surroundings.variable(name),
        };
        match value.as_ref().and_then(|value| value.to_str()) {
            Some(value) if quoted || !value.contains(char::is_whitespace) => word.push_known(value),
            _ => word.push_unknown(written, quoted),
        }
    }

    /// With no quotes, the shell would drop an empty value, split it at spaces and match it against files.
    fn own_variable(&mut self, value: &Word, written: &str, quoted: bool, word: &mut Word) {
        let is_plain = !value.text.is_empty()
            && !value.text.contains(|c: char| c.is_whitespace() || "*?[".contains(c));
        if value.known && (quoted || is_plain) {
            word.push_known(&value.text);
            word.glob |= value.glob;
        } else if !value.known && !value.may_be_flag && (quoted || value.is_name) {
            word.push_unknown_name(written);
        } else {
            self.touch(value, Touch::Mention);
            word.push_unknown(written, quoted);
        }
    }
}

/// Whether a command is known to print a name or a number, which cannot be taken for a flag.
fn prints_no_flag(words: &[&str]) -> bool {
    let is_operand = |word: &&str| {
        !word.starts_with('-')
            && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./~^".contains(c))
    };
    TABLE.printing_names.iter().any(|command| {
        let command: Vec<_> = command.split(':').collect();
        words.strip_prefix(&command[..]).is_some_and(|operands| operands.iter().all(is_operand))
    })
}
