//! The events about settings and cards, as people read them.

use assent_core::formats::toml::{show, show_change};
use assent_core::model::{
    CardClosing, Confirmation, ObservedChange, ObservedChanges, Proposal, ProposalRefusal,
    RecordedValue, UnchangedRows, WriteCause, WriteIntent, WriteOutcome,
};
use assent_core::{Outcome, ProposalId, Row, Seq, Target};
use itertools::Itertools;

use super::{Description, Mark, Note};

pub(super) fn first_reading(observed: &ObservedChanges) -> Description<'_> {
    let count = observed.changes.len();
    let keys = if count == 1 { "key" } else { "keys" };
    observation(
        observed,
        format!("first read {} settings: {count} {keys}", observed.target.possessive()),
    )
}

fn observation(observed: &ObservedChanges, mut summary: String) -> Description<'_> {
    for file in observed.files.iter().filter(|file| file.broken.is_some()) {
        summary += &format!(" ({} is broken)", file.file);
    }
    let keys = observed.changes.iter().map(|change| &change.leaf.key);
    Description {
        changes_config: true,
        ..Description::new(summary).about_keys(&observed.target, keys)
    }
}

pub(super) fn outside_edit(observed: &ObservedChanges) -> Description<'_> {
    let whose = observed.target.possessive();
    let summary =
        if observed.changes.is_empty() && observed.files.iter().all(|file| file.broken.is_none()) {
            let files = observed.files.iter().map(|file| &file.file).join(", ");
            format!("{whose} {files} can be read again")
        } else {
            let changes = observed.changes.iter().map(observed_change).join(", ");
            format!("edited {whose} settings: {changes}")
        };
    observation(observed, summary)
}

fn observed_change(change: &ObservedChange) -> String {
    let value = |recorded: &Option<RecordedValue>| match recorded {
        Some(RecordedValue { value: None, .. }) => "(not recorded)".to_owned(),
        _ => show(&RecordedValue::shown(recorded.as_ref())),
    };
    let held = if change.held.is_some() { " (waits for your yes)" } else { "" };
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

fn about_rows<'a>(lead: &str, target: &'a Target, rows: &[Row]) -> Description<'a> {
    Description::new(format!("{lead} {} {}", target.possessive(), keys_of(rows).join(", ")))
        .about_keys(target, keys_of(rows))
}

pub(super) fn no_change(unchanged: &UnchangedRows) -> Description<'_> {
    about_rows("no change was needed to", &unchanged.target, &unchanged.rows)
}

pub(super) fn new_card(seq: Seq, proposal: &Proposal) -> Description<'_> {
    let lead = format!("card {} proposes to change", ProposalId(seq));
    about_rows(&lead, &proposal.target, &proposal.rows)
        .marked(Mark::Proposal)
        .noting(Note::CardReason(proposal.reason.as_str()))
}

pub(super) fn unanswered_card<'a>(closing: &CardClosing, fate: &str) -> Description<'a> {
    Description::new(format!("card {} {fate}", closing.proposal))
        .caused("proposed by", closing.proposal.0)
}

pub(super) fn proposal_refusal(refusal: &ProposalRefusal) -> Description<'_> {
    let problems = &refusal.problems;
    let keys =
        problems.iter().map(|problem| format!("{} ({})", problem.key, problem.code)).join(", ");
    Description::new(format!("a proposal was refused: {keys}"))
        .about_keys(&refusal.target, problems.iter().map(|problem| &problem.key))
}

pub(super) fn card_decision(closing: &CardClosing) -> Description<'_> {
    let rows = closing.rows.iter().map(|row| format!("{} {}", row.key, row.outcome)).join(", ");
    let keys = closing.rows.iter().map(|row| row.key.clone()).collect();
    let description = Description::new(format!("answered card {}: {rows}", closing.proposal));
    Description { keys, ..description.caused("proposed by", closing.proposal.0) }
}

pub(super) fn confirmation(row: &Confirmation) -> Description<'_> {
    let summary = format!("confirmed {} {}", row.key, show_change(&row.current, &row.new));
    let description = Description::new(summary).about_keys(&row.target, [&row.key]);
    match row.proposal {
        Some(card) => description.caused("proposed by", card.0),
        None => description,
    }
}

pub(super) fn write_intent(intent: &WriteIntent) -> Description<'_> {
    let whose = intent.target.possessive();
    let summary = if intent.files.is_empty() {
        format!("none of {whose} files needs writing")
    } else {
        format!("began writing {whose} {}", intent.files.iter().map(|edit| &edit.file).join(", "))
    };
    Description::new(summary)
        .about_keys(&intent.target, keys_of(&intent.rows))
        .caused_as_write(&intent.cause)
}

pub(super) fn write_outcome(outcome: &WriteOutcome) -> Description<'_> {
    let WriteOutcome { target, cause, rows, .. } = outcome;
    let changes =
        format!("set {} {}", target.possessive(), rows.iter().map(written_row).join(", "));
    let summary = match cause {
        WriteCause::Install => format!("installed Assent in {target}"),
        WriteCause::Uninstall => format!("took Assent's entries out of {target}"),
        WriteCause::Preset { name } => format!("applied the preset {name}: {changes}"),
        WriteCause::Set => changes,
        _ => format!("{changes} ({})", write_cause(cause)),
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
