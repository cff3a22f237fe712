//! The small languages that some read-only commands take as an operand.

use super::CommandEffect;

/// `awk` writes and runs only through `system`, `getline`, `@` directives, and a `>` or `|` after `print`.
/// Strings are not skipped, since a quote inside a regular expression would hide what follows it.
pub(super) fn awk(program: &str) -> CommandEffect {
    let printing =
        program.find("print").map_or("", |at| &program[at..]).replace(">=", "").replace("||", "");
    let acts = ["system", "getline", "@", "\\\n"].iter().any(|word| program.contains(word))
        || printing.contains(['>', '|']);
    if acts { CommandEffect::Unknown } else { CommandEffect::ReadOnly }
}

/// Versions of `sed` differ on whether a delimiter inside `[...]` ends the pattern, so both readings count.
pub(super) fn sed(script: &str) -> CommandEffect {
    let usual = SedReader { rest: script, brackets: true }.read().unwrap_or(CommandEffect::Unknown);
    usual.max(SedReader { rest: script, brackets: false }.read().unwrap_or(CommandEffect::ReadOnly))
}

struct SedReader<'a> {
    rest: &'a str,
    brackets: bool,
}

impl SedReader<'_> {
    /// `None` for a script that `sed` would refuse before it met anything that writes or runs.
    fn read(&mut self) -> Option<CommandEffect> {
        loop {
            self.skip(|c| c.is_whitespace() || c.is_ascii_digit() || ";,$~+!{}IM".contains(c));
            let Some(command) = self.next() else { return Some(CommandEffect::ReadOnly) };
            match command {
                '/' => self.skip_through('/', true)?,
                '\\' => self.next().and_then(|delimiter| self.skip_through(delimiter, true))?,
                's' | 'y' => {
                    let delimiter = self.next()?;
                    self.skip_through(delimiter, command == 's')?;
                    self.skip_through(delimiter, false)?;
                    // Its flags `w` and `e` are then read as the commands of the same name.
                    self.skip(|c| c.is_ascii_digit() || "gpiImM ".contains(c));
                }
                'w' | 'W' => return Some(CommandEffect::Changes),
                'e' | 'r' | 'R' => return Some(CommandEffect::Unknown),
                'a' | 'i' | 'c' | '#' => self.skip(|c| c != '\n'),
                ':' | 'b' | 't' | 'T' => {
                    self.skip(|c| c == ' ');
                    self.skip(|c| c.is_alphanumeric() || c == '_');
                }
                'p' | 'P' | 'd' | 'D' | 'q' | 'Q' | 'n' | 'N' | 'g' | 'G' | 'h' | 'H' | 'x'
                | 'l' | 'z' | 'F' | '=' => {}
                _ => return None,
            }
        }
    }

    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn skip(&mut self, skipped: impl Fn(char) -> bool) {
        self.rest = self.rest.trim_start_matches(skipped);
    }

    fn skip_through(&mut self, delimiter: char, pattern: bool) -> Option<()> {
        loop {
            match self.next()? {
                next if next == delimiter => return Some(()),
                '\\' => {
                    self.next()?;
                }
                '[' if pattern && self.brackets => self.bracket()?,
                _ => {}
            }
        }
    }

    fn bracket(&mut self) -> Option<()> {
        self.rest = self.rest.strip_prefix('^').unwrap_or(self.rest);
        self.rest = self.rest.strip_prefix(']').unwrap_or(self.rest);
        loop {
            match self.next()? {
                ']' => return Some(()),
                '[' if self.rest.starts_with([':', '.', '=']) => {
                    let closer = format!("{}]", self.next()?);
                    self.rest = self.rest.split_once(&closer)?.1;
                }
                _ => {}
            }
        }
    }
}
