//! From planned rows to a write's intent: for each file, the bytes to replace.

use std::collections::BTreeMap;

use super::host_entries::tables_above_entries;
use super::resolve::{WantedLeaf, refuse_secret};
use super::{PlannedRow, WritePlanner};
use crate::base::{Code, Error, Key, Layer, Row, limits};
use crate::formats::{Format, Splice, apply_splices};
use crate::model::{FileEdit, WriteCause, WriteIntent};

/// A file's next text, and the splices that lead to it.
struct NewText {
    /// `None` is no file.
    text: Option<String>,
    splices: Vec<Splice>,
}

impl NewText {
    /// An uninstall may remove more than its install added.
    fn lacks_removed_leaves(&self, format: Format, leaves: &[&WantedLeaf]) -> bool {
        let Some(Ok(found)) = self.text.as_deref().map(|text| format.read(text)) else {
            return true;
        };
        leaves.iter().all(|leaf| leaf.value.is_some() || !found.contains_key(&leaf.key))
    }
}

impl WritePlanner<'_> {
    /// When the rows reverse an earlier write, each file that is still as that write left it gets its exact bytes back.
    pub(crate) fn intent(
        &self,
        cause: WriteCause,
        rows: &[PlannedRow],
        reversing: Option<&WriteIntent>,
    ) -> Result<WriteIntent, Error> {
        if self.files.target.layer() == Some(Layer::Company) {
            return Err(Error::new(Code::Denied, "Assent does not write the company's file")
                .with_hint("an administrator changes it in an editor"));
        }
        let mut edits = Vec::new();
        let mut new_tables = Vec::new();
        for (file, leaves) in self.leaves_by_file(rows)? {
            let old = self.files.parsed(file)?.text.as_deref();
            let format = self.files.catalog.format_of(file);
            let new = match reversing.and_then(|earlier| self.exact_reversal(earlier, file, old)) {
                Some(new) if new.lacks_removed_leaves(format, &leaves) => new,
                _ => self.edited_text(file, &leaves, &tables_to_drop(file, rows, reversing))?,
            };
            if new.text.as_deref() == old {
                continue;
            }
            edits.push(self.file_edit(file, old, new)?);
            let original = format.editor(old.unwrap_or_default());
            for leaf in leaves.iter().filter(|leaf| leaf.value.is_some()) {
                let tables = original.tables_to_add(&leaf.key);
                new_tables.extend(tables.into_iter().map(|table| (file.to_owned(), table)));
            }
        }
        new_tables.dedup();
        Ok(WriteIntent {
            target: self.files.target.clone(),
            cause,
            rows: rows.iter().map(|planned| Row { command: None, ..planned.row.clone() }).collect(),
            leaves: rows.iter().flat_map(|planned| planned.changes.clone()).collect(),
            files: edits,
            new_tables,
            only_host_entries: false,
        })
    }

    fn leaves_by_file<'r>(
        &self,
        rows: &'r [PlannedRow],
    ) -> Result<BTreeMap<&'r str, Vec<&'r WantedLeaf>>, Error> {
        let mut by_file = BTreeMap::<&str, Vec<_>>::new();
        for planned in rows {
            for leaf in &planned.wanted.leaves {
                if let Some(command) = &planned.row.command
                    && let Err(error) = self.files.parsed(&leaf.file)
                {
                    let is_not_ours_to_write = error.code() == Code::Denied;
                    return Err(if is_not_ours_to_write {
                        error.with_hint(format!("run: {command}"))
                    } else {
                        error
                    });
                }
                by_file.entry(&leaf.file).or_default().push(leaf);
            }
        }
        Ok(by_file)
    }

    fn digest_of(&self, text: Option<&str>) -> Option<String> {
        text.map(|text| self.digester.digest(text))
    }

    /// `None` unless the file is exactly as `earlier` left it.
    fn exact_reversal(
        &self,
        earlier: &WriteIntent,
        file: &str,
        now: Option<&str>,
    ) -> Option<NewText> {
        let edit = earlier.files.iter().find(|edit| edit.file == file)?;
        if edit.after != self.digest_of(now) {
            return None;
        }
        let splices = edit.reversed().splices;
        let text = apply_splices(now.unwrap_or_default(), &splices)?;
        Some(NewText { text: if edit.before.is_some() { Some(text) } else { None }, splices })
    }

    fn edited_text(
        &self,
        file: &str,
        leaves: &[&WantedLeaf],
        tables_to_drop: &[Key],
    ) -> Result<NewText, Error> {
        let cannot = |why: String| {
            let path = self.files.path(file);
            Error::new(Code::BadFile, format!("{} cannot take this change: {why}", path.display()))
                .with_hint("make the change in an editor")
        };
        let parsed = self.files.parsed(file)?;
        let format = self.files.catalog.format_of(file);
        let mut editor = format.editor(parsed.text.as_deref().unwrap_or_default());
        for leaf in leaves {
            let key = parsed.spellings.get(&leaf.key).unwrap_or(&leaf.key);
            editor.put(key, leaf.value.as_ref(), leaf.raw.as_deref()).map_err(cannot)?;
        }
        for table in tables_to_drop {
            editor.drop_empty(table).map_err(cannot)?;
        }
        let (text, splices) = editor.finish();
        let text = if splices.is_empty() {
            parsed.text.clone()
        } else if format == Format::Whole && text.is_empty() {
            None
        } else {
            Some(text)
        };
        Ok(NewText { text, splices })
    }

    fn file_edit(&self, file: &str, old: Option<&str>, new: NewText) -> Result<FileEdit, Error> {
        if new.splices.iter().any(|splice| self.masker.finds(&splice.old)) {
            return Err(refuse_secret(format_args!(
                "the text to be replaced in {file} looks like it holds a credential"
            )));
        }
        let size = new.text.as_ref().map_or(0, String::len);
        limits::within(&format!("{file} with this change"), size, limits::FILE_BYTES, "bytes")?;
        Ok(FileEdit {
            file: file.into(),
            path: if self.files.target.is_own() { None } else { Some(self.files.path(file)) },
            before: self.digest_of(old),
            after: self.digest_of(new.text.as_deref()),
            splices: new.splices,
        })
    }
}

/// The tables that go if they are left empty: those that a row unsets, and those that the reversed write added.
fn tables_to_drop(file: &str, rows: &[PlannedRow], reversing: Option<&WriteIntent>) -> Vec<Key> {
    let mut tables = Vec::new();
    for PlannedRow { wanted, row, .. } in rows {
        if row.new.is_null() && wanted.table_in.as_deref() == Some(file) {
            tables.push(wanted.key.clone());
            tables.extend(tables_above_entries(&wanted.key));
        }
    }
    if let Some(earlier) = reversing {
        let added = earlier.new_tables.iter().filter(|(name, _)| name == file);
        tables.extend(added.map(|(_, table)| table.clone()));
    }
    tables
}
