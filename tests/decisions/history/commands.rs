//! The commands of a history, each of which calls one decision, and short ways to write them.

use assent_core::decide::{self, Decision, Direction, Facts, Reversal};
use assent_core::model::Workspace;
use assent_core::{
    Action, ActionDone, ActorKind, Answer, ApplyPreset, Change, Decide, DecideHeld, DecidePlan,
    Error, Propose, RestoreSession, Reverse, Role, Seq, SessionId, SessionKind, SetMode,
    SetSettings, Spawn, StartSession, Target,
};

use super::{History, WORKSPACE, codewhale};

pub(crate) trait Command {
    const ACTOR: ActorKind;

    fn decide(&self, history: &History, facts: &Facts<'_>) -> Result<Decision, Error>;
}

pub(crate) struct BeginTurn(pub(crate) SessionId);
pub(crate) struct EndTurn(pub(crate) SessionId);
pub(crate) struct End(pub(crate) SessionId);
pub(crate) struct Check(pub(crate) SessionId, pub(crate) Action);
/// The session, then the receipt.
pub(crate) struct Done(pub(crate) SessionId, pub(crate) Seq);
pub(crate) struct SpawnChild(pub(crate) SessionId, pub(crate) Spawn);
/// The parent, then the child.
pub(crate) struct FollowUp(pub(crate) SessionId, pub(crate) SessionId);
pub(crate) struct SubmitPlan(pub(crate) SessionId, pub(crate) &'static str);
pub(crate) struct ProposeIn(pub(crate) SessionId, pub(crate) Propose);
pub(crate) struct Revoke(pub(crate) Seq);
pub(crate) struct Undo(pub(crate) Reverse);
pub(crate) struct Redo(pub(crate) Reverse);

/// An interactive session for CodeWhale.
pub(crate) fn start() -> StartSession {
    StartSession::new(WORKSPACE).kind(SessionKind::Interactive).target(codewhale())
}

pub(crate) fn mode(session: SessionId, word: &str) -> SetMode {
    SetMode::new(session).mode(word)
}

pub(crate) fn spawn(parent: SessionId, role: Role) -> SpawnChild {
    SpawnChild(parent, Spawn::new(role))
}

pub(crate) fn propose(session: SessionId, changes: impl Into<Vec<Change>>) -> ProposeIn {
    ProposeIn(session, Propose::new(changes, "Because."))
}

/// A person sets one key, and confirms it.
pub(crate) fn set_confirmed(
    target: Target,
    key: &str,
    value: impl Into<serde_json::Value>,
) -> SetSettings {
    SetSettings::new([Change::set(key, value)]).target(target).confirm([key.to_owned()])
}

pub(crate) fn keys<const N: usize>(keys: [&str; N]) -> Vec<String> {
    keys.map(String::from).into()
}

pub(crate) fn shell(command: &str) -> Action {
    Action::shell(command)
}

pub(crate) fn write(path: &str) -> Action {
    Action::write(path)
}

pub(super) fn workspace(path: &std::path::Path) -> Workspace {
    let is_within = path.starts_with(WORKSPACE) && path != std::path::Path::new(WORKSPACE);
    Workspace {
        path: path.into(),
        alias: None,
        repository: if is_within { Some(WORKSPACE.into()) } else { None },
        user_home: Some("/user".into()),
        main_worktree: None,
        temporary: Some("/tmp".into()),
    }
}

impl History {
    fn target_meant(&self, named: &Option<Target>, session: Option<SessionId>) -> Target {
        let session = session.map(|id| self.lineage(id).unwrap().session());
        decide::target_meant(named.as_ref(), session)
    }

    fn reverse(
        &self,
        facts: &Facts<'_>,
        command: &Reverse,
        direction: Direction,
    ) -> Result<Decision, Error> {
        let target = self.target_meant(&command.target, command.session);
        let seq = decide::pick_event(self.state(), &target, command, direction)?;
        let reversal = Reversal::read(seq, |seq| Ok(self.event(seq).clone()))?;
        decide::reverse(self.state(), facts, self.lineage_of_event(seq), &reversal, command)
    }
}

/// Each line is a command, who gives it, and its decision.
macro_rules! commands {
    ($history:ident, $facts:ident; $($type:ty, $actor:ident, $command:pat => $decision:expr;)+) => {$(
        impl Command for $type {
            const ACTOR: ActorKind = ActorKind::$actor;

            #[allow(unused_variables)]
            fn decide(&self, $history: &History, $facts: &Facts<'_>) -> Result<Decision, Error> {
                let $command = self;
                $decision
            }
        }
    )+};
}

commands! { history, facts;
    StartSession, Person, command => {
        let workspace = workspace(&command.workspace);
        decide::start(history.state(), facts, history.new_session_id(), workspace, command)
    };
    RestoreSession, Person, command =>
        decide::restore(history.lineage(command.session)?, command.kind);
    SetMode, Person, command =>
        decide::set_mode(history.state(), facts, history.lineage(command.session)?, command);
    BeginTurn, Host, BeginTurn(id) => decide::begin_turn(history.state(), history.lineage(*id)?, None);
    EndTurn, Host, EndTurn(id) => decide::end_turn(history.lineage(*id)?);
    End, Host, End(id) => decide::end(history.state(), history.lineage(*id)?);

    Check, Model, Check(id, action) =>
        decide::check(history.state(), facts, history.lineage(*id)?, action);
    Done, Host, &Done(id, seq) =>
        decide::action_done(facts, history.lineage(id)?, history.event(seq), &ActionDone::new(seq));
    Answer, Person, command =>
        decide::answer(history.state(), facts, history.lineage_of_event(command.seq), command);
    Revoke, Person, &Revoke(answer) =>
        decide::revoke(facts, history.lineage_of_event(answer), answer);
    SpawnChild, Model, SpawnChild(parent, command) => {
        let parent = history.lineage(*parent)?;
        decide::spawn(history.state(), facts, parent, history.new_session_id(), command)
    };
    FollowUp, Model, &FollowUp(parent, child) =>
        decide::follow_up(history.state(), facts, history.lineage(parent)?, history.lineage(child)?);
    SubmitPlan, Model, SubmitPlan(id, text) =>
        decide::submit_plan(facts, history.lineage(*id)?, text);
    DecidePlan, Person, command =>
        decide::decide_plan(facts, history.lineage_of_event(command.plan.0), command);

    ProposeIn, Model, ProposeIn(id, command) =>
        decide::propose(history.state(), facts, history.lineage(*id)?, command);
    Decide, Person, command => decide::decide_card(history.state(), facts, command);
    SetSettings, Person, command => {
        let target = history.target_meant(&command.target, command.session);
        decide::set(history.state(), facts, &target, command)
    };
    ApplyPreset, Person, command => {
        let target = history.target_meant(&command.target, command.session);
        decide::apply_preset(history.state(), facts, &target, command)
    };
    DecideHeld, Person, command => {
        let target = history.target_meant(&command.target, None);
        decide::decide_held(history.state(), facts, &target, command)
    };
    Undo, Person, Undo(command) => history.reverse(facts, command, Direction::Undo);
    Redo, Person, Redo(command) => history.reverse(facts, command, Direction::Redo);
}
