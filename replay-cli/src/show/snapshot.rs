//! A position in the log, and what differs between two.

use anstyle::Style;
use assent_core::formats::toml::{show, show_briefly, show_change};
use assent_core::model::WITHHELD;
use assent_service::{Difference, RecordedFiles, SessionState, Snapshot, Target};
use itertools::Itertools;
use serde_json::{Value, json};

use super::session::tree;
use crate::terminal::screen::{BAD, DIM, GOOD, WARN, count, paint, plain, section, wrap};

pub(crate) fn snapshot(snapshot: &Snapshot) -> String {
    let lead = paint(DIM, format_args!("After event {}:", snapshot.position));
    let mut parts = Vec::new();
    match &snapshot.session {
        Some(state) => {
            parts.push(format!("{lead} {}", super::headline(state)));
            parts.extend(section("Permissions", permissions(snapshot, state)));
            parts.extend(section(
                "What the model is told",
                vec![format!("  {}", plain(&state.tag))],
            ));
            parts.extend(
                snapshot.files.as_ref().and_then(|files| section("Files", recorded(files))),
            );
            parts.extend(section("Sub-agents", tree(state, &snapshot.children, "  ")));
        }
        None => parts.push(format!("{lead} No session had started.")),
    }
    parts.extend(section("Waiting", waiting(snapshot)));
    let answers = snapshot.remembered.iter().map(super::remembered);
    parts.extend(section("Remembered answers", answers.collect()));
    for target in snapshot.config.keys() {
        parts.extend(section(&format!("Settings of {target}"), config(snapshot, target)));
    }
    if let Some(source) = snapshot.inherited_from {
        parts.push(format!("This turn is inherited from session {}.", source.short()));
    }
    parts.join("\n\n")
}

fn permissions(snapshot: &Snapshot, state: &SessionState) -> Vec<String> {
    let line = |field: &str| {
        let origins = snapshot.origins.get(field).into_iter().flatten();
        let origins = origins
            .map(|origin| format!("{} (event {})", origin.source, origin.since))
            .join(" and ");
        let from = wrap(&" ".repeat(23), DIM, format_args!("from {origins}"));
        let level = bare(&json!(state.capabilities)[field]);
        format!("  {field:<9} {level:<10} {}", from.trim_start())
    };
    ["writes", "shell", "network", "approvals"].map(line).into()
}

fn recorded(files: &RecordedFiles) -> Vec<String> {
    let RecordedFiles { root, since, branch, commit, .. } = files;
    let mut lines = vec![format!("{}, as recorded at event {since}", root.display())];
    lines.extend(match (branch, commit) {
        (Some(branch), Some(commit)) => Some(format!("git: {branch} at {commit:.12}")),
        (Some(branch), None) => Some(format!("git: {branch}, with no commit yet")),
        (None, Some(commit)) => Some(format!("git: detached at {commit:.12}")),
        (None, None) => None,
    });
    lines.push(format!("`assent checkout --at {since} --into FOLDER` makes a copy of them"));
    lines.iter().map(|line| format!("  {}", plain(line))).collect()
}

fn waiting(snapshot: &Snapshot) -> Vec<String> {
    let mut items = Vec::new();
    for card in &snapshot.proposals {
        let keys = card.rows.iter().map(|row| &row.key).join(", ");
        items.push(format!("card {}: {keys}", card.proposal));
    }
    for ask in &snapshot.asks {
        items.push(format!("ask {}: {}", ask.seq, ask.action));
    }
    if let Some(plan) = &snapshot.plan {
        items.push(plan.plan.to_string());
    }
    items.iter().map(|item| format!("  {}", plain(item))).collect()
}

fn config(snapshot: &Snapshot, target: &Target) -> Vec<String> {
    let mut lines = Vec::new();
    let mut withheld = 0;
    for (key, value) in &snapshot.config[target] {
        if value == WITHHELD {
            withheld += 1;
        } else {
            lines.push(wrap("  ", Style::new(), format_args!("{key} = {}", setting_value(value))));
        }
    }
    if withheld > 0 {
        let keys = count(withheld, "key whose value is", "keys whose values are");
        lines.push(wrap("  ", DIM, format_args!("and {keys} not recorded")));
    }
    for held in snapshot.held.iter().filter(|held| held.target == *target) {
        let event = held.event;
        let key = &held.key;
        let value = show(&held.in_force);
        lines.push(wrap(
            "  ",
            WARN,
            format!("{key} counts as {value}: the edit at event {event} was not confirmed yet"),
        ));
    }
    lines
}

/// A long list is only counted.
pub(crate) fn setting_value(value: &Value) -> String {
    let brief = show_briefly(value);
    if brief == show(value) { brief } else { format!("{brief}, which --json lists") }
}

fn bare(value: &Value) -> String {
    value.as_str().map_or_else(|| setting_value(value), plain)
}

pub(crate) fn difference(Difference { what, before, after, .. }: &Difference) -> String {
    match (before, after) {
        (Value::Null, _) => paint(GOOD, format_args!("+ {what}: {}", bare(after))),
        (_, Value::Null) => paint(BAD, format_args!("- {what}: {}", bare(before))),
        _ if before == after => {
            plain(format_args!("~ {what}: changed, to a value that is not recorded"))
        }
        (Value::Array(_), Value::Array(_)) => {
            plain(format_args!("~ {what}: {}", show_change(before, after)))
        }
        _ => plain(format_args!("~ {what}: {} → {}", bare(before), bare(after))),
    }
}
