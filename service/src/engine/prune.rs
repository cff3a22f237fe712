//! Pruning the content store: when asked, when its contents are old, and when it is full.

use assent_core::base::Digest;
use assent_core::files::{Keep, Limits, choose_what_to_keep, is_pruning_due};
use assent_core::model::Session;
use assent_core::{ActorKind, Error, Pruned, Target, decide};

use super::Engine;
use crate::workspace::ContentStore;

impl Engine {
    /// Removes all that the limits no longer keep, and the titles if those are off.
    pub(crate) fn prune_now(&mut self) -> Result<Pruned, Error> {
        self.begin()?;
        self.observe(&Target::own())?;
        let store = self.content_store()?;
        if !self.own_settings().keeps_titles() {
            store.remove_titles()?;
        }
        self.prune(&store, self.actor, self.keep_by_limits())
    }

    pub(super) fn prune_if_due(&mut self, looker: &Session) -> Result<(), Error> {
        if is_pruning_due(&self.state().files, Limits::of(self.own_settings()), self.now) {
            let keep =
                Keep { root: Some(looker.workspace.covered_root()), ..self.keep_by_limits() };
            self.prune(&self.content_store()?, ActorKind::Host, keep)?;
        }
        Ok(())
    }

    /// Frees a quarter of the store, so that the next look need not prune again. It spares the turn
    /// under way, and the tree that a look has just found. Returns whether it freed anything.
    pub(super) fn make_room(
        &mut self,
        store: &ContentStore,
        looker: &Session,
        found: Digest,
    ) -> Result<bool, Error> {
        let usual = self.keep_by_limits();
        let keep = Keep {
            bytes: usual.bytes / 4 * 3,
            root: Some(looker.workspace.covered_root()),
            found: Some(found),
            since: looker.open_turn,
            ..usual
        };
        Ok(self.prune(store, ActorKind::Host, keep)?.freed_bytes > 0)
    }

    fn keep_by_limits(&self) -> Keep<'static> {
        let Limits { store_bytes, age, .. } = Limits::of(self.own_settings());
        Keep { now: self.now, age, bytes: store_bytes, root: None, found: None, since: None }
    }

    fn prune(
        &mut self,
        store: &ContentStore,
        actor: ActorKind,
        keep: Keep<'_>,
    ) -> Result<Pruned, Error> {
        let files = &self.state().files;
        let events = self.audit.events_of_kinds(files.pruned_through, &Keep::KINDS)?;
        let kept = choose_what_to_keep(store, files, &events, keep)?;
        let size_before = store.size()?;
        store.keep_only(&kept.objects)?;
        store.commit()?;
        let size = store.size()?;
        let freed = size_before.saturating_sub(size);
        let decision = decide::note_pruning(self.state(), &kept, freed);
        self.append_as(actor, decision.events, None)?;
        Ok(Pruned::new(freed, size))
    }
}
