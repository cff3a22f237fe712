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
    let lines: Vec<_> = patch.lines().filter(|line| !line.trim().is_empty()).collect();
    for (at, line) in lines.iter().enumerate() {
        files.extend(MARKS.iter().find_map(|mark| line.trim().strip_prefix(mark)).map(str::trim));
        files.extend(GIT_MARKS.iter().find_map(|mark| line.strip_prefix(mark)));
        files.extend(headers(&lines[at..]).into_iter().flatten().filter_map(file_of_header));
    }
    files.dedup();
    files
}

/// The old and the new file's header, if the lines start with them.
fn headers<'p>(lines: &[&'p str]) -> Option<[&'p str; 2]> {
    let [old, new, rest @ ..] = lines else { return None };
    // With anything but a hunk after them, they are two changed lines of a file.
    if rest.first().is_some_and(|next| !next.starts_with("@@")) {
        return None;
    }
    Some([old.strip_prefix("--- ")?, new.strip_prefix("+++ ")?])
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
