use assent_service::{Card, Class, Code, Decide, DecideHeld, Held, Person};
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
    if context.json {
        return context.print(&json!({ "proposals": cards, "held": held }), |_| String::new());
    }
    status.warnings.iter().for_each(screen::warn);
    if cards.is_empty() && held.is_empty() {
        return Ok(screen::say("Nothing is waiting for you.")?);
    }
    if !prompt::at_terminal() {
        screen::say(
            held.iter()
                .map(show::held)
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
    for card in &cards {
        answered &= carry_on(answer_card(&person, card).await)?;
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

async fn answer_card(person: &Person, card: &Card) -> Outcome {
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
    screen::say(format_args!("\n{}", show::outcomes(&decided.rows)))?;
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
