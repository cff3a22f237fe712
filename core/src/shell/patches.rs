//! The files that a patch changes, whether a tool or the shell applies it.

use super::Touch;
use super::command::Call;
use super::walker::Walker;
use super::word::Word;

/// What comes before a path in the format of Codex's `apply_patch`.
const MARKS: [&str; 4] = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];
/// The same in git's diff of a file that only moves.
const GIT_MARKS: [&str; 3] = ["rename from ", "rename to ", "copy to "];

/// Every file that a patch adds, changes, deletes or moves to.
pub fn patched_files(patch: &str) -> Vec<&str> {
    let mut files = Vec::new();
    let mut previous = "";
    for line in patch.lines() {
        files.extend(MARKS.iter().find_map(|mark| trimmed(line).strip_prefix(mark)).map(trimmed));
        files.extend(GIT_MARKS.iter().find_map(|mark| line.strip_prefix(mark)));
        // Two changed lines may look the same. They count too, as `patch` needs no hunk right after a header.
        if let (Some(old), Some(new)) = (previous.strip_prefix("--- "), line.strip_prefix("+++ ")) {
            files.extend([old, new].into_iter().filter_map(file_of_header));
        }
        previous = line;
    }
    files.dedup();
    files
}

/// As JavaScript trims, in which some hosts read a patch.
fn trimmed(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

fn file_of_header(header: &str) -> Option<&str> {
    let path = header.split('\t').next()?.trim().trim_matches('"');
    if path == "/dev/null" {
        return None;
    }
    Some(path.strip_prefix("a/").or(path.strip_prefix("b/")).unwrap_or(path))
}

impl Walker<'_> {
    /// The patch may be an argument, the command's input, or a file that either names.
    pub(super) fn note_patched_files(&mut self, arguments: &[Word], call: &Call) {
        let mut patches: Vec<_> = call.fed_text().map(str::to_owned).into_iter().collect();
        for word in arguments.iter().chain(&call.input_file) {
            if word.text.contains('\n') {
                patches.push(word.text.clone());
            } else {
                let paths = self.paths_of(word);
                patches.extend(paths.iter().filter_map(|path| self.surroundings.text_of(path)));
            }
        }
        for file in patches.iter().flat_map(|patch| patched_files(patch)) {
            self.touch(&Word::literal(file), Touch::Write);
        }
    }
}
