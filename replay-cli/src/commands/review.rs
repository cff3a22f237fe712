//! `review`: answering what waits for the person.

use assent_service::{
    Answer, Ask, Card, Class, Code, Decide, DecideHeld, DecidePlan, HeldEdit, Person, Plan, Row,
    Status,
};
use serde::Serialize;

use crate::context::Context;
use crate::failure::{self, CliResult, Failure};
use crate::terminal::screen::{self, DIM, count, paint};
use crate::{prompt, show};

/// What waits for the person, in the named session's family or in every session.
#[derive(Serialize)]
struct Waiting {
    proposals: Vec<Card>,
    plans: Vec<Plan>,
    asks: Vec<Ask>,
    held: Vec<HeldEdit>,
}

pub(crate) async fn run(context: &Context) -> CliResult {
    let person = context.person()?;
    let session = context.named_session(&person).await?.map(|state| state.session);
    context.look_at_project(&person).await?;
    let Status { mut plans, mut asks, held, children, warnings, .. } =
        person.status(session).await?;
    if let Some(named) = session {
        let is_of_family = |id| id == named || children.iter().any(|child| child.session == id);
        plans.retain(|plan| is_of_family(plan.session));
        asks.retain(|ask| is_of_family(ask.session));
    }
    let waiting = Waiting { proposals: person.proposals(session).await?, plans, asks, held };
    if context.json {
        return context.print(&waiting, |_| String::new());
    }
    warnings.iter().for_each(screen::warn);
    let items = waiting.describe();
    if items.is_empty() {
        return Ok(screen::say("Nothing is waiting for you.")?);
    }
    if !prompt::at_terminal() {
        screen::say(items.join("\n\n"))?;
        screen::note("\nTo answer, run `assent review` at a terminal.");
        return Ok(());
    }
    waiting.answer_each(&person).await
}

impl Waiting {
    fn describe(&self) -> Vec<String> {
        let mut items: Vec<_> = self.held.iter().map(show::held).collect();
        items.extend(self.asks.iter().map(show::ask));
        items.extend(self.plans.iter().map(show::plan));
        items.extend(self.proposals.iter().map(show::card));
        items
    }

    async fn answer_each(&self, person: &Person) -> CliResult {
        let mut all_taken = true;
        for edit in &self.held {
            all_taken &= carry_on(answer_held(person, edit).await)?;
        }
        for ask in &self.asks {
            all_taken &= carry_on(answer_ask(person, ask).await)?;
        }
        for plan in &self.plans {
            all_taken &= carry_on(answer_plan(person, plan).await)?;
        }
        for card in &self.proposals {
            all_taken &= carry_on(answer_card(person, card, false).await)?;
        }
        if all_taken { Ok(()) } else { Err(Failure::Told) }
    }
}

/// Tells of a refusal and goes on: a card that has closed meanwhile must not keep the person from the rest.
fn carry_on(answer: CliResult) -> CliResult<bool> {
    match answer {
        Err(Failure::Refused(error))
            if error.code() != Code::NeedsConfirmation && error.code() != Code::Io =>
        {
            failure::tell(&error);
            Ok(false)
        }
        other => other.map(|()| true),
    }
}

async fn answer_held(person: &Person, held: &HeldEdit) -> CliResult {
    screen::note(format_args!("\n{}\n", show::held(held)));
    let answer = match held.target.project_root() {
        Some(_) => prompt::choose(
            "[c]onfirm that you trust it, [u]ndo it in the project's file, or [s]kip?",
            &["confirm", "undo", "skip"],
        )?,
        None => {
            prompt::choose("[c]onfirm it, [u]ndo it, or [s]kip?", &["confirm", "undo", "skip"])?
        }
    };
    if answer == "skip" {
        return Ok(());
    }
    let written = person
        .decide_held(
            DecideHeld::new(&held.key, held.event, answer == "confirm").target(held.target.clone()),
        )
        .await?;
    let undone = format!("The stricter value is back in {}.", screen::plain(&held.file));
    Ok(screen::say(if answer == "undo" { undone } else { show::outcomes(&written.rows) })?)
}

async fn answer_ask(person: &Person, ask: &Ask) -> CliResult {
    screen::note(format_args!("\n{}\n", show::ask(ask)));
    let question = "[y]es, [n]o, [a]lways or [b]lock in this session, or [s]kip?";
    let (approve, remember) =
        match prompt::choose(question, &["yes", "no", "always", "block", "skip"])? {
            "skip" => return Ok(()),
            word => (["yes", "always"].contains(&word), ["always", "block"].contains(&word)),
        };
    let seq = person.answer(Answer::new(ask.seq, approve).remember(remember)).await?;
    let kept = if remember {
        format!(" To take it back: assent permissions --revoke {seq}")
    } else {
        String::new()
    };
    Ok(screen::say(format_args!("{}{kept}", if approve { "Approved." } else { "Refused." }))?)
}

async fn answer_plan(person: &Person, plan: &Plan) -> CliResult {
    screen::note(format_args!("\n{}\n", show::plan(plan)));
    match prompt::choose("Approve it? [y]es, [n]o or [s]kip?", &["yes", "no", "skip"])? {
        "skip" => Ok(()),
        word => Ok(screen::say(show::headline(
            &person.decide_plan(DecidePlan::new(plan.plan, word == "yes")).await?,
        ))?),
    }
}

/// With `aside`, standard output is left to the caller.
pub(super) async fn answer_card(person: &Person, card: &Card, aside: bool) -> CliResult {
    screen::note(format_args!("\n{}\n", show::card(card)));
    let elevating = card.rows.iter().filter(|row| row.class.is_confirmed_alone_on_card()).count();
    if elevating > 0 {
        let rows = count(elevating, "row that allows more", "rows that allow more");
        let note = format_args!("Even with \"Apply all\", you are asked again about the {rows}.");
        screen::note(paint(DIM, note));
    }
    let question = "[a] Apply all, [r] row by row, [n] reject all, or [s] skip?";
    let decision = match prompt::choose(question, &["apply all", "rows", "no", "skip"])? {
        "skip" => return Ok(()),
        "no" => Decide::new(card.proposal),
        answer => ask_about_rows(card, answer == "apply all")?,
    };
    let decided = person.decide(decision).await?;
    let outcomes = format!("\n{}", show::outcomes(&decided.rows));
    if aside {
        screen::note(outcomes)
    } else {
        screen::say(outcomes)?
    }
    if decided.rows.iter().any(was_written) {
        screen::note(paint(
            DIM,
            format_args!("To reverse this: assent settings undo {}", decided.seq),
        ));
    }
    Ok(())
}

fn ask_about_rows(card: &Card, apply_all: bool) -> CliResult<Decide> {
    let mut accept = Vec::new();
    let mut confirm = Vec::new();
    for (index, row) in card.rows.iter().enumerate() {
        let verb = if row.class == Class::Handoff { "Take the command for" } else { "Accept" };
        if row.class.is_confirmed_alone_on_card() {
            if prompt::confirm(row)? {
                confirm.push(row.key.clone());
            }
        } else if apply_all || prompt::yes(&format!("{verb} row {}, {}?", index + 1, row.key))? {
            accept.push(row.key.clone());
        }
    }
    Ok(Decide::new(card.proposal).accept(accept).confirm(confirm))
}

fn was_written(row: &Row) -> bool {
    row.outcome == Some(assent_service::Outcome::Applied) && row.current != row.new
}
