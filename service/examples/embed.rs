//! A host in miniature: `cargo run -p assent-service --example embed`.
#![allow(clippy::print_stdout)]

use assent_service::{Decide, Options, Person, Query, Reverse, SessionKind, SetMode, StartSession};
use serde_json::json;
use tokio_stream::StreamExt;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let scratch = tempfile::tempdir()?;
    let person = Person::open(Options::new().home(scratch.path().join("home")))?;
    let start = StartSession::new(scratch.path()).kind(SessionKind::Interactive).mode("plan");
    let session = person.start_session(start).await?.session;

    // The loop that drives the model gets this handle, and never the person's.
    let agent = person.agent(session);
    println!("turn 1: {}", agent.begin_turn().await?.tag);
    person.set_mode(SetMode::new(session).mode("build")).await?;
    println!("turn 2: {}", agent.begin_turn().await?.tag);

    // The model's tool call waits while the host shows the card to the person.
    let mut cards = person.subscribe(&Query::new().session(session).kind("proposal_made"))?;
    let model = agent.settings_tool(json!({
        "action": "propose",
        "changes": [{ "key": "subagents.max_depth", "value": 1 }],
        "reason": "One level of sub-agents is enough here.",
    }));
    let screen = async {
        cards.next().await.transpose()?;
        for card in person.proposals(Some(session)).await? {
            println!("card {}: {} → {}", card.proposal, card.rows[0].key, card.rows[0].new);
            person.decide(Decide::new(card.proposal).apply_all(true)).await?;
        }
        Ok::<_, assent_service::Error>(())
    };
    let (result, shown) = tokio::join!(model, screen);
    shown?;
    println!("the model hears: {}", result["rows"][0]["outcome"]);

    let undone = person.undo(Reverse::new().session(session)).await?;
    println!("undone as event {}", undone.seq);
    Ok(())
}
