//! A change as lines: their counts, and a diff that `git apply` takes.

use std::fmt::Write;
use std::time::Duration;

use similar::udiff::UnifiedHunkHeader;
use similar::{ChangeTag, DiffOp, TextDiff, group_diff_ops};

use super::compare::PathChange;
use super::merge::is_text;
use super::secret_files::{is_secret_file, mask_secret_file};
use super::tree::{Node, Objects};
use crate::base::{Error, FilePath, Masker};

const EDITED_BETWEEN: &str = "# Someone else edited the next file between its diffs, so they may not apply \
    together. --turn gives one turn's.\n";
const CONTEXT_LINES: usize = 3;
/// After this the diff of one file is still right, and no longer the shortest.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LineCounts {
    pub added: usize,
    pub removed: usize,
}

/// The bytes before and after. A folder or a missing path counts as empty.
/// `None` if either side is binary or pruned.
fn texts(objects: &dyn Objects, change: &PathChange) -> Result<Option<[Vec<u8>; 2]>, Error> {
    let [before, after] =
        [change.before, change.after].map(|node| match node.and_then(Node::object) {
            Some(digest) => objects.get(digest),
            None => Ok(Some(Vec::new())),
        });
    Ok(match (before?, after?) {
        (Some(before), Some(after)) if is_text(&before) && is_text(&after) => Some([before, after]),
        _ => None,
    })
}

/// As for git, only a line feed ends a line.
fn diff_lines(before: &[u8], after: &[u8]) -> Vec<DiffOp> {
    let [before, after] =
        [before, after].map(|text| text.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    TextDiff::configure().timeout(PATIENCE).diff_slices(&before, &after).ops().to_vec()
}

/// `None` for a folder, and for a file that is binary or pruned.
pub fn line_counts(
    objects: &dyn Objects,
    change: &PathChange,
) -> Result<Option<LineCounts>, Error> {
    if change.is_of_folder() {
        return Ok(None);
    }
    let Some([before, after]) = texts(objects, change)? else { return Ok(None) };
    let mut counts = LineCounts::default();
    for op in diff_lines(&before, &after) {
        if !matches!(op, DiffOp::Equal { .. }) {
            counts.removed += op.old_range().len();
            counts.added += op.new_range().len();
        }
    }
    Ok(Some(counts))
}

/// `changes` are oldest first. Whatever needs saying is in lines that git skips.
pub fn write_patch(
    objects: &dyn Objects,
    masker: &Masker,
    mut changes: Vec<PathChange>,
) -> Result<String, Error> {
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    let mut patch = String::new();
    for of_one_path in changes.chunk_by(|a, b| a.path == b.path) {
        if of_one_path.len() > 1 {
            patch += EDITED_BETWEEN;
        }
        for change in of_one_path {
            write_change(&mut patch, objects, masker, change)?;
        }
    }
    Ok(patch)
}

fn write_change(
    patch: &mut String,
    objects: &dyn Objects,
    masker: &Masker,
    change: &PathChange,
) -> Result<(), Error> {
    let path = &change.path;
    let modes = [change.before, change.after].map(git_mode);
    if modes == [None, None] {
        return Ok(());
    }
    if masker.finds(&path.to_string()) {
        let name = masker.mask(&path.to_string());
        let _ = writeln!(patch, "# Left out, as its name holds a secret: {:?}", name.as_str());
        return Ok(());
    }
    let texts = texts(objects, change)?.map(|sides| sides.map(String::from_utf8));
    let Some([Ok(before), Ok(after)]) = texts else {
        let _ = writeln!(
            patch,
            "# Left out, as it is not UTF-8 text or was pruned: {}",
            git_name("", path)
        );
        return Ok(());
    };
    let mut file = FilePatch { patch, masker, path };
    match modes {
        // git takes a file that becomes a link, or the reverse, as one removed and one added.
        [Some(old), Some(new)] if (old == LINK) != (new == LINK) => {
            file.write([Some(old), None], &before, "");
            file.write([None, Some(new)], "", &after);
        }
        _ => file.write(modes, &before, &after),
    }
    Ok(())
}

const LINK: &str = "120000";

fn git_mode(node: Option<Node>) -> Option<&'static str> {
    match node? {
        Node::File { mode, .. } if mode & 0o100 != 0 => Some("100755"),
        Node::File { .. } => Some("100644"),
        Node::Link { .. } => Some(LINK),
        Node::Folder { .. } | Node::Uncovered { .. } => None,
    }
}

/// A name as git writes it: quoted, with octal escapes, unless it is plain.
fn git_name(prefix: &str, path: &FilePath) -> String {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\\');
    if path.as_bytes().iter().all(|&byte| is_plain(byte)) {
        return format!("{prefix}{path}");
    }
    let spell = |&byte: &u8| {
        if is_plain(byte) || byte == b' ' {
            char::from(byte).into()
        } else {
            format!("\\{byte:03o}")
        }
    };
    format!("\"{prefix}{}\"", path.as_bytes().iter().map(spell).collect::<String>())
}

struct FilePatch<'a> {
    patch: &'a mut String,
    masker: &'a Masker,
    path: &'a FilePath,
}

impl FilePatch<'_> {
    fn line(&mut self, text: impl std::fmt::Display) {
        let _ = writeln!(self.patch, "{text}");
    }

    fn write(&mut self, [old_mode, new_mode]: [Option<&str>; 2], before: &str, after: &str) {
        if old_mode == new_mode && before == after {
            return;
        }
        let (old_name, new_name) = (git_name("a/", self.path), git_name("b/", self.path));
        self.line(format_args!("diff --git {old_name} {new_name}"));
        match (old_mode, new_mode) {
            (None, Some(mode)) => self.line(format_args!("new file mode {mode}")),
            (Some(mode), None) => self.line(format_args!("deleted file mode {mode}")),
            (Some(old), Some(new)) if old != new => {
                self.line(format_args!("old mode {old}\nnew mode {new}"))
            }
            _ => {}
        }
        if before != after {
            self.line(format_args!("--- {}", old_mode.map_or("/dev/null", |_| &old_name)));
            self.line(format_args!("+++ {}", new_mode.map_or("/dev/null", |_| &new_name)));
            self.write_hunks(before, after);
        }
    }

    /// The true lines are compared and the masked ones shown, so a secret that changed is still a change.
    fn write_hunks(&mut self, before: &str, after: &str) {
        let masked = [before, after].map(|text| self.mask(text));
        let [old, new] =
            masked.each_ref().map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
        for hunk in group_diff_ops(diff_lines(before.as_bytes(), after.as_bytes()), CONTEXT_LINES) {
            self.line(UnifiedHunkHeader::new(&hunk));
            for change in hunk.iter().flat_map(|op| op.iter_changes(&old, &new)) {
                self.write_line(change.tag(), change.value());
            }
        }
    }

    fn write_line(&mut self, tag: ChangeTag, line: &str) {
        let _ = write!(self.patch, "{tag}{line}");
        if !line.ends_with('\n') {
            self.line("\n\\ No newline at end of file");
        }
    }

    fn mask(&self, text: &str) -> String {
        let masked = self.masker.mask_file(text);
        if is_secret_file(self.path) { mask_secret_file(&masked) } else { masked }
    }
}
