//! Each method is one call on a handle. The door adds no rule.

use std::ops::ControlFlow::Continue;
use std::path::PathBuf;

use assent_core::{
    Action, ActionDone, Answer, ApplyPreset, Card, CheckOutFiles, CheckResult, CheckedOut,
    CountCalls, Decide, DecideHeld, DecidePlan, FileChanges, ForkSession, ImportRules,
    ImportSession, ImportedRules, ListChanges, ListSessions, PlanId, PrepareCommand, Prompt,
    ProposalId, Propose, Pruned, RedoFiles, RenameSession, RestoreSession, Reverse, Row, Rules,
    Seq, SessionId, SessionOverview, SessionState, SetMode, SetSettings, Setting, Spawn,
    StartSession, SuggestRules, Target, Turn, UndoFiles, UndoResult, WriteResult,
};
use assent_projections::views::{Blame, Stats, Summary, VerdictChange};
use serde_json::{Map, Value, json};

use super::caller::Caller;
use super::describe::{Description, openrpc};
use super::envelope::{Failure, INVALID_PARAMS, UNKNOWN_METHOD};
use super::params::Params;
use super::table::{methods, results};
use crate::api::agent::{PreparedCommand, Spawned};
use crate::api::person::{Preset, Status, SuggestedRules};
use crate::api::tokens::{Token, TokenInfo};
use crate::log::{Audit, CauseTree, Event, ProjectFile, Query, Verified};

results! {
    Sessions { sessions: Vec<SessionOverview> }
    Turns { turns: Vec<Turn> }
    Submitted { plan: PlanId }
    Recorded { seq: Seq }
    Answered { approved: bool }
    Settings { settings: Vec<Setting> }
    Proposals { proposals: Vec<Card> }
    Presets { presets: Vec<Preset> }
    History { values: Vec<Blame> }
    Events { events: Vec<Event> }
    Tokens { tokens: Vec<TokenInfo> }
}

#[derive(serde::Serialize, schemars::JsonSchema)]
struct WhatIf {
    judged: u64,
    changes: Vec<VerdictChange>,
}

#[derive(serde::Serialize, schemars::JsonSchema)]
#[serde(untagged)]
enum Undone {
    Written(WriteResult),
    DryRun { rows: Vec<Row> },
}

methods! { caller;
    /// Starts a session.
    person "session.start" (; command: StartSession) -> SessionState {
        caller.person()?.start_session(command).await?
    }
    /// Takes in a session that was saved elsewhere.
    person "session.import" (; command: ImportSession) -> SessionState {
        caller.person()?.import_session(command).await?
    }
    /// Brings a session back with the mode and profile it had.
    person "session.restore" (; command: RestoreSession) -> SessionState {
        caller.person()?.restore_session(command).await?
    }
    /// Starts a session with another's mode, profile and turns.
    person "session.fork" (; command: ForkSession) -> SessionState {
        caller.person()?.fork_session(command).await?
    }
    /// The root sessions that fit, newest first. With no parameter, every session, latest last.
    person "session.list" (; command: ListSessions) -> Sessions {
        Sessions { sessions: caller.person()?.list_sessions_for_program(command).await? }
    }
    /// A session turn by turn: what was asked for, and the calls, files and decisions that followed.
    person "session.summary" (session: SessionId) -> Summary {
        caller.person()?.summary(session).await?
    }
    /// Gives a session a title.
    person "session.rename" (; command: RenameSession) -> SessionState {
        caller.person()?.rename_session(command).await?
    }
    /// A session now, at a position or at a turn. It appends nothing.
    agent "session.get" (session: SessionId, at: Option<Seq>, turn: Option<u32>) -> SessionState {
        let agent = caller.agent(session).await?;
        match (at, turn) {
            (None, None) => agent.state().await?,
            (Some(at), None) => agent.state_at(at).await?,
            (None, Some(turn)) => agent.state_at_turn(turn).await?,
            _ => return Err(Failure::new(INVALID_PARAMS, "give `at` or `turn`, not both")),
        }
    }
    /// Ends a session, and cancels its open cards.
    agent "session.end" (session: SessionId) -> SessionState {
        caller.agent(session).await?.end().await?
    }
    /// Starts a child.
    agent "session.spawn" (session: SessionId; command: Spawn) -> Spawned {
        caller.agent(session).await?.spawn(command).await?
    }
    /// Asks to give a child more work.
    agent "session.follow_up" (session: SessionId, child: SessionId) -> SessionState {
        caller.agent(child).await?;
        caller.agent(session).await?.follow_up(child).await?
    }
    /// How things stand, and what waits for a person.
    person "status.get" (session: Option<SessionId>) -> Status {
        caller.person()?.status(session).await?
    }
    /// Changes a session's mode, its profile or both.
    person "mode.set" (; command: SetMode) -> SessionState {
        caller.person()?.set_mode(command).await?
    }
    /// Begins a turn, whose tag goes with the user's message. The first line of `prompt` is its title.
    agent "turn.begin" (session: SessionId, prompt: Option<String>) -> SessionState {
        let agent = caller.agent(session).await?;
        match prompt {
            Some(prompt) => agent.begin_turn_with(prompt).await?,
            None => agent.begin_turn().await?,
        }
    }
    /// Ends the turn. What changes in the files from here to the next is the person's.
    agent "turn.end" (session: SessionId) -> SessionState {
        caller.agent(session).await?.end_turn().await?
    }
    /// Every turn with its recorded tag.
    agent "turn.list" (session: SessionId) -> Turns {
        Turns { turns: caller.agent(session).await?.turns().await? }
    }
    /// The static prompt and the tool's definition.
    agent "prompt.get" (session: SessionId) -> Prompt {
        caller.agent(session).await?.prompt().await?
    }
    /// Hands a plan to the person.
    agent "plan.submit" (session: SessionId, text: String) -> Submitted {
        Submitted { plan: caller.agent(session).await?.submit_plan(text).await? }
    }
    /// Answers a plan.
    person "plan.decide" (; command: DecidePlan) -> SessionState {
        caller.person()?.decide_plan(command).await?
    }
    /// Asks the gate about an action.
    agent "action.check" (session: SessionId, action: Action) -> CheckResult {
        caller.agent(session).await?.check(action).await?
    }
    /// Asks the gate about running a command confined, and gives what to run.
    agent "command.prepare" (session: SessionId; command: PrepareCommand) -> PreparedCommand {
        caller.agent(session).await?.prepare_command(command).await?
    }
    /// Waits until an ask is answered or has lapsed.
    agent "action.wait" (session: SessionId, seq: Seq) -> Answered {
        let agent = caller.agent(session).await?;
        Answered { approved: caller.until_closed(agent.wait_for_answer(seq)).await? }
    }
    /// Reports that a checked action has run, so that its changes to files are recorded as its own.
    agent "action.done" (session: SessionId; command: ActionDone) -> Recorded {
        Recorded { seq: caller.agent(session).await?.action_done(command).await? }
    }
    /// Answers an ask.
    person "action.answer" (; command: Answer) -> Recorded {
        Recorded { seq: caller.person()?.answer(command).await? }
    }
    /// Takes back a remembered answer.
    person "action.revoke" (seq: Seq) -> Recorded {
        Recorded { seq: caller.person()?.revoke(seq).await? }
    }
    /// A session's changes to files, by turn and by call.
    person "files.changes" (; command: ListChanges) -> FileChanges {
        caller.person()?.file_changes(command).await?
    }
    /// Reverses a session's changes to files, and keeps what others have changed since.
    person "files.undo" (; command: UndoFiles) -> UndoResult {
        caller.person()?.undo_files(command).await?
    }
    /// Reverses the last undo of files.
    person "files.redo" (; command: RedoFiles) -> UndoResult {
        caller.person()?.redo_files(command).await?
    }
    /// Writes a session's files, as they were at a position, into a new folder.
    person "files.checkout" (; command: CheckOutFiles) -> CheckedOut {
        caller.person()?.check_out_files(command).await?
    }
    /// Removes the saved contents that the limits no longer keep.
    person "files.gc" () -> Pruned {
        caller.person()?.prune_files().await?
    }
    /// The settings that fit the words, best first.
    agent "settings.search" (query: String, session: Option<SessionId>, target: Option<Target>) -> Settings {
        let settings = match caller.agent_if(session).await? {
            Some(agent) => agent.search_settings(query, target).await?,
            None => caller.person()?.search_settings(query, target).await?,
        };
        Settings { settings }
    }
    /// One setting, now or at a position.
    agent "settings.read" (key: String, session: Option<SessionId>, target: Option<Target>, at: Option<Seq>) -> Setting {
        match caller.agent_if(session).await? {
            Some(agent) => agent.read_setting(key, target, at).await?,
            None => caller.person()?.read_setting(key, target, at).await?,
        }
    }
    /// Opens a card, and returns it at once.
    agent "settings.propose" (session: SessionId; command: Propose) -> Card {
        caller.agent(session).await?.propose(command).await?
    }
    /// Waits until a card is closed.
    agent "proposal.wait" (proposal: ProposalId) -> Card {
        caller.wait_for_card(proposal).await?
    }
    /// Withdraws a card.
    agent "proposal.cancel" (proposal: ProposalId) -> Card {
        caller.card(proposal).await?.1.cancel(proposal).await?
    }
    /// The pending cards.
    person "proposal.list" (session: Option<SessionId>) -> Proposals {
        Proposals { proposals: caller.person()?.proposals(session).await? }
    }
    /// Closes a card, and writes its accepted rows.
    person "proposal.decide" (; command: Decide) -> Card {
        caller.person()?.decide(command).await?
    }
    /// Makes every change or none.
    person "settings.set" (; command: SetSettings) -> WriteResult {
        caller.person()?.set(command).await?
    }
    /// Applies a catalog's named list of changes.
    person "settings.preset" (; command: ApplyPreset) -> WriteResult {
        caller.person()?.apply_preset(command).await?
    }
    /// Reverses the last apply that stands, or one event.
    person "settings.undo" (dry_run: Option<bool>; command: Reverse) -> Undone {
        match dry_run {
            Some(true) => Undone::DryRun { rows: caller.person()?.preview_undo(command).await? },
            _ => Undone::Written(caller.person()?.undo(command).await?),
        }
    }
    /// Reverses the last undo.
    person "settings.redo" (; command: Reverse) -> WriteResult {
        caller.person()?.redo(command).await?
    }
    /// Every value that a key has had, or with none that any key has.
    person "settings.history" (key: Option<String>) -> History {
        let read = move |audit: Audit| {
            let mut values = Vec::new();
            audit.blame(&key.unwrap_or_default(), |value| {
                values.push(value);
                Continue(())
            })?;
            Ok(values)
        };
        History { values: caller.audit(read).await? }
    }
    /// A target's presets.
    person "preset.list" (target: Option<Target>) -> Presets {
        Presets { presets: caller.person()?.presets(target).await? }
    }
    /// The rules and ceilings that bind in a folder, and where each comes from.
    person "rules.list" (workspace: PathBuf) -> Rules {
        caller.person()?.rules(workspace).await?
    }
    /// Opens a card that would add a host's own permission rules to Assent's lists.
    person "rules.import" (; command: ImportRules) -> ImportedRules {
        caller.person()?.import_rules(command).await?
    }
    /// Finds narrow rules for what was approved again and again, and opens cards that would add them.
    person "rules.suggest" (; command: SuggestRules) -> SuggestedRules {
        caller.person()?.suggest_rules(command).await?
    }
    /// Confirms a held outside edit, or writes the stricter value back.
    person "held.decide" (; command: DecideHeld) -> WriteResult {
        caller.person()?.decide_held(command).await?
    }
    /// Reads events, oldest first.
    person "log.read" (after: Option<Seq>, limit: Option<usize>, session: Option<SessionId>, kind: Option<String>) -> Events {
        let query = Query::of(after, session, kind);
        Events { events: caller.person()?.read_log(query, limit.unwrap_or(1_000)).await? }
    }
    /// Over stdio, sends a `log.event` notification for each event. HTTP has `/events` instead.
    person "log.subscribe" (after: Option<Seq>, session: Option<SessionId>, kind: Option<String>) -> Map<String, Value> {
        caller.subscription = Some(Query::of(after, session, kind));
        Map::new()
    }
    /// The causes of an event, and theirs.
    person "log.why" (seq: Seq) -> CauseTree {
        caller.audit(move |audit| audit.why(seq)).await?
    }
    /// The past verdicts that would have differed with other settings, or with `file` as a project's.
    person "log.what_if" (with: Option<Vec<String>>, file: Option<PathBuf>, target: Option<Target>, session: Option<SessionId>, since: Option<Seq>) -> WhatIf {
        let judge = move |audit: Audit| {
            let (with, target, since) = (with.unwrap_or_default(), target.unwrap_or_default(), since.unwrap_or_default());
            let mut changes = Vec::new();
            let keep = |change| {
                changes.push(change);
                Continue(())
            };
            let judged = match file {
                Some(file) => audit.what_if_with_file(&ProjectFile::new(file), &with, &target, session, since, keep)?,
                None => audit.what_if(&with, &target, session, since, keep)?,
            };
            Ok(WhatIf { judged, changes })
        };
        caller.audit(judge).await?
    }
    /// Counts the calls, asks, denials and undos.
    person "log.stats" (; command: CountCalls) -> Stats {
        caller.audit(move |audit| audit.stats(command)).await?
    }
    /// Checks every link of the chain.
    person "log.verify" () -> Verified {
        caller.audit(|audit| audit.verify()).await?
    }
    /// Makes an agent's token for a session, or with `role` "person" and no session a person's.
    person "token.create" (session: Option<SessionId>, role: Option<String>) -> Token {
        // A session that was left out by mistake must not give a worker the person's powers.
        if !matches!((session, role.as_deref()), (Some(_), None | Some("agent")) | (None, Some("person"))) {
            return Err(Failure::new(INVALID_PARAMS, "give `session`, or else `role` as \"person\""));
        }
        caller.person()?.create_token(session).await?
    }
    /// The tokens that have not been revoked.
    person "token.list" () -> Tokens {
        Tokens { tokens: caller.person()?.tokens() }
    }
    /// Revokes a token, named by its id or by itself.
    person "token.revoke" (token: String) -> TokenInfo {
        caller.person()?.revoke_token(&token)?
    }
    /// This description.
    person "rpc.discover" () -> Value {
        openrpc()
    }
}
