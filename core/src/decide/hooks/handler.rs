//! The decisions of one call of a hook, in order.

use super::calls::{check_call, logged_call};
use super::sessions::{adopt, guess_fork_source, name_root, start_root, wake_lineage, wake_root};
use super::{
    CallDecision, CallId, ContextDelivery, HookEvent, HookLog, HookRequest, HookResponse,
    HostFacts, HostToolCall, ReportedMode, SubAgent, ToolEffect, reports, session_id,
};
use crate::base::{ActorKind, Error, SessionId, unknown_session};
use crate::decide::{Decision, Facts, begin_turn, end, end_turn, go_on_with_turn, renew_tag};
use crate::files::last_open_call;
use crate::model::{
    Event, Lineage, LoggedEvent, NoData, Receipt, Session, State, ToolCall, ToolRun,
};
use crate::policy::{Audience, Prompt};

/// Records what a hook's call amounts to, and gives what to tell the host.
pub fn handle(
    log: &mut impl HookLog,
    host: &dyn HostFacts,
    request: &HookRequest,
) -> Result<HookResponse, Error> {
    let with_root;
    let mut request = request;
    if request.sub_agent.is_some() && !host.abilities().names_roots {
        with_root = name_root(log, host, request)?;
        request = &with_root;
    }
    let sub_agent = request.sub_agent.as_ref().map(|sub_agent| sub_agent.id.as_str());
    let mut handler = HookHandler {
        log,
        host,
        request,
        root: session_id(host.target(), &request.session, None),
        caller: session_id(host.target(), &request.session, sub_agent),
        response: HookResponse { notice: request.notice.clone(), ..HookResponse::default() },
    };
    handler.run()?;
    Ok(handler.response)
}

struct HookHandler<'a, L> {
    log: &'a mut L,
    host: &'a dyn HostFacts,
    request: &'a HookRequest,
    root: SessionId,
    /// The session that the call is about: the root, or one of its sub-agents.
    caller: SessionId,
    response: HookResponse,
}

impl<L: HookLog> HookHandler<'_, L> {
    fn run(&mut self) -> Result<(), Error> {
        let HookRequest { event, sub_agent, reported_mode, .. } = self.request;
        match event {
            HookEvent::Ended => return self.record_if_running(end),
            HookEvent::TurnEnded => return self.record_if_running(|_, caller| end_turn(caller)),
            _ => {}
        }
        self.start_or_wake_root()?;
        if let Some(sub_agent) = sub_agent {
            self.adopt_or_wake(sub_agent)?;
        } else if let Some(reported) = reported_mode {
            self.follow(reported)?;
        }
        if matches!(event, HookEvent::Compacted) {
            self.record_event(Event::ContextCompacted(NoData {}))?;
        }
        let mut gave_prompt = false;
        if self.request.context == ContextDelivery::Always {
            gave_prompt = self.give_prompt_if_lacking()?;
        }

        let tag_before = self.session(self.caller)?.last_tag.clone();
        match event {
            // The turn that follows brings the tag, once the host has said how it stands.
            HookEvent::Started | HookEvent::Forked | HookEvent::Resumed if sub_agent.is_none() => {
                return Ok(());
            }
            HookEvent::Prompt => self.begin_turn()?,
            HookEvent::Notified => self.open_turn(go_on_with_turn)?,
            HookEvent::BeforeTool { call, effect } => {
                if self.is_first_sign_of_turn()? {
                    self.begin_turn()?;
                }
                self.check(call, effect)?
            }
            HookEvent::AfterTool { call, failed } => self.note_run(call, *failed)?,
            HookEvent::Started
            | HookEvent::Forked
            | HookEvent::Resumed
            | HookEvent::Compacted
            | HookEvent::TurnEnded
            | HookEvent::Ended => {}
        }
        if !self.request.context.reaches_model(self.response.decision.as_ref()) {
            return Ok(());
        }
        gave_prompt |= self.give_prompt_if_lacking()?;
        let is_due = gave_prompt || matches!(event, HookEvent::Prompt | HookEvent::Notified);
        self.give_tag(is_due, &tag_before)
    }

    /// Unless it is due, only a tag that has changed is given.
    fn give_tag(&mut self, is_due: bool, tag_before: &str) -> Result<(), Error> {
        self.record_for_existing(ActorKind::Host, self.caller, |state, _, caller| {
            Ok(renew_tag(state, caller))
        })?;
        let tag = self.session(self.caller)?.last_tag.clone();
        if is_due || tag != tag_before {
            self.response.context.push(tag);
        }
        Ok(())
    }

    /// An end neither starts a session nor wakes one.
    fn record_if_running(
        &mut self,
        decide: fn(&State, Lineage<'_>) -> Result<Decision, Error>,
    ) -> Result<(), Error> {
        self.log.record(ActorKind::Host, self.caller, |state, _, caller| match caller {
            Some(caller) if caller.is_running() => decide(state, caller),
            _ => Ok(Decision::default()),
        })?;
        Ok(())
    }

    /// Any event may be the first, since Assent may have been installed while the session ran.
    fn start_or_wake_root(&mut self) -> Result<(), Error> {
        let Self { host, request, root, .. } = *self;
        let mut forked_from = None;
        if matches!(request.event, HookEvent::Forked) {
            forked_from = guess_fork_source(self.log, host, request)?;
        }
        self.log.record(ActorKind::Host, root, |state, facts, root| match root {
            Some(root) => Ok(wake_root(root.session(), host, request)),
            None => start_root(state, facts, host, request, forked_from.as_ref()),
        })?;
        Ok(())
    }

    fn adopt_or_wake(&mut self, sub_agent: &SubAgent) -> Result<(), Error> {
        let caller = self.caller;
        if self.log.session(caller)?.is_none() {
            let named =
                session_id(self.host.target(), &self.request.session, sub_agent.parent.as_deref());
            let parent = if self.log.session(named)?.is_some() { named } else { self.root };
            self.record_for_existing(ActorKind::Host, parent, |_, facts, parent| {
                Ok(adopt(facts, parent.session(), caller, sub_agent))
            })?;
        }
        self.record_for_existing(ActorKind::Host, caller, |_, _, caller| Ok(wake_lineage(caller)))?;
        Ok(())
    }

    fn follow(&mut self, reported: &ReportedMode) -> Result<(), Error> {
        let host = self.host;
        let events =
            self.record_for_existing(ActorKind::Host, self.root, |state, facts, root| {
                reports::follow(state, facts, host, root, reported)
            })?;
        let mut notices = Vec::new();
        if let Some(LoggedEvent { event: Event::ModeChanged(change), .. }) = events.last() {
            notices.extend(reports::notice_of_looser(change));
        }
        if !events.is_empty() {
            notices.extend(reports::notice_of_stricter(self.session(self.root)?, reported));
        }
        if !notices.is_empty() {
            self.response.notice = Some(notices.join("\n"));
        }
        Ok(())
    }

    /// Returns whether the model lacked it.
    fn give_prompt_if_lacking(&mut self) -> Result<bool, Error> {
        if self.session(self.caller)?.host_state.has_prompt {
            return Ok(false);
        }
        self.record_event(Event::PromptGiven(NoData {}))?;
        let gets_whole =
            self.request.sub_agent.is_none() && self.host.abilities().takes_long_context;
        let audience = if gets_whole { Audience::Root } else { Audience::Child };
        let prompt = Prompt::hosted(self.session(self.caller)?, audience);
        self.response.context.insert(0, prompt);
        Ok(true)
    }

    fn begin_turn(&mut self) -> Result<(), Error> {
        // A sub-agent's prompt is a model's words.
        let title = match &self.request.prompt {
            Some(prompt) if self.caller == self.root => self.log.keep_title(prompt),
            _ => None,
        };
        self.open_turn(|state, caller| begin_turn(state, caller, title))
    }

    /// Records the turn's start, and passes on its notice.
    fn open_turn(
        &mut self,
        decide: impl Fn(&State, Lineage<'_>) -> Result<Decision, Error>,
    ) -> Result<(), Error> {
        self.record_for_existing(ActorKind::Host, self.caller, |state, _, caller| {
            decide(state, caller)
        })?;
        let notice = self.session(self.caller)?.turn_notice.clone();
        self.response.context.extend(notice);
        Ok(())
    }

    /// An undo counts as the end of a turn, for a host that reports none.
    fn is_first_sign_of_turn(&mut self) -> Result<bool, Error> {
        if self.host.abilities().reports_prompts {
            return Ok(false);
        }
        let session = self.session(self.caller)?;
        Ok(session.open_turn.is_none() || !session.untold_undos.is_empty())
    }

    fn check(&mut self, call: &HostToolCall, effect: &ToolEffect) -> Result<(), Error> {
        let (abilities, request) = (self.host.abilities(), self.request);
        let decision_of =
            |receipt: &Receipt| CallDecision::of(receipt, request.sub_agent.is_some(), abilities);
        let events =
            self.record_for_existing(ActorKind::Model, self.caller, |state, facts, caller| {
                let mut decision = check_call(state, facts, caller, call, effect, abilities)?;
                // A receipt's tag counts as given.
                if let [(_, Event::ActionChecked(receipt))] = &mut decision.events[..]
                    && !request.context.reaches_model(decision_of(receipt).as_ref())
                {
                    receipt.tag = None;
                }
                Ok(decision)
            })?;
        if let [LoggedEvent { event: Event::ActionChecked(receipt), .. }] = &events[..] {
            self.response.decision = decision_of(receipt);
        }
        Ok(())
    }

    fn note_run(&mut self, call: &HostToolCall, failed: bool) -> Result<(), Error> {
        self.record_for_existing(ActorKind::Host, self.caller, |state, facts, caller| {
            let ToolCall { tool, call_id, .. } = logged_call(facts, call);
            let mut receipt = call_id.and_then(|id| caller.session().host_state.receipt_of(&id));
            // The arguments may have changed on the way.
            if receipt.is_none() && !matches!(call.id, Some(CallId::Given(_))) {
                receipt = last_open_call(&state.files, caller);
            }
            Ok(Decision::of(caller.id(), Event::ToolRan(ToolRun { tool, receipt, failed })))
        })?;
        Ok(())
    }

    fn session(&mut self, id: SessionId) -> Result<&Session, Error> {
        self.log.session(id)?.map(Lineage::session).ok_or_else(|| unknown_session(id))
    }

    /// Records a decision about a session that exists by now.
    fn record_for_existing(
        &mut self,
        actor: ActorKind,
        id: SessionId,
        decide: impl Fn(&State, &Facts<'_>, Lineage<'_>) -> Result<Decision, Error>,
    ) -> Result<Vec<LoggedEvent>, Error> {
        self.log.record(actor, id, |state, facts, lineage| {
            decide(state, facts, lineage.ok_or_else(|| unknown_session(id))?)
        })
    }

    fn record_event(&mut self, event: Event) -> Result<(), Error> {
        self.record_for_existing(ActorKind::Host, self.caller, |_, _, caller| {
            Ok(Decision::of(caller.id(), event.clone()))
        })?;
        Ok(())
    }
}
