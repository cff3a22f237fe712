//! Calling the parser. It recurses, backtracks and may panic, so what it is given is bounded.
//! Each function here gives `None` past a bound, and the text is then opaque.

use std::panic::catch_unwind;

use brush_parser::ast::Program;
use brush_parser::word::{self, BraceExpressionMember, BraceExpressionOrText, WordPieceWithSource};
use brush_parser::{ParserOptions, Token};

const LONGEST: usize = 128 << 10;
const MOST_OPENERS: usize = 200;
const MOST_ALTERNATIVES: usize = 256;
pub(super) const DEEPEST: usize = 6;

const SUBSTITUTIONS: [&str; 3] = ["$(", "${", "$["];
const OPENERS: [&str; 11] =
    ["(", "{", "if", "for", "while", "until", "case", "coproc", "function", "!", "[["];

pub(super) fn parse_script(text: &str) -> Option<Program> {
    let substitutions: usize = SUBSTITUTIONS.iter().map(|mark| text.matches(mark).count()).sum();
    if text.len() > LONGEST || text.contains('\0') || substitutions > MOST_OPENERS {
        return None;
    }
    let parse = || {
        let options = ParserOptions::default();
        let tokens =
            brush_parser::uncached_tokenize_str(text, &options.tokenizer_options()).ok()?;
        if !tokens_are_bounded(&tokens) {
            return None;
        }
        brush_parser::parse_tokens(&tokens, &options).ok()
    };
    catch_unwind(parse).ok()?
}

/// Each word that the braces in `raw` stand for: its text, and its pieces.
pub(super) fn parse_word(raw: &str) -> Option<Vec<(String, Vec<WordPieceWithSource>)>> {
    if !word_is_bounded(raw) {
        return None;
    }
    let parse = || {
        let options = ParserOptions::default();
        let mut sources = vec![raw.to_owned()];
        if raw.contains('{')
            && let Some(braces) = word::parse_brace_expansions(raw, &options).ok()?
        {
            sources = alternatives(&braces)?;
        }
        let with_pieces = |source: String| {
            let pieces = word::parse(&source, &options).ok()?;
            Some((source, pieces))
        };
        sources.into_iter().map(with_pieces).collect()
    };
    catch_unwind(parse).ok()?
}

pub(super) fn parse_here_document(body: &str) -> Option<Vec<WordPieceWithSource>> {
    if !word_is_bounded(body) {
        return None;
    }
    catch_unwind(|| word::parse_heredoc(body, &ParserOptions::default()).ok()).ok()?
}

fn tokens_are_bounded(tokens: &[Token]) -> bool {
    let openers = tokens.iter().filter(|token| OPENERS.contains(&token.to_str())).count();
    let steps = tokens.iter().map(|token| match token.to_str() {
        "(" | "{" | "if" | "case" | "do" => 1,
        ")" | "}" | "fi" | "esac" | "done" => -1,
        _ => 0,
    });
    openers <= MOST_OPENERS && greatest_depth(steps) <= DEEPEST
}

fn word_is_bounded(raw: &str) -> bool {
    let substitutes = SUBSTITUTIONS.iter().any(|mark| raw.contains(mark));
    if raw.starts_with(['\'', '"']) && !substitutes {
        return true;
    }
    let steps = raw.chars().map(|c| match c {
        '(' | '{' | '[' => 1,
        ')' | '}' | ']' => -1,
        _ => 0,
    });
    greatest_depth(steps) <= DEEPEST
}

fn greatest_depth(steps: impl Iterator<Item = isize>) -> usize {
    let mut depth = 0_usize;
    let mut greatest = 0;
    for step in steps {
        depth = depth.saturating_add_signed(step);
        greatest = greatest.max(depth);
    }
    greatest
}

/// `a{b,c}` as `ab` and `ac`.
fn alternatives(pieces: &[BraceExpressionOrText]) -> Option<Vec<String>> {
    let mut heads = vec![String::new()];
    for piece in pieces {
        let tails = match piece {
            BraceExpressionOrText::Text(text) => vec![text.clone()],
            BraceExpressionOrText::Expr(members) => {
                members.iter().map(alternatives_of_member).collect::<Option<Vec<_>>>()?.concat()
            }
        };
        if heads.len() * tails.len() > MOST_ALTERNATIVES {
            return None;
        }
        heads = itertools::iproduct!(&heads, &tails)
            .map(|(head, tail)| format!("{head}{tail}"))
            .collect();
    }
    Some(heads)
}

fn alternatives_of_member(member: &BraceExpressionMember) -> Option<Vec<String>> {
    match member {
        BraceExpressionMember::Child(pieces) => alternatives(pieces),
        // The ends stand for the run: digits and letters in between make no flag and no other folder.
        BraceExpressionMember::NumberSequence { start, end, .. } => {
            Some(vec![start.to_string(), end.to_string()])
        }
        BraceExpressionMember::CharSequence { start, end, .. } => {
            Some((*start.min(end)..=*start.max(end)).map(String::from).collect())
        }
    }
}
