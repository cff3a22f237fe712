//! Looking at a session's files before an event that needs it. A look that fails stops nothing.

use std::time::Duration;

use assent_core::decide::{self, Decision, Scan};
use assent_core::files::{Limits, Occasion, notice_for_person, occasion_of};
use assent_core::gate::Disk;
use assent_core::model::{CoveredRoot, Omission, Session};
use assent_core::policy::OwnSettings;
use assent_core::{ActorKind, Error, SessionId, Target};

use super::Engine;
use super::transaction::NewEvents;
use crate::platform::workspace::is_too_wide;
use crate::workspace::{ContentStore, Coverage, ScanLimits, Scanned, read_head, scan};

/// A hook has 60 s, or 30 s in CodeWhale, and what was read must still be synced to disk.
const USUAL_PATIENCE: Duration = Duration::from_secs(15);
/// While a root is too large to be read at once, each call reads a little more of it.
const PATIENCE_WHILE_BEHIND: Duration = Duration::from_secs(2);
/// A host gives its last hook 3 s.
const PATIENCE_AT_EXIT: Duration = Duration::from_millis(1_500);

impl Engine {
    /// Makes the look that is due before these events, if one is.
    pub(super) fn look_before(&mut self, events: &NewEvents) -> Result<(), Error> {
        for (session, event) in events {
            if let (state, _, Some(lineage)) = self.find_session(*session)?
                && let Some(occasion) = occasion_of(&state.files, lineage, event)
            {
                let session = lineage.id();
                return self.look(session, occasion);
            }
        }
        Ok(())
    }

    /// Records what has changed in a session's covered root, or that it could not be seen.
    pub(crate) fn look(&mut self, session: SessionId, occasion: Occasion) -> Result<(), Error> {
        self.observe(&Target::own())?;
        let looker = self.root_session_of(session)?;
        let root = looker.workspace.covered_root();
        // Requests that are served under one lock all came before its first look, and none has
        // its reply yet. So no tool of theirs has run, and that one look serves them all.
        let is_start = matches!(occasion, Occasion::TurnStart | Occasion::CallStart);
        if is_start && self.looked_this_round.iter().any(|looked| looked == root) {
            return Ok(());
        }
        let decision = match self.reason_not_to_look(&looker) {
            Some(reason) => decide::note_gap(self.state(), &self.facts(), &looker, reason, None),
            None => self.try_to_look(&looker, occasion).unwrap_or_else(|error| {
                let reason = Omission::LookFailed;
                decide::note_gap(self.state(), &self.facts(), &looker, reason, Some(&error))
            }),
        };
        self.notices
            .extend(decision.events.iter().filter_map(|(_, event)| notice_for_person(event)));
        self.append_as(ActorKind::Host, decision.events, None)?;
        if occasion == Occasion::TurnStart {
            // A store that cannot be pruned fails a look sooner or later, and is reported then.
            let _ = self.prune_if_due(&looker);
        }
        Ok(())
    }

    /// The session itself, or for a child its topmost ancestor. Files are recorded for that one.
    pub(crate) fn root_session_of(&mut self, session: SessionId) -> Result<Session, Error> {
        let (_, _, lineage) = self.load_session(session)?;
        Ok(lineage.root().clone())
    }

    pub(crate) fn content_store(&self) -> Result<ContentStore, Error> {
        ContentStore::open(&self.home, &self.options)
    }

    pub(super) fn own_settings(&self) -> OwnSettings<'_> {
        OwnSettings::of(&self.state().config, &Target::own())
    }

    fn known_root(&self, looker: &Session) -> Option<&CoveredRoot> {
        self.state().files.roots.get(looker.workspace.covered_root())
    }

    fn reason_not_to_look(&self, looker: &Session) -> Option<Omission> {
        let root = looker.workspace.covered_root();
        if !self.own_settings().tracks_files() {
            Some(Omission::TrackingOff)
        } else if is_too_wide(root, looker.workspace.user_home.as_deref()) {
            Some(Omission::HomeFolder)
        } else if self.disk.protected().paths.iter().any(|path| root.starts_with(path)) {
            Some(Omission::Protected)
        } else {
            None
        }
    }

    fn try_to_look(&mut self, looker: &Session, occasion: Occasion) -> Result<Decision, Error> {
        let root = looker.workspace.covered_root();
        if self.known_root(looker).is_none() && !root.exists() {
            return Ok(Decision::default());
        }
        let store = match self.kept_store.take() {
            Some(kept) if kept.is_current() => kept,
            _ => self.content_store()?,
        };
        let mut scanned = self.scan_root(&store, looker, occasion)?;
        if scanned.ran_out_of_room && self.make_room(&store, looker, scanned.tree)? {
            scanned = self.scan_root(&store, looker, occasion)?;
        }
        let head = read_head(root, &self.targets.masker);
        let scan = Scan { tree: scanned.tree, head, is_partial: scanned.ran_out_of_time };
        let decision =
            decide::note_look(self.state(), &self.facts(), &store, looker, occasion, scan)?;
        if !scanned.ran_out_of_time {
            self.looked_this_round.push(root.to_owned());
        }
        // An open transaction would keep every other process out of the store.
        store.commit()?;
        self.kept_store = Some(store);
        Ok(decision)
    }

    fn scan_root(
        &self,
        store: &ContentStore,
        looker: &Session,
        occasion: Occasion,
    ) -> Result<Scanned, Error> {
        let root = looker.workspace.covered_root();
        let settings = self.own_settings();
        let coverage =
            Coverage::new(root, &settings.excluded_files(), &self.disk.protected().paths);
        let Limits { file_bytes, store_bytes, .. } = Limits::of(settings);
        let deadline = self.patience(looker, occasion).map(|patience| self.call_began + patience);
        let scanned =
            scan(store, root, &coverage, ScanLimits { file_bytes, store_bytes, deadline })?;
        store.commit()?;
        Ok(scanned)
    }

    /// How long a request may take, with its wait for the lock. An undo needs the whole present.
    fn patience(&self, looker: &Session, occasion: Occasion) -> Option<Duration> {
        let gap = self.known_root(looker).and_then(|known| known.gap);
        let is_behind = gap.is_some_and(|gap| gap.reason == Omission::OutOfTime);
        let patience = match occasion {
            Occasion::Undo => return None,
            Occasion::SessionEnd => PATIENCE_AT_EXIT,
            Occasion::CallStart | Occasion::CallEnd(_) if is_behind => PATIENCE_WHILE_BEHIND,
            _ => USUAL_PATIENCE,
        };
        Some(self.options.patience.unwrap_or(patience))
    }
}
