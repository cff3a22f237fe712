//! A word after quotes and expansions, as far as it can be known before the command runs.

use brush_parser::ParserOptions;
use brush_parser::word::{
    self, BraceExpressionMember, BraceExpressionOrText, Parameter, ParameterExpr, TildeExpr,
    WordPiece, WordPieceWithSource,
};

use super::walk::{DEEPEST, Walker, nesting};

const MOST_ALTERNATIVES: usize = 256;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Word {
    /// With the source text of whatever is not known.
    pub(super) text: String,
    pub(super) known: bool,
    /// The shell would match it against file names.
    pub(super) glob: bool,
    /// When it runs, it may turn out to be a flag.
    pub(super) may_be_flag: bool,
    /// When it runs, it may turn out to be several words.
    pub(super) may_split: bool,
}

impl Word {
    pub(super) fn literal(text: impl Into<String>) -> Self {
        Self { text: text.into(), known: true, ..Self::default() }
    }

    /// Any number of words, each of which may be anything.
    pub(super) fn anything(text: impl Into<String>) -> Self {
        Self { text: text.into(), may_be_flag: true, may_split: true, ..Self::default() }
    }

    /// The same word with other text, such as the value after a flag's `=`.
    pub(super) fn with_text(&self, text: impl Into<String>) -> Self {
        Self { text: text.into(), ..*self }
    }

    pub(super) fn is(&self, text: &str) -> bool {
        self.known && self.text == text
    }

    /// The words as a rule sees them: quoted only where one holds a space.
    pub(super) fn join(words: &[Self]) -> String {
        let one = |word: &Self| {
            if word.known && word.text.contains(char::is_whitespace) {
                format!("'{}'", word.text)
            } else {
                word.text.clone()
            }
        };
        words.iter().map(one).collect::<Vec<_>>().join(" ")
    }

    pub(super) fn join_bare(words: &[Self]) -> String {
        words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
    }

    fn push_unknown(&mut self, source: &str, quoted: bool) {
        self.may_be_flag |= !quoted
            || self.text.is_empty()
            || self.text.starts_with('-') && !self.text.contains('=');
        self.may_split |= !quoted;
        self.known = false;
        self.text += source;
    }
}

fn bounded(raw: &str) -> bool {
    let expands = raw.contains("$(")
        || raw.contains("${")
        || raw.contains("$[")
        || !raw.starts_with(['\'', '"']);
    !expands
        || nesting(
            raw.chars().map(|c| isize::from("({[".contains(c)) - isize::from(")}]".contains(c))),
        ) <= DEEPEST
}

/// `a{b,c}` as `ab` and `ac`. `None` if there would be too many.
fn alternatives(pieces: &[BraceExpressionOrText]) -> Option<Vec<String>> {
    pieces.iter().try_fold(vec![String::new()], |heads, piece| {
        let member = |member: &BraceExpressionMember| match member {
            BraceExpressionMember::Child(pieces) => alternatives(pieces),
            // The ends stand for the run: digits and letters in between make no flag and no other folder.
            BraceExpressionMember::NumberSequence { start, end, .. } => {
                Some(vec![start.to_string(), end.to_string()])
            }
            BraceExpressionMember::CharSequence { start, end, .. } => {
                Some((*start.min(end)..=*start.max(end)).map(String::from).collect())
            }
        };
        let tails = match piece {
            BraceExpressionOrText::Text(text) => vec![text.clone()],
            BraceExpressionOrText::Expr(members) => {
                members.iter().map(member).collect::<Option<Vec<_>>>()?.concat()
            }
        };
        (heads.len() * tails.len() <= MOST_ALTERNATIVES).then(|| {
            heads
                .iter()
                .flat_map(|head| tails.iter().map(move |tail| format!("{head}{tail}")))
                .collect()
        })
    })
}

impl Walker<'_> {
    /// The words that one becomes. The commands substituted into it are walked on the way.
    pub(super) fn expand(&mut self, raw: &str) -> Vec<Word> {
        if raw.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./=:,+%@^".contains(&byte)) {
            return vec![Word::literal(raw)];
        }
        let options = ParserOptions::default();
        let parse = || {
            let braces = if raw.contains('{') {
                word::parse_brace_expansions(raw, &options).ok()?
            } else {
                None
            };
            let sources = braces
                .map_or_else(|| Some(vec![raw.to_owned()]), |pieces| alternatives(&pieces))?;
            sources
                .into_iter()
                .map(|source| Some((word::parse(&source, &options).ok()?, source)))
                .collect::<Option<Vec<_>>>()
        };
        let Some(parsed) =
            bounded(raw).then(|| std::panic::catch_unwind(parse).ok().flatten()).flatten()
        else {
            self.opaque(raw);
            return vec![Word::anything(raw)];
        };
        let build = |(pieces, source): (Vec<_>, String)| {
            let mut word = Word::literal("");
            self.pieces(&pieces, &source, false, &mut word);
            let flag_like = |folder: &Option<_>| {
                folder
                    .as_deref()
                    .is_none_or(|folder| self.surroundings.holds_flag_like_name(folder))
            };
            word.may_be_flag |= word.glob
                && word.text.starts_with(['*', '?', '[', '-'])
                && self.folders.iter().any(flag_like);
            word
        };
        parsed.into_iter().map(build).collect()
    }

    /// The body of a here-document whose end word is not quoted.
    pub(super) fn here_document(&mut self, body: &str) {
        if !body.contains(['$', '`']) {
            return;
        }
        let parse = || word::parse_heredoc(body, &ParserOptions::default()).ok();
        match bounded(body).then(|| std::panic::catch_unwind(parse).ok().flatten()).flatten() {
            Some(pieces) => self.pieces(&pieces, body, true, &mut Word::default()),
            None => self.part("<<", None, super::Conduct::Opaque),
        }
    }

    /// A word of text that could not be parsed.
    pub(super) fn guess(&self, text: &str) -> Word {
        let (head, tail) = text.split_once('/').unwrap_or((text, ""));
        let name = if head == "~" {
            Some("HOME")
        } else {
            head.strip_prefix('$').map(|name| name.trim_matches(['{', '}']))
        };
        let folder = name.and_then(|name| self.surroundings.variable(name));
        Word::literal(
            folder
                .map_or_else(|| text.to_owned(), |folder| folder.join(tail).display().to_string()),
        )
    }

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
                WordPiece::Text(text) => {
                    // What the parser left as text must not hold a substitution that bash would see.
                    if text.contains('`') || text.contains("$(") || text.contains("${") {
                        self.opaque(text);
                    }
                    word.glob |= !quoted
                        && (text.contains(['*', '?', '('])
                            || text.contains('[') && source.contains(']'));
                    word.may_split |= word.glob;
                    word.text += text;
                }
                WordPiece::SingleQuotedText(text) => word.text += text,
                WordPiece::EscapeSequence(escape) => {
                    word.text += escape.get(1..).filter(|rest| *rest != "\n").unwrap_or_default()
                }
                WordPiece::AnsiCQuotedText(text) => {
                    match text.replace("\\t", "\t").replace("\\n", "\n").replace("\\r", "\r") {
                        text if text.contains('\\') => word.push_unknown(written, true),
                        text => word.text += &text,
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
                WordPiece::ParameterExpansion(ParameterExpr::Parameter {
                    parameter: Parameter::Named(name),
                    indirect: false,
                }) => {
                    self.variable(name, written, quoted, word);
                }
                WordPiece::ParameterExpansion(ParameterExpr::UseDefaultValues {
                    parameter: Parameter::Named(name),
                    indirect: false,
                    ..
                }) if self.surroundings.variable(name).is_some()
                    && !written.contains(['(', '`', '['])
                    && written.matches('{').count() == 1 =>
                {
                    self.variable(name, written, quoted, word);
                }
                WordPiece::ParameterExpansion(_) => {
                    // An index, an offset, a default that assigns and a transform can each run or change something.
                    let inner = written.trim_start_matches('$').replace(":-", "").replace(":+", "");
                    if inner.len() > 1 && inner.contains(['$', '`', '[', '@', '!', '=', '(', ':']) {
                        self.opaque(written);
                    }
                    word.push_unknown(written, quoted && !written.contains('@'));
                }
                WordPiece::CommandSubstitution(script)
                | WordPiece::BackquotedCommandSubstitution(script) => {
                    // Within backquotes, a backslash is read twice.
                    if written.starts_with('`') && written.contains('\\') {
                        self.opaque(script);
                    }
                    self.script(script);
                    match script.trim() {
                        "pwd" => self.variable("PWD", written, quoted, word),
                        _ => word.push_unknown(written, quoted),
                    }
                }
                WordPiece::ArithmeticExpression(sum) => {
                    self.arithmetic(&sum.value);
                    word.push_unknown(written, true);
                }
            }
        }
    }

    fn variable(&self, name: &str, written: &str, quoted: bool, word: &mut Word) {
        let value = match (name, &self.folders[..]) {
            ("PWD", [only]) => only.clone(),
            _ => self.surroundings.variable(name),
        };
        match value
            .as_ref()
            .and_then(|value| value.to_str())
            .filter(|value| quoted || !value.contains(char::is_whitespace))
        {
            Some(value) => word.text += value,
            None => word.push_unknown(written, quoted),
        }
    }
}
