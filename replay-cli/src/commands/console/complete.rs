//! Completion of commands, keys and values.

use assent_service::Setting;
use rustyline::completion::Completer;
use rustyline::highlight::Highlighter;
use rustyline::hint::Hinter;
use rustyline::validate::Validator;
use rustyline::{Context, Helper};

use super::slash::{OWN, SLASHES};

#[derive(Default)]
pub(crate) struct Choices {
    /// Those of the session's target.
    pub(crate) settings: Vec<Setting>,
    /// Assent's own, for `--target assent`.
    pub(crate) own: Vec<Setting>,
    pub(crate) profiles: Vec<String>,
}

impl Choices {
    /// What may follow these words.
    fn after(&self, words: &[&str]) -> Vec<String> {
        let own = |words: &[&str]| words.iter().map(|&word| word.to_owned()).collect();
        // A key with a name of the person's choice in it is completed up to that name.
        let key =
            |setting: &Setting| setting.key.split(['<', '*']).next().unwrap_or_default().to_owned();
        let (settings, words) = match *words {
            [command, "--target", "assent", ref rest @ ..] => {
                (&self.own, [&[command], rest].concat())
            }
            _ => (&self.settings, words.to_vec()),
        };
        match words[..] {
            [] => SLASHES
                .iter()
                .map(|(name, ..)| *name)
                .filter(|name| !name.contains(' '))
                .chain(OWN)
                .map(Into::into)
                .collect(),
            ["/settings"] => own(&["undo", "redo"]),
            ["/mode"] => own(&assent_core::policy::MODE_WORDS),
            ["/permissions"] => self.profiles.clone(),
            ["/set" | "/config"] | ["/unset", ..] => settings.iter().map(key).collect(),
            ["/set", key] => {
                let setting = settings.iter().find(|setting| setting.key.eq_ignore_ascii_case(key));
                let values =
                    setting.into_iter().flat_map(|setting| setting.allowed.iter().flatten());
                values
                    .map(|value| value.as_str().map_or_else(|| value.to_string(), Into::into))
                    .collect()
            }
            _ => vec![],
        }
    }
}

impl Completer for Choices {
    type Candidate = String;

    fn complete(
        &self,
        line: &str,
        at: usize,
        _: &Context<'_>,
    ) -> rustyline::Result<(usize, Vec<String>)> {
        let start = line[..at].rfind(' ').map_or(0, |space| space + 1);
        let before = line[..start].to_lowercase();
        let typed = line[start..at].to_lowercase();
        let mut found = self.after(&before.split_whitespace().collect::<Vec<_>>());
        // A key in a file may hold anything.
        found.retain(|word| {
            word.to_lowercase().starts_with(&typed) && *word == crate::terminal::screen::plain(word)
        });
        found.sort();
        found.dedup();
        if let [only] = &mut found[..]
            && !only.ends_with('.')
        {
            only.push(' ');
        }
        Ok((start, found))
    }
}

impl Hinter for Choices {
    type Hint = String;
}

impl Highlighter for Choices {}
impl Validator for Choices {}
impl Helper for Choices {}
