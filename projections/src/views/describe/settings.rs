//! The events about settings and cards, as people read them.

use assent_core::formats::toml::{show, show_change};
use assent_core::model::{
    CardClosing, Confirmation, ObservedChange, ObservedChanges, Proposal, ProposalRefusal,
    RecordedValue, WriteCause, WriteIntent, WriteOutcome,
};
use assent_core::{Outcome, Row, Target};
use itertools::Itertools;

use super::{Description, Mark, Note};

pub(super) fn observation(observed: &ObservedChanges, what: String) -> Description<'_> {
    let mut summary = format!("{}: {what}", observed.target);
    for file in observed.files.iter().filter(|file| file.broken.is_some()) {
        summary += &format!(" ({} is broken)", file.file);
    }
    let keys = observed.changes.iter().map(|change| &change.leaf.key);
    Description {
        changes_config: true,
        ..Description::new(summary).about_keys(&observed.target, keys)
    }
}

pub(super) fn outside_edit(observed: &ObservedChanges) -> String {
    if observed.changes.is_empty() && observed.files.iter().all(|file| file.broken.is_none()) {
        let files = observed.files.iter().map(|file| &file.file).join(", ");
        return format!("{files} can be read again");
    }
    observed.changes.iter().map(observed_change).join(", ")
}

fn observed_change(change: &ObservedChange) -> String {
    let value = |recorded: &Option<RecordedValue>| match recorded {
        Some(RecordedValue { value: None, .. }) => "(not recorded)".to_owned(),
        _ => show(&RecordedValue::shown(recorded.as_ref())),
    };
    let held = if change.held.is_some() { " (held)" } else { "" };
    let leaf = &change.leaf;
    let [old, new] = [&leaf.old, &leaf.new].map(|recorded| RecordedValue::shown(recorded.as_ref()));
    if old.is_array() || new.is_array() {
        return format!("{} {}{held}", leaf.key, show_change(&old, &new));
    }
    format!("{} {} → {}{held}", leaf.key, value(&leaf.old), value(&leaf.new))
}

fn keys_of(rows: &[Row]) -> impl Iterator<Item = &String> {
    rows.iter().map(|row| &row.key)
}

pub(super) fn list_of_rows<'a>(target: &'a Target, rows: &[Row]) -> Description<'a> {
    Description::new(format!("{target}: {}", keys_of(rows).join(", ")))
        .about_keys(target, keys_of(rows))
}

pub(super) fn new_card(proposal: &Proposal) -> Description<'_> {
    list_of_rows(&proposal.target, &proposal.rows)
        .marked(Mark::Proposal)
        .noting(Note::CardReason(proposal.reason.as_str()))
}

pub(super) fn proposal_refusal(refusal: &ProposalRefusal) -> Description<'_> {
    let problems = &refusal.problems;
    let summary =
        problems.iter().map(|problem| format!("{} ({})", problem.key, problem.code)).join(", ");
    Description::new(summary)
        .about_keys(&refusal.target, problems.iter().map(|problem| &problem.key))
}

pub(super) fn card_decision(closing: &CardClosing) -> Description<'_> {
    let rows = closing.rows.iter().map(|row| format!("{} {}", row.key, row.outcome)).join(", ");
    let keys = closing.rows.iter().map(|row| row.key.clone()).collect();
    let description = Description::new(format!("{}: {rows}", closing.proposal));
    Description { keys, ..description.caused("proposed by", closing.proposal.0) }
}

pub(super) fn confirmation(row: &Confirmation) -> Description<'_> {
    let summary = format!("{} {}", row.key, show_change(&row.current, &row.new));
    let description = Description::new(summary).about_keys(&row.target, [&row.key]);
    match row.proposal {
        Some(card) => description.caused("proposed by", card.0),
        None => description,
    }
}

pub(super) fn write_intent(intent: &WriteIntent) -> Description<'_> {
    let files = if intent.files.is_empty() {
        "no file changes".to_owned()
    } else {
        intent.files.iter().map(|edit| &edit.file).join(", ")
    };
    Description::new(format!("{}: {files}", intent.target))
        .about_keys(&intent.target, keys_of(&intent.rows))
        .caused_as_write(&intent.cause)
}

pub(super) fn write_outcome(outcome: &WriteOutcome) -> Description<'_> {
    let WriteOutcome { target, cause, rows, .. } = outcome;
    let changes = match cause {
        WriteCause::Install | WriteCause::Uninstall => keys_of(rows).join(", "),
        _ => rows.iter().map(written_row).join(", "),
    };
    let summary = match cause {
        WriteCause::Set => format!("{target}: {changes}"),
        _ => format!("{target}: {changes} ({})", write_cause(cause)),
    };
    let description = Description::new(summary).about_keys(target, keys_of(rows));
    Description { changes_config: true, ..description.caused_as_write(cause) }
}

fn written_row(row: &Row) -> String {
    let change = format!("{} {}", row.key, show_change(&row.current, &row.new));
    match row.outcome {
        None | Some(Outcome::Applied) => change,
        Some(outcome) => format!("{change} ({outcome})"),
    }
}

pub(in crate::views) fn write_cause(cause: &WriteCause) -> String {
    match cause {
        WriteCause::Set => "set".into(),
        WriteCause::Install => "install".into(),
        WriteCause::Uninstall => "uninstall".into(),
        WriteCause::Preset { name } => format!("preset {name}"),
        WriteCause::Proposal { proposal } => format!("card {proposal}"),
        WriteCause::Keep { of } => format!("confirms {of}"),
        WriteCause::Undo { of } | WriteCause::Redo { of } => format!("reverses {of}"),
    }
}
