use assent_service::{
    Answer, Ask, Card, Class, Code, Decide, DecideHeld, DecidePlan, Held, Person, Plan,
};
use serde_json::json;

use crate::context::Context;
use crate::failure::{self, Failure, Outcome};
use crate::screen::{self, DIM, count, paint};
use crate::{prompt, show};

pub(crate) async fn run(context: &Context) -> Outcome {
    let person = context.person()?;
    let session = context.named_session(&person).await?.map(|state| state.session);
    let status = person.status(session).await?;
    let (cards, held) = (person.proposals(session).await?, status.held);
    let meant = |id| {
        session.is_none_or(|named| {
            named == id || status.children.iter().any(|child| child.session == id)
        })
    };
    let plans: Vec<_> = status.plans.iter().filter(|plan| meant(plan.session)).collect();
    let asks: Vec<_> = status.asks.iter().filter(|ask| meant(ask.session)).collect();
    if context.json {
        return context.print(
            &json!({ "proposals": cards, "plans": plans, "asks": asks, "held": held }),
            |_| String::new(),
        );
    }
    status.warnings.iter().for_each(screen::warn);
    if cards.len() + plans.len() + asks.len() + held.len() == 0 {
        return Ok(screen::say("Nothing is waiting for you.")?);
    }
    if !prompt::at_terminal() {
        let questions =
            asks.iter().copied().map(show::ask).chain(plans.iter().copied().map(show::plan));
        screen::say(
            held.iter()
                .map(show::held)
                .chain(questions)
                .chain(cards.iter().map(show::card))
                .collect::<Vec<_>>()
                .join("\n\n"),
        )?;
        screen::note("\nTo answer, run `assent review` at a terminal.");
        return Ok(());
    }
    let mut answered = true;
    for edit in &held {
        answered &= carry_on(answer_held(&person, edit).await)?;
    }
    for ask in asks {
        answered &= carry_on(answer_ask(&person, ask).await)?;
    }
    for plan in plans {
        answered &= carry_on(answer_plan(&person, plan).await)?;
    }
    for card in &cards {
        answered &= carry_on(answer_card(&person, card, false).await)?;
    }
    if answered { Ok(()) } else { Err(Failure::Told) }
}

/// Tells of a refusal and goes on: a card that has closed meanwhile must not keep the person from the rest.
fn carry_on(answer: Outcome) -> Outcome<bool> {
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

async fn answer_held(person: &Person, held: &Held) -> Outcome {
    screen::note(format_args!("\n{}\n", show::held(held)));
    let answer =
        prompt::choose("[c]onfirm it, [u]ndo it, or [s]kip?", &["confirm", "undo", "skip"])?;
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

async fn answer_ask(person: &Person, ask: &Ask) -> Outcome {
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

async fn answer_plan(person: &Person, plan: &Plan) -> Outcome {
    screen::note(format_args!("\n{}\n", show::plan(plan)));
    match prompt::choose("Approve it? [y]es, [n]o or [s]kip?", &["yes", "no", "skip"])? {
        "skip" => Ok(()),
        word => Ok(screen::say(show::headline(
            &person.decide_plan(DecidePlan::new(plan.plan, word == "yes")).await?,
        ))?),
    }
}

/// With `aside`, standard output is left to the caller.
pub(super) async fn answer_card(person: &Person, card: &Card, aside: bool) -> Outcome {
    screen::note(format_args!("\n{}\n", show::card(card)));
    let elevating = card.rows.iter().filter(|row| row.class == Class::Elevating).count();
    if elevating > 0 {
        let rows = count(elevating, "elevating row", "elevating rows");
        screen::note(paint(
            DIM,
            format_args!("\"Apply all\" leaves out the {rows}; each is confirmed by itself."),
        ));
    }
    let answer = prompt::choose(
        "[a] Apply all, [r] row by row, [n] reject all, or [s] skip?",
        &["apply all", "rows", "no", "skip"],
    )?;
    if answer == "skip" {
        return Ok(());
    }
    let (mut accept, mut confirm) = (Vec::new(), Vec::new());
    for (index, row) in card.rows.iter().enumerate().filter(|_| answer != "no") {
        let question = |verb| format!("{verb} row {}, {}?", index + 1, row.key);
        let (taken, keys) = match row.class {
            Class::Elevating => (prompt::confirm(row)?, &mut confirm),
            _ if answer == "apply all" => (true, &mut accept),
            Class::Handoff => (prompt::yes(&question("Take the command for"))?, &mut accept),
            _ => (prompt::yes(&question("Accept"))?, &mut accept),
        };
        keys.extend(taken.then(|| row.key.clone()));
    }
    let decided = person.decide(Decide::new(card.proposal).accept(accept).confirm(confirm)).await?;
    let outcomes = format!("\n{}", show::outcomes(&decided.rows));
    if aside {
        screen::note(outcomes)
    } else {
        screen::say(outcomes)?
    }
    if decided
        .rows
        .iter()
        .any(|row| row.outcome == Some(assent_service::Outcome::Applied) && row.current != row.new)
    {
        screen::note(paint(
            DIM,
            format_args!("To reverse this: assent settings undo {}", decided.seq),
        ));
    }
    Ok(())
}
