//! The shell's own variables, where the text leaves no doubt of a value.

use std::collections::BTreeMap;

use super::CommandEffect;
use super::table::TABLE;
use super::walker::Walker;
use super::word::Word;

/// `a=$a$a` doubles a value.
const LONGEST_VALUE: usize = 1_024;

/// The shell's commands that may set any variable.
const ASSIGNING: &str = ". source eval declare typeset local readonly export unset read mapfile readarray getopts let trap wait";

#[derive(Clone, Default, PartialEq)]
pub(super) struct Variables {
    /// Each value, after the number of the assignment that gave it.
    values: BTreeMap<String, (usize, Word)>,
}

impl Variables {
    pub(super) fn get(&self, name: &str) -> Option<&Word> {
        self.values.get(name).map(|(_, value)| value)
    }

    /// The values of the variables whose names are in `text`.
    pub(super) fn named_in(&self, text: &str) -> Vec<Word> {
        let named = self.values.iter().filter(|(name, _)| text.contains(*name));
        named.map(|(_, (_, value))| value.clone()).collect()
    }

    pub(super) fn forget(&mut self, name: &str) {
        self.values.remove(name);
    }

    pub(super) fn forget_all(&mut self) {
        self.values.clear();
    }

    /// Keeps what holds whichever of two ways the shell took.
    pub(super) fn keep_common(&mut self, other: &Self) {
        self.values.retain(|name, value| other.values.get(name) == Some(value));
    }
}

impl Walker<'_> {
    /// A variable of the shell's own gets a value that is not known.
    pub(super) fn assign(&mut self, name: &str) {
        self.variables.forget(name);
        if is_steering(name) {
            self.variables.forget_all();
            self.part(&format!("{name}="), None, CommandEffect::Unknown);
        }
    }

    /// Notes the value that an assignment or a loop gives. A function could change it unseen.
    pub(super) fn bind(&mut self, name: &str, value: Word) {
        if !self.has_functions
            && !is_steering(name)
            && name != "_"
            && value.text.len() <= LONGEST_VALUE
        {
            self.assignments += 1;
            self.variables.values.insert(name.to_owned(), (self.assignments, value));
        }
    }

    pub(super) fn forget_what_it_may_assign(&mut self, program: &str, arguments: &[Word]) {
        let prints_to_variable =
            program == "printf" && arguments.first().is_some_and(|word| word.text.starts_with('-'));
        if prints_to_variable || ASSIGNING.split(' ').any(|name| name == program) {
            self.variables.forget_all();
        }
    }

    /// Walks something that the shell may skip, or run apart from what follows.
    pub(super) fn maybe(&mut self, walk: impl FnOnce(&mut Self)) {
        let before = self.variables.clone();
        walk(self);
        self.variables.keep_common(&before);
    }
}

fn is_steering(name: &str) -> bool {
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    !is_plain || TABLE.steering_variables.matches(name) && !TABLE.harmless_variables.matches(name)
}
