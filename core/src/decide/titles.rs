//! The titles of turns and sessions. The log has only their digests.

use super::{Decision, Facts};
use crate::base::{Code, Digest, Error, Masked, Target, without_bom};
use crate::model::{Event, Lineage, Renaming, State};
use crate::policy::OwnSettings;

const MOST_CHARACTERS: usize = 80;

/// It must be in the content store before an event names it.
#[derive(Clone, Debug)]
pub struct Title {
    pub digest: Digest,
    pub text: Masked,
}

impl Title {
    /// The first line of a prompt that is not blank, masked and cut. `None` while titles are off.
    pub fn of_prompt(state: &State, facts: &Facts<'_>, prompt: &str) -> Option<Self> {
        if !keeps_titles(state) {
            return None;
        }
        let line = without_bom(prompt).trim_start().split(['\n', '\r']).next()?.trim_end();
        if line.is_empty() {
            return None;
        }
        let cut = line.char_indices().nth(MOST_CHARACTERS).map_or(line.len(), |(at, _)| at);
        let text = facts.masker.excerpt(line, cut);
        Some(Self { digest: facts.digester.name(text.as_str().as_bytes()), text })
    }

    /// The same for one that a person has typed.
    pub fn given(state: &State, facts: &Facts<'_>, typed: &str) -> Result<Self, Error> {
        if !keeps_titles(state) {
            return Err(Error::new(Code::Denied, "titles are switched off")
                .with_hint("`assent settings set audit.titles true` switches them on"));
        }
        Self::of_prompt(state, facts, typed).ok_or_else(|| {
            Error::new(Code::InvalidValue, "the title is empty")
                .with_hint("give a few words that say what the session was for")
        })
    }
}

fn keeps_titles(state: &State) -> bool {
    OwnSettings::of(&state.config, &Target::own()).keeps_titles()
}

/// A child stands for its root. A session that has ended can be renamed too.
pub fn rename(lineage: Lineage<'_>, title: &Title) -> Decision {
    Decision::of(lineage.root().id, Event::SessionRenamed(Renaming { title: title.digest }))
}
