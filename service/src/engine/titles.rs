//! Keeping titles in the content store, and reading them back.

use assent_core::Error;
use assent_core::base::Digest;
use assent_core::decide::Title;

use super::Engine;
use crate::workspace::ContentStore;

/// Gives the titles' texts: none while titles are off, or if the store cannot be read.
pub(crate) struct Titles(Option<ContentStore>);

impl Titles {
    pub(crate) fn text(&self, title: Digest) -> Option<String> {
        self.0.as_ref()?.title(title).ok()?
    }
}

impl Engine {
    pub(crate) fn titles(&self) -> Titles {
        Titles(if self.own_settings().keeps_titles() { self.content_store().ok() } else { None })
    }

    /// Must come before the event that names it.
    pub(crate) fn store_title(&self, title: &Title) -> Result<(), Error> {
        let store = self.content_store()?;
        store.put_title(title)?;
        store.commit()
    }

    /// A turn goes on without its title if that cannot be stored. Its look then tells of the store's failure.
    pub(crate) fn store_title_of(&self, prompt: &str) -> Option<Digest> {
        let title = Title::of_prompt(self.state(), &self.facts(), prompt)?;
        self.store_title(&title).ok()?;
        Some(title.digest)
    }
}
