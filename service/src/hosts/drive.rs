//! What one call of a hook does to the log. All of it shares one transaction.

use std::path::{Path, PathBuf};

use assent_core::decide::{self, Decision, hosts};
use assent_core::event::{Event, Logged, Nothing, ToolCall};
use assent_core::gate::{self, Receipt};
use assent_core::hosted::{Hosting, Report};
use assent_core::permissions::Profile;
use assent_core::session::Session;
use assent_core::{Error, Mode, Prompt, RestoreSession, Role, SessionId, StartSession, Who};

use super::visit::{Call, Child, Deed, Moment, Stance, Visit};
use super::{Host, claude, launch};
use crate::engine::{Engine, site};

/// What to tell the host.
#[derive(Default)]
pub(super) struct Told {
    /// For the model.
    pub(super) context: Vec<String>,
    /// For the person.
    pub(super) notice: Option<String>,
    pub(super) receipt: Option<Receipt>,
    pub(super) to_child: bool,
}

struct Drive<'a> {
    engine: &'a mut Engine,
    host: Host,
    visit: &'a Visit,
    root: SessionId,
    told: Told,
}

pub(super) fn drive(engine: &mut Engine, host: Host, visit: &Visit) -> Result<Told, Error> {
    let root = host.session(&visit.session, None);
    let told =
        Told { notice: visit.notice.clone(), to_child: visit.child.is_some(), ..Told::default() };
    let mut drive = Drive { engine, host, visit, root, told };
    drive.run().map(|()| drive.told)
}

impl Drive<'_> {
    fn run(&mut self) -> Result<(), Error> {
        let Visit { moment, session, child, stance, .. } = self.visit;
        let id = self.host.session(session, child.as_ref().map(|child| &*child.id));
        self.engine.observe(&self.host.target())?;
        self.engine.need(Some(id))?;
        let running = self.engine.state.running(id).is_ok();
        match moment {
            Moment::Ended if running => {
                return self.record(|e| decide::end(&e.state, id)).map(drop);
            }
            Moment::Ended => return Ok(()),
            _ => self.attend()?,
        }
        match (child, stance) {
            (Some(child), _) => self.adopt(id, child)?,
            (None, Some(stance)) => self.follow(stance)?,
            (None, None) => {}
        }
        if matches!(moment, Moment::Compacted) {
            self.record(|_| Ok(Decision::of(id, Event::ContextCompacted(Nothing {}))))?;
        }
        let briefs = !self.engine.state.session(id)?.heard.briefed;
        if briefs {
            self.record(|_| Ok(Decision::of(id, Event::PromptGiven(Nothing {}))))?;
            // CodeWhale cuts a hook's context at 2,000 characters, which only a child's prompt fits.
            self.told.context.push(Prompt::hosted(child.is_some() || self.host == Host::CodeWhale));
        }

        let before = self.engine.state.session(id)?.told.clone();
        match moment {
            // The turn that follows brings the tag, once the host has said how it stands.
            Moment::Started | Moment::Forked | Moment::Resumed if child.is_none() => return Ok(()),
            Moment::Prompt => drop(self.record(|engine| decide::begin_turn(&engine.state, id))?),
            Moment::Before(call) => self.check(id, call)?,
            Moment::After { call, failed } => {
                self.record(|engine| hosts::ran(&engine.state, id, logged(engine, call), *failed))?;
            }
            _ => {}
        }
        self.record(|engine| decide::renew_tag(&engine.state, id))?;
        let tag = &self.engine.state.session(id)?.told;
        let owed = briefs || *tag != before || matches!(moment, Moment::Prompt);
        self.told.context.extend(owed.then(|| tag.clone()));
        Ok(())
    }

    fn record(
        &mut self,
        decide: impl Fn(&mut Engine) -> Result<Decision, Error>,
    ) -> Result<Vec<Logged>, Error> {
        self.engine.change(None, decide)
    }

    fn folder(&self) -> PathBuf {
        let target = self.host.target();
        let governed = self.engine.governed().find(|governed| governed.target == target);
        governed.map(|governed| governed.folder.clone()).unwrap_or_default()
    }

    /// Starts the root session, or restores it. Assent may have been installed while it ran.
    fn attend(&mut self) -> Result<(), Error> {
        let (Visit { moment, session, child, workspace, kind, .. }, root) = (self.visit, self.root);
        self.engine.need(Some(root))?;
        if let Ok(known) = self.engine.state.session(root) {
            // What a sub-agent's payload says of the person is not reliable.
            let kind = if child.is_some() { known.kind } else { *kind };
            if known.ended || known.kind != kind || matches!(moment, Moment::Resumed) {
                self.record(|engine| {
                    decide::restore(&engine.state, &RestoreSession::new(root, kind))
                })?;
            }
            return Ok(());
        }
        let site = site(workspace)?;
        let host = Hosting {
            id: hosts::name(&self.engine.facts(), session),
            asks: self.host != Host::Codex,
            plans: if self.host == Host::Claude {
                claude::plans(&self.folder(), &site.workspace)
            } else {
                vec![]
            },
        };
        let mut command = StartSession::new(workspace).kind(*kind).target(self.host.target());
        if matches!(moment, Moment::Forked)
            && let Some(source) = self.source(&site.workspace)?
        {
            // The source is a guess, so only what it forbids carries over.
            command.mode = (source.mode == Mode::Plan).then(|| source.mode.to_string());
            command.profile =
                Some(source.profile.name.clone()).filter(|name| name == Profile::READ_ONLY);
        }
        self.record(|e| hosts::start(&e.state, &e.facts(), root, &site, &command, host.clone()))
            .map(drop)
    }

    fn adopt(&mut self, id: SessionId, child: &Child) -> Result<(), Error> {
        let named = self.host.session(&self.visit.session, child.parent.as_deref());
        self.engine.need(Some(named))?;
        let parent = if self.engine.state.session(named).is_ok() { named } else { self.root };
        if self.engine.state.session(id).is_err() {
            let name = hosts::name(&self.engine.facts(), &child.id);
            self.record(|engine| {
                hosts::adopt(&engine.state, parent, id, child.role, name.clone())
            })?;
        }
        // A host sets a sub-agent that had stopped to work again, and lets one outlive its parent.
        let state = &self.engine.state;
        let stopped = state.lineage(state.session(id)?)?.into_iter().rev().filter(|one| one.ended);
        for restore in stopped.map(|one| RestoreSession::new(one.id, one.kind)).collect::<Vec<_>>()
        {
            self.record(|engine| decide::restore(&engine.state, &restore))?;
        }
        Ok(())
    }

    /// A fork does not name its source. That is the session on the host's command line, else the folder's latest.
    fn source(&mut self, workspace: &Path) -> Result<Option<&Session>, Error> {
        self.engine.need_all()?;
        let (arguments, target) = (launch::arguments(self.host), self.host.target());
        let rank = |one: &&Session| {
            let named = arguments
                .iter()
                .any(|word| one.host.as_ref().is_some_and(|host| host.id.as_str() == word));
            (named || one.workspace == workspace).then_some((named, one.kind_since))
        };
        let roots = self
            .engine
            .state
            .sessions
            .values()
            .filter(|one| one.host.is_some() && one.parent.is_none() && one.target == target);
        Ok(roots.filter(|one| rank(one).is_some()).max_by_key(rank))
    }

    fn follow(&mut self, stance: &Stance) -> Result<(), Error> {
        let (Stance { said, mode, profile, mode_chosen, profile_chosen }, root) =
            (stance, self.root);
        let said = hosts::name(&self.engine.facts(), said);
        let report = Report { said, mode: *mode, profile: profile.map(Into::into) };
        let (host, folder) = (self.host, self.folder());
        let workspace = self.engine.state.session(root)?.workspace.clone();
        let chosen =
            || [mode_chosen, profile_chosen].map(|sign| sign.holds(host, &folder, &workspace));
        if self
            .record(|engine| hosts::follow(&engine.state, root, report.clone(), chosen))?
            .is_empty()
        {
            return Ok(());
        }
        let session = self.engine.state.session(root)?;
        let (kept, command) = match profile {
            _ if session.mode < *mode => ("in Plan", "mode build".to_owned()),
            Some(name)
                if session.profile.name == Profile::READ_ONLY && *name != Profile::READ_ONLY =>
            {
                ("read-only", format!("permissions {name}"))
            }
            _ => return Ok(()),
        };
        let leave = format!("assent {command} --session {}", root.short());
        self.told.notice =
            Some(format!("Assent keeps this session {kept}. To change that: {leave}"));
        Ok(())
    }

    fn check(&mut self, id: SessionId, call: &Call) -> Result<(), Error> {
        let decide = |engine: &mut Engine| {
            let (state, facts, seen) = (&engine.state, engine.facts(), logged(engine, call));
            match &call.deed {
                Deed::Act(action) => {
                    let session = state.session(id)?;
                    let needs = gate::gather(session, action, &engine.disk(session))?;
                    hosts::check(state, &facts, id, seen.call, action, &needs)
                }
                Deed::Spawn(role) => {
                    let planning = assent_core::SessionState::of(state, id)?.mode == Mode::Plan;
                    let role = role.unwrap_or(if planning { Role::Explore } else { Role::Code });
                    hosts::check_spawn(state, &facts, id, seen.call, role)
                }
                Deed::Unjudged => Ok(Decision::of(id, Event::ToolSeen(seen))),
            }
        };
        let events = self.engine.acting_as(Who::Model, |engine| engine.change(None, decide))?;
        if let Some(Logged { event: Event::ActionChecked(receipt), .. }) = events.into_iter().next()
        {
            self.told.receipt = Some(receipt);
        }
        Ok(())
    }
}

fn logged(engine: &Engine, call: &Call) -> ToolCall {
    let name = |text: &String| hosts::name(&engine.facts(), text);
    ToolCall { tool: name(&call.tool), call: call.id.as_ref().map(name) }
}
