use anstyle::Style;
use assent_core::settings::WITHHELD;
use assent_core::toml::show;
use assent_service::{Difference, Snapshot};
use serde_json::{Value, json};

use super::session::tree;
use crate::screen::{BAD, BOLD, DIM, GOOD, WARN, count, paint, plain, wrap};

pub(crate) fn snapshot(snapshot: &Snapshot) -> String {
    let mut lines = Vec::new();
    let mut section = |title: &str, body: Vec<String>| {
        lines.extend(
            (!body.is_empty()).then(|| format!("\n{}\n{}", paint(BOLD, title), body.join("\n"))),
        )
    };
    if let Some(state) = &snapshot.session {
        let field = |field: &str| {
            let origins = snapshot
                .origins
                .get(field)
                .into_iter()
                .flatten()
                .map(|origin| format!("{} (event {})", origin.source, origin.since));
            let from = wrap(
                &" ".repeat(23),
                DIM,
                format_args!("from {}", origins.collect::<Vec<_>>().join(" and ")),
            );
            format!(
                "  {field:<9} {:<10} {}",
                bare(&json!(state.capabilities)[field]),
                from.trim_start()
            )
        };
        section("Permissions", ["writes", "shell", "network", "approvals"].map(field).into());
        section("Tag", vec![format!("  {}", plain(&state.tag))]);
        section("Children", tree(state, &snapshot.children, "  "));
    }
    let cards = snapshot.proposals.iter().map(|card| {
        format!(
            "card {}: {}",
            card.proposal,
            card.rows.iter().map(|row| &*row.key).collect::<Vec<_>>().join(", ")
        )
    });
    let asks = snapshot.asks.iter().map(|ask| format!("ask {}: {}", ask.seq, ask.action));
    let waiting = cards.chain(asks).chain(snapshot.plan.iter().map(|plan| plan.plan.to_string()));
    section("Waiting", waiting.map(|line| format!("  {}", plain(line))).collect());
    section("Remembered answers", snapshot.remembered.iter().map(super::remembered).collect());
    for (target, values) in &snapshot.config {
        let (withheld, known): (Vec<_>, Vec<_>) =
            values.iter().partition(|(_, value)| *value == WITHHELD);
        let mut body: Vec<_> = known
            .iter()
            .map(|(key, value)| wrap("  ", Style::new(), format_args!("{key} = {}", show(value))))
            .collect();
        body.extend((!withheld.is_empty()).then(|| {
            wrap(
                "  ",
                DIM,
                format_args!(
                    "and {} not recorded",
                    count(withheld.len(), "key whose value is", "keys whose values are")
                ),
            )
        }));
        let held = snapshot.held.iter().filter(|held| held.target == *target);
        body.extend(held.map(|held| {
            wrap(
                "  ",
                WARN,
                format_args!(
                    "held since event {}: {} counts as {}",
                    held.event,
                    held.key,
                    show(&held.in_force)
                ),
            )
        }));
        section(&format!("Config of {target}"), body);
    }
    lines.extend(
        snapshot
            .inherited_from
            .map(|source| format!("\nThis turn is inherited from session {}.", source.short())),
    );
    let headline =
        snapshot.session.as_ref().map_or_else(|| "No session had started.".into(), super::headline);
    format!(
        "{} {headline}\n{}",
        paint(DIM, format_args!("After event {}:", snapshot.position)),
        lines.join("\n")
    )
    .trim_end()
    .into()
}

fn bare(value: &Value) -> String {
    value.as_str().map_or_else(|| show(value), plain)
}

pub(crate) fn difference(Difference { what, before, after, .. }: &Difference) -> String {
    match (before, after) {
        (Value::Null, _) => paint(GOOD, format_args!("+ {what}: {}", bare(after))),
        (_, Value::Null) => paint(BAD, format_args!("- {what}: {}", bare(before))),
        _ if before == after => {
            plain(format_args!("~ {what}: changed, to a value that is not recorded"))
        }
        _ => plain(format_args!("~ {what}: {} → {}", bare(before), bare(after))),
    }
}
