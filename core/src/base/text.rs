//! Text from outside: its byte-order mark, and the characters that could steer a terminal.

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// `text` without the byte-order mark that some editors put first.
pub fn without_bom(text: &str) -> &str {
    &text[bom_length(text.as_bytes())..]
}

/// The same for text that has not been checked to be UTF-8.
pub fn bytes_without_bom(bytes: &[u8]) -> &[u8] {
    &bytes[bom_length(bytes)..]
}

/// Where the text itself starts.
pub fn bom_length(bytes: &[u8]) -> usize {
    if bytes.starts_with(BYTE_ORDER_MARK.as_bytes()) { BYTE_ORDER_MARK.len() } else { 0 }
}

/// Control characters, and the invisible ones that reorder or hide text.
pub fn is_unprintable(c: char) -> bool {
    let sets_direction = matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}');
    let breaks_lines = matches!(c, '\u{2028}' | '\u{2029}');
    let has_no_width = matches!(c, '\u{200b}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
    let is_tag = matches!(c, '\u{e0000}'..='\u{e007f}');
    c.is_control() || sets_direction || breaks_lines || has_no_width || is_tag
}

/// `text` with everything that could steer a terminal spelled out. Line feeds and tabs stay.
pub fn harmless(text: &str) -> String {
    if !text.contains(is_unprintable) {
        return text.to_owned();
    }
    let mut out = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_unprintable(c) && c != '\n' && c != '\t' {
            out.extend(c.escape_unicode());
        } else {
            out.push(c);
        }
    }
    out
}

/// A TOML basic string. `toml_edit` would pick a multi-line or literal form for some text, which a key cannot take.
pub fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".into(),
        '\t' => "\\t".into(),
        c if is_unprintable(c) && c <= '\u{ffff}' => format!("\\u{:04X}", c as u32),
        c if is_unprintable(c) => format!("\\U{:08X}", c as u32),
        c => c.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_codes_and_direction_marks_are_spelled_out() {
        assert_eq!(harmless("a\x1b[2J\u{202e}b\rc\r\n"), "a\\u{1b}[2J\\u{202e}b\\u{d}c\n");
    }

    #[test]
    fn only_a_leading_byte_order_mark_is_taken_off() {
        assert_eq!(without_bom("\u{feff}a\u{feff}"), "a\u{feff}");
        assert_eq!(bytes_without_bom(b"\xef\xbb\xbf{}"), b"{}");
        assert_eq!(without_bom(""), "");
    }
}
