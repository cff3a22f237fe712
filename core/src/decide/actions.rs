//! Verdicts on actions, and the person's answers to those that ask.

use super::hooks::logged_name;
use super::{Decision, Facts, require_person};
use crate::base::{Code, Error, Seq};
use crate::gate::{
    ExecContext, Gathered, JudgedAction, action_digest, confinement_advice, gather, judge,
    make_receipt,
};
use crate::model::{
    Action, ActionDone, Answer, AskAnswer, ConfinedRun, Event, Lineage, LoggedEvent, Receipt,
    Requirement, Revocation, Session, State, ToolRun, Verdict,
};
use crate::policy::{OwnSettings, Permissions, effective};
use crate::shell::ConfinedCommand;

pub fn check(
    state: &State,
    facts: &Facts<'_>,
    lineage: Lineage<'_>,
    action: &Action,
) -> Result<Decision, Error> {
    let receipt = check_action(state, facts, lineage, action, HostCall::default())?;
    Ok(Decision::of(lineage.id(), Event::ActionChecked(receipt)))
}

/// What a host's call adds to its action.
#[derive(Clone, Copy, Default)]
pub(super) struct HostCall<'a> {
    /// The host's name for the tool.
    pub(super) tool: Option<&'a str>,
    /// What else the tool does.
    pub(super) other_actions: &'a [Action],
    /// The host hands the whole command to Assent, to run confined.
    pub(super) is_confined: bool,
}

/// The receipt for an action.
pub(super) fn check_action(
    state: &State,
    facts: &Facts<'_>,
    lineage: Lineage<'_>,
    action: &Action,
    call: HostCall<'_>,
) -> Result<Receipt, Error> {
    let (config, session) = (&state.config, lineage.session());
    let permissions = &effective(config, lineage);
    let exec = ExecContext {
        machine: facts.machine,
        session: session.id,
        permissions,
        confines_whole_command: call.is_confined,
    };
    let settings = OwnSettings::of_session(config, session);
    let Gathered { mut requirements, confined_commands } =
        gather(settings, &session.workspace, action, facts.disk, facts.masker, exec)?;
    let mut digest = action_digest(facts.digester, &session.workspace, action, &requirements);
    for other in call.other_actions {
        let more = requirements_of(state, facts, lineage, other)?;
        // An answer is about all that the call does.
        digest += &action_digest(facts.digester, &session.workspace, other, &more);
        digest = facts.digester.digest(digest);
        requirements.extend(more);
    }
    requirements.extend(call.tool.map(|name| Requirement::Tool(name.to_owned())));

    let mut ruling = judge(config, lineage, permissions, &requirements, Some(&digest));
    let judged =
        JudgedAction { config, lineage, permissions, requirements: &requirements, ruling: &ruling };
    let mut confined = None;
    if !confined_commands.is_empty() && ruling.verdict != Verdict::Deny {
        confined = Some(confined_run(facts, &confined_commands, judged.gets_network()));
    }
    if judged.would_pass_confined() && exec.require_enforceable().is_ok() {
        ruling.reason += &confinement_advice(facts.machine, session);
    }
    let receipt = make_receipt(facts.masker, action, &requirements, ruling, digest);
    Ok(Receipt { confined, tag: owed_tag(permissions, session), ..receipt })
}

/// For an action that comes with another, and that the host does not confine.
pub(super) fn requirements_of(
    state: &State,
    facts: &Facts<'_>,
    lineage: Lineage<'_>,
    action: &Action,
) -> Result<Vec<Requirement<String>>, Error> {
    let session = lineage.session();
    let exec = ExecContext {
        machine: facts.machine,
        session: session.id,
        permissions: &effective(&state.config, lineage),
        confines_whole_command: false,
    };
    let settings = OwnSettings::of_session(&state.config, session);
    Ok(gather(settings, &session.workspace, action, facts.disk, facts.masker, exec)?.requirements)
}

fn confined_run(facts: &Facts<'_>, commands: &[ConfinedCommand], network: bool) -> ConfinedRun {
    let mut run = ConfinedRun { network, commands: Vec::new(), beginnings: Vec::new() };
    for command in commands {
        match command {
            ConfinedCommand::Whole(text) => run.commands.push(facts.digester.digest(text)),
            ConfinedCommand::Beginning(text) => run.beginnings.push(facts.digester.digest(text)),
        }
    }
    run
}

/// The receipt for an action that is no command, and whose requirements are known.
pub(super) fn judged(
    state: &State,
    facts: &Facts<'_>,
    lineage: Lineage<'_>,
    action: &Action,
    requirements: &[Requirement<String>],
) -> Receipt {
    let session = lineage.session();
    let permissions = effective(&state.config, lineage);
    let digest = action_digest(facts.digester, &session.workspace, action, requirements);
    let ruling = judge(&state.config, lineage, &permissions, requirements, Some(&digest));
    let receipt = make_receipt(facts.masker, action, requirements, ruling, digest);
    Receipt { tag: owed_tag(&permissions, session), ..receipt }
}

/// The tag, if the model has an older one.
fn owed_tag(permissions: &Permissions, session: &Session) -> Option<String> {
    let tag = permissions.tag();
    if tag == session.last_tag { None } else { Some(tag) }
}

/// `checked` is the event that the command names.
pub fn action_done(
    facts: &Facts<'_>,
    lineage: Lineage<'_>,
    checked: &LoggedEvent,
    command: &ActionDone,
) -> Result<Decision, Error> {
    let receipt = match &checked.event {
        Event::ActionChecked(receipt) if checked.session == Some(lineage.id()) => receipt,
        _ => {
            let message = format!("event {} is not a receipt of this session", command.seq);
            return Err(Error::new(Code::UnknownEvent, message)
                .with_hint("give the `seq` that the check of the action returned"));
        }
    };
    let run = ToolRun {
        tool: logged_name(facts.masker, &receipt.action.to_string()),
        receipt: Some(checked.seq),
        failed: command.failed == Some(true),
    };
    Ok(Decision::of(lineage.id(), Event::ToolRan(run)))
}

/// `asker` is the session of the event that the command names, if that has one.
pub fn answer(
    state: &State,
    facts: &Facts<'_>,
    asker: Option<Lineage<'_>>,
    command: &Answer,
) -> Result<Decision, Error> {
    require_person(facts.actor, "answer an ask")?;
    let ask = command.seq;
    let running = asker.filter(|asker| asker.is_running());
    let receipt = running.and_then(|asker| asker.session().open_asks.get(&ask));
    let (Some(asker), Some(receipt)) = (running, receipt) else {
        return Err(Error::new(
            Code::Closed,
            format!("event {ask} is not an ask that waits for an answer"),
        )
        .with_hint(
            "an ask is answered once, and lapses when its session begins another turn or ends",
        ));
    };
    if command.approve && has_become_graver(state, asker, receipt) {
        return Err(Error::new(
            Code::Denied,
            format!("the session's permissions have tightened since event {ask} asked"),
        )
        .with_hint("refuse it; the model can ask again"));
    }
    let answer =
        AskAnswer { ask, approve: command.approve, remember: command.remember == Some(true) };
    Ok(Decision::of(asker.id(), Event::ActionAnswered(answer)))
}

fn has_become_graver(state: &State, asker: Lineage<'_>, receipt: &Receipt) -> bool {
    let permissions = effective(&state.config, asker);
    let now = judge(&state.config, asker, &permissions, &receipt.requirements, None);
    now.verdict == Verdict::Deny
        || receipt.askable.as_ref().is_some_and(|asked| now.tier > asked.tier)
}

/// `holder` is the session of the event at `answer`, if that has one.
pub fn revoke(
    facts: &Facts<'_>,
    holder: Option<Lineage<'_>>,
    answer: Seq,
) -> Result<Decision, Error> {
    let mut answers = holder.into_iter().flat_map(|holder| &holder.session().remembered);
    let Some(remembered) = answers.find(|remembered| remembered.seq == answer) else {
        return Err(Error::new(Code::Closed, format!("event {answer} is not a remembered answer"))
            .with_hint("`assent permissions` lists them"));
    };
    if !remembered.approved {
        require_person(facts.actor, "take back a refusal")?;
    }
    Ok(Decision::of(remembered.session, Event::AnswerRevoked(Revocation { answer })))
}
