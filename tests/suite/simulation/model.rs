//! A small model of Assent that shares no code with it. Its config is two ceilings and a preference.

pub(super) const KEYS: [&str; 3] =
    ["permissions.shell", "permissions.network", "execution.preference"];
pub(super) const WORDS: [&[&str]; 3] = [
    &["none", "read_only", "workspace", "all"],
    &["none", "ask", "allowed"],
    &["foreground", "background_preferred", "fleet_preferred"],
];
pub(super) const PROFILES: [&str; 3] = ["read_only", "workspace", "full_access"];

/// An index into a key's words, or unset.
pub(super) type Level = Option<usize>;

/// A missing ceiling is the highest one. The preference grants nothing.
fn height(key: usize, level: Level) -> usize {
    if key == 2 { 0 } else { level.unwrap_or(WORDS[key].len() - 1) }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Row {
    pub(super) key: usize,
    pub(super) current: Level,
    pub(super) new: Level,
    pub(super) elevating: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Session {
    pub(super) planning: bool,
    pub(super) profile: usize,
}

/// For each key that a write changed in the file or released, its old and new value there.
type Write = Vec<(usize, Level, Level)>;

#[derive(Debug, Default)]
pub(super) struct Model {
    pub(super) file: [Level; 3],
    pub(super) in_force: [Level; 3],
    pub(super) held: [bool; 3],
    /// How many outside edits each key has had.
    pub(super) edits: [u32; 3],
    pub(super) sessions: Vec<Session>,
    standing: Vec<Write>,
    undone: Vec<Write>,
}

impl Model {
    /// A session's shell and network.
    pub(super) fn levels(&self, Session { planning, profile }: Session) -> [usize; 2] {
        let shell = if planning { 1 } else { profile + 1 };
        [
            shell.min(height(0, self.in_force[0])),
            [1, 1, 2][profile].min(height(1, self.in_force[1])),
        ]
    }

    pub(super) fn row(&self, key: usize, new: Level) -> Row {
        let elevating = [self.file[key], self.in_force[key]]
            .iter()
            .any(|&old| height(key, new) > height(key, old));
        Row { key, current: self.in_force[key], new, elevating }
    }

    pub(super) fn edit_outside(&mut self, key: usize, new: Level) {
        if new != self.file[key] {
            (self.file[key], self.held[key]) =
                (new, height(key, new) > height(key, self.in_force[key]));
            self.in_force[key] = if self.held[key] { self.in_force[key] } else { new };
            self.edits[key] += 1;
        }
    }

    /// Writes rows. Returns what changed, if the file did.
    fn write(&mut self, rows: &[Row]) -> Option<Write> {
        let touched = rows.iter().filter(|row| row.new != self.file[row.key] || self.held[row.key]);
        let write: Write = touched.map(|row| (row.key, self.file[row.key], row.new)).collect();
        for &(key, _, new) in &write {
            (self.file[key], self.in_force[key], self.held[key]) = (new, new, false);
        }
        write.iter().any(|(_, old, new)| old != new).then_some(write)
    }

    pub(super) fn apply(&mut self, rows: &[Row], confirmed: &[usize]) -> Result<(), &'static str> {
        confirm(rows, confirmed)?;
        if let Some(write) = self.write(rows) {
            self.standing.push(write);
            self.undone.clear();
        }
        Ok(())
    }

    pub(super) fn reverse(&mut self, redo: bool, confirmed: &[usize]) -> Result<(), &'static str> {
        let last =
            if redo { &self.undone } else { &self.standing }.last().ok_or("nothing_to_undo")?;
        if last.iter().any(|&(key, _, wrote)| self.file[key] != wrote) {
            return Err("conflict");
        }
        let rows: Vec<_> = last.iter().map(|&(key, old, _)| self.row(key, old)).collect();
        confirm(&rows, confirmed)?;
        let write = self.write(&rows);
        let (from, to) = if redo {
            (&mut self.undone, &mut self.standing)
        } else {
            (&mut self.standing, &mut self.undone)
        };
        from.pop();
        to.extend(write);
        Ok(())
    }

    /// Writing the stricter value back is an undo, so it can be redone.
    pub(super) fn decide_held(&mut self, key: usize, keep: bool) {
        let write =
            self.write(&[self.row(key, if keep { self.file[key] } else { self.in_force[key] })]);
        self.undone.extend(write);
    }
}

fn confirm(rows: &[Row], confirmed: &[usize]) -> Result<(), &'static str> {
    if rows.iter().all(|row| !row.elevating || confirmed.contains(&row.key)) {
        Ok(())
    } else {
        Err("needs_confirmation")
    }
}
